"""Finds which of many phrases occur in a text, in time that does not grow with their number."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from threadline.memory.wordforms import folded, stemmer, tokens


class Occurrence(NamedTuple):
    phrase: int
    start: int
    end: int
    """Counted in tokens."""


class PhraseFinder:
    def __init__(self, phrases: Sequence[str], language: str | None) -> None:
        self._stem = stemmer(language)
        self._words = [tokens(phrase) for phrase in phrases]
        self._by_stems: dict[tuple[str, ...], list[int]] = defaultdict(list)
        self._starts: set[tuple[str, ...]] = set()
        for number, words in enumerate(self._words):
            stems = tuple(map(self._stem, words))
            self._by_stems[stems].append(number)
            self._starts.update(stems[:end] for end in range(1, len(stems) + 1))

    def find(self, text: str) -> list[Occurrence]:
        """The phrases in a text, in order.

        Of two that overlap the longer wins, then the one spelled most alike.
        """
        if not self._starts:
            return []
        taken: dict[int, tuple[int, int]] = {}
        kept = []
        for found in sorted(self._all(tokens(text)), key=lambda found: found.start - found.end):
            span = found.start, found.end
            if all(taken.get(position, span) == span for position in range(*span)):
                taken |= dict.fromkeys(range(*span), span)
                kept.append(found)
        return sorted(kept, key=lambda found: found.start)

    def _all(self, words: list[str]) -> Iterator[Occurrence]:
        stems = tuple(map(self._stem, words))
        for start in range(len(stems)):
            end = start + 1
            while end <= len(stems) and (key := stems[start:end]) in self._starts:
                likeness = {
                    n: _likeness(self._words[n], words[start:end]) for n in self._by_stems.get(key, ())
                }
                best = max(likeness.values(), default=0)
                yield from (Occurrence(n, start, end) for n, value in likeness.items() if value == best > 0)
                end += 1


def _likeness(listed: list[str], found: list[str]) -> int:
    """How alike two spellings are, from 3 down to 0 for an abbreviation's look-alike: IT and "it"."""
    if listed == found:
        return 3
    if len(listed) == 1 and listed[0].isupper() and len(listed[0]) < 5 and not found[0].startswith(listed[0]):
        return 0
    return 2 if [*map(folded, listed)] == [*map(folded, found)] else 1
