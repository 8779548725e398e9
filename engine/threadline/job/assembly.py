"""Puts a segment's result together from its nodes."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from operator import attrgetter
from typing import TYPE_CHECKING

from threadline.job import notes
from threadline.results import Link, Outcome, SegmentResult, Totals, Trace
from threadline.segments.nodes import Node
from threadline_formats.text import languages
from threadline_formats.text.segment import Code, Content, Segment, content
from threadline_formats.text.words import count_words

if TYPE_CHECKING:
    from threadline.checks.checks import Checker

_UNCHECKED = (Outcome.KEPT, Outcome.COPIED)
_BAND_OF = {Outcome.PREVIOUS: "previous", Outcome.EXACT: "exact", **dict.fromkeys(_UNCHECKED, "kept")}
_FUZZY_BANDS = ((95, "95-99%"), (85, "85-94%"), (75, "75-84%"), (0, "new"))


@dataclass
class Assembler:
    nodes: Sequence[Node]
    checker: Checker
    target_language: str
    _last: tuple[object, tuple[tuple[int, int], tuple[Link, ...]], str] | None = None

    def result(self, segments: Sequence[Segment], pieces: Sequence[Node]) -> SegmentResult:
        first = pieces[0]
        segment = segments[first.position]
        if failed := next((piece for piece in pieces if piece.is_open), None):
            return SegmentResult(segment, Outcome.OPEN, problem=(failed.leader or failed).problem)
        if first.outcome is Outcome.KEPT:
            return SegmentResult(
                segment, Outcome.KEPT, first.target or segment.target, is_reviewed=first.is_reviewed
            )
        target = self._joined(pieces)
        if first.outcome is Outcome.COPIED:
            return SegmentResult(segment, Outcome.COPIED, target)
        outcome, percent, trace = _combined(pieces)
        trace, context = self._in_positions(trace, first.document, segments)
        findings = (finding.message for finding in self.checker.check(segment, target))
        flags = tuple(dict.fromkeys([*(flag for piece in pieces for flag in piece.flags), *findings]))
        note = notes.note(segments, outcome, percent, trace, context)
        is_reviewed = all(piece.is_reviewed for piece in pieces)
        return SegmentResult(segment, outcome, target, percent, flags, trace, note, is_reviewed=is_reviewed)

    def _joined(self, pieces: Sequence[Node]) -> Content:
        if len(pieces) == 1 and not (pieces[0].before or pieces[0].after):
            return pieces[0].target
        runs_together = languages.parse(self.target_language).base in ("zh", "ja")
        parts: list[str | Code] = [pieces[0].before]
        for piece in pieces[:-1]:
            ends_line = piece.tail and isinstance(piece.tail[-1], Code) and piece.tail[-1].text
            parts += [*piece.target, "" if runs_together else piece.after or ("" if ends_line else " ")]
        return content([*parts, *pieces[-1].target, pieces[-1].after])

    def _in_positions(self, trace: Trace, document: int, segments: Sequence[Segment]) -> tuple[Trace, str]:
        """With the note on its context. Both are worked out once for a run of one passage's segments."""

        def position(index: int) -> int:
            node = self.nodes[index]
            return node.position if node.document == document else -1

        if trace.passage is None:
            return trace, ""
        if self._last is None or self._last[0] != (document, trace.passage, trace.context):
            placed = ((position(link.position), link) for link in trace.context)
            # Another file's words must not travel in this one's notes.
            links = {at: Link(at, k.reason, k.words if at >= 0 else (), k.translated) for at, k in placed}
            shared = (position(trace.passage[0]), position(trace.passage[1])), tuple(links.values())
            self._last = (
                (document, trace.passage, trace.context),
                shared,
                notes.context_note(segments, *shared),
            )
        _, (passage, context), said = self._last
        repeats = None if trace.repeats is None else position(trace.repeats)
        return Trace(
            passage, context, trace.examples, trace.glossary, trace.hints, trace.summary, repeats
        ), said


def _combined(pieces: Sequence[Node]) -> tuple[Outcome, int | None, Trace]:
    if len(pieces) == 1:
        return pieces[0].outcome, pieces[0].percent, pieces[0].trace
    outcomes = {piece.outcome for piece in pieces}
    percent = min(piece.percent or 0 for piece in pieces) or None
    if outcomes <= {Outcome.EXACT, Outcome.PREVIOUS}:
        outcome = Outcome.EXACT if Outcome.EXACT in outcomes else Outcome.PREVIOUS
    else:
        outcome = Outcome.REPAIRED if percent else Outcome.MACHINE
    traces = [piece.trace for piece in pieces]
    own = {piece.index for piece in pieces}
    sent = [trace for trace in traces if trace.passage and trace.repeats is None] or traces
    lead = next((trace for trace in sent if trace.passage), sent[0])
    return (
        outcome,
        percent,
        replace(
            lead,
            context=tuple(link for trace in sent for link in trace.context if link.position not in own),
            examples=tuple(dict.fromkeys(example for trace in traces for example in trace.examples)),
            glossary=tuple(dict.fromkeys(term for trace in traces for term in trace.glossary)),
            hints=tuple(dict.fromkeys(hint for trace in traces for hint in trace.hints)),
        ),
    )


def count(segments: Sequence[Sequence[Node]], figures: Totals) -> None:
    """Words count in their own sentence's band, and a segment in that of its longest piece."""
    for pieces in segments:
        figures.resumed += any(piece.is_resumed for piece in pieces)
        longest = max(pieces, key=attrgetter("cost"))
        for piece in pieces:
            band = figures.bands[_band(piece)]
            band.segments += piece is longest
            band.words += count_words(piece.text)


def _band(node: Node) -> str:
    if node.outcome in _BAND_OF:
        return _BAND_OF[node.outcome]
    if node.leader:
        return "repeats"
    return next(name for least, name in _FUZZY_BANDS if node.percent >= least) if node.percent else "new"
