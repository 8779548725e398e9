"""A segment's note: one line that tells a translator what the model was shown. It never quotes a memory."""

from __future__ import annotations

from collections.abc import Sequence

from threadline.results import Link, Outcome, Reason, Trace
from threadline_formats.text.segment import Segment

_TITLES = {
    Reason.PATH: "Context path",
    Reason.ATTENTION: "Context by attention",
    Reason.SIMILAR: "Similar segments",
    Reason.WINDOW: "Context",
    Reason.BEFORE: "Just before",
    Reason.TERM: "Terms as in",
}
_SETTLED = {
    Outcome.EXACT: "100% match, not sent to the model.",
    Outcome.PREVIOUS: "Unchanged since the previous version.",
}


def label(segments: Sequence[Segment], position: int) -> str:
    return "another file" if position < 0 else segments[position].label or str(position + 1)


def context_note(segments: Sequence[Segment], passage: tuple[int, int], context: Sequence[Link]) -> str:
    """The part that all segments of a passage share."""

    def step(link: Link) -> str:
        remarks = [", ".join(link.words), "" if link.translated else "source only"]
        name = label(segments, link.position)
        return f"{name} ({'; '.join(filter(None, remarks))})" if any(remarks) else name

    parts = []
    for reason, title in _TITLES.items():
        if links := sorted((link for link in context if link.reason is reason), key=lambda k: k.position):
            parts.append(f"{title}: {(' → ' if reason is Reason.PATH else ', ').join(map(step, links))}.")
    parts = parts or ["No earlier context."]
    first, last = passage
    if first != last:
        parts.append(f"Translated in one passage, {label(segments, first)} to {label(segments, last)}.")
    return " ".join(parts)


def note(
    segments: Sequence[Segment], outcome: Outcome, percent: int | None, trace: Trace, context: str
) -> str:
    if outcome in _SETTLED or trace.passage is None:
        return _SETTLED.get(outcome, "")
    if trace.repeats is not None:
        return f"Repeats {label(segments, trace.repeats)}."

    parts = [context]
    best = max((example.percent or 0 for example in trace.examples), default=0)
    if percent:
        parts.append(f"Repaired from a match of {percent}%.")
    elif best:
        parts.append(f"Best match {best}%.")
    if others := sum(example.percent is None for example in trace.examples):
        parts.append(f"Examples from the memory: {others}.")
    if trace.glossary:
        parts.append(f"Glossary: {', '.join(source for source, _ in trace.glossary)}.")
    return " ".join(parts)
