"""XLIFF 1.0 to 2.2 and the CAT tools' dialects, edited in place."""

from __future__ import annotations

from pathlib import Path

from threadline_formats.document import ReadOptions
from threadline_formats.files import read_bytes
from threadline_formats.xliff.document import XliffDocument


def read(path: Path, options: ReadOptions) -> XliffDocument:
    return XliffDocument(read_bytes(path), path.name, options)
