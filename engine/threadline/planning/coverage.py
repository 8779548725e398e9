"""Chooses the few translated texts that together cover a segment's words and phrases.

It takes the best candidate, discounts what that covers, and repeats.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Generic, NamedTuple, TypeVar

from threadline_formats.text.scripts import is_unspaced
from threadline_formats.text.words import FUNCTION_WORD, RARE_WORD, words

T = TypeVar("T")
Feature = str | tuple[str, str]
"""A word's stem, or those of two neighbours."""

# What is left of a feature's weight once it is covered, and how much a candidate's length counts against it.
_DISCOUNT, _LENGTH_PENALTY = 0.1, 0.3
_COMMONEST_ZIPF = 7.0
_HOLDERS_A_WORD = 12


class Chosen(NamedTuple, Generic[T]):
    candidate: T
    words: tuple[str, ...]
    """The segment's words and phrases that it is the first to cover, the rarest first."""


@dataclass(frozen=True)
class Vocabulary:
    """A language's stems, and how common its words are on the Zipf scale."""

    stem: Callable[[str], str]
    commonness: Mapping[str, float]

    def stems(self, text: str) -> list[str]:
        return list(map(self.stem, words(text)))

    def zipf(self, word: str) -> float:
        return self.commonness.get(word.casefold(), RARE_WORD - 1)


class Coverage:
    """What is still to be covered of one text. A feature weighs more the rarer its words are."""

    def __init__(self, text: str, vocabulary: Vocabulary) -> None:
        self._vocabulary = vocabulary
        spelled = words(text)
        stems = list(map(vocabulary.stem, spelled))
        self._words = list(zip(stems, spelled, strict=True))
        rarity = {
            s: max(0.1, _COMMONEST_ZIPF - vocabulary.zipf(w))
            for w, s in zip(spelled, stems, strict=True)
            if w
        }
        self._weights: dict[Feature, float] = dict(rarity.items())
        self._weights |= {(a, b): (rarity[a] + rarity[b]) / 2 for a, b in pairwise(stems) if a and b}
        self.missing = {
            vocabulary.stem(word): word
            for word in sorted(filter(None, spelled), key=vocabulary.zipf)
            if vocabulary.zipf(word) < FUNCTION_WORD
        }
        """The content words that nothing has covered yet, by stem, the rarest first."""

    def add(self, text: str) -> tuple[str, ...]:
        """Counts a text as shown. Returns the content words and phrases that it is the first to cover."""
        shared = self._shared(self._vocabulary.stems(text))
        for feature in shared:
            self._weights[feature] *= _DISCOUNT
        fresh = [stem for stem in self.missing if stem in shared]
        phrases = self._phrases(set(fresh), shared)
        for stem in fresh:
            del self.missing[stem]
        return tuple(dict.fromkeys(phrases[stem] for stem in fresh))

    def _phrases(self, fresh: set[str], shared: set[Feature]) -> dict[str, str]:
        """Returns for each fresh stem the run of fresh words that it stands in, in both texts."""
        runs: list[list[tuple[str, str]]] = []
        for (before, _), (stem, word) in pairwise([("", ""), *self._words]):
            if stem in fresh and before in fresh and (before, stem) in shared:
                runs[-1].append((stem, word))
            elif stem in fresh:
                runs.append([(stem, word)])
        phrases: dict[str, str] = {}
        for run in runs:
            phrase = ("" if is_unspaced(run[0][1]) else " ").join(word for _, word in run)
            phrases = dict.fromkeys((stem for stem, _ in run), phrase) | phrases
        return phrases

    def choose(self, candidates: Mapping[T, str], count: int) -> list[Chosen[T]]:
        """Returns up to `count` candidates, best first. Each covers a content word that was missing."""
        offers = {}
        for candidate, text in candidates.items():
            stems = self._vocabulary.stems(text)
            shared = self._shared(stems)
            if not shared.isdisjoint(self.missing):
                offers[candidate] = shared, (len(stems) + 10) ** -_LENGTH_PENALTY
        chosen: list[Chosen[T]] = []
        while offers and len(chosen) < count:
            best = max(
                offers,
                key=lambda c: round(sum(map(self._weights.__getitem__, offers[c][0])) * offers[c][1], 6),
            )
            del offers[best]
            chosen.append(Chosen(best, self.add(candidates[best])))
            offers = {c: offer for c, offer in offers.items() if not offer[0].isdisjoint(self.missing)}
        return chosen

    def _shared(self, stems: Sequence[str]) -> set[Feature]:
        return self._weights.keys() & _features(stems)


class WordIndex(Generic[T]):
    """Finds the items that hold a word. Items can be added at any time."""

    def __init__(self) -> None:
        self._holders: dict[Feature, list[T]] = defaultdict(list)

    def add(self, item: T, stems: Sequence[str]) -> None:
        for feature in _features(stems):
            self._holders[feature].append(item)

    def holders(self, stems: Sequence[str], wanted: Iterable[str]) -> list[T]:
        """Returns the latest few holders of each wanted stem, and of each pair of `stems` that has one."""
        singles = dict.fromkeys(wanted)
        pairs = [(a, b) for a, b in pairwise(stems) if a and b and (a in singles or b in singles)]
        features: list[Feature] = [*singles, *pairs]
        found = (self._holders.get(feature, [])[-_HOLDERS_A_WORD:] for feature in features)
        return list(dict.fromkeys(item for items in found for item in items))


def _features(stems: Sequence[str]) -> set[Feature]:
    return {*stems, *pairwise(stems)}
