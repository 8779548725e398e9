"""Cuts the open segments into one lane for each slot, and each lane into passages.

A lane's passages run in order, so each can see the translations before it. Lanes are equally long, so
all slots finish together, and no passage ever waits for another lane.
"""

from __future__ import annotations

import math
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Sequence
from itertools import accumulate, pairwise
from typing import TypeVar

from threadline.models.providers import Profile
from threadline.segments.nodes import Node
from threadline_formats.text.segment import Kind

T = TypeVar("T")
Passage = tuple[Node, ...]
Bound = tuple[Sequence[int], float]
"""Amounts, and the limit on a run of them."""
Bond = Callable[[Node, Node], float]

# A shorter lane would spend more on its prompt than it saves in time.
SHORTEST_LANE_TOKENS = 80
LONGEST_SENTENCE_CUES = 6
# How much longer than the shortest possible a lane may be, for the sake of a better cut.
_LANE_SLACK = 1.003


def lanes(nodes: Sequence[Node], profile: Profile, bond: Bond) -> list[list[Passage]]:
    """Returns the lanes. Cuts go where `bond` says that two neighbours belong together least."""
    groups = _sentence_groups(nodes)
    lines, costs = _measures(groups)
    count = max(1, min(profile.slots, sum(costs) // SHORTEST_LANE_TOKENS))
    delay = profile.delay_s * profile.writes
    bounds: list[Bound] = [(costs, _shortest_limit(costs, count) * _LANE_SLACK)]
    # A lane of many short lines would need one request more than the others, and so finish last.
    by_lines = (lines, math.ceil(sum(lines) / count / profile.passage_lines) * profile.passage_lines)
    if (limit := _shortest_limit(costs, count, [by_lines])) < bounds[0][1] + delay:
        bounds = [by_lines, (costs, limit * _LANE_SLACK)]
    return [_passages(lane, profile, bond) for lane in _cut(groups, bounds, bond)]


def _measures(groups: Sequence[Passage]) -> tuple[list[int], list[int]]:
    return [len(group) for group in groups], [sum(node.cost for node in group) for group in groups]


def even_runs(items: Sequence[T], costs: Sequence[int], count: int) -> list[Sequence[T]]:
    """Returns at most `count` runs, the costliest as cheap as it can be."""
    starts = _latest_starts(_running([(costs, _shortest_limit(costs, count))])) if items else []
    return [items[start:end] for start, end in pairwise(starts)]


def _sentence_groups(nodes: Sequence[Node]) -> list[Passage]:
    """A sentence that runs over several segments is never cut."""
    groups: list[Passage] = []
    for node in nodes:
        last = groups[-1][-1] if groups else None
        runs_on = last and last.segment.continues and last.index + 1 == node.index
        if runs_on and len(groups[-1]) < LONGEST_SENTENCE_CUES:
            groups[-1] += (node,)
        else:
            groups.append((node,))
    return groups


def _passages(lane: Sequence[Passage], profile: Profile, bond: Bond) -> list[Passage]:
    """Returns a lane's passages. One starts after each translated segment, its nearest context."""
    starts = [at for at, group in enumerate(lane) if not at or _follows_translation(group[0])]
    passages = []
    for start, end in pairwise([*starts, len(lane)]):
        lines, costs = _measures(lane[start:end])
        runs = _cut(lane[start:end], [(lines, profile.passage_lines), (costs, profile.passage_tokens)], bond)
        passages += [sum(run, ()) for run in runs]
    return passages


def _follows_translation(node: Node) -> bool:
    return bool(node.previous and node.previous.state.turn)


def _latest_starts(bounds: Sequence[Bound]) -> list[int]:
    """The fewest runs within the limits, filled from the end: no cut can come earlier than these."""
    starts = [len(bounds[0][0]) - 1]
    while end := starts[-1]:
        starts.append(min(end - 1, max(bisect_left(totals, totals[end] - limit) for totals, limit in bounds)))
    return starts[::-1]


def _running(measures: Sequence[Bound]) -> list[Bound]:
    return [([0, *accumulate(amounts)], limit) for amounts, limit in measures]


def _shortest_limit(costs: Sequence[int], count: int, others: Sequence[Bound] = ()) -> float:
    """Returns the least cost limit that gives `count` runs; infinite if the other bounds forbid it."""
    totals, bounds = [0, *accumulate(costs)], _running(others)
    limits = range(max(costs), totals[-1] + 1)
    found = bisect_left(
        limits, True, key=lambda limit: len(_latest_starts([*bounds, (totals, limit)])) <= count + 1
    )
    return limits[found] if found < len(limits) else math.inf


def _cut(groups: Sequence[Passage], measures: Sequence[Bound], bond: Bond) -> list[Sequence[Passage]]:
    """The fewest runs within every measure's limit, and about even by the last."""
    bounds = _running(measures)
    earliest, (totals, limit) = _latest_starts(bounds), bounds[-1]
    cuts = [0]
    for number, first in enumerate(earliest[1:-1], 1):
        reach = min(bisect_right(sums, sums[cuts[-1]] + most) for sums, most in bounds)
        last = min(reach, earliest[number + 1]) - 1
        even = totals[cuts[-1]] + (totals[-1] - totals[cuts[-1]]) / (len(earliest) - number)

        def harm(cut: int, even: float = even) -> float:
            return _strength(groups[cut - 1][-1], groups[cut][0], bond) + 4 * abs(totals[cut] - even) / limit

        cuts.append(min(range(first, max(first, last) + 1), key=harm))
    return [groups[start:end] for start, end in pairwise([*cuts, len(groups)])]


def _strength(before: Node, after: Node, bond: Bond) -> float:
    if after.document != before.document or after.segment.starts_section:
        return -3
    if before.segment.kind is Kind.HEADING or before.position == after.position:
        return 2
    if after.segment.kind is Kind.HEADING:
        return -2
    return -1 if after.index > before.index + 1 else math.tanh(bond(before, after))
