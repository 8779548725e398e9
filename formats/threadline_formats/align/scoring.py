"""How much likelier a group of sentences is as a translation than as a chance pair, in logs."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from threadline_formats.align.lattice import NEVER, SHAPES, SearchBand
from threadline_formats.align.lexicon import WordPair
from threadline_formats.align.sentences import Sentence

_BLOCK = 48
_LONGEST = max(max(shape) for shape in SHAPES)
# Links are not independent of each other, and each is counted from both sides.
_LINK_WEIGHT = 0.4
# Added to both lengths, as short sentences vary most.
_PADDING = 12
_TAIL = 5
_SAME_BREAKS = 0.8
_ACROSS_PARAGRAPHS = 0.2
_TIME_ERROR_S, _TIME_BY_CHANCE_S, _TIMES_AGREE = 0.6, 8.0, 0.9


@dataclass(frozen=True)
class AlignmentModel:
    links: Sequence[WordPair]
    ratio: float
    """Of a translation's length to its source's."""
    spread: float
    """Of the log of that ratio."""
    delays: np.ndarray | None = None
    """For each source sentence of a subtitle file, how much later the other file says it."""


class _SentenceGroups:
    """Arrays by the size of a group and then by its first sentence. Groups past the end are padding."""

    def __init__(self, pieces: Sequence[Sentence], linked: Mapping[str, int], scale: float) -> None:
        self.count = count = len(pieces)
        self.links = [[linked[token] for token in piece.tokens if token in linked] for piece in pieces]
        self.links += [[]] * (_LONGEST + 1)
        padded = np.minimum(np.arange(count + _LONGEST + 1), count - 1)
        lengths = np.array([piece.length * scale for piece in pieces])[padded]
        ends = np.array([piece.ends_paragraph for piece in pieces])[padded]
        self.spans = np.array([piece.span or (0, 0) for piece in pieces])[padded]
        self.end_share = (ends[:count].sum() + 1) / (count + 2)
        uses = np.bincount([link for links in self.links for link in links], minlength=len(linked))
        # Per letter; as if the text were longer, since a short one says little about what is common.
        self.rates = (uses + 0.5) / (lengths[:count].sum() + 500)
        inner = np.log(
            np.where(ends, _ACROSS_PARAGRAPHS, 1) / (1 - self.end_share * (1 - _ACROSS_PARAGRAPHS))
        )
        self.lengths, self.ends, self.own = {}, {}, {}
        for size in range(1, _LONGEST + 1):
            members = np.arange(count + 1)[:, None] + np.arange(size)
            self.lengths[size], self.ends[size] = lengths[members].sum(axis=1), ends[members[:, -1]]
            usual = _log_density_among(np.log(self.lengths[size] + _PADDING), size)
            own = inner[members[:, :-1]].sum(axis=1) - usual / 2
            self.own[size] = np.where(members[:, -1] < count, own, NEVER)

    def presence(self, start: int, end: int, columns: Mapping[int, int]) -> dict[int, np.ndarray]:
        """Returns for each size which of these word pairs each group has."""
        single = np.zeros((end - start + _LONGEST, len(columns)), np.float32)
        for row, links in enumerate(self.links[start : end + _LONGEST]):
            single[row, [columns[link] for link in links]] = 1
        groups = {1: single[: end - start]}
        for size in range(2, _LONGEST + 1):
            groups[size] = np.maximum(groups[size - 1], single[size - 1 : end - start + size - 1])
        return groups

    def weights(self, has: np.ndarray, lengths: np.ndarray, links: list[int], kept: np.ndarray) -> np.ndarray:
        """What each link says of each group, given that the other side has it."""
        by_chance = -np.expm1(-np.outer(lengths, self.rates[links]).astype(np.float32))
        carried = kept[links].astype(np.float32)
        return np.asarray(np.log(1 - carried + has * carried / by_chance))


def scores(
    sources: Sequence[Sentence], targets: Sequence[Sentence], model: AlignmentModel, band: SearchBand
) -> list[np.ndarray]:
    """The scores of the candidate beads, in the form that `likely_beads` takes."""
    ours = _SentenceGroups(sources, {link.source: n for n, link in enumerate(model.links)}, model.ratio)
    theirs = _SentenceGroups(targets, {link.target: n for n, link in enumerate(model.links)}, 1)
    forward, backward = np.array([link[2:] for link in model.links]).reshape(-1, 2).T
    rows: list[np.ndarray] = []
    for top in range(0, ours.count + 1, _BLOCK):
        bottom = min(top + _BLOCK, ours.count + 1)
        left, right = min(band.starts[top:bottom]), max(band.ends[top:bottom])
        down, across = slice(top, bottom), slice(left, right)
        nearby = (*ours.links[top : bottom + _LONGEST], *theirs.links[left : right + _LONGEST])
        used = sorted({link for links in nearby for link in links})
        columns = {link: column for column, link in enumerate(used)}
        one, other = ours.presence(top, bottom, columns), theirs.presence(left, right, columns)
        says = {n: theirs.weights(other[n], theirs.lengths[n][across], used, forward) for n in other}
        replies = {m: ours.weights(one[m], ours.lengths[m][down], used, backward) for m in one}
        block = np.empty((len(SHAPES), bottom - top, right - left), np.float32)
        for shape, ((m, n), share) in enumerate(SHAPES.items()):
            block[shape] = (
                np.log(share)
                + _LINK_WEIGHT * (one[m] @ says[n].T + replies[m] @ other[n].T)
                + _length_fit(ours.lengths[m][down], theirs.lengths[n][across], model.spread)
                + _break_fit(ours.ends[m][down], theirs.ends[n][across], ours.end_share, theirs.end_share)
                + np.add.outer(ours.own[m][down], theirs.own[n][across])
            )
            if model.delays is not None:
                for edge, (a, b) in enumerate(((0, 0), (m - 1, n - 1))):
                    said = ours.spans[top + a : bottom + a, edge] + model.delays[down]
                    block[shape] += _time_fit(said, theirs.spans[left + b : right + b, edge])
        for row in range(top, bottom):
            rows.append(block[:, row - top, band.starts[row] - left : band.ends[row] - left].copy())
    return rows


def length_gap(source: np.ndarray, target: np.ndarray) -> np.ndarray:
    return np.asarray(np.log(target + _PADDING) - np.log(source + _PADDING))


def _log_density(distance: np.ndarray, spread: float) -> np.ndarray:
    """The log density of Student's t, which allows for the rare free translation."""
    return np.asarray(-0.97 - np.log(spread) - (_TAIL + 1) / 2 * np.log1p((distance / spread) ** 2 / _TAIL))


def _log_density_among(values: np.ndarray, size: int) -> np.ndarray:
    spread = np.sqrt((values.var() * len(values) + 5 * 0.3 / size) / (len(values) + 5))
    return _log_density(values - values.mean(), spread)


def _length_fit(source: np.ndarray, target: np.ndarray, spread: float) -> np.ndarray:
    return _log_density(length_gap(source[:, None], target[None, :]), spread)


def _break_fit(ours: np.ndarray, theirs: np.ndarray, *end_shares: float) -> np.ndarray:
    """Scores how well the paragraph ends agree.

    Paragraphs tend to end at the same places, as far as both documents have as many.
    """
    trust, share = _SAME_BREAKS * (1 - abs(end_shares[0] - end_shares[1])), sum(end_shares) / 2
    by_chance = np.where(ours, share, 1 - share)[:, None]
    return np.asarray(np.log(1 - trust + trust * np.equal.outer(ours, theirs) / by_chance))


def _time_fit(ours: np.ndarray, theirs: np.ndarray) -> np.ndarray:
    error = np.abs(np.subtract.outer(ours, theirs))
    close = np.exp(-error / _TIME_ERROR_S) * _TIME_BY_CHANCE_S / (2 * _TIME_ERROR_S)
    return np.asarray(np.log(_TIMES_AGREE * close + (1 - _TIMES_AGREE) / (1 + error / _TIME_BY_CHANCE_S)))
