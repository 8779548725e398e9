"""The adapter protocol, and the table that picks an adapter for a file."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import Protocol

from threadline_formats.errors import FormatError
from threadline_formats.text.segment import Segment, Translation

NOTE_AUTHOR = "Threadline"
FLAG_AUTHOR = "Threadline check"

# Each module has `read(path, options) -> Document`, and is imported only when a file needs it.
ADAPTERS = {
    "xliff": (".xlf", ".xliff", ".xlf2", ".sdlxliff", ".mqxliff", ".mxliff", ".txlf"),
    "xliff.packages": (".sdlppx", ".sdlrpx", ".mqxlz", ".xcloc"),
    "docx": (".docx", ".docm", ".dotx", ".dotm"),
    "subtitles": (".srt", ".vtt", ".ass", ".ssa", ".sbv", ".ttml", ".dfxp"),
    "tmx": (".tmx",),
}
SUFFIXES = {suffix: adapter for adapter, suffixes in ADAPTERS.items() for suffix in suffixes}

# A translated file of the first kind goes back to its sender as the second.
RETURNED_AS = {".sdlppx": ".sdlrpx"}

_ADVICE = {".doc": "this is an old Word file. Save it as .docx in Word, and use that"}


@dataclass(frozen=True)
class ReadOptions:
    source_language: str | None = None
    target_language: str | None = None
    encoding: str | None = None
    """Of a text file; detected when None."""
    comments: bool = False
    """Translate reviewers' comments too."""
    hidden: bool = False
    """Translate hidden text too."""


class Document(Protocol):
    """A file that has been read. It is written once; read it again for another output."""

    @property
    def segments(self) -> Sequence[Segment]:
        """In reading order."""

    @property
    def source_language(self) -> str | None:
        """As the file spells it; None if it does not say."""

    @property
    def target_language(self) -> str | None:
        """As the file spells it; None if it does not say."""

    @property
    def warnings(self) -> Sequence[str]:
        """What the user should know, from reading and then from writing."""

    def memories(self, folder: Path) -> Sequence[Path]:
        """Unpacks into `folder` the translation memories that a package holds."""

    def write(self, output: Path, translations: Mapping[int, Translation], language: str | None) -> None:
        """Atomically writes the file with these translations, keyed by position in `segments`.

        All else stays as it was. Our earlier notes on a segment that is written are replaced.
        `language` is the target language; None leaves the file's language marks alone.
        """

    def remove_notes(self) -> int:
        """Leaves all of Threadline's notes, and nobody else's, out of the next `write`. Gives their count."""


def read_document(path: Path, options: ReadOptions | None = None) -> Document:
    suffix = path.suffix.lower()
    if not path.exists():
        raise FormatError(f"{path}: no such file")
    if suffix not in SUFFIXES:
        advice = _ADVICE.get(suffix, f"not a kind of file that Threadline reads ({' '.join(SUFFIXES)})")
        raise FormatError(f"{path.name}: {advice}")
    adapter = import_module(f"threadline_formats.{SUFFIXES[suffix]}")
    document: Document = adapter.read(path, options or ReadOptions())
    return document
