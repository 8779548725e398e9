"""95% intervals for scores and for the differences between two methods' scores."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate

import numpy as np

from threadline.evaluation.metrics import Counts, Statistics

RESAMPLES = 1000
ENOUGH_DOCUMENTS = 20
ENOUGH_UNITS = 8


@dataclass(frozen=True)
class Estimate:
    value: float
    low: float | None = None
    high: float | None = None
    """None where there is too little text for an interval."""


@dataclass(frozen=True)
class Scores:
    """One metric on the whole test set, and on each resample of it."""

    whole: float
    resampled: Counts

    def __sub__(self, other: Scores) -> Scores:
        return Scores(self.whole - other.whole, self.resampled - other.resampled)

    def estimate(self) -> Estimate:
        judged = self.resampled[~np.isnan(self.resampled)]
        return Estimate(self.whole, *(np.percentile(judged, [2.5, 97.5]).tolist() if judged.size else ()))


@dataclass(frozen=True)
class Bootstrap:
    """Draws the same resamples for every tally, which is what makes differences paired."""

    starts: tuple[int, ...]
    """The first segment of each unit that is drawn."""
    unit: str
    seed: int

    @classmethod
    def over(cls, document_lengths: Sequence[int], seed: int) -> Bootstrap:
        """Returns a resampler. With few documents, it draws runs of neighbouring segments instead."""
        edges = [0, *accumulate(document_lengths)]
        if len(document_lengths) >= ENOUGH_DOCUMENTS:
            return cls(tuple(edges[:-1]), "documents", seed)
        run = round(edges[-1] ** (1 / 3))
        starts = [at for n, edge in enumerate(edges[:-1]) for at in range(edge, edges[n + 1], run)]
        return cls(tuple(starts), f"runs of up to {run} segments", seed)

    def scores(self, tally: Statistics) -> Scores:
        units = np.add.reduceat(tally.counts, self.starts)
        # A unit with nothing to judge, such as one without a glossary term, says nothing about the spread.
        if units.any(axis=1).sum() < ENOUGH_UNITS:
            return Scores(tally.value, np.full(RESAMPLES, np.nan))
        random, size = np.random.default_rng(abs(self.seed)), len(units)
        draws = (units[random.integers(size, size=size)].sum(axis=0) for _ in range(RESAMPLES))
        return Scores(tally.value, np.array([tally.score(sums) for sums in draws]))
