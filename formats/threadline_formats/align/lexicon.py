"""Tokens that tend to occur in a sentence and in its translation: alike at first, and then learned."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np

from threadline_formats.align.lattice import Bead
from threadline_formats.align.sentences import Sentence

# How often a token that both documents use is carried over into the translation.
_FIGURE_KEPT, _WORD_KEPT = 0.9, 0.7
_MOST_KEPT = 0.95
_LEAST_ASSOCIATION = 9.0
# A token's partner shows in this many of its sentences, so the rest need not be counted.
_SAMPLE = 40
_CANDIDATES = 6


class WordPair(NamedTuple):
    source: str
    target: str
    forward: float
    """The chance that a sentence with `source` is translated with `target`."""
    backward: float


def alike(sources: Sequence[Sentence], targets: Sequence[Sentence]) -> list[WordPair]:
    """Links tokens that are the same on both sides: figures, names, signs, layout and word stems."""
    ours, theirs = (
        Counter(chain.from_iterable(piece.tokens for piece in side)) for side in (sources, targets)
    )
    links = []
    for token in sorted(ours.keys() & theirs.keys()):
        kept = (_WORD_KEPT if token.isalpha() else _FIGURE_KEPT) * min(ours[token], theirs[token])
        links.append(WordPair(token, token, kept / ours[token], kept / theirs[token]))
    return links


def learned(
    sources: Sequence[Sentence], targets: Sequence[Sentence], beads: Sequence[Bead]
) -> list[WordPair]:
    """Links the tokens that go together in a first alignment, one partner each, the surest first."""
    ours = _places([sources[bead.source : bead.source_end] for bead in beads])
    groups = [targets[bead.target : bead.target_end] for bead in beads]
    theirs = _places(groups)
    recurring = [
        sorted({t for piece in group for t in piece.tokens if len(theirs[t]) > 1}) for group in groups
    ]
    links = {link.source: _revised(link, ours, theirs) for link in alike(sources, targets)}

    candidates = []
    for token, places in ours.items():
        if len(places) > 1:
            sample = sorted(places)[:: len(places) // _SAMPLE + 1]
            share = len(places) / len(sample)
            seen = Counter(chain.from_iterable(recurring[place] for place in sample))
            dice = [(n * share / (len(places) + len(theirs[t])), t) for t, n in seen.items() if n > 1]
            for _, other in sorted(dice, reverse=True)[:_CANDIDATES]:
                candidates.append((token, other, len(places & theirs[other])))
    counts = np.array([(both, len(ours[a]), len(theirs[b])) for a, b, both in candidates], float).reshape(
        -1, 3
    )
    ranked = sorted(zip(_association(counts, len(beads)).tolist(), candidates, strict=True), reverse=True)

    kept = {token: link for token, link in links.items() if min(link.forward, link.backward) > 0.3}
    taken = set(kept)
    for strength, (token, other, both) in ranked:
        if strength >= _LEAST_ASSOCIATION and token not in kept and other not in taken:
            # Less one, as the sentence that is being judged is among those counted.
            kept[token] = WordPair(
                token, other, *((both - 1) / (len(side) + 0.5) for side in (ours[token], theirs[other]))
            )
            taken.add(other)
    return [
        link._replace(forward=min(link.forward, _MOST_KEPT), backward=min(link.backward, _MOST_KEPT))
        for link in kept.values()
    ]


def _places(groups: Sequence[Sequence[Sentence]]) -> dict[str, set[int]]:
    places = defaultdict(set)
    for number, group in enumerate(groups):
        for piece in group:
            for token in piece.tokens:
                places[token].add(number)
    return places


def _revised(link: WordPair, ours: dict[str, set[int]], theirs: dict[str, set[int]]) -> WordPair:
    one, other = ours.get(link.source, set()), theirs.get(link.target, set())
    both, weight = len(one & other), 3
    return link._replace(
        forward=(both + weight * link.forward) / (len(one) + weight),
        backward=(both + weight * link.backward) / (len(other) + weight),
    )


def _association(counts: np.ndarray, total: int) -> np.ndarray:
    """Returns Dunning's log-likelihood ratio; zero where two tokens avoid each other."""
    both, one, other = counts.T

    def mass(*cells: np.ndarray) -> np.ndarray:
        return np.asarray(np.sum([cell * np.log(np.maximum(cell, 1)) for cell in cells], axis=0))

    table = mass(both, one - both, other - both, total - one - other + both)
    ratio = 2 * (table - mass(one, total - one, other, total - other) + total * np.log(max(total, 1)))
    return np.where(both * total > one * other, ratio, 0)
