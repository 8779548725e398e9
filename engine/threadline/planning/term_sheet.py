"""The words and phrases that recur in a job but are uncommon in its language."""

from __future__ import annotations

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from threadline.segments.nodes import Node
from threadline_formats.terms import Term
from threadline_formats.text.scripts import is_unspaced
from threadline_formats.text.words import COMMON_WORD, FUNCTION_WORD, RARE_WORD, words

_PHRASE_REPEATS = 3
# A phrase is a unit if its rarest word stands in it at least this often.
_COHESION = 0.5
# In a language with no word list, a word in this share of a long text's segments counts as common.
_COMMON_SHARE = 0.08
# A true term is this much more frequent here than in the language, on the Zipf scale.
_KEYNESS = 2.0

TermKey = tuple[str, ...]


@dataclass(eq=False, slots=True)
class Entry:
    key: TermKey
    nodes: list[Node]
    source: str = ""
    """As the document spells it."""
    rendering: str | None = None
    """None until it has been asked for; empty if the model gave nothing usable."""
    family: list[Entry] = field(default_factory=list)
    """The entries that share a word with it, itself included. They go in one request."""
    settled_by: Node | None = None
    """A segment whose translation shows how it is rendered: a person's, if there is one."""
    in_memory: tuple[str, str] | None = None
    """A memory's unit that holds it; None until looked up, and empty if there is none."""

    def as_term(self) -> Term:
        return Term(self.source, (self.rendering,) if self.rendering else (), note=self.nodes[0].text[:200])


class TermSheet:
    def __init__(self, text: Mapping[Node, Sequence[str]], commonness: Mapping[str, float]) -> None:
        self._text = text
        self._folded = {word: word.casefold() for word in set().union(*text.values())}
        self._zipf = commonness or self._estimated_commonness()
        self._ruled = {w.casefold() for node in text for term in node.terms for w in words(term.source)}
        uses = self._uses()
        self.entries = [Entry(key, nodes) for key, nodes in _recurring(uses).items()]
        self.of: dict[Node, list[Entry]] = defaultdict(list)
        for entry in self.entries:
            entry.source = self._spelling(entry)
            translated = [node for node in entry.nodes if node.state.turn]
            entry.settled_by = max(translated, key=lambda node: node.state.is_reviewed, default=None)
            for node in entry.nodes:
                self.of[node].append(entry)
        _join_families(self.entries)

    def _estimated_commonness(self) -> dict[str, float]:
        spread = Counter(word for each in self._text.values() for word in {self._folded[w] for w in each})
        least = max(8, _COMMON_SHARE * len(self._text))
        return {word: FUNCTION_WORD for word, count in spread.items() if count >= least}

    def _uses(self) -> dict[TermKey, list[Node]]:
        telling = {
            spelled: word
            for spelled, word in self._folded.items()
            if self._zipf.get(word, 0) < FUNCTION_WORD and word not in self._ruled and _is_long_enough(word)
        }
        uncommon = {word for word in telling.values() if self._zipf.get(word, 0) < COMMON_WORD}
        uses: dict[TermKey, list[Node]] = defaultdict(list)
        for node, spelled in self._text.items():
            keys: dict[TermKey, None] = {}
            one = two = None
            for word in map(telling.get, spelled):
                if word in uncommon:
                    keys[word,] = None
                if word and one and (word in uncommon or one in uncommon):
                    keys[one, word] = None
                if word and one and two and not uncommon.isdisjoint((two, one, word)):
                    keys[two, one, word] = None
                two, one = one, word
            for key in keys:
                uses[key].append(node)
        return uses

    def _spelling(self, entry: Entry) -> str:
        """The form with the fewest capitals, so that only a name keeps them."""
        size, forms = len(entry.key), []
        for node in entry.nodes[:6]:
            spelled = self._text[node]
            folded = list(map(self._folded.__getitem__, spelled))
            start = folded.index(entry.key[0])
            while tuple(folded[start : start + size]) != entry.key:
                start = folded.index(entry.key[0], start + 1)
            forms.append(tuple(spelled[start : start + size]))
        return ("" if is_unspaced(entry.key[0]) else " ").join(max(forms))

    def true_terms(self) -> list[Entry]:
        """Names, phrases, and words far more frequent here than in the language: what is worth approving."""
        total = sum(map(len, self._text.values()))

        def is_term(entry: Entry) -> bool:
            here = math.log10(len(entry.nodes) / total) + 9
            is_key = here - self._zipf.get(entry.key[0], RARE_WORD - 1) >= _KEYNESS
            return len(entry.key) > 1 or is_key or (entry.source[0].isupper() and self._is_inner(entry))

        return sorted(filter(is_term, self.entries), key=lambda entry: -len(entry.nodes))

    def _is_inner(self, entry: Entry) -> bool:
        """Whether its capital is its own, and not a sentence's."""
        pairs = (
            pair for node in entry.nodes for pair in zip(self._text[node], self._text[node][1:], strict=False)
        )
        return any(before and word == entry.source for before, word in pairs)

    def hints(self, node: Node) -> dict[str, str]:
        return {entry.source: entry.rendering for entry in self.of.get(node, ()) if entry.rendering}


def _recurring(uses: Mapping[TermKey, list[Node]]) -> dict[TermKey, list[Node]]:
    """Without a word or phrase that only ever stands inside a longer one."""
    kept = {}
    for key, nodes in uses.items():
        # Twice is enough for a word, and for uncommon words that never stand apart.
        if len(nodes) >= _PHRASE_REPEATS or (len(nodes) == 2 and all(uses.get((w,)) == nodes for w in key)):
            rarest = min(len(uses[word,]) for word in key if (word,) in uses)
            if len(nodes) >= _COHESION * rarest:
                kept[key] = nodes
    for key, nodes in list(kept.items()):
        for part in {
            key[start : start + size] for size in range(1, len(key)) for start in range(len(key) - size + 1)
        }:
            if len(kept.get(part, ())) == len(nodes):
                del kept[part]
    return kept


def _join_families(entries: Iterable[Entry]) -> None:
    holders: dict[str, Entry] = {}
    for entry in entries:
        entry.family = [entry]
        for word in entry.key:
            family = holders.setdefault(word, entry).family
            if family is not entry.family:
                family += entry.family
                for member in entry.family:
                    member.family = family


def _is_long_enough(word: str) -> bool:
    return len(word) >= (3 if word < "\u0e00" else 2)
