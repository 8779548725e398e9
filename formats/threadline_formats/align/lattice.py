"""All the ways to cut two texts into corresponding groups of sentences, and how likely each group is."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

# Sentences on the source's side and on the target's, and how common such a group is.
SHAPES = {
    (1, 1): 0.85,
    **dict.fromkeys(((1, 2), (2, 1)), 0.04),
    (2, 2): 0.006,
    **dict.fromkeys(((1, 3), (3, 1)), 0.005),
    **dict.fromkeys(((1, 4), (4, 1)), 0.001),
}
# Log chances of one sentence, and of a stretch of any length, that has no counterpart. If a stretch cost
# more for its length, unrelated texts would be paired rather than skipped.
_SKIP, _STRETCH = -3.7, -9.0
NEVER = -1e9


class Bead(NamedTuple):
    """Sentences that translate each other."""

    source: int
    source_end: int
    target: int
    target_end: int
    confidence: float


class SearchBand(NamedTuple):
    """For each place between source sentences, the places in the target that are considered."""

    starts: Sequence[int]
    ends: Sequence[int]


def likely_beads(band: SearchBand, scores: Sequence[np.ndarray]) -> list[Bead]:
    """The beads that are more likely than not, and so cannot contradict each other.

    `scores[i][shape, k]` is the log evidence for a bead that begins at `i` and `band.starts[i] + k`.
    """
    count = len(band.starts) - 1
    before, after = _forward(band, scores), _backward(band, scores)
    total = before[-1][-1]
    beads = []
    for row in range(count):
        start = band.starts[row]
        for shape, (down, across) in enumerate(SHAPES):
            if row + down <= count:
                rest = _window(after[row + down], band.starts[row + down] - across, start, band.ends[row])
                chances = before[row] + scores[row][shape] + rest
                best = int(chances.argmax())
                if (confidence := np.exp(chances[best] - total)) > 0.5:
                    target = start + best
                    beads.append(Bead(row, row + down, target, target + across, min(1.0, float(confidence))))
    return beads


def _forward(band: SearchBand, scores: Sequence[np.ndarray]) -> list[np.ndarray]:
    rows: list[np.ndarray] = []
    stretch = np.empty(0)
    for row, (start, end) in enumerate(zip(band.starts, band.ends, strict=True)):
        ways = np.full((len(SHAPES) + 2, end - start), NEVER)
        if row:
            above = _window(rows[-1], band.starts[row - 1], start, end)
            stretch = _stretched(_window(stretch, band.starts[row - 1], start, end), above)
            ways[-2], ways[-1] = above + _SKIP, stretch
        else:
            ways[0, 0] = 0
        for shape, (down, across) in enumerate(SHAPES):
            if row >= down:
                reached = rows[row - down] + scores[row - down][shape]
                ways[shape] = _window(reached, band.starts[row - down] + across, start, end)
        rows.append(_with_target_skips(_total(ways)))
    return rows


def _backward(band: SearchBand, scores: Sequence[np.ndarray]) -> list[np.ndarray]:
    count = len(band.starts) - 1
    rows = [np.empty(0)] * (count + 1)
    stretch = np.empty(0)
    for row in range(count, -1, -1):
        start, end = band.starts[row], band.ends[row]
        ways = np.full((len(SHAPES) + 2, end - start), NEVER)
        if row < count:
            below = _window(rows[row + 1], band.starts[row + 1], start, end)
            stretch = _stretched(_window(stretch, band.starts[row + 1], start, end), below)
            ways[-2], ways[-1] = below + _SKIP, stretch
        else:
            ways[0, -1] = 0
        for shape, (down, across) in enumerate(SHAPES):
            if row + down <= count:
                rest = _window(rows[row + down], band.starts[row + down] - across, start, end)
                ways[shape] = scores[row][shape] + rest
        rows[row] = _with_target_skips(_total(ways)[::-1])[::-1]
    return rows


def _stretched(stretch: np.ndarray, outside: np.ndarray) -> np.ndarray:
    return np.asarray(np.logaddexp(stretch, outside + _STRETCH))


def _total(ways: np.ndarray) -> np.ndarray:
    best = ways.max(axis=0)
    return np.asarray(best + np.log(np.exp(ways - best).sum(axis=0)))


def _with_target_skips(row: np.ndarray) -> np.ndarray:
    costs = _SKIP * np.arange(len(row))
    singly = np.logaddexp.accumulate(row - costs) + costs
    return _stretched(singly, np.logaddexp.accumulate(row))


def _window(values: np.ndarray, first: int, start: int, end: int) -> np.ndarray:
    """Places `start` to `end` of a row whose values begin at place `first`."""
    window = np.full(end - start, NEVER)
    low, high = max(start, first), min(end, first + len(values))
    if low < high:
        window[low - start : high - start] = values[low - first : high - first]
    return window
