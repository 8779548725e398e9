"""A job's result, as text and as JSON."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path
from typing import Any

from threadline.results import Change, FileResult, JobResult
from threadline_cli.display import counted

_NAMED = 20


def as_json(result: JobResult) -> dict[str, Any]:
    figures = result.figures
    return {
        "dry_run": result.is_estimate,
        "destination": result.destination,
        "stopped": result.stopped or None,
        "segments": figures.segments,
        "words": figures.words,
        "bands": {name: asdict(band) for name, band in figures.bands.items()},
        "resumed": figures.resumed,
        **asdict(figures.usage),
        "seconds": round(figures.seconds, 2),
        "cost": figures.cost,
        "files": [_file(file) for file in result.files],
    }


def _file(file: FileResult) -> dict[str, Any]:
    return {
        "input": str(file.input),
        "output": file.output and str(file.output),
        "source_language": file.source_language,
        "target_language": file.target_language,
        "open": [{"segment": each.segment.label, "problem": each.problem} for each in file.open],
        "flagged": [{"segment": each.segment.label, "flags": each.flags} for each in file.flagged],
        "changes": [asdict(change) for change in file.changes],
        "warnings": file.warnings,
    }


def as_lines(result: JobResult, report: Path | None) -> Iterator[str]:
    figures, usage = result.figures, result.figures.usage
    for file in result.files:
        yield from (_change(change) for change in file.changes)
    yield f"{'':10}{'segments':>10}{'words':>10}"
    for name, band in figures.bands.items():
        if band.segments or band.words:
            yield f"{name:10}{band.segments:10,}{band.words:10,}"
    yield f"{'total':10}{figures.segments:10,}{figures.words:10,}"
    if figures.resumed:
        yield f"{figures.resumed:,} of these came from the journal, at no cost."
    details = [
        f"{count:,} {kind}"
        for count, kind in ((usage.cached_tokens, "cached"), (usage.reasoning_tokens, "reasoning"))
        if count
    ]
    spent = counted(usage.requests, "request")
    spent += f", {usage.prompt_tokens:,} tokens in, {usage.output_tokens:,} out"
    spent += f" ({', '.join(details)})" if details else ""
    spent += f", {_duration(figures.seconds)}" + (
        "" if figures.cost is None else f", cost {figures.cost:.4f}"
    )
    yield f"Estimate: {spent}. Nothing was sent.\n{result.destination}" if result.is_estimate else f"{spent}."
    for file in result.files:
        if file.output:
            flagged = f", with {len(file.flagged):,} flagged for review" if file.flagged else ""
            yield f"Wrote {file.output}{flagged}."
    if report:
        yield f"Wrote the report {report}."
    if figures.segments and figures.bands["kept"].segments == figures.segments:
        yield "Nothing was open. --retranslate redoes all that is not locked or approved."


def complaints(result: JobResult) -> Iterator[str]:
    for file in result.files:
        name = file.input.name
        yield from (f"Warning: {name}: {warning.removeprefix(f'{name}: ')}" for warning in file.warnings)
        causes = defaultdict(list)
        for each in () if result.is_estimate else file.open:
            causes[each.problem or result.stopped].append(each.segment.label)
        for cause, labels in causes.items():
            more = f" and {len(labels) - _NAMED:,} more (--json lists all)" if len(labels) > _NAMED else ""
            yield f"{name}: left untranslated ({cause}): {', '.join(labels[:_NAMED])}{more}"
    if result.stopped:
        yield f"Stopped: {result.stopped}. The same command goes on from here, paying only for the rest."


def _change(change: Change) -> str:
    if change.old and change.new:
        return f"Changed {change.label}: {change.old}\n{'':>7} now: {change.new}"
    return f"Added {change.label}: {change.new}" if change.new else f"Removed: {change.old}"


def _duration(seconds: float) -> str:
    if seconds < 120:
        return f"{seconds:.1f} s"
    return f"{seconds / 60:.0f} min" if seconds < 7200 else f"{seconds / 3600:.1f} h"
