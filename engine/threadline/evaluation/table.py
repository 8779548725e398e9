"""A comparison as Markdown tables that also read well in a terminal."""

from __future__ import annotations

from collections.abc import Sequence

from threadline.evaluation.bootstrap import RESAMPLES, Estimate
from threadline.evaluation.scoring import Comparison, MethodScores


def as_markdown(comparison: Comparison) -> str:
    first, *others = rows = comparison.rows
    names = list(first.scores)
    scores = [[row.method, *(_shown(row.scores[name]) for name in names)] for row in rows]
    if yardsticks := comparison.reference_scores:
        scores.append(["(reference)", *(f"{yardsticks[n]:.1f}" if n in yardsticks else "" for n in names)])
    differences = [[row.method, *(_shown(row.differences[name], "+") for name in names)] for row in others]
    parts = [
        f"{comparison.model}, {comparison.source_language} to {comparison.target_language}:"
        f" {_counted(comparison.segments, 'segment')} in {_counted(comparison.documents, 'document')}",
        _table(["Method", *names], scores),
        _table([f"Minus {first.method}", *names], differences) if others else "",
        _table(
            ["Method", "Requests", "Reused", "Prompt tokens", "Output tokens", "Seconds", "Failed segments"],
            [_spent(row) for row in rows],
        ),
        f"BLEU tokeniser: {comparison.bleu_tokeniser}. {_intervals(comparison)}",
    ]
    return "\n\n".join(filter(None, parts))


def _intervals(comparison: Comparison) -> str:
    if all(estimate.low is None for estimate in comparison.rows[0].scores.values()):
        return "There is too little text for intervals."
    return (
        f"In brackets: 95% intervals from {RESAMPLES:,} resamples of {comparison.resampled}"
        f" (seed {comparison.seed})."
    )


def _spent(row: MethodScores) -> list[str]:
    cost = row.cost
    counts = (cost.requests, cost.reused_requests, cost.prompt_tokens, cost.output_tokens)
    return [row.method, *(f"{count:,}" for count in counts), f"{cost.seconds:,.1f}", f"{row.failed:,}"]


def _shown(estimate: Estimate, sign: str = "") -> str:
    style = f"{sign}z.1f"
    interval = "" if estimate.low is None else f" [{estimate.low:{style}}, {estimate.high:{style}}]"
    return f"{estimate.value:{style}}{interval}"


def _counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def _table(heading: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    widths = [max(map(len, column)) for column in zip(heading, *rows, strict=True)]
    rule = ["-" * widths[0], *(":".rjust(width, "-") for width in widths[1:])]
    lines = (
        [name.ljust(widths[0]), *map(str.rjust, cells, widths[1:])] for name, *cells in (heading, rule, *rows)
    )
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)
