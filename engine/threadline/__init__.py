"""Translates whole documents with a language model, with the document and your memories as context."""

from __future__ import annotations

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from threadline.api import translate_file, translate_segments
    from threadline.events import (
        Caution,
        Destination,
        Event,
        Notice,
        Preparing,
        Progress,
        RuntimeInUse,
        Waiting,
    )
    from threadline.results import FileResult, JobResult, Outcome, SegmentResult
    from threadline_formats.errors import ThreadlineError
    from threadline_formats.text.segment import Segment, Status

__all__ = [
    "Caution",
    "Destination",
    "Event",
    "FileResult",
    "JobResult",
    "Notice",
    "Outcome",
    "Preparing",
    "Progress",
    "RuntimeInUse",
    "Segment",
    "SegmentResult",
    "Status",
    "ThreadlineError",
    "Waiting",
    "translate_file",
    "translate_segments",
]
_HOMES = (
    "threadline.events",
    "threadline_formats.errors",
    "threadline_formats.text.segment",
    "threadline.results",
    "threadline.api",
)


def __getattr__(name: str) -> object:
    """Loads a public name on first use, so that `threadline --help` does not wait for the engine."""
    if name not in __all__:
        raise AttributeError(name)
    return next(getattr(module, name) for module in map(import_module, _HOMES) if hasattr(module, name))
