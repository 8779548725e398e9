"""Word files, edited in place. A segment is a paragraph."""

from __future__ import annotations

from pathlib import Path

from threadline_formats.document import Document, ReadOptions
from threadline_formats.docx.document import WordDocument


def read(path: Path, options: ReadOptions) -> Document:
    return WordDocument(path, options)
