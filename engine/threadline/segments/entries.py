"""A reply as the journal stores it. Other segments are named by checksum, which survives a revision."""

from __future__ import annotations

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any

from threadline.results import Example, Outcome, Reason
from threadline.segments import wire
from threadline.segments.nodes import ContextNode, Node, Reply, Sent
from threadline_formats.text.segment import codes, content, is_legal

Entry = dict[str, Any]


class Entries:
    """Writes and reads the entries of one job. `mark` gives a node's checksum."""

    def __init__(self, nodes: Sequence[Node], mark: Callable[[Node], int]) -> None:
        self._nodes, self._mark = nodes, mark

    def write(self, node: Node, reply: Reply) -> Entry:
        """Returns the entry. A code in its target is its place among the source's."""
        sent, mark = reply.sent, self._mark
        places = {code: place for place, code in enumerate(codes(node.core))}
        target, _ = wire.decode(reply.line, node.core, node.tags)
        return {
            "target": [part if isinstance(part, str) else places[part] for part in target],
            "flags": reply.flags,
            "passage": [mark(each) for each in sent.passage or (node, node)],
            "context": [(mark(k.node), k.reason.value, k.words, k.translated) for k in sent.context],
            "examples": [(example.source, example.target, example.percent) for example in sent.examples],
            "glossary": sent.glossary,
            "hints": sent.hints,
            "summary": sent.summary,
        }

    def read(self, node: Node, entry: Entry) -> Reply | None:
        """Returns the reply, or None if the entry is damaged."""
        try:
            own = codes(node.core)
            target = content(part if isinstance(part, str) else own[part] for part in entry["target"])
            reply = Reply(wire.encode(target, node.tags), self._sent(node, entry), _texts(entry["flags"]))
        except (LookupError, TypeError, ValueError):
            return None
        return reply if reply.line and is_legal(node.core, target) else None

    def _sent(self, node: Node, entry: Entry) -> Sent:
        first, last = entry["passage"]
        start, end = self._nearest(first, node.index), self._nearest(last, node.index, forward=True)
        if not (start and end and start.index <= node.index <= end.index):
            start = end = node
        context = [
            ContextNode(shown, Reason(reason), _texts(shared), bool(translated))
            for mark, reason, shared, translated in entry["context"]
            if (shown := self._nearest(mark, node.index - 1))
        ]
        return Sent(
            (start, end),
            tuple(context),
            tuple(
                Example(str(source), str(target), percent and int(percent))
                for source, target, percent in entry["examples"]
            ),
            tuple((str(source), str(target)) for source, target in entry["glossary"]),
            tuple((str(source), str(target)) for source, target in entry["hints"]),
            str(entry["summary"]),
        )

    def _nearest(self, mark: int, index: int, forward: bool = False) -> Node | None:
        places = self._places.get(mark)
        if not places:
            return None
        found = bisect_left(places, index) if forward else bisect_left(places, index + 1) - 1
        return self._nodes[places[max(0, min(found, len(places) - 1))]]

    @cached_property
    def _places(self) -> dict[int, list[int]]:
        places = defaultdict(list)
        for node in self._nodes:
            if node.state.outcome is not Outcome.COPIED:
                places[self._mark(node)].append(node.index)
        return places


def _texts(values: Any) -> tuple[str, ...]:
    return tuple(map(str, values))
