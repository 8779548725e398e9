"""A translator's corrections, laid over a job's result."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace

from threadline.memory.glossary import Glossary
from threadline.options import Options
from threadline.quality.checks import Checker
from threadline.results import FileResult, JobResult, Outcome, SegmentResult
from threadline.translation import wire
from threadline.translation.nodes import trim
from threadline_formats.errors import ThreadlineError
from threadline_formats.segment import Content, Segment, Status, content, is_legal, prose


def checker_for(file: FileResult, options: Options) -> Checker:
    pair = file.source_language, file.target_language
    return Checker(*pair, Glossary.open(options.glossaries, *pair) if options.glossaries else None)


def corrected(result: SegmentResult, line: str, checker: Checker) -> SegmentResult:
    """Raises if the file could not hold it. Any other doubt becomes a flag."""
    target = _target(result.segment, line)
    flags = tuple(finding.message for finding in checker.check(result.segment, target))
    return replace(
        result, outcome=Outcome.KEPT, target=target, percent=None, flags=flags, problem="", is_reviewed=True
    )


def _target(segment: Segment, line: str) -> Content:
    if segment.status is Status.PROTECTED:
        raise ThreadlineError("This segment is locked or approved in the file, so it cannot be changed")
    before, source, after = trim(segment.source)
    target, has_invented = wire.decode(line.strip(), source, wire.tags_of(source))
    if has_invented or not is_legal(source, target):
        raise ThreadlineError("Not saved. It needs each code of the source once, nested as in the source")
    if not prose(target).strip() and prose(source).strip():
        raise ThreadlineError("Not saved. The translation is empty")
    return content([before, *target, after])


def with_corrections(result: JobResult, corrections: Mapping[int, str], checker: Checker) -> JobResult:
    [file] = result.files
    segments = list(file.segments)
    for position, line in corrections.items():
        segments[position] = corrected(segments[position], line, checker)
    return replace(result, files=[replace(file, segments=segments)])
