"""A job's result as the review view reads it. It names files, never their folders or a memory."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import asdict
from typing import Any

from threadline.results import FileResult, JobResult, SegmentResult
from threadline.segments import wire
from threadline_formats.text import languages
from threadline_formats.text.segment import Content, Kind, Status

Json = dict[str, Any]


def review_data(result: JobResult, corrected: Collection[int] = (), quotes_memory: bool = True) -> Json:
    """Returns the view's data. `corrected` holds the positions corrected on the page, in its one file."""
    return {
        "files": [_file(file, corrected, quotes_memory) for file in result.files],
        "figures": asdict(result.figures),
        "destination": result.destination,
        "stopped": result.stopped,
    }


def language_data(code: str | None) -> Json:
    if not code:
        return {"code": "", "name": "Source", "dir": "auto"}
    direction = "rtl" if languages.is_right_to_left(code) else "ltr"
    return {"code": languages.parse(code).tag, "name": languages.name(code), "dir": direction}


def _file(file: FileResult, corrected: Collection[int], quotes_memory: bool) -> Json:
    return {
        "name": file.input.name,
        "languages": [language_data(file.source_language), language_data(file.target_language)],
        "warnings": file.warnings,
        "changes": [asdict(change) for change in file.changes],
        "segments": [
            segment_data(result, at, at in corrected, quotes_memory)
            for at, result in enumerate(file.segments)
        ],
    }


def segment_data(
    result: SegmentResult, position: int, is_corrected: bool, quotes_memory: bool = True
) -> Json:
    """Returns one segment's data without its empty fields, which keeps a long report small."""
    segment, trace = result.segment, result.trace
    tags = wire.tags_of(segment.source)
    optional: Json = {
        "languages": segment.languages and [language_data(code) for code in segment.languages],
        "heading": segment.kind is Kind.HEADING,
        "locked": segment.status is Status.PROTECTED,
        "corrected": is_corrected,
        "notes": segment.notes,
        "percent": result.percent,
        "flags": result.flags,
        "problem": result.problem,
        "passage": trace.passage,
        "context": [(link.position, link.reason, link.words, link.translated) for link in trace.context],
        "glossary": trace.glossary,
        "summary": trace.summary,
        "repeats": trace.repeats is not None and {"position": trace.repeats},
    }
    if quotes_memory:  # a hint's wording may have been read off the memory
        examples = [(example.source, example.target, example.percent) for example in trace.examples]
        optional |= {"examples": examples, "hints": trace.hints}
    return {
        "label": segment.label or str(position + 1),
        "outcome": result.outcome,
        "source": _parts(segment.source, tags),
        "target": _parts(result.target, tags),
        **{name: value for name, value in optional.items() if value},
    }


def _parts(text: Content, tags: wire.Tags) -> list[str | tuple[str, str, str]]:
    """Returns the text with each code as its tag (empty if the source lacks it), kind and reading."""
    return [part if isinstance(part, str) else (tags.get(part, ""), part.kind, part.text) for part in text]
