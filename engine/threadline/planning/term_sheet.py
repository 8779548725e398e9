"""A job's names and terms: the words and phrases that recur far more than in its language."""

from __future__ import annotations

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain

from threadline.segments.nodes import Node
from threadline_formats.terms import Term
from threadline_formats.text import languages
from threadline_formats.text.scripts import is_unspaced
from threadline_formats.text.words import COMMON_WORD, FUNCTION_WORD, RARE_WORD, words

# Twice is chance for a phrase with a word this common, on the Zipf scale.
_EVERYDAY_WORD = 5.1
_COMMON_PHRASE_REPEATS, _USES_READ = 4, 6
# A phrase is a unit if its rarest word stands in it at least this often.
_COHESION = 0.5
_LARGEST_FAMILY = 6
# A true term is this much more frequent here than in the language, on the Zipf scale.
_KEYNESS, _PHRASE_KEYNESS = 1.9, 1.2
# By language: the endings of participles, adverbs and contractions, and the words that show a noun to follow.
_NO_NOUNS = {
    "en": (re.compile(r"(?:ed|ing|ly|'\w+)$"), {"the", "a", "an", "each", "your", "its", "this"}),
    "fr": (re.compile(r"(?:ez|aient|ait|ment)$"), {"le", "un", "du", "au", "ce", "les", "des"}),
    "es": (re.compile(r"(?:mente|ando|iendo)$"), {"el", "un", "del", "al"}),
}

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
    def __init__(
        self, text: Mapping[Node, Sequence[str]], commonness: Mapping[str, float], language: str
    ) -> None:
        self._text = text
        self._folded = {word: word.casefold() for word in set().union(*text.values())}
        self._zipf = commonness
        self._no_nouns = _NO_NOUNS.get(languages.parse(language).base)
        self._ruled = {w.casefold() for node in text for term in node.terms for w in words(term.source)}
        self._counts = Counter(map(self._folded.__getitem__, chain.from_iterable(text.values())))
        self._total = self._counts.total() - self._counts[""]
        recurring = (Entry(key, nodes) for key, nodes in _recurring(self._uses(), self._zipf).items())
        self.entries = _without_parts(list(filter(self._is_term, recurring)))
        self.of: dict[Node, list[Entry]] = defaultdict(list)
        for entry in self.entries:
            entry.source = self._spelling(entry)
            translated = [node for node in entry.nodes if node.state.turn]
            entry.settled_by = max(translated, key=lambda node: node.state.is_reviewed, default=None)
            for node in entry.nodes:
                self.of[node].append(entry)
        _join_families(self.entries, self._zipf)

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
                if word and one:
                    keys[one, word] = None
                if word and one and two and not uncommon.isdisjoint((two, one, word)):
                    keys[two, one, word] = None
                two, one = one, word
            for key in keys:
                uses[key].append(node)
        return uses

    def _spelling(self, entry: Entry) -> str:
        """Returns the form with the fewest capitals, so that only a name keeps them."""
        forms = (found for _, found, _ in self._places(entry))
        return ("" if is_unspaced(entry.key[0]) else " ").join(max(forms))

    def _places(self, entry: Entry) -> Iterator[tuple[str, TermKey, str]]:
        """Yields an entry's first few uses as they are spelled, each between the words around it."""
        size = len(entry.key)
        for node in entry.nodes[:_USES_READ]:
            spelled = ["", *self._text[node], ""]
            folded = [self._folded.get(word, "") for word in spelled]
            start = folded.index(entry.key[0])
            while tuple(folded[start : start + size]) != entry.key:
                start = folded.index(entry.key[0], start + 1)
            yield folded[start - 1], tuple(spelled[start : start + size]), folded[start + size]

    def _is_term(self, entry: Entry) -> bool:
        """Returns whether it is a name, or a noun that is far more frequent here than in the language."""
        zipf = min(self._zipf.get(word, RARE_WORD - 1) for word in entry.key)
        count = self._counts[entry.key[0]] if len(entry.key) == 1 else len(entry.nodes)
        keyness = math.log10(count / self._total) + 9 - zipf
        if keyness >= (_KEYNESS if len(entry.key) == 1 else _PHRASE_KEYNESS) and self._is_noun(entry):
            return True
        places = list(self._places(entry))
        is_capitalised = all(found[-1][0].isupper() and found[0][0].isupper() for _, found, _ in places)
        return is_capitalised and any(before for before, _, _ in places)

    def _is_noun(self, entry: Entry) -> bool:
        if not self._no_nouns or not self._no_nouns[0].search(entry.key[-1]):
            return True
        return any(
            before in self._no_nouns[1] and (not after or self._zipf.get(after, 0) >= FUNCTION_WORD)
            for before, _, after in self._places(entry)
        )

    def by_frequency(self) -> list[Entry]:
        return sorted(self.entries, key=lambda entry: -len(entry.nodes))

    def hints(self, node: Node) -> dict[str, str]:
        return {entry.source: entry.rendering for entry in self.of.get(node, ()) if entry.rendering}


def _recurring(uses: Mapping[TermKey, list[Node]], zipf: Mapping[str, float]) -> dict[TermKey, list[Node]]:
    """Returns the words that stand in several segments, and the phrases that do and hold together."""
    kept = {}
    for key, nodes in uses.items():
        if len(nodes) > 2 or (len(nodes) == 2 and all(zipf.get(word, 0) < _EVERYDAY_WORD for word in key)):
            uncommon = [len(uses[word,]) for word in key if (word,) in uses]
            if len(nodes) >= (_COHESION * min(uncommon) if uncommon else _COMMON_PHRASE_REPEATS):
                kept[key] = nodes
    return kept


def _without_parts(entries: list[Entry]) -> list[Entry]:
    """Returns the entries without a word or phrase that only ever stands inside a longer one."""
    inside = {
        (entry.key[start : start + size], len(entry.nodes))
        for entry in entries
        for size in range(1, len(entry.key))
        for start in range(len(entry.key) - size + 1)
    }
    return [entry for entry in entries if (entry.key, len(entry.nodes)) not in inside]


def _join_families(entries: Iterable[Entry], zipf: Mapping[str, float]) -> None:
    """Makes a family of the entries that share an uncommon word, up to a size that one request takes."""
    holders: dict[str, Entry] = {}
    for entry in entries:
        entry.family = [entry]
        for word in (word for word in entry.key if zipf.get(word, 0) < COMMON_WORD):
            family = holders.setdefault(word, entry).family
            if family is not entry.family and len(family) + len(entry.family) <= _LARGEST_FAMILY:
                family += entry.family
                for member in entry.family:
                    member.family = family


def _is_long_enough(word: str) -> bool:
    return len(word) >= (3 if word < "\u0e00" else 2)
