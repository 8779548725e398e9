"""The kinds of file that the converter tells apart."""

from __future__ import annotations

from pathlib import Path

from threadline_formats.document import SUFFIXES

PLAIN_XLIFF = (".xlf", ".xliff")
KINDS = {**SUFFIXES, ".sdltm": "sdltm", ".po": "po", ".pot": "po"}


def kind_of(path: Path) -> str | None:
    return KINDS.get(path.suffix.lower())
