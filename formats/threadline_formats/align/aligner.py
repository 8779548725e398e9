"""Aligns twice or more: each round learns the words, lengths and delays that the next one uses."""

from __future__ import annotations

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np

from threadline_formats.align import lexicon
from threadline_formats.align.lattice import Bead, SearchBand, likely_beads
from threadline_formats.align.scoring import AlignmentModel, length_gap, scores
from threadline_formats.align.sentences import Sentence

_ROUNDS = 2
_FIRST_MARGIN, _LATER_MARGIN = 60, 12
_WIDEST_MARGIN = 1500
_USUAL_SPREAD = 0.16
# What is assumed counts as this many sentences.
_PRIOR_WEIGHT = 10
_TRUSTED, _LEAST_TRUSTED_SHARE = 0.7, 0.15
_RARE = 3
_NEIGHBOURS = 10

Point = tuple[int, int]


def align(sources: Sequence[Sentence], targets: Sequence[Sentence]) -> list[Bead]:
    if not sources or not targets:
        return []
    corner = len(sources), len(targets)
    means = [float(np.mean([piece.length for piece in side])) for side in (sources, targets)]
    model = AlignmentModel(lexicon.alike(sources, targets), means[1] / means[0], _USUAL_SPREAD)
    # Two subtitle files may or may not be timed for the same cut, so both are tried.
    timed = [replace(model, delays=np.zeros(len(sources) + 1))] if sources[0].span and targets[0].span else []
    band = _band(_landmarks(sources, targets), corner, _FIRST_MARGIN)
    trials = [(each, likely_beads(band, scores(sources, targets, each, band))) for each in (model, *timed)]
    model, beads = max(trials, key=lambda trial: sum(bead.confidence for bead in trial[1]))
    for _ in range(_ROUNDS):
        trusted = [bead for bead in beads if bead.confidence >= _TRUSTED]
        # A few chance pairs would only teach the next round to believe in them.
        if len(trusted) < _LEAST_TRUSTED_SHARE * min(corner):
            break
        band = _band([(bead.source, bead.target) for bead in trusted], corner, _LATER_MARGIN)
        beads = likely_beads(band, scores(sources, targets, _fitted(sources, targets, trusted, model), band))
    return beads


def _fitted(
    sources: Sequence[Sentence], targets: Sequence[Sentence], beads: Sequence[Bead], first: AlignmentModel
) -> AlignmentModel:
    ours = np.array([sum(piece.length for piece in sources[b.source : b.source_end]) for b in beads])
    theirs = np.array([sum(piece.length for piece in targets[b.target : b.target_end]) for b in beads])
    ratio = theirs.sum() / ours.sum()
    errors = np.abs(length_gap(ours * ratio, theirs))
    spread = (1.15 * errors.sum() + _PRIOR_WEIGHT * _USUAL_SPREAD) / (len(beads) + _PRIOR_WEIGHT)
    delays = _delays(sources, targets, beads)
    return AlignmentModel(
        lexicon.learned(sources, targets, beads), ratio, spread, first.delays if delays is None else delays
    )


def _delays(
    sources: Sequence[Sentence], targets: Sequence[Sentence], beads: Sequence[Bead]
) -> np.ndarray | None:
    """How far one file's times lag behind the other's.

    Another cut or frame rate makes the delay drift, so it is taken from the neighbourhood.
    """
    spans = [(sources[bead.source].span, targets[bead.target].span) for bead in beads]
    seen = np.array([theirs[0] - ours[0] for ours, theirs in spans if ours and theirs])
    if len(seen) < _NEIGHBOURS:
        return None
    local = np.array([np.median(seen[max(0, n - _NEIGHBOURS) : n + _NEIGHBOURS]) for n in range(len(seen))])
    if np.median(np.abs(seen - local)) > 1:
        return None
    return np.asarray(np.interp(range(len(sources) + 1), [bead.source for bead in beads], local))


def _landmarks(sources: Sequence[Sentence], targets: Sequence[Sentence]) -> list[Point]:
    """The longest run of rare tokens that come in the same order in both documents."""
    places: dict[str, tuple[list[int], list[int]]] = defaultdict(lambda: ([], []))
    for side, pieces in enumerate((sources, targets)):
        for number, piece in enumerate(pieces):
            for token in piece.tokens:
                places[token][side].append(number)
    rare = (both for both in places.values() if len(both[0]) == len(both[1]) <= _RARE)
    points = sorted(
        {point for both in rare for point in zip(*both, strict=True)}, key=lambda p: (p[0], -p[1])
    )
    ends: list[Point] = []
    before: dict[Point, Point | None] = {}
    for point in points:
        length = bisect_left(ends, point[1], key=lambda end: end[1])
        before[point] = ends[length - 1] if length else None
        ends[length : length + 1] = [point]
    chain, last = [], ends[-1] if ends else None
    while last:
        chain.append(last)
        last = before[last]
    return chain[::-1]


def _band(points: Sequence[Point], corner: Point, margin: int) -> SearchBand:
    """The places to search, around the given points.

    Between two points it is as much wider as one side has more sentences there.
    """
    starts, ends = np.full(corner[0] + 1, corner[1]), np.zeros(corner[0] + 1, int)
    for (top, left), (bottom, right) in pairwise([(0, 0), *points, corner]):
        rows = slice(max(0, top - margin), bottom + margin + 1)
        steps = np.arange(rows.start, min(rows.stop, corner[0] + 1))
        lines = steps - top + left, steps - bottom + right
        middle, slack = (lines[0] + lines[1]) // 2, min(abs(lines[0][0] - lines[1][0]) // 2, _WIDEST_MARGIN)
        if slack == _WIDEST_MARGIN:
            middle = np.interp(steps, (top, bottom), (left, right)).astype(int)
        starts[rows] = np.minimum(starts[rows], np.maximum(middle - slack, left) - margin)
        ends[rows] = np.maximum(ends[rows], np.minimum(middle + slack, right) + margin + 1)
    starts[0], ends[-1] = 0, corner[1] + 1
    starts, ends = np.clip(starts, 0, corner[1]), np.clip(ends, 1, corner[1] + 1)
    return SearchBand(starts.tolist(), np.maximum(ends, starts + 1).tolist())
