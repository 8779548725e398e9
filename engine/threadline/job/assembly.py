"""Puts a segment's result together from its nodes."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import chain
from operator import attrgetter, is_
from typing import TYPE_CHECKING

from threadline.job import notes
from threadline.results import Link, Outcome, SegmentResult, Totals, Trace
from threadline.segments.nodes import Node, Sent, State
from threadline_formats.text.segment import Content, Segment, content
from threadline_formats.text.sentences import join_sentences
from threadline_formats.text.words import count_words

if TYPE_CHECKING:
    from threadline.checks.checks import Checker

_BAND_OF = {
    Outcome.PREVIOUS: "previous",
    Outcome.EXACT: "exact",
    Outcome.KEPT: "kept",
    Outcome.COPIED: "kept",
}
_FUZZY_BANDS = ((95, "95-99%"), (85, "85-94%"), (75, "75-84%"), (0, "new"))


class Assembler:
    """Keeps each result for as long as its nodes' states stay."""

    def __init__(self, checker: Checker, target_language: str) -> None:
        self._checker, self._target_language = checker, target_language
        self._kept: dict[Node, tuple[list[State], SegmentResult]] = {}
        self._last: tuple[object, tuple[int, int], tuple[Link, ...], str] | None = None

    def result(self, segments: Sequence[Segment], pieces: Sequence[Node]) -> SegmentResult:
        first, now = pieces[0], [piece.state for piece in pieces]
        if failed := next((piece for piece in pieces if piece.is_open), None):
            problem = (failed.leader or failed).state.problem
            return SegmentResult(segments[first.position], Outcome.OPEN, problem=problem)
        if first not in self._kept or not all(map(is_, now, self._kept[first][0])):
            self._kept[first] = now, self._finished(segments, pieces)
        return self._kept[first][1]

    def _finished(self, segments: Sequence[Segment], pieces: Sequence[Node]) -> SegmentResult:
        first, state = pieces[0], pieces[0].state
        segment = segments[first.position]
        if state.outcome is Outcome.KEPT:
            return SegmentResult(
                segment, Outcome.KEPT, state.target or segment.target, is_reviewed=state.is_reviewed
            )
        target = self._joined(pieces)
        if state.outcome is Outcome.COPIED:
            return SegmentResult(segment, Outcome.COPIED, target)
        outcome, percent, sent, repeats = _combined(pieces)
        trace, context = self._trace(sent, repeats, first.document, segments)
        findings = (finding.message for finding in self._checker.check(segment, target))
        flags = tuple(dict.fromkeys([*(flag for piece in pieces for flag in piece.state.flags), *findings]))
        note = notes.note(segments, outcome, percent, trace, context)
        is_reviewed = all(piece.state.is_reviewed for piece in pieces)
        return SegmentResult(segment, outcome, target, percent, flags, trace, note, is_reviewed=is_reviewed)

    def _joined(self, pieces: Sequence[Node]) -> Content:
        if len(pieces) == 1 and not (pieces[0].before or pieces[0].after):
            return pieces[0].state.target
        sentences = [content((*piece.state.target, piece.after)) for piece in pieces]
        return content((pieces[0].before, *join_sentences(sentences, self._target_language)))

    def _trace(
        self, sent: Sent, repeats: Node | None, document: int, segments: Sequence[Segment]
    ) -> tuple[Trace, str]:
        """Returns the trace, and the note on its context, which a passage's segments share."""

        def position(node: Node) -> int:
            return node.position if node.document == document else -1

        if sent.passage is None:
            return Trace(examples=sent.examples), ""
        if self._last is None or self._last[0] != (document, sent.passage, sent.context):
            # Another file's words must not travel in this one's notes.
            placed = ((position(shown.node), shown) for shown in sent.context)
            links = {at: Link(at, k.reason, k.words if at >= 0 else (), k.translated) for at, k in placed}
            shared = (position(sent.passage[0]), position(sent.passage[1])), tuple(links.values())
            self._last = (
                (document, sent.passage, sent.context),
                *shared,
                notes.context_note(segments, *shared),
            )
        _, passage, context, note = self._last
        repeated = position(repeats) if repeats else None
        return Trace(passage, context, sent.examples, sent.glossary, sent.hints, sent.summary, repeated), note


def _combined(pieces: Sequence[Node]) -> tuple[Outcome, int | None, Sent, Node | None]:
    """Returns a segment's outcome, its match value, what was sent with it, and what it repeats."""
    states = [piece.state for piece in pieces]
    if len(pieces) == 1:
        return states[0].outcome, pieces[0].percent, states[0].sent, states[0].repeats
    outcomes = {state.outcome for state in states}
    percent = min(piece.percent or 0 for piece in pieces) or None
    if outcomes <= {Outcome.EXACT, Outcome.PREVIOUS}:
        outcome = Outcome.EXACT if Outcome.EXACT in outcomes else Outcome.PREVIOUS
    else:
        outcome = Outcome.REPAIRED if percent else Outcome.MACHINE
    asked = [state for state in states if state.sent.passage and not state.repeats] or states
    lead = next((state for state in asked if state.sent.passage), asked[0])
    sent = lead.sent._replace(
        context=tuple(shown for state in asked for shown in state.sent.context if shown.node not in pieces),
        examples=tuple(dict.fromkeys(chain.from_iterable(state.sent.examples for state in states))),
        glossary=tuple(dict.fromkeys(chain.from_iterable(state.sent.glossary for state in states))),
        hints=tuple(dict.fromkeys(chain.from_iterable(state.sent.hints for state in states))),
    )
    return outcome, percent, sent, lead.repeats


def count(segments: Sequence[Sequence[Node]], totals: Totals) -> None:
    """Adds words to their own sentence's band, and a segment to that of its longest piece."""
    for pieces in segments:
        totals.resumed += any(piece.state.is_resumed for piece in pieces)
        totals.bands[_band(max(pieces, key=attrgetter("cost")))].segments += 1
        for piece in pieces:
            totals.bands[_band(piece)].words += count_words(piece.text)


def _band(node: Node) -> str:
    if node.state.outcome in _BAND_OF:
        return _BAND_OF[node.state.outcome]
    if node.leader:
        return "repeats"
    return next(name for least, name in _FUZZY_BANDS if (node.percent or 0) >= least)
