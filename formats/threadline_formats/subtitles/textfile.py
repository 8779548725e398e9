"""A subtitle file that is plain text: new words and notes are spliced in, and all else is copied."""

from __future__ import annotations

import codecs
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from threadline_formats.errors import FormatError
from threadline_formats.files import atomic_write
from threadline_formats.subtitles.cues import Cue, CueToken
from threadline_formats.subtitles.sidecar import Sidecar
from threadline_formats.subtitles.syntax import Syntax, spell

Span = tuple[int, int]

# CR CR LF is one line end that was converted to Windows' form twice.
_LINE = re.compile(r"([^\r\n]*)(\r?\r?\n|\r|\Z)")
_BLANK_LINES = re.compile(r"\s*\n\s*")
_BYTE_ORDERS = {
    codecs.BOM_UTF32_LE: "utf-32-le",
    codecs.BOM_UTF32_BE: "utf-32-be",
    codecs.BOM_UTF16_LE: "utf-16-le",
    codecs.BOM_UTF16_BE: "utf-16-be",
    codecs.BOM_UTF8: "utf-8",
}


class BrokenTimingError(FormatError):
    """A cue's two times are not parted as its format wants, so the cue cannot be told from its neighbour."""

    def __init__(self, line: int) -> None:
        super().__init__(f"line {line}: the sign between this cue's two times is missing or wrong. Mend it")


class Line(NamedTuple):
    text: str
    start: int
    ending: str

    @property
    def end(self) -> int:
        return self.start + len(self.text)

    @property
    def after(self) -> int:
        return self.end + len(self.ending)


def split_lines(text: str) -> list[Line]:
    return [Line(match[1], match.start(), match[2]) for match in _LINE.finditer(text) if match[0]]


@dataclass(frozen=True, slots=True)
class CueLocation:
    """Where a cue's words are, and where and how notes on it are written."""

    cue: Cue
    words: Span
    line_break: str
    notes_at: int = 0
    before_notes: str = ""
    around_note: tuple[str, str] | None = None
    """None in a format that has no comments."""


@dataclass
class ParsedText:
    """What a format's parser found in a text."""

    syntax: Syntax
    slots: list[CueLocation] = field(default_factory=list)
    our_notes: dict[int, list[Span]] = field(default_factory=dict)
    """By the position of the cue that they are about."""
    extras: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    has_comments: bool = True


class Encoding(NamedTuple):
    codec: str
    mark: bytes = b""

    @classmethod
    def of(cls, data: bytes, text: str, codec: str) -> Encoding:
        """How to write a file back: with its byte order and mark, and plain ASCII as UTF-8."""
        marked = (cls(ordered, mark) for mark, ordered in _BYTE_ORDERS.items() if data.startswith(mark))
        return next(marked, cls("utf-8" if data.isascii() and len(data) == len(text) else codec))


class TextTrack:
    def __init__(self, path: Path, format: str, text: str, encoding: Encoding, layout: ParsedText) -> None:
        self.format = format
        self.language: str | None = None
        self.text = text
        self.cues = [slot.cue for slot in layout.slots]
        self.extras = list(dict.fromkeys(layout.extras))
        self.warnings = [f"{path.name}: {warning}" for warning in layout.warnings]
        self._encoding, self._layout = encoding, layout
        self._sidecar = None if layout.has_comments else Sidecar(path)
        self._edits: list[tuple[int, int, str]] = []

    def replace(self, position: int, tokens: Sequence[CueToken], notes: Sequence[str]) -> None:
        slot = self._layout.slots[position]
        words = spell(tokens, self._layout.syntax, "\n", self.text[slice(*slot.words)])
        if slot.line_break.isspace():
            words = _BLANK_LINES.sub("\n", words).strip("\n")
        self._edits.append((*slot.words, words.replace("\n", slot.line_break)))
        self._edits += [(*span, "") for span in self._layout.our_notes.pop(position, [])]
        if self._sidecar:
            self._sidecar.replace(slot.cue, notes)
        elif notes and slot.around_note:
            lines = "".join(note.replace("-->", "→").join(slot.around_note) for note in notes)
            self._edits.append((slot.notes_at, slot.notes_at, slot.before_notes + lines))

    def remove_notes(self) -> int:
        spans = [span for spans in self._layout.our_notes.values() for span in spans]
        self._layout.our_notes.clear()
        self._edits += [(*span, "") for span in spans]
        return len(spans) + (self._sidecar.clear() if self._sidecar else 0)

    def save(self, output: Path, language: str | None) -> None:
        text = "".join(self._pieces())
        try:
            data = self._encoding.mark + text.encode(self._encoding.codec)
        except UnicodeEncodeError:
            data = text.encode()
            self.warnings.append(
                f"{output.name} is in UTF-8, because {self._encoding.codec} cannot hold the translation"
            )
        with atomic_write(output) as file:
            file.write(data)
        if self._sidecar:
            self.warnings += self._sidecar.save(output)

    def _pieces(self) -> Iterator[str]:
        done = 0
        for start, end, new in sorted(self._edits):
            yield self.text[done:start] + new
            done = end
        yield self.text[done:]
