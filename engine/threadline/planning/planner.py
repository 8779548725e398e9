"""Turns a method and the open segments into a Plan. The same seed gives the same Plan."""

from __future__ import annotations

import math
import random
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace

from threadline.models import tokens
from threadline.models.providers import Profile
from threadline.planning import passages
from threadline.planning.analysis import Analysis
from threadline.planning.methods import Method
from threadline.planning.passages import Passage
from threadline.planning.plan import AskTerms, Plan, Retrieve, Select, Step, Summarise, Translate
from threadline.planning.term_sheet import Entry
from threadline.results import Reason
from threadline.segments.nodes import LINE_TOKENS, ContextNode, Node

# Context beyond a passage's first links is kept within this many source tokens, or this share of the passage.
CONTEXT_TOKENS, CONTEXT_SHARE = 60, 0.4
TERMS_A_REQUEST = (2, 60)
_OWN_EXAMPLES = 200


class Planner:
    def __init__(self, analysis: Analysis, method: Method, profile: Profile, has_memory: bool) -> None:
        self._has_examples = method.examples == "coverage" and (has_memory or analysis.has_finished)
        self._analysis, self._profile, self._has_memory = analysis, profile, has_memory
        self._method, self._options = method, analysis.options
        self.plan: Plan = []
        self._asks: dict[Entry, int] = {}
        # The step that translates each earlier node of the lane being planned.
        self._steps: dict[Node, int] = {}

    def translate(self, due: Sequence[Node], recall: Callable[[list[Entry]], None]) -> Iterator[Step]:
        """Yields the Plan's steps. `recall` fills in the renderings that the journal has.

        The term sheet's steps come at once, so that the graph is built while their requests are out. The
        rest come together, so that no passage is planned on the strength of another's early result.
        """
        if not due:
            return
        if not self._method.has_passages:
            lanes: list[list[Passage]] = [[(node,) for node in due]]
        else:
            lanes = passages.lanes(due, self._passage_profile(), self._bond)
        if self._method.has_terms:
            yield from self.ask_terms(
                self._shared_entries([passage for lane in lanes for passage in lane]), recall
            )
        asked = len(self.plan)
        for lane in lanes:
            self._steps = {}
            before: set[int] = set()
            for passage in lane:
                step = self._passage(passage, before)
                self._steps |= dict.fromkeys(passage, step)
                # A passage that ran ahead of its lane would take another lane's slot.
                before = {step} if self._method.has_passages else set()
        yield from self.plan[asked:]

    def _passage_profile(self) -> Profile:
        if not self._has_examples or self._options.passage_size:
            return self._profile
        return replace(self._profile, passage_lines=self._profile.lines_with_examples)

    def _add(self, step: Step) -> int:
        self.plan.append(step)
        return len(self.plan) - 1

    def _bond(self, before: Node, after: Node) -> float:
        words = self._analysis.words
        return (
            sum(map(self._analysis.is_content_word, set(words[before]).intersection(words[after]) - {""})) / 2
        )

    def _shared_entries(self, all_passages: Sequence[Passage]) -> list[Entry]:
        """Returns the entries that reach beyond one passage. Within one, a model keeps to a term."""
        home = {node: number for number, passage in enumerate(all_passages) for node in passage}
        entries = dict.fromkeys(entry for node in home for entry in self._analysis.sheet.of.get(node, ()))
        spread = {
            first: len({home.get(node.leader or node) for member in first.family for node in member.nodes})
            for first in {entry.family[0] for entry in entries}
        }
        return [entry for entry in entries if spread[entry.family[0]] > 1]

    def ask_terms(self, entries: list[Entry], recall: Callable[[list[Entry]], None]) -> Plan:
        """One short wave. Entries stay in the document's order, so that neighbours share a sentence."""
        recall([entry for entry in entries if entry.rendering is None])
        families = defaultdict(list)
        for entry in entries:
            if entry.rendering is None:
                families[entry.family[0]].append(entry)
        groups, slots = list(families.values()), self._profile.slots
        count, (fewest, most) = sum(map(len, groups)), TERMS_A_REQUEST
        waves = math.ceil(count / (min(most, self._profile.passage_tokens // 16) * slots))
        costs = [sum(tokens.estimate(entry.source) + LINE_TOKENS for entry in group) for group in groups]
        for run in passages.even_runs(groups, costs, min(waves * slots, math.ceil(count / fewest))):
            batch = [entry for group in run for entry in group]
            self._asks |= dict.fromkeys(batch, self._add(AskTerms((), _senses(batch))))
        return self.plan

    def _passage(self, passage: Passage, needs: set[int]) -> int:
        """Adds the passage's steps, and gives the one after which it is translated."""
        options = self._options
        if self._asks:
            entries = (entry for node in passage for entry in self._analysis.sheet.of.get(node, ()))
            needs = needs | {self._asks[entry] for entry in entries if entry in self._asks}
        candidates = []
        for number in range(options.paths):
            rng = random.Random(f"{options.seed} {number} {self._analysis.rank[passage[0]]}")
            chosen = self._method.context(self._analysis, passage, rng)
            context = self._context(passage, chosen)
            own = needs | self._waits_for(shown.node for shown in context)
            if self._method.retrieves:
                own.add(self._retrieval(passage, chosen))
            name = f"/{number}" if options.paths > 1 else ""
            candidates.append(self._add(Translate(tuple(sorted(own)), passage, context, name)))
        return self._add(Select(tuple(candidates), passage)) if options.paths > 1 else candidates[0]

    def _context(self, passage: Passage, chosen: list[ContextNode]) -> tuple[ContextNode, ...]:
        if not self._method.shows_context:
            return ()
        if self._method.has_terms:
            chosen = self._widened(passage, chosen)
        return tuple(link._replace(translated=self._is_known(link.node)) for link in chosen)

    def _widened(self, passage: Passage, chosen: list[ContextNode]) -> list[ContextNode]:
        """Returns each line's neighbour, then as much of the chosen context as there is room for."""
        before = (node.previous for node in passage if node.previous and node.previous not in passage)
        links = {node: ContextNode(node, Reason.BEFORE) for node in before}
        links |= {link.node: link for link in chosen[:1]}
        # Examples teach more than the far end of a path, and take its room.
        room = (
            0
            if self._has_examples
            else max(CONTEXT_TOKENS, CONTEXT_SHARE * sum(node.cost for node in passage))
        )
        room -= sum(node.cost for node in links)
        for link in chosen[1:]:
            room -= 0 if link.node in links else link.node.cost
            if room < 0:
                break
            links[link.node] = link
        return list(links.values())

    def _is_known(self, node: Node) -> bool:
        """Whether its translation is there by the time that the passage being planned runs."""
        return bool(node.state.turn) or (node.leader or node) in self._steps

    def _waits_for(self, nodes: Iterable[Node]) -> set[int]:
        return {self._steps[node.leader or node] for node in nodes if (node.leader or node) in self._steps}

    def _retrieval(self, passage: Passage, chosen: list[ContextNode]) -> int:
        analysis = self._analysis
        own: list[Node] = []
        if not self._has_memory:
            rank = analysis.rank[passage[0]]
            around = analysis.readable[passage[0].document][
                max(0, rank - _OWN_EXAMPLES) : rank + _OWN_EXAMPLES
            ]
            own = list(filter(self._is_known, around))
        needs = self._waits_for(own)
        if chosen and self._method.examples == "summary" and (own or self._has_memory):
            context = tuple(sorted((link.node for link in chosen), key=lambda node: node.index))
            needs.add(self._add(Summarise((), context)))
        return self._add(Retrieve(tuple(sorted(needs)), passage, tuple(own)))


def _senses(entries: Sequence[Entry]) -> tuple[tuple[Entry, Node], ...]:
    """A translated sentence where there is one, so that its wording wins; else as few as will do."""
    shown: set[Node] = set()
    senses = []
    for entry in entries:
        node = entry.settled_by or next((node for node in entry.nodes if node in shown), entry.nodes[0])
        shown.add(node)
        senses.append((entry, node))
    return tuple(senses)
