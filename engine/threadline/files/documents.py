"""Opening a file for a job, and writing the job's results into it."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from threadline.files.claims import Completeness
from threadline.files.outputs import Input, find_inputs
from threadline.options import Options
from threadline.results import Outcome, SegmentResult
from threadline_formats.document import Document, ReadOptions, format_of, read_document
from threadline_formats.errors import Remedy, ThreadlineError
from threadline_formats.file_languages import resolve_languages
from threadline_formats.text.segment import Origin, Segment, Status, Translation, plain

if TYPE_CHECKING:
    from threadline.job.engine import Engine

_ORIGINS = {Outcome.EXACT: Origin.MEMORY, Outcome.REPAIRED: Origin.REPAIRED}


@dataclass
class InputDocument:
    path: Path
    document: Document
    source_language: str | None
    target_language: str
    warnings: list[str]


def read_options(options: Options, target_language: str | None) -> ReadOptions:
    return ReadOptions(
        options.source_language, target_language, options.encoding, options.comments, options.hidden
    )


def references(options: Options) -> list[Path]:
    """Returns the files that a job consults, which are never its documents or outputs."""
    previous = [options.previous] if options.previous else []
    return [*options.memories, *options.glossaries, *options.style_guides.values(), *previous]


def job_inputs(engine: Engine, paths: Sequence[Path], leave_out: Sequence[Path]) -> list[Input]:
    """Returns the files that these paths stand for. Raises if a project among them forbids the model."""
    inputs = find_inputs(paths, leave_out, engine.emit)
    engine.require_allowed([each.path for each in inputs])
    return inputs


def open_document(path: Path, options: Options, target_language: str | None) -> InputDocument:
    """Reads a file that is to be translated, and settles its languages."""
    document = read_document(path, read_options(options, target_language))
    source, target, warnings = resolve_languages(
        path, document.languages, options.source_language, target_language
    )
    if not target:
        raise ThreadlineError(f"{path.name} does not say what to translate it into", Remedy.NAME_TARGET)
    return InputDocument(path, document, source, target, warnings)


def translations(results: Sequence[SegmentResult], notes: str = "all") -> dict[int, Translation]:
    """Returns what an adapter is to write, with all notes, only the flags, or none."""
    written, last_passage = {}, None
    for position, result in enumerate(results):
        if result.outcome in (Outcome.OPEN, Outcome.KEPT):
            continue
        is_persons = result.outcome is Outcome.PREVIOUS and result.is_reviewed
        passage = result.trace.passage if result.trace.repeats is None else None
        written[position] = Translation(
            result.target,
            Origin.PERSON if is_persons else _ORIGINS.get(result.outcome, Origin.MACHINE),
            None if result.outcome is Outcome.PREVIOUS else result.percent,
            result.note if notes == "all" else "",
            result.flags if notes != "none" else (),
            opens_passage=passage is not None and passage != last_passage,
        )
        last_passage = passage or last_passage
    return written


def source_texts(segments: Iterable[Segment]) -> list[str]:
    return [plain(segment.source) for segment in segments]


def result_completeness(results: Sequence[SegmentResult]) -> Completeness:
    """Returns how complete a job's results are."""
    return Completeness(
        source_texts(result.segment for result in results if result.outcome is not Outcome.OPEN),
        source_texts(result.segment for result in results if result.outcome is Outcome.OPEN),
    )


def file_completeness(path: Path, document: Document) -> Completeness:
    """Returns how complete a file is as it stands. In a file of one language, all text counts as done."""
    if not format_of(path).is_bilingual:
        return Completeness(source_texts(document.segments))
    return Completeness(
        source_texts(s for s in document.segments if s.target and s.status is not Status.OPEN),
        source_texts(s for s in document.segments if not s.target or s.status is Status.OPEN),
    )
