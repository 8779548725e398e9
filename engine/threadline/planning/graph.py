"""The discourse graph of G²C-MT (Zhou et al., arXiv 2606.03078) and its depth-biased walk."""

from __future__ import annotations

import random
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import pairwise
from operator import itemgetter

import numpy as np
from numpy.typing import NDArray

from threadline.models.embedders import Space

KEYWORDS = 10
REACH = 100

EdgeWeights = NDArray[np.float64]


@dataclass(frozen=True)
class Shape:
    weights: tuple[float, float, float] = (0.2, 0.3, 0.5)
    bias: float = 2.0
    threshold: float = 0.6
    path_length: int = 4
    reach: int | None = None
    """How far back an edge may go. None is the paper's full graph, which is quadratic."""


def _keywords(words: Sequence[Sequence[str]]) -> list[dict[str, float]]:
    """Returns each segment's top words by TF-IDF, the strongest first."""
    from sklearn.feature_extraction.text import TfidfVectorizer

    if not any(words):
        return [{} for _ in words]
    vectorizer = TfidfVectorizer(analyzer=list)
    matrix = vectorizer.fit_transform(words)
    names, scores = vectorizer.get_feature_names_out()[matrix.indices].tolist(), matrix.data.tolist()
    rows = (
        zip(names[start:end], scores[start:end], strict=True)
        for start, end in pairwise(matrix.indptr.tolist())
    )
    return [dict(sorted(row, key=itemgetter(1), reverse=True)[:KEYWORDS]) for row in rows]


class Graph:
    """A node's edges are worked out when a walk first comes to it."""

    def __init__(self, words: Sequence[Sequence[str]], space: Space, shape: Shape) -> None:
        self._size, self._space, self._shape = len(words), space, shape
        self.keywords = _keywords(words)
        self._holders: dict[str, list[int]] = defaultdict(list)
        for node, keywords in enumerate(self.keywords):
            for word in keywords:
                self._holders[word].append(node)
        self._odds = lru_cache(maxsize=4 * REACH)(self._running_odds)

    def first_in_reach(self, node: int) -> int:
        return 0 if self._shape.reach is None else max(0, node - self._shape.reach)

    def cosines(self, node: int) -> EdgeWeights:
        """Returns one for each earlier node from `first_in_reach` on, as `edges` does."""
        return self._space.cosines(slice(self.first_in_reach(node), node), node)

    def edges(self, node: int) -> EdgeWeights:
        """Returns the weights of equations 1 to 4."""
        semantic, adjacent, keyword = self._shape.weights
        first = self.first_in_reach(node)
        overlap = [0.0] * (node - first)
        for word, score in self.keywords[node].items():
            holders = self._holders[word]
            for other in holders[bisect_left(holders, first) : bisect_left(holders, node)]:
                overlap[other - first] += (score + self.keywords[other][word]) / 2
        weights: EdgeWeights = semantic * np.maximum(
            0, self.cosines(node) - self._shape.threshold
        ) + keyword * np.array(overlap)
        weights[-1:] += adjacent
        return weights

    @cached_property
    def depths(self) -> EdgeWeights:
        """The depths of equation 5. With adjacency edges the longest way back passes every node."""
        depths = np.arange(1.0, self._size + 1)
        if not self._shape.weights[1]:
            for node in range(len(depths)):
                reached = depths[self.first_in_reach(node) : node][self.edges(node) > 0]
                depths[node] = 1 + reached.max(initial=0)
        return depths

    def probabilities(self, node: int) -> EdgeWeights:
        """Returns the chances of equation 6; all zero where no edge leads back."""
        heights = self.depths[self.first_in_reach(node) : node] + 1
        odds = self.edges(node) * (heights / heights.max(initial=1)) ** self._shape.bias
        return np.asarray(odds / (odds.sum() or 1))

    def _running_odds(self, node: int) -> EdgeWeights:
        return np.cumsum(self.probabilities(node))

    def walk(self, target: int, rng: random.Random) -> list[int]:
        """Returns the path back from the target, nearest first. It stops on going more than REACH back."""
        path: list[int] = []
        node = target
        while node and len(path) < self._shape.path_length:
            odds = self._odds(node)
            if not odds[-1]:
                break
            node = self.first_in_reach(node) + int(odds.searchsorted(rng.random() * odds[-1], "right"))
            if target - node > REACH:
                break
            path.append(node)
        return path

    def shared(self, one: int, other: int) -> list[str]:
        """Returns their common keywords, the strongest first."""
        return [word for word in self.keywords[one] if word in self.keywords[other]]
