"""Text with inline codes, as every adapter reads it and every translation returns it."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple, TypeVar

AnyMarkup = TypeVar("AnyMarkup")


class Role(StrEnum):
    OPEN = "open"
    CLOSE = "close"
    SINGLE = "single"


class Code(NamedTuple):
    """Markup inside a segment. What it stands for is the adapter's business, looked up by `id`.

    Ids are positive and unique in a segment; the two ends of a pair share one. Pairs nest properly, so
    an adapter presents overlapping or half-open markup as `fixed` single codes.
    """

    id: int
    role: Role = Role.SINGLE
    kind: str = ""
    """What it is, where known: bold, italic, underline, link, break, tab, placeholder, image, note..."""
    text: str = ""
    """What it reads as in plain text: "\\n" for a break, "%s" for a placeholder, nothing for formatting."""
    fixed: bool = False
    """Fixed codes keep their order among themselves, and stay inside the pair that holds them."""


Content = tuple[str | Code, ...]
"""Strings are never empty or adjacent, and hold no line break or tab that matters: those are codes."""


class Status(StrEnum):
    OPEN = "open"
    DRAFT = "draft"
    """A fuzzy or machine pre-translation that nobody has touched."""
    TRANSLATED = "translated"
    PROTECTED = "protected"
    """Locked, approved or signed off."""


class Kind(StrEnum):
    TEXT = "text"
    HEADING = "heading"
    CUE = "cue"
    ITEM = "item"
    """A step, or another item of a list."""
    CELL = "cell"
    CONTROL = "control"
    """The text of a button, a menu or another part of a user interface."""


@dataclass(frozen=True, slots=True)
class Suggestion:
    """A fuzzy match that the file itself carries, such as an `alt-trans`."""

    source: Content
    target: Content
    percent: int


@dataclass(frozen=True, slots=True)
class Segment:
    source: Content
    target: Content = ()
    """The existing translation. Where a code is one of the source's, it has that code's id."""
    status: Status = Status.OPEN
    label: str = ""
    """How a translator finds it in their own tool: a segment number, a unit id, a cue number."""
    kind: Kind = Kind.TEXT
    starts_section: bool = False
    """A new file, chapter or scene begins here."""
    continues: bool = False
    """Its sentence runs on into the next segment."""
    notes: tuple[str, ...] = ()
    """What the file tells the translator. Never Threadline's own notes."""
    max_length: int | None = None
    """In characters."""
    seconds: float | None = None
    """How long a cue is on screen."""
    percent: int | None = None
    """The match value of a fuzzy draft; None for a machine draft."""
    suggestions: tuple[Suggestion, ...] = ()
    languages: tuple[str, str] | None = None
    """Source and target language, only where this part of the file differs from the document's."""
    caption: str = ""
    """What the file calls it: a cell's column header, or a string's key."""


class Origin(StrEnum):
    MACHINE = "machine"
    REPAIRED = "repaired"
    """A fuzzy match edited by the model: a machine draft that keeps its match value."""
    MEMORY = "memory"
    """An exact match, unconfirmed."""
    PERSON = "person"
    """A translator's or reviewer's own text."""


@dataclass(frozen=True, slots=True)
class Translation:
    """What an adapter writes for one segment. `target` is always `is_legal` for the segment's source."""

    target: Content
    origin: Origin = Origin.MACHINE
    percent: int | None = None
    note: str = ""
    """One line on the context path; empty when the user wants none."""
    flags: tuple[str, ...] = ()
    """Doubts for a reviewer, one line each."""
    opens_passage: bool = True
    """Formats that give a passage one note (DOCX, subtitles) write `note` only where this is true."""


def join_strings(parts: Iterable[str | AnyMarkup]) -> list[str | AnyMarkup]:
    """Joins adjacent strings and drops empty ones."""
    joined: list[str | AnyMarkup] = []
    for part in parts:
        if isinstance(part, str) and joined and isinstance(joined[-1], str):
            joined[-1] += part
        elif part:
            joined.append(part)
    return joined


def content(parts: Iterable[str | Code]) -> Content:
    return tuple(join_strings(parts))


def codes(text: Content) -> list[Code]:
    return [part for part in text if not isinstance(part, str)]


def plain(text: Content) -> str:
    """Returns the text as a reader sees it, with placeholders and breaks."""
    return "".join([part if isinstance(part, str) else part.text for part in text])


def prose(text: Content) -> str:
    """Returns only what gets translated. A code that reads as something separates words."""
    return "".join([part if isinstance(part, str) else " " if part.text else "" for part in text])


def has_words(text: Content) -> bool:
    return any(isinstance(part, str) and any(map(str.isalpha, part)) for part in text)


def is_legal(source: Content, target: Content) -> bool:
    """Every code of the source exactly once, each pair inside the same parent, fixed codes in order."""
    wanted, given = codes(source), codes(target)
    if wanted == given:
        return True
    return (
        sorted(wanted) == sorted(given)
        and [code for code in wanted if code.fixed] == [code for code in given if code.fixed]
        and _parents(wanted) == _parents(given)
    )


def _parents(sequence: list[Code]) -> dict[int, int] | None:
    """The pair around each pair and fixed code; None if pairs do not nest."""
    parents: dict[int, int] = {}
    inside = [0]
    for code in sequence:
        if code.role is Role.CLOSE:
            if inside.pop() != code.id:
                return None
        elif code.role is Role.OPEN or code.fixed:
            parents[code.id] = inside[-1]
            if code.role is Role.OPEN:
                inside.append(code.id)
    return parents
