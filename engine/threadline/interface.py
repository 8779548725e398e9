"""What the page and the CAT server may do with the engine.

They import nothing else from it but its vocabulary: `events`, `options`, `results`, `settings`, `usage`
and the `report`'s view.
"""

from threadline import housekeeping
from threadline.cache.folders import data_folder
from threadline.cache.store import Store, key_of
from threadline.checks.checks import Checker
from threadline.files.documents import open_document, read_options, translations
from threadline.files.outputs import Input, find_inputs, output_path
from threadline.files.translate import Batch, cost
from threadline.job.engine import Engine
from threadline.job.live import LiveJob
from threadline.job.references import References, Stamp, open_references, stamp
from threadline.models import providers
from threadline.models.errors import CancelledError, EndpointError
from threadline.segments import wire
from threadline.segments.nodes import SourceDocument
from threadline.segments.repeats import repeat_keys

__all__ = [
    "Batch", "CancelledError", "Checker", "EndpointError", "Engine", "Input", "LiveJob", "References",
    "SourceDocument", "Stamp", "Store", "cost", "data_folder", "find_inputs", "housekeeping", "key_of",
    "open_document", "open_references", "output_path", "providers", "read_options", "repeat_keys", "stamp",
    "translations", "wire",
]  # fmt: skip
