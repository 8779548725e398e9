"""How each method chooses the segments that a passage gets as context, the most needed first."""

from __future__ import annotations

import random
from collections import defaultdict
from collections.abc import Callable
from itertools import pairwise

from threadline.planning.analysis import Analysis
from threadline.planning.passages import Passage
from threadline.results import Link, Reason

Choose = Callable[[Analysis, Passage, random.Random], list[Link]]

LINKING_WORDS = 3
FIXED_WINDOW = 2


def _none(analysis: Analysis, passage: Passage, rng: random.Random) -> list[Link]:
    return []


def _path(analysis: Analysis, passage: Passage, rng: random.Random) -> list[Link]:
    document, start = passage[0].document, analysis.rank[passage[0]]
    if not start:
        return []
    graph, nodes = analysis.graph(document), analysis.readable[document]
    links = []
    for later, earlier in pairwise([start, *graph.walk(start, rng)]):
        shared = tuple(filter(analysis.is_content_word, graph.shared(later, earlier)))[:LINKING_WORDS]
        links.append(Link(nodes[earlier].index, Reason.PATH, shared))
    return links


def _window(analysis: Analysis, passage: Passage, rng: random.Random) -> list[Link]:
    start = analysis.rank[passage[0]]
    before = analysis.readable[passage[0].document][max(0, start - analysis.options.context_size) : start]
    return [Link(node.index, Reason.WINDOW) for node in reversed(before)]


def _semantic(analysis: Analysis, passage: Passage, rng: random.Random) -> list[Link]:
    document, start = passage[0].document, analysis.rank[passage[0]]
    graph, nodes = analysis.graph(document), analysis.readable[document]
    nearest = (-graph.cosines(start)).argsort(kind="stable")[: analysis.options.context_size]
    return [Link(nodes[graph.first_in_reach(start) + int(rank)].index, Reason.SIMILAR) for rank in nearest]


def _attended(analysis: Analysis, passage: Passage, rng: random.Random) -> list[Link]:
    document, options = passage[0].document, analysis.options
    nodes = analysis.readable[document]
    ranks = [analysis.rank[node] for node in passage if node.document == document]
    if options.cap_context == "fixed":
        around = nodes[max(0, ranks[0] - FIXED_WINDOW) : ranks[0]] + nodes[ranks[-1] + 1 :][:FIXED_WINDOW]
        return [Link(node.index, Reason.WINDOW) for node in around]
    if options.dry_run or not ranks[0]:  # an estimate needs only the size of the context
        return _window(analysis, passage, rng)
    scores: dict[int, float] = defaultdict(float)
    for rank in ranks:
        for earlier, score in analysis.attention(document)[rank]:
            if earlier < ranks[0]:
                scores[earlier] += score
    best = sorted(scores, key=scores.__getitem__, reverse=True)[: options.context_size]
    return [Link(nodes[rank].index, Reason.ATTENTION) for rank in best]


CONTEXT: dict[str, Choose] = {
    "graph": _path,
    "cap": _attended,
    "window": _window,
    "semantic": _semantic,
    **dict.fromkeys(("sentence", "random", "bm25", "similar"), _none),
}
RETRIEVING = {"cap", "random", "bm25", "similar"}
"""The methods that choose their own examples."""
