"""The table of methods, and the ways to choose a passage's context, the most needed node first."""

from __future__ import annotations

import random
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import pairwise

from threadline.options import Options
from threadline.planning.analysis import Analysis
from threadline.planning.passages import Passage
from threadline.results import Reason
from threadline.segments.nodes import ContextNode

Choose = Callable[[Analysis, Passage, random.Random], list[ContextNode]]

LINKING_WORDS = 3
FIXED_WINDOW = 2


def _none(analysis: Analysis, passage: Passage, rng: random.Random) -> list[ContextNode]:
    return []


def _path(analysis: Analysis, passage: Passage, rng: random.Random) -> list[ContextNode]:
    document, start = passage[0].document, analysis.rank[passage[0]]
    if not start:
        return []
    graph, nodes = analysis.graph(document), analysis.readable[document]
    path = []
    for later, earlier in pairwise([start, *graph.walk(start, rng)]):
        shared = tuple(filter(analysis.is_content_word, graph.shared(later, earlier)))[:LINKING_WORDS]
        path.append(ContextNode(nodes[earlier], Reason.PATH, shared))
    return path


def _window(analysis: Analysis, passage: Passage, rng: random.Random) -> list[ContextNode]:
    start = analysis.rank[passage[0]]
    before = analysis.readable[passage[0].document][max(0, start - analysis.options.context_size) : start]
    return [ContextNode(node, Reason.WINDOW) for node in reversed(before)]


def _semantic(analysis: Analysis, passage: Passage, rng: random.Random) -> list[ContextNode]:
    document, start = passage[0].document, analysis.rank[passage[0]]
    graph, nodes = analysis.graph(document), analysis.readable[document]
    nearest = (-graph.cosines(start)).argsort(kind="stable")[: analysis.options.context_size]
    return [ContextNode(nodes[graph.first_in_reach(start) + int(rank)], Reason.SIMILAR) for rank in nearest]


def _attended(analysis: Analysis, passage: Passage, rng: random.Random) -> list[ContextNode]:
    document, options = passage[0].document, analysis.options
    nodes = analysis.readable[document]
    ranks = [analysis.rank[node] for node in passage if node.document == document]
    if options.cap_context == "fixed":
        around = nodes[max(0, ranks[0] - FIXED_WINDOW) : ranks[0]] + nodes[ranks[-1] + 1 :][:FIXED_WINDOW]
        return [ContextNode(node, Reason.WINDOW) for node in around]
    if options.dry_run or not ranks[0]:  # an estimate needs only the size of the context
        return _window(analysis, passage, rng)
    scores: dict[int, float] = defaultdict(float)
    for rank in ranks:
        for earlier, score in analysis.attention(document)[rank]:
            if earlier < ranks[0]:
                scores[earlier] += score
    best = sorted(scores, key=scores.__getitem__, reverse=True)[: options.context_size]
    return [ContextNode(nodes[rank], Reason.ATTENTION) for rank in best]


@dataclass(frozen=True)
class Method:
    context: Choose
    examples: str
    """One of the choices of `--examples`."""
    has_terms: bool = False
    """It makes a term sheet, and always shows the segment just before."""
    has_passages: bool = True
    """False for one segment a request."""

    @property
    def retrieves(self) -> bool:
        """Whether a step of its own picks each passage's examples."""
        return self.examples in ("random", "bm25", "similar", "summary")

    @property
    def shows_matches(self) -> bool:
        return self.examples != "none" and (self.has_passages or not self.retrieves)

    @property
    def shows_context(self) -> bool:
        """Whether the context is sent. As published, CAP's serves only for its summary."""
        return self.has_passages or self.examples != "summary"


METHODS = {
    "graph": Method(_path, "coverage", has_terms=True),
    "cap": Method(_attended, "summary", has_terms=True),
    "sentence": Method(_none, "matches"),
    "window": Method(_window, "matches"),
    "semantic": Method(_semantic, "matches"),
    "random": Method(_none, "random"),
    "bm25": Method(_none, "bm25"),
    "similar": Method(_none, "similar"),
}


def method_of(options: Options) -> Method:
    """Returns the options' row of the table, as `--paper` and `--examples` change it."""
    method = METHODS[options.method]
    if options.paper:
        examples = "matches" if method.examples == "coverage" else method.examples
        method = replace(method, examples=examples, has_terms=False, has_passages=False)
    return replace(method, examples=options.examples or method.examples)
