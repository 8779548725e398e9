"""Makes a job's nodes: fills in exact and unchanged ones, and finds the others' matches."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from threadline.memory.match import Match
from threadline.models import tokens
from threadline.results import Example, Outcome
from threadline.segments import states
from threadline.segments.nodes import REPAIR_FROM_PERCENT, Node, Sent, SourceDocument, is_fuzzy_draft
from threadline.segments.repeats import leans_on_context
from threadline_formats.text.segment import (
    Code,
    Content,
    Kind,
    Role,
    Segment,
    Status,
    content,
    has_words,
    plain,
    prose,
)
from threadline_formats.text.sentences import cut_sentence, split_sentences
from threadline_formats.units import Unit

if TYPE_CHECKING:
    from threadline.checks.checks import Checker
    from threadline.memory.memory import Memory
    from threadline.segments.previous import Previous

MATCHES = 3
# An exact match with one of these faults is only an example.
_DISQUALIFYING = {"codes", "figures", "length", "glossary"}
_NEW_NEIGHBOUR = "The text before it has changed; check that it still refers to the right thing"
_CONFLICT = "The memory has differing translations of this segment"


@dataclass(frozen=True)
class Reuse:
    source_language: str | None
    checker: Checker
    memory: Memory | None
    previous: Previous | None
    retranslate: bool
    longest_line: int
    """In tokens: a longer segment goes to the model in pieces."""

    def nodes(self, sources: Sequence[SourceDocument]) -> list[Node]:
        nodes = [
            node
            for document, source in enumerate(sources)
            for position in range(len(source.segments))
            for node in self._nodes_of(document, source.segments, position)
        ]
        for index, node in enumerate(nodes):
            node.index = index
            if self.checker.glossary and node.is_open:
                node.terms = self.checker.glossary.find(node.text)
        return nodes

    def _nodes_of(self, document: int, segments: Sequence[Segment], position: int) -> list[Node]:
        segment = segments[position]
        whole = Node(document, position, segment, segment.source)
        if not self._is_due(segment):
            is_reviewed = bool(segment.target) and segment.status in (Status.TRANSLATED, Status.PROTECTED)
            states.settle(whole, Outcome.KEPT, segment.target if is_reviewed else (), is_reviewed)
            return [whole]
        if not has_words(segment.source):
            copy = () if segment.target else whole.segment.source
            states.settle(whole, Outcome.COPIED if copy else Outcome.KEPT, copy)
            return [whole]
        has_memory = self.memory is not None or self.previous is not None
        around = [
            plain(segments[n].source) if has_memory and 0 <= n < len(segments) else ""
            for n in (position - 1, position + 1)
        ]
        self._match(whole, *around)
        if not whole.is_open or segment.kind is Kind.CUE:
            return [whole]
        is_long = whole.cost > self.longest_line and not whole.percent and not segment.max_length
        if not is_long and (not has_memory or is_fuzzy_draft(segment)):
            return [whole]
        sentences = split_sentences(segment.source, self.source_language)
        if has_memory and len(sentences) > 1:
            parts = _pieces(whole, sentences)
            texts = [around[0], *(plain(part.segment.source) for part in parts), around[1]]
            for number, part in enumerate(parts):
                self._match(part, texts[number], texts[number + 2])
            leverage = sum((part.percent or 0) * part.cost for part in parts) / sum(
                part.cost for part in parts
            )
            if is_long or leverage > (whole.percent or 0):
                return parts
            if not whole.percent:
                whole.matches = _best(
                    [*whole.matches, *(match for part in parts for match in part.matches[:1])]
                )
        runs = list(_joined(sentences, self.longest_line)) if is_long else []
        return _pieces(whole, runs) if len(runs) > 1 else [whole]

    def _is_due(self, segment: Segment) -> bool:
        if segment.status is Status.PROTECTED:
            return False
        return self.retranslate or segment.status is Status.OPEN or is_fuzzy_draft(segment)

    def _match(self, node: Node, before: str, after: str) -> None:
        segment = node.segment
        matches: list[Match] = []
        if self.previous:
            matches += self.previous.memory.lookup(segment.source, before, after, limit=1)
            if matches and matches[0].is_exact:
                is_moved = self.previous.has_new_neighbour(segment.source, before)
                flags = (
                    (_NEW_NEIGHBOUR,)
                    if is_moved and leans_on_context(node.text, self.source_language)
                    else ()
                )
                is_reviewed = self.previous.is_reviewed(matches[0]) and not flags
                states.settle(node, Outcome.PREVIOUS, matches[0].target, is_reviewed, flags=flags)
                node.percent = 100
                return
        if self.memory is not None:
            matches += self.memory.lookup(segment.source, before, after, limit=MATCHES)
        for match in matches:
            if match.is_exact and self._is_sound(segment, match.target):
                sent = Sent(examples=(Example(plain(match.source), plain(match.target), 100),))
                states.settle(
                    node, Outcome.EXACT, match.target, True, sent, (_CONFLICT,) if match.conflict else ()
                )
                node.percent = 100
                return
        if segment.suggestions:
            from threadline.memory.matching import as_match

            for offer in segment.suggestions:
                match = as_match(segment.source, Unit(offer.source, offer.target, is_reviewed=False))
                matches.append(replace(match, percent=offer.percent or match.percent))
        node.matches = _best(matches)
        if is_fuzzy_draft(segment):
            node.percent = segment.percent
        elif node.matches and node.matches[0].percent >= REPAIR_FROM_PERCENT:
            node.percent = min(99, node.matches[0].percent)

    def _is_sound(self, segment: Segment, target: Content) -> bool:
        return not any(finding.check in _DISQUALIFYING for finding in self.checker.check(segment, target))


def _best(matches: list[Match]) -> list[Match]:
    """Returns the best few. Among equals, the earlier memory's comes first."""
    distinct: dict[tuple[Content, Content], Match] = {}
    for match in sorted(matches, key=lambda match: -match.percent):
        distinct.setdefault((match.source, match.target), match)
    return list(distinct.values())[:MATCHES]


def _pieces(whole: Node, pieces: list[Content]) -> list[Node]:
    first = replace(whole.segment, target=(), status=Status.OPEN, suggestions=())
    later = replace(first, starts_section=False)
    return [
        Node(whole.document, whole.position, later if n else first, piece) for n, piece in enumerate(pieces)
    ]


def _list_items(sentence: Content, most_tokens: int) -> Iterator[Content]:
    """Returns the lines of a long list, which reads as one sentence."""
    start = depth = 0
    if tokens.estimate(prose(sentence)) > most_tokens:
        for end, part in enumerate(sentence, 1):
            if isinstance(part, Code):
                depth += (part.role is Role.OPEN) - (part.role is Role.CLOSE)
                if (
                    part.kind == "break"
                    and not depth
                    and has_words(sentence[start:end])
                    and has_words(sentence[end:])
                ):
                    yield sentence[start:end]
                    start = end
    yield sentence[start:]


def _clauses(sentence: Content, most_tokens: int) -> list[Content]:
    """Returns the sentence whole, unless it is so long that its ends must be unmarked, as in Thai."""
    text = prose(sentence)
    size = tokens.estimate(text)
    return cut_sentence(sentence, len(text) * most_tokens // size) if size > 2 * most_tokens else [sentence]


def _joined(sentences: list[Content], most_tokens: int) -> Iterator[Content]:
    """Returns runs of whole sentences, each within the limit."""
    run: Content = ()
    items = (item for sentence in sentences for item in _list_items(sentence, most_tokens))
    for sentence in (piece for item in items for piece in _clauses(item, most_tokens)):
        if run and tokens.estimate(prose(run + sentence)) > most_tokens:
            yield content(run)
            run = ()
        run += sentence
    yield content(run)
