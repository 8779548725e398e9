"""The units of a memory file, whichever kind it is."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from threadline_formats.errors import FormatError
from threadline_formats.tmx import reader, sdltm
from threadline_formats.units import ReadCounts, Unit

_READERS = {".tmx": reader, ".sdltm": sdltm}
MEMORY_SUFFIXES = tuple(_READERS)


def read_units(
    path: Path, source_language: str, target_language: str, tally: ReadCounts | None = None
) -> Iterator[Unit]:
    """A memory's units in file order, whichever direction it was made in. Broken ones are only counted."""
    with _reading(path) as suffix:
        yield from _READERS[suffix].read_units(path, source_language, target_language, tally or ReadCounts())


def read_languages(path: Path, is_thorough: bool = True) -> tuple[str | None, Counter[str]]:
    """The declared source language, and the variants by language: all, or just those near the start."""
    with _reading(path) as suffix:
        found: tuple[str | None, Counter[str]] = _READERS[suffix].read_languages(path, is_thorough)
        return found


@contextmanager
def _reading(path: Path) -> Iterator[str]:
    if path.suffix.lower() not in _READERS:
        raise FormatError(f"{path.name}: a memory is a {' or '.join(_READERS)} file. Export it as TMX")
    try:
        yield path.suffix.lower()
    except OSError as error:
        raise FormatError(f"{path}: cannot be read: {error.strerror}") from error
