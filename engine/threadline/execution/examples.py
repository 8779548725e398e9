"""A line's own examples: its fuzzy matches, and the units and finished segments that cover its words."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

from threadline.memory.match import Match
from threadline.planning.analysis import Analysis
from threadline.planning.coverage import Chosen, Coverage
from threadline.results import Example, Reason
from threadline.segments import wire
from threadline.segments.nodes import REPAIR_FROM_PERCENT, ContextNode, Node, Turn
from threadline_formats.text.segment import plain, prose
from threadline_formats.text.words import RARE_WORD
from threadline_formats.units import Unit

if TYPE_CHECKING:
    from threadline.memory.memory import Memory

EXAMPLES = 3
LINKING_WORDS = 3
_CANDIDATES, _RAREST_WORDS = 40, 12
# A whole paragraph costs more than it teaches.
_LONGEST_EXAMPLE_CHARACTERS = 700


class ShownExample(NamedTuple):
    turn: Turn
    origin: Example | ContextNode
    """As the trace records it: a memory's unit, or a segment of the job."""
    is_repaired: bool = False
    """The line is to be made by editing it."""


def of_matches(node: Node, matches: Iterable[Match]) -> list[ShownExample]:
    return [
        ShownExample(
            (wire.encode(match.source, node.tags), wire.encode(match.target, node.tags)),
            Example(plain(match.source), plain(match.target), match.percent),
            match is node.matches[0] and match.percent >= REPAIR_FROM_PERCENT,
        )
        for match in matches
    ]


def of_unit(unit: Unit) -> ShownExample:
    """Returns a unit as an example, without its codes, which are not the line's own."""
    turn = wire.encode(unit.source, {}), wire.encode(unit.target, {})
    return ShownExample(turn, Example(prose(unit.source), prose(unit.target)))


def close_matches(node: Node) -> Sequence[Match]:
    """Returns a line's best match, and further ones only if they are close."""
    return [*node.matches[:1], *(match for match in node.matches[1:] if match.percent >= REPAIR_FROM_PERCENT)]


@dataclass(frozen=True)
class Coverer:
    """Chooses examples by coverage, from the memory and from the job's finished segments."""

    analysis: Analysis
    memory: Memory | None

    def examples(
        self, node: Node, context: Iterable[ContextNode]
    ) -> tuple[list[ShownExample], dict[str, Node]]:
        """Returns about three, best first, and one more for each rare word that those leave out.

        With them come the line's words and phrases that a finished segment shows, each with that segment.
        """
        shown = of_matches(node, close_matches(node))
        if self.memory is None and not self.analysis.has_finished:
            return shown, {}
        coverage = Coverage(node.text, self.analysis.vocabulary)
        for match in close_matches(node):
            coverage.add(prose(match.source))
        finished = (each.node for each in context if each.node.state.is_reviewed and each.node.state.turn)
        attested = {word: other for other in finished for word in coverage.add(other.text)}
        candidates = self._candidates(node.text, coverage.missing, _CANDIDATES)
        chosen = coverage.choose(candidates, EXAMPLES - len(shown))
        for stem, word in list(coverage.missing.items()):
            if stem in coverage.missing and self.analysis.vocabulary.zipf(word) < RARE_WORD:
                chosen += self._holder_of(stem, word, coverage)
        attested |= {word: found for found, words in chosen if isinstance(found, Node) for word in words}
        return shown + [_shown(choice) for choice in chosen], attested

    def _holder_of(self, stem: str, word: str, coverage: Coverage) -> list[Chosen[Node | Unit]]:
        stems = self.analysis.vocabulary.stems
        found = self._candidates(word, [stem], EXAMPLES)
        return coverage.choose({each: text for each, text in found.items() if stem in stems(text)}, 1)

    def _candidates(self, text: str, wanted: Iterable[str], limit: int) -> dict[Node | Unit, str]:
        """Returns the job's own segments first, so that they win a tie."""
        own = self.analysis.finished.holders(self.analysis.vocabulary.stems(text), wanted)
        found: dict[Node | Unit, str] = {node: node.text for node in own}
        if self.memory is not None:
            units = self.memory.candidates(text, limit, _RAREST_WORDS)
            found |= {unit: prose(unit.source) for unit in sorted(units, key=lambda u: not u.is_reviewed)}
        short = {each: text for each, text in found.items() if len(text) <= _LONGEST_EXAMPLE_CHARACTERS}
        return short or found


def _shown(choice: Chosen[Node | Unit]) -> ShownExample:
    found = choice.candidate
    if isinstance(found, Unit):
        return of_unit(found)
    assert found.state.turn
    return ShownExample(found.state.turn, ContextNode(found, Reason.TERM, choice.words[:LINKING_WORDS]))
