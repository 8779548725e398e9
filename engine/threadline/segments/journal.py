"""Which journal entry belongs to which segment, and how a draft is kept in one."""

from __future__ import annotations

import zlib
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import cached_property
from typing import Any

from threadline.cache.store import Store, key_of
from threadline.results import Example, Link, Outcome, Reason, Trace
from threadline.segments import wire
from threadline.segments.nodes import Node, Reply
from threadline_formats.text.segment import Kind, is_legal, plain
from threadline_formats.text.words import words

# What a lone word means depends on where it stands. Longer labels gain more from being the same throughout.
SHORT_WORDS, _SHORT_CHARACTERS = 1, 40


def _wording(node: Node) -> tuple[object, ...]:
    codes = tuple([(code.text, code.fixed) for code in node.tags])
    return node.line, codes, node.segment.notes, node.segment.max_length


def _depends_on_place(node: Node) -> bool:
    kind = node.segment.kind
    is_short = len(node.text) <= _SHORT_CHARACTERS and sum(map(bool, words(node.text))) <= SHORT_WORDS
    return kind is Kind.CUE or (is_short and kind is not Kind.HEADING)


class Journal:
    """`setting` stands for all that a job's translations share: languages, model, method and instructions."""

    def __init__(self, store: Store, setting: str, nodes: Sequence[Node], names: Sequence[str]) -> None:
        self._store, self._setting, self._nodes, self._names = store, setting, nodes, names

    def resume(self) -> None:
        """Gives each open node its key, ties repeats together, and takes what the journal already has."""
        leaders: dict[str, Node] = {}
        followers: dict[Node, list[Node]] = defaultdict(list)
        due = [node for node in self._nodes if node.is_open]
        confirmed = {_wording(n): n for n in self._nodes if n.is_reviewed and n.outcome is Outcome.KEPT}
        for node in due:
            node.key = self._key(node)
            model = confirmed.get(_wording(node)) if confirmed and not _depends_on_place(node) else None
            if model and is_legal(node.core, wire.decode(model.reply, node.core, node.tags)[0]):
                node.take(Reply(model.reply, Trace((model.index, model.index), repeats=model.index)))
            leader = leaders.setdefault(node.key, node) if node.is_open or not model else model
            if leader is not node and node.segment.kind is not Kind.CUE:
                node.leader = leader
                followers[leader].append(node)
        for leader, repeats in followers.items():
            leader.followers = tuple(repeats)
        drafts = self.recall(node for node in due if not node.leader)
        for node, draft in drafts.items():
            node.accept(draft)
            node.is_resumed = True

    def _key(self, node: Node) -> str:
        segment = node.segment
        around = self._nodes[max(0, node.index - 1) : node.index + 2] if _depends_on_place(node) else []
        return key_of(
            self._setting,
            _wording(node),
            segment.kind is Kind.CUE,
            [(term.source, term.targets, term.forbidden, term.note) for term in node.terms],
            [(plain(match.source), plain(match.target), match.percent) for match in node.matches],
            plain(segment.target) if node.percent else "",
            [other.line for other in around if other.document == node.document],
        )

    def recall(self, nodes: Iterable[Node], candidate: str = "") -> dict[Node, Reply]:
        found: dict[Node, Reply] = {}
        for name, group in self._by_document(nodes).items():
            entries = self._store.recall((node.key + candidate for node in group), [name])
            found |= {n: self._draft(n, entry) for n in group if (entry := entries.get(n.key + candidate))}
        return found

    def record(self, drafts: Mapping[Node, Reply], candidate: str = "") -> None:
        for name, group in self._by_document(drafts).items():
            self._store.record({node.key + candidate: self._entry(drafts[node]) for node in group}, [name])

    def forget(self, nodes: Collection[Node]) -> None:
        if nodes:
            self._store.forget(node.key for node in nodes)

    def recall_texts(self, about: Iterable[str]) -> dict[str, str]:
        """Terms and summaries, which belong to all of the job's documents."""
        keys = {key_of(self._setting, each): each for each in about}
        return {keys[key]: text for key, text in self._store.recall(keys, self._names).items()}

    def record_texts(self, texts: Mapping[str, str]) -> None:
        self._store.record({key_of(self._setting, about): text for about, text in texts.items()}, self._names)

    def _by_document(self, nodes: Iterable[Node]) -> dict[str, list[Node]]:
        groups = defaultdict(list)
        for node in nodes:
            for document in {each.document for each in (node, *node.followers)}:
                groups[self._names[document]].append(node)
        return groups

    def _entry(self, draft: Reply) -> dict[str, Any]:
        """Other segments are named by their text's checksum, which survives a revision; positions do not."""
        trace = draft.trace
        return {
            "line": draft.line,
            "flags": draft.flags,
            "passage": [self._marks[index] for index in trace.passage or ()],
            "context": [(self._marks[k.position], k.reason, k.words, k.translated) for k in trace.context],
            "examples": [(example.source, example.target, example.percent) for example in trace.examples],
            "glossary": trace.glossary,
            "hints": trace.hints,
            "summary": trace.summary,
        }

    def _draft(self, node: Node, entry: dict[str, Any]) -> Reply:
        first, last = entry["passage"]
        start, end = self._nearest(first, node.index), self._nearest(last, node.index, forward=True)
        is_whole = start is not None and end is not None and start <= node.index <= end
        passage = (start or 0, end or 0) if is_whole else (node.index, node.index)
        context = [
            Link(index, Reason(reason), tuple(shared), translated)
            for mark, reason, shared, translated in entry["context"]
            if (index := self._nearest(mark, passage[0] - 1)) is not None
        ]
        trace = Trace(
            passage,
            tuple(context),
            tuple(Example(*example) for example in entry["examples"]),
            tuple(map(tuple, entry["glossary"])),
            tuple(map(tuple, entry["hints"])),
            entry["summary"],
        )
        return Reply(entry["line"], trace, tuple(entry["flags"]))

    def _nearest(self, mark: int, index: int, forward: bool = False) -> int | None:
        places = self._places.get(mark)
        if not places:
            return None
        return places[
            min(bisect_left(places, index), len(places) - 1)
            if forward
            else max(0, bisect_left(places, index + 1) - 1)
        ]

    @cached_property
    def _marks(self) -> list[int]:
        return [zlib.crc32(node.line.encode(errors="replace")) for node in self._nodes]

    @cached_property
    def _places(self) -> dict[int, list[int]]:
        places = defaultdict(list)
        for node, mark in zip(self._nodes, self._marks, strict=True):
            if node.outcome is not Outcome.COPIED:
                places[mark].append(node.index)
        return places
