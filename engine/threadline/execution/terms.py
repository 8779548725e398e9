"""Gets renderings for terms: read off a person's translation where one holds the term, or else translated."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from threadline.execution.doubts import untagged
from threadline.execution.prompts import Prompt, excerpts
from threadline.execution.translator import Translator
from threadline.planning.term_sheet import Entry
from threadline.segments import wire
from threadline.segments.journal import Journal
from threadline.segments.nodes import OPEN, Node, Turn

if TYPE_CHECKING:
    from threadline.memory.memory import Memory

Senses = Sequence[tuple[Entry, Node]]


@dataclass(frozen=True)
class Renderings:
    translator: Translator
    journal: Journal
    memory: Memory | None

    def recall(self, entries: list[Entry]) -> None:
        """Fills in the renderings that the journal has."""
        known = self.journal.recall_texts(map(self._about, entries))
        for entry in entries:
            entry.rendering = known.get(self._about(entry))

    def fill(self, senses: Senses) -> None:
        """Gives each entry its rendering, or an empty one if the model has none that can be trusted."""
        evidence, unattested = self._divided(senses)
        found = self.read(evidence)
        if unattested:
            terms = [entry.source for entry, _ in unattested]
            found |= _credible(
                terms, self.translator.texts(terms, lambda some: self._prompt(unattested, some))
            )
        for entry, _ in senses:
            entry.rendering = found.get(entry.source, "")
            if entry.rendering:
                self.journal.record_text(self._about(entry), entry.rendering, entry.nodes[0])

    def read(self, evidence: Mapping[str, Turn]) -> dict[str, str]:
        """Returns what stands for each term in its translation. An answer that is not in there is dropped."""
        if not evidence:
            return {}
        prompts = self.translator.prompts
        texts = self.translator.texts(list(evidence), lambda some: prompts.readings(some, evidence))
        found, language = _credible(evidence, texts), prompts.brief.target_language
        return {
            term: text for term, text in found.items() if _stands_in(evidence[term][1], term, text, language)
        }

    def prompts(self, senses: Senses) -> list[Prompt]:
        """Returns the prompts that `fill` would send."""
        evidence, unattested = self._divided(senses)
        prompts = [self.translator.prompts.readings(list(evidence), evidence)] if evidence else []
        if unattested:
            prompts.append(self._prompt(unattested, [entry.source for entry, _ in unattested]))
        return prompts

    def _divided(self, senses: Senses) -> tuple[dict[str, Turn], Senses]:
        evidence = {entry.source: turn for entry, _ in senses if (turn := self._evidence(entry))}
        return evidence, [(entry, node) for entry, node in senses if entry.source not in evidence]

    def _evidence(self, entry: Entry) -> Turn | None:
        """Returns a translation that holds the term: a person's in the job, the memory's, or else a draft."""
        node = entry.settled_by
        own = untagged_turn(node) if node else None
        return own if node and node.state.is_reviewed else self._in_memory(entry) or own

    def _in_memory(self, entry: Entry) -> Turn | None:
        if entry.in_memory is None:
            units = [] if self.memory is None else self.memory.concordance(entry.source, 3, among=3)
            unit = next((unit for unit in units if unit.is_reviewed), None)
            entry.in_memory = (
                (wire.encode(unit.source, {}), wire.encode(unit.target, {})) if unit else ("", "")
            )
        return entry.in_memory if entry.in_memory[0] else None

    def _about(self, entry: Entry) -> str:
        """Returns what a term is journalled under: its first sentence, and what settles it."""
        state = entry.settled_by.state if entry.settled_by else OPEN
        settled = state.turn[1] if state.turn and state.is_reviewed else ""
        return repr(("term", entry.source, entry.nodes[0].line, settled, self._in_memory(entry)))

    def _prompt(self, senses: Senses, terms: Sequence[str]) -> Prompt:
        sentences: dict[Node, list[str]] = defaultdict(list)
        known: dict[str, str] = {}
        for entry, node in senses:
            if entry.source in terms:
                sentences[node].append(entry.source)
                known |= {each.source: each.rendering for each in entry.family if each.rendering}
        shown = [excerpt for node, own in sentences.items() for excerpt in excerpts(node.text, own)]
        return self.translator.prompts.terms(terms, shown, (), known)


def untagged_turn(node: Node) -> Turn | None:
    """Returns a node's source and translation without tags; None if it has no translation."""
    turn = node.state.turn
    return turn and (untagged(turn[0]), untagged(turn[1]))


def _stands_in(translation: str, term: str, rendering: str, language: str) -> bool:
    from threadline.memory.wordforms import has_form_of

    # An echo of the term would pass for a form of its cognate, as "period" would for "Periode".
    if rendering.casefold() == term.casefold():
        return bool(re.search(rf"(?<![a-z]){re.escape(rendering)}(?![a-z])", translation))
    return any(map(str.isalnum, rendering)) and has_form_of(translation, rendering, language)


def _credible(terms: Iterable[str], texts: Sequence[str]) -> dict[str, str]:
    """Returns the answers that are renderings. A model may echo the pair, or explain the term."""
    found = {
        term: text.removesuffix(" = ?").rpartition(" = ")[2].strip()
        for term, text in zip(terms, texts, strict=True)
    }
    return {term: text for term, text in found.items() if 0 < len(text) <= 5 * len(term) + 25}
