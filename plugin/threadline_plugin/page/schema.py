"""Page job 2: the records that a job stores, and their conversion to and from the engine's types.

The fields and defaults of these records are the stored format. To change one, raise VERSION and
extend migration.py. Members of the engine's enumerations are stored by their values.
"""

from __future__ import annotations

from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from threadline.results import (
    Band,
    Example,
    FileResult,
    JobResult,
    Link,
    Outcome,
    Reason,
    SegmentResult,
    Totals,
    Trace,
)
from threadline.usage import Usage
from threadline_formats.errors import ThreadlineError
from threadline_formats.text.segment import Code, Content, Kind, Role, Segment, Status

VERSION = 2
SERVERS_OWN = "server"

StoredContent = tuple[str | tuple[int, Role, str, str, bool], ...]
"""Strings and codes. A code is its id, role, kind, text and whether it is fixed."""
StoredLink = tuple[int, Reason, tuple[str, ...], bool]
"""Its position, reason, shared words and whether it was sent translated."""
StoredPassage = tuple[tuple[int, int] | None, str, tuple[StoredLink, ...]]
"""What the segments of one request mostly share: its first and last position, its note and its context."""
NO_PASSAGE: StoredPassage = (None, "", ())


@dataclass(frozen=True)
class Choices:
    provider: str = SERVERS_OWN
    model: str = ""
    source: str = ""
    target: str = ""
    formality: str = ""
    instructions: str = ""


@dataclass(frozen=True)
class StoredUpload:
    role: str
    name: str
    """The name that the user knows. It is shown, and never used as a path."""
    file: str


@dataclass(frozen=True)
class SheetRow:
    source: str
    target: str
    sentence: str = ""
    is_approved: bool = True


@dataclass(frozen=True)
class StoredTotals:
    bands: dict[str, tuple[int, int]] = field(default_factory=dict)
    """Segments and words in each match band."""
    requests: int = 0
    prompt_tokens: int = 0
    cached_tokens: int = 0
    output_tokens: int = 0
    reasoning_tokens: int = 0
    resumed: int = 0
    seconds: float = 0.0
    cost: float | None = None


@dataclass
class JobState:
    version: int
    choices: Choices
    uploads: list[StoredUpload]
    stage: Literal["estimate", "terms", "begun", "review"] = "estimate"
    """A job that is `begun` and not at work was cut off before it had a result."""
    recipient: tuple[str, str] | None = None
    """The model and host that the estimate named; None for the built-in model."""
    destination: str = ""
    is_local: bool = True
    source_language: str | None = None
    target_language: str = ""
    notices: list[str] = field(default_factory=list)
    estimate: StoredTotals = field(default_factory=StoredTotals)
    spent: StoredTotals = field(default_factory=StoredTotals)
    has_terms: bool = False
    terms: list[SheetRow] = field(default_factory=list)

    @property
    def document(self) -> StoredUpload:
        return self.uploads[0]


@dataclass(slots=True)
class StoredSegment:
    source: StoredContent
    outcome: Outcome
    status: Status = Status.OPEN
    label: str = ""
    kind: Kind = Kind.TEXT
    starts_section: bool = False
    continues: bool = False
    notes: tuple[str, ...] = ()
    max_length: int | None = None
    seconds: float | None = None
    languages: tuple[str, str] | None = None
    target: StoredContent = ()
    percent: int | None = None
    flags: tuple[str, ...] = ()
    problem: str = ""
    is_reviewed: bool = False
    passage: int = 0
    """An index into the result's passages."""
    examples: tuple[tuple[str, str, int | None], ...] = ()
    glossary: tuple[tuple[str, str], ...] = ()
    hints: tuple[tuple[str, str], ...] = ()
    summary: str = ""
    repeats: int | None = None


@dataclass(frozen=True)
class StoredResult:
    source_language: str | None
    target_language: str
    warnings: list[str]
    stopped: str
    passages: list[StoredPassage]
    segments: list[StoredSegment]


@dataclass(frozen=True)
class Correction:
    target: StoredContent
    follows: int | None = None
    """The corrected repeat that this text was taken from; None where the translator typed it."""


Corrections = dict[int, Correction]
"""By position, in the order in which they were saved."""


def stored_content(text: Content) -> StoredContent:
    return tuple([p if isinstance(p, str) else (p.id, p.role, p.kind, p.text, p.fixed) for p in text])


def loaded_content(text: StoredContent) -> Content:
    return tuple(
        [
            p if isinstance(p, str) else Code(id=p[0], role=p[1], kind=p[2], text=p[3], fixed=p[4])
            for p in text
        ]
    )


def stored_totals(totals: Totals) -> StoredTotals:
    return StoredTotals(
        bands={name: (band.segments, band.words) for name, band in totals.bands.items()},
        requests=totals.usage.requests,
        prompt_tokens=totals.usage.prompt_tokens,
        cached_tokens=totals.usage.cached_tokens,
        output_tokens=totals.usage.output_tokens,
        reasoning_tokens=totals.usage.reasoning_tokens,
        resumed=totals.resumed,
        seconds=totals.seconds,
        cost=totals.cost,
    )


def loaded_totals(stored: StoredTotals) -> Totals:
    usage = Usage(
        requests=stored.requests,
        prompt_tokens=stored.prompt_tokens,
        cached_tokens=stored.cached_tokens,
        output_tokens=stored.output_tokens,
        reasoning_tokens=stored.reasoning_tokens,
    )
    totals = Totals(usage=usage, resumed=stored.resumed, seconds=stored.seconds, cost=stored.cost)
    totals.bands |= {name: Band(segments=count, words=words) for name, (count, words) in stored.bands.items()}
    return totals


def stored_result(file: FileResult, stopped: str) -> StoredResult:
    numbers: dict[StoredPassage, int] = {NO_PASSAGE: 0}
    segments = []
    for result in file.segments:
        context = tuple([(k.position, k.reason, k.words, k.translated) for k in result.trace.context])
        number = numbers.setdefault((result.trace.passage, result.note, context), len(numbers))
        segments.append(_stored_segment(result, number))
    return StoredResult(
        file.source_language, file.target_language, file.warnings, stopped, list(numbers), segments
    )


def loaded_result(stored: StoredResult, state: JobState) -> JobResult:
    passages = [
        (span, note, tuple([Link(position=k[0], reason=k[1], words=k[2], translated=k[3]) for k in context]))
        for span, note, context in stored.passages
    ]
    file = FileResult(
        input=Path(state.document.name),
        output=None,
        source_language=stored.source_language,
        target_language=stored.target_language,
        segments=[_loaded_segment(each, *passages[each.passage]) for each in stored.segments],
        warnings=stored.warnings,
    )
    stopped_by = ThreadlineError(stored.stopped) if stored.stopped else None
    return JobResult([file], loaded_totals(state.spent), state.destination, stopped_by=stopped_by)


def _stored_segment(result: SegmentResult, passage: int) -> StoredSegment:
    segment, trace = result.segment, result.trace
    return StoredSegment(
        source=stored_content(segment.source),
        outcome=result.outcome,
        status=segment.status,
        label=segment.label,
        kind=segment.kind,
        starts_section=segment.starts_section,
        continues=segment.continues,
        notes=segment.notes,
        max_length=segment.max_length,
        seconds=segment.seconds,
        languages=segment.languages,
        target=stored_content(result.target),
        percent=result.percent,
        flags=result.flags,
        problem=result.problem,
        is_reviewed=result.is_reviewed,
        passage=passage,
        examples=tuple([(each.source, each.target, each.percent) for each in trace.examples]),
        glossary=trace.glossary,
        hints=trace.hints,
        summary=trace.summary,
        repeats=trace.repeats,
    )


def _loaded_segment(
    stored: StoredSegment, span: tuple[int, int] | None, note: str, context: tuple[Link, ...]
) -> SegmentResult:
    segment = Segment(
        source=loaded_content(stored.source),
        status=stored.status,
        label=stored.label,
        kind=stored.kind,
        starts_section=stored.starts_section,
        continues=stored.continues,
        notes=stored.notes,
        max_length=stored.max_length,
        seconds=stored.seconds,
        languages=stored.languages,
    )
    trace = Trace(
        passage=span,
        context=context,
        examples=tuple([Example(source=e[0], target=e[1], percent=e[2]) for e in stored.examples]),
        glossary=stored.glossary,
        hints=stored.hints,
        summary=stored.summary,
        repeats=stored.repeats,
    )
    return SegmentResult(
        segment=segment,
        outcome=stored.outcome,
        target=loaded_content(stored.target),
        percent=stored.percent,
        flags=stored.flags,
        trace=trace,
        note=note,
        problem=stored.problem,
        is_reviewed=stored.is_reviewed,
    )
