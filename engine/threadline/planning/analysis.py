"""What is known of a job's source text. Each part is worked out when a method first needs it."""

from __future__ import annotations

import sys
import threading
from collections import Counter
from collections.abc import Callable, Collection, Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from threadline.events import Listener
from threadline.options import Options
from threadline.planning.coverage import Vocabulary, WordIndex
from threadline.planning.term_sheet import TermSheet
from threadline.results import Outcome
from threadline.segments.nodes import Node
from threadline_formats.text import languages
from threadline_formats.text.segment import Status, has_words
from threadline_formats.text.words import FUNCTION_WORD, commonness, words

if TYPE_CHECKING:
    from threadline.models.embedders import Embedder
    from threadline.planning.graph import Graph


# In a language with no word list, a word in this share of a long text's segments counts as common.
_COMMON_SHARE = 0.08


class Analysis:
    def __init__(
        self,
        nodes: Sequence[Node],
        language: str | None,
        options: Options,
        embedder: Callable[[], Embedder],
        emit: Listener,
    ) -> None:
        self.nodes, self.options, self.embedder = nodes, options, embedder
        self._language, self._emit = language, emit
        self.readable: dict[int, list[Node]] = {}
        """By document, the nodes that can be context: not figures alone, nor locked untranslated text."""
        self.rank: dict[Node, int] = {}
        for node in nodes:
            is_hidden = node.segment.status is Status.PROTECTED and not node.state.turn
            if node.state.outcome is not Outcome.COPIED and not is_hidden and has_words(node.core):
                siblings = self.readable.setdefault(node.document, [])
                self.rank[node], node.previous = len(siblings), siblings[-1] if siblings else None
                siblings.append(node)
        self.has_finished = any(map(_is_finished, self.rank))
        """Whether a person has translated any of it."""
        self._building = threading.Lock()
        self._graphs: dict[int, Graph] = {}
        self._attention: dict[int, list[list[tuple[int, float]]]] = {}

    @cached_property
    def words(self) -> dict[Node, list[str]]:
        # Equal words share one string, which matters at 50,000 segments.
        return {node: list(map(sys.intern, words(node.text))) for node in self.rank}

    @cached_property
    def language(self) -> str:
        return self._language or languages.likely([node.text for node in self.rank])

    @cached_property
    def commonness(self) -> Mapping[str, float]:
        return commonness(self.language) or _estimated_commonness(self.words.values())

    @cached_property
    def vocabulary(self) -> Vocabulary:
        from threadline.memory.wordforms import stemmer

        return Vocabulary(stemmer(self.language), self.commonness)

    @cached_property
    def finished(self) -> WordIndex[Node]:
        """The nodes that a person has translated, by their words."""
        index = WordIndex[Node]()
        for node in filter(_is_finished, self.rank):
            index.add(node, self.vocabulary.stems(node.text))
        return index

    @cached_property
    def sheet(self) -> TermSheet:
        return TermSheet(self.words, self.commonness, self.language)

    def learn(self, node: Node) -> None:
        """Takes note that a person has now translated this node."""
        self.finished.add(node, self.vocabulary.stems(node.text))
        self.has_finished = True
        for entry in self.sheet.of.get(node, ()):
            entry.settled_by = node

    def is_content_word(self, word: str) -> bool:
        return self.commonness.get(word.casefold(), 0) < FUNCTION_WORD

    def graph(self, document: int) -> Graph:
        with self._building:
            if document not in self._graphs:
                from threadline.planning.graph import REACH, Graph, Shape

                nodes, options, embedder = self.readable[document], self.options, self.embedder()
                spellings = set[str]().union(*(self.words[node] for node in nodes)) - {""}
                counted = {
                    word: word.lower() for word in spellings if options.paper or self.is_content_word(word)
                }
                keywords = [[counted[word] for word in self.words[node] if word in counted] for node in nodes]
                reach = None if options.paper else REACH
                shape = Shape(options.weights, options.bias, embedder.threshold, options.context_size, reach)
                self._graphs[document] = Graph(keywords, embedder.fit([node.text for node in nodes]), shape)
        return self._graphs[document]

    def attention(self, document: int) -> list[list[tuple[int, float]]]:
        if document not in self._attention:
            from threadline.planning.attention import attended

            self._attention[document] = attended(
                [node.text for node in self.readable[document]],
                count=self.options.context_size,
                pooling="max" if self.options.cap_pooling == "max" else "mean",
                model=self.options.attention_model,
                emit=self._emit,
            )
        return self._attention[document]


def _is_finished(node: Node) -> bool:
    return node.state.is_reviewed and bool(node.state.turn) and node.state.outcome is not Outcome.EXACT


def _estimated_commonness(texts: Collection[Sequence[str]]) -> dict[str, float]:
    spread = Counter(word for each in texts for word in set(map(str.casefold, each)))
    least = max(8, _COMMON_SHARE * len(texts))
    return {word: FUNCTION_WORD for word, count in spread.items() if count >= least}
