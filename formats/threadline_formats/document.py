"""The table of formats, which says what each can do, and the base class of their adapters."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from threadline_formats.errors import FormatError
from threadline_formats.text.segment import Segment, Translation

NOTE_AUTHOR = "Threadline"
FLAG_AUTHOR = "Threadline check"


@dataclass(frozen=True)
class Format:
    """What a format can do. Code is named as "module:name", and imported only when a file needs it."""

    name: str
    suffixes: tuple[str, ...]
    reader: str
    """Takes a path and `ReadOptions`, and returns a `Document`."""
    has_notes: bool = False
    """Whether its adapter writes our notes and flags. If not, flags are reported as warnings."""
    is_bilingual: bool = False
    """Whether it keeps the source beside the translation. Its segments are then never cut into sentences."""
    is_extracted: bool = True
    """Whether it can be translated as an XLIFF that is merged back into it."""
    in_folders: bool | str = True
    """Whether a file that is found in a folder is a document, or a function of its path that tells."""
    has_one_syntax: bool = False
    """Whether a translation may take any of the suffixes, and not only its source's."""
    returned_as: str = ""
    """The suffix of a translation, where that is not its source's."""
    converter: str = ""
    """Takes a path, an output with another of the suffixes and `ReadOptions`, and returns warnings."""

    def takes_from_folder(self, path: Path) -> bool:
        return self.in_folders if isinstance(self.in_folders, bool) else bool(load(self.in_folders)(path))

    def output_suffixes(self, path: Path) -> tuple[str, ...]:
        """The suffixes under which the adapter can write this file."""
        own = dict.fromkeys(filter(None, (self.returned_as, path.suffix.lower())))
        return self.suffixes if self.has_one_syntax else tuple(own)


# Files of CAT tools, which need no XLIFF made from them.
_CAT: dict[str, Any] = {"has_notes": True, "is_bilingual": True, "is_extracted": False}
_XLIFF = (".xlf", ".xliff", ".xlf2", ".sdlxliff", ".mqxliff", ".mxliff", ".txlf")

XLIFF = Format("XLIFF", _XLIFF, "xliff.document:read", **_CAT, has_one_syntax=True)
TMX = Format("TMX", (".tmx",), "tmx.document:TmxDocument", **_CAT, in_folders=False)
DOCX = Format("DOCX", (".docx", ".docm", ".dotx", ".dotm"), "docx.document:WordDocument", has_notes=True)
FORMATS = (
    XLIFF,
    Format("Trados", (".sdlppx", ".sdlrpx"), "xliff.packages:ZipPackage", **_CAT, returned_as=".sdlrpx"),
    Format("memoQ", (".mqxlz",), "xliff.packages:ZipPackage", **_CAT),
    Format("Xcode", (".xcloc",), "xliff.packages:XcodeCatalog", **_CAT),
    DOCX,
    Format(
        "subtitles",
        (".srt", ".vtt", ".ass", ".ssa", ".sbv", ".ttml", ".dfxp"),
        "subtitles.adapter:Subtitles",
        has_notes=True,
        converter="subtitles.convert:convert_subtitles",
    ),
    TMX,
)
SUFFIXES = {suffix: each for each in FORMATS for suffix in each.suffixes}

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


class Document(ABC):
    """A file that has been read. It is written once; read it again for another output."""

    segments: Sequence[Segment]
    """In reading order."""
    source_language: str | None = None
    target_language: str | None = None
    """Both as the file spells them; None if it does not say."""
    warnings: Sequence[str] = ()
    """What the user should know, from reading and then from writing."""
    times: Sequence[tuple[float, float]] | None = None
    """Each segment's start and end in seconds, if the file is timed."""

    @property
    def languages(self) -> tuple[str | None, str | None]:
        return self.source_language, self.target_language

    @abstractmethod
    def write(self, output: Path, translations: Mapping[int, Translation], language: str | None) -> None:
        """Atomically writes the file with these translations, keyed by position in `segments`.

        All else stays as it was. Our earlier notes on a segment that is written are replaced.
        `language` is the target language; None leaves the file's language marks alone.
        """

    def remove_notes(self) -> int:
        """Leaves all of Threadline's notes, and nobody else's, out of the next `write`. Returns how many."""
        return 0

    def shared_notes(self, position: int) -> Sequence[str]:
        """The notes on a segment that go along into an XLIFF or TMX, which others may get to see."""
        return self.segments[position].notes

    def memories(self, folder: Path) -> Sequence[Path]:
        """Unpacks into `folder` the translation memories that a package holds."""
        return ()


def load(name: str) -> Any:
    """Imports code that a `Format` names."""
    return resolve_name(f"threadline_formats.{name}")


def format_of(path: Path) -> Format:
    if found := SUFFIXES.get(path.suffix.lower()):
        return found
    advice = f"not a kind of file that Threadline reads ({' '.join(SUFFIXES)})"
    raise FormatError(f"{path.name}: {_ADVICE.get(path.suffix.lower(), advice)}")


def read_document(path: Path, options: ReadOptions | None = None) -> Document:
    if not path.exists():
        raise FormatError(f"{path}: no such file")
    document: Document = load(format_of(path).reader)(path, options or ReadOptions())
    return document
