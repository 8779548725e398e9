"""What a job gives back: each segment's translation, how it came about, and the totals."""

from __future__ import annotations

from dataclasses import dataclass, field
from enum import StrEnum
from pathlib import Path

from threadline.usage import Usage
from threadline_formats.errors import ThreadlineError
from threadline_formats.text.segment import Content, Segment, plain

BANDS = ("kept", "previous", "exact", "repeats", "95-99%", "85-94%", "75-84%", "new")


class Outcome(StrEnum):
    OPEN = "open"
    """Due for translation and still without one."""
    KEPT = "kept"
    """Protected, already translated, or a draft that is left alone."""
    COPIED = "copied"
    """It has no words."""
    PREVIOUS = "previous"
    EXACT = "exact"
    REPEAT = "repeat"
    REPAIRED = "repaired"
    MACHINE = "machine"


class Reason(StrEnum):
    """Why a segment was sent as context."""

    PATH = "path"
    BEFORE = "before"
    TERM = "term"
    WINDOW = "window"
    SIMILAR = "similar"
    ATTENTION = "attention"


@dataclass(frozen=True, slots=True)
class Link:
    position: int
    """In the document's segments; -1 for a segment in another file of the job."""
    reason: Reason
    words: tuple[str, ...] = ()
    """The words that it shares with the step before it on the path."""
    translated: bool = True
    """Whether it was sent with its translation."""


@dataclass(frozen=True, slots=True)
class Example:
    source: str
    target: str
    percent: int | None = None
    """None for an example that a method chose, and not a fuzzy match."""


@dataclass(frozen=True, slots=True)
class Trace:
    """What was really sent with a segment, after any split or retry."""

    passage: tuple[int, int] | None = None
    """The first and last segment of its request."""
    context: tuple[Link, ...] = ()
    examples: tuple[Example, ...] = ()
    glossary: tuple[tuple[str, str], ...] = ()
    hints: tuple[tuple[str, str], ...] = ()
    """Its entries on the term sheet."""
    summary: str = ""
    repeats: int | None = None
    """The segment whose translation it shares."""


@dataclass(frozen=True, slots=True)
class SegmentResult:
    segment: Segment
    outcome: Outcome
    target: Content = ()
    percent: int | None = None
    flags: tuple[str, ...] = ()
    trace: Trace = field(default_factory=Trace)
    note: str = ""
    problem: str = ""
    """Why it is still open."""
    is_reviewed: bool = False
    """A person wrote or confirmed the target."""

    @property
    def text(self) -> str:
        return plain(self.target)


@dataclass(frozen=True)
class Change:
    """A difference from the previous version: added if `old` is empty, removed if `new` is."""

    label: str
    old: str
    new: str


@dataclass
class FileResult:
    input: Path
    output: Path | None
    """None if nothing was written."""
    source_language: str | None
    target_language: str
    segments: list[SegmentResult]
    warnings: list[str] = field(default_factory=list)
    changes: list[Change] = field(default_factory=list)

    @property
    def open(self) -> list[SegmentResult]:
        return [result for result in self.segments if result.outcome is Outcome.OPEN]

    @property
    def flagged(self) -> list[SegmentResult]:
        return [result for result in self.segments if result.flags]


@dataclass
class Band:
    segments: int = 0
    words: int = 0


@dataclass
class Totals:
    """As spent, or as estimated in a dry run."""

    bands: dict[str, Band] = field(default_factory=lambda: {name: Band() for name in BANDS})
    resumed: int = 0
    """Segments whose translation came from the journal."""
    usage: Usage = field(default_factory=Usage)
    seconds: float = 0.0
    cost: float | None = None

    @property
    def segments(self) -> int:
        return sum(band.segments for band in self.bands.values())

    @property
    def words(self) -> int:
        return sum(band.words for band in self.bands.values())


@dataclass
class JobResult:
    files: list[FileResult]
    figures: Totals
    destination: str
    """One sentence on where the text goes."""
    is_estimate: bool = False
    stopped_by: ThreadlineError | None = None
    report: Path | None = None
    """Where the report went; None if none was written."""

    @property
    def stopped(self) -> str:
        """Why the job ended early; empty if it did not."""
        return str(self.stopped_by or "")

    @property
    def is_complete(self) -> bool:
        return not any(file.open or file.output is None for file in self.files)
