"""A job's view of the journal: it records accepted replies, so that nothing is paid for twice."""

from __future__ import annotations

import threading
import time
from collections import defaultdict
from collections.abc import Collection, Hashable, Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import groupby
from operator import attrgetter
from typing import TYPE_CHECKING

from threadline.cache.store import Store, key_of
from threadline.segments import states
from threadline.segments.entries import Entries
from threadline.segments.journal_1 import old_key, old_replies
from threadline.segments.lineage import Lineage, checksum
from threadline.segments.nodes import Node, Reply
from threadline.segments.repeats import leans_on_context, repeat_keys
from threadline_formats.text.segment import plain

if TYPE_CHECKING:
    from threadline.memory.memory import Memory


class Journal:
    """`setting` stands for all that a job's translations share: languages, model, method and instructions."""

    def __init__(self, store: Store, setting: str, nodes: Sequence[Node], names: Sequence[str]) -> None:
        self._store, self._setting, self._nodes, self._names = store, setting, nodes, names
        marks = [checksum(node.text) for node in nodes]
        checksums: list[set[int]] = [set() for _ in names]
        for node, mark in zip(nodes, marks, strict=True):
            checksums[node.document].add(mark)
        self._entries = Entries(nodes, lambda node: marks[node.index])
        self._lineage = Lineage(names, checksums)
        self._ids: dict[int, int] = {}
        self._registering = threading.Lock()
        self._since = 0.0
        self._round = key_of(setting, "retranslation")

    def resume(self, source_language: str | None, memory: Memory | None, afresh: bool) -> None:
        """Ties repeats together, and gives each open node what the journal has for it.

        `afresh` takes only what an interrupted retranslation recorded. An entry that was made with
        examples which `memory` lacks may carry another client's wording, and is passed over.
        """
        likeness = _likeness(self._nodes, source_language)
        for node, like in likeness.items():
            if node.is_open:
                node.key = self._key(node, like, source_language, () if memory is None else memory.names)
        states.tie_repeats(likeness)
        due = [node for node in self._nodes if node.is_open and not node.leader]
        if not due:
            return
        self._lineage.trace(self._store.holders([self._round, *(node.key for node in due)]))
        if afresh:
            begun = self._store.recall([self._round], self._lineage.earlier).get(self._round)
            self._since = begun if isinstance(begun, float) else time.time()
        replies = self.recall(due)
        if memory is not None:
            replies = {node: reply for node, reply in replies.items() if _is_from(memory, reply)}
        is_inherited = not self._lineage.earlier.issubset(self._lineage.own.values())
        if not afresh and len(replies) < len(due):
            old, documents = old_replies(self._store, self._setting, self._nodes, self._names)
            self._lineage.earlier |= documents
            replies = {node: old[node] for node in due if node in old} | replies
            is_inherited |= bool(old)
        if is_inherited:
            self.record(replies)
        for node, reply in replies.items():
            states.accept(node, reply, is_resumed=True)

    def _key(self, node: Node, likeness: Hashable, language: str | None, memories: Sequence[str]) -> str:
        before = self._nodes[node.index - 1].state
        is_bound = before.is_reviewed and leans_on_context(node.text, language)
        return key_of(
            self._setting,
            likeness,
            memories,
            [(term.source, term.targets, term.forbidden, term.note) for term in node.terms],
            [(plain(match.source), plain(match.target), match.percent) for match in node.matches],
            plain(node.segment.target) if node.percent else "",
            plain(before.target) if is_bound else "",
        )

    def begin_round(self) -> None:
        """Marks a retranslation as under way, so that the same command resumes it."""
        if self._since:
            self._store.record({self._round: self._since}, self._id(0))

    def end_round(self) -> None:
        """Marks a retranslation as over, so that the next one asks again."""
        if self._since:
            self._store.forget([self._round], self._serving)

    def recall(self, nodes: Collection[Node], candidate: str = "") -> dict[Node, Reply]:
        stored = self._store.recall((node.key + candidate for node in nodes), self._serving, self._since)
        found = ((node, stored.get(node.key + candidate)) for node in nodes)
        return {node: reply for node, entry in found if entry and (reply := self._entries.read(node, entry))}

    def record(self, replies: Mapping[Node, Reply], candidate: str = "") -> None:
        by_document: dict[int, dict[str, object]] = defaultdict(dict)
        for node, reply in replies.items():
            entry = self._entries.write(node, reply)
            for each in node.repeats:
                by_document[each.document][node.key + candidate] = entry
        for document, entries in by_document.items():
            self._store.record(entries, self._id(document))

    def forget(self, nodes: Collection[Node]) -> None:
        if nodes:
            keys = (key for node in nodes for key in (node.key, old_key(self._setting, node, self._nodes)))
            self._store.forget(keys, self._serving)

    def recall_texts(self, about: Iterable[str]) -> dict[str, str]:
        """Returns the terms' renderings or the summaries that are recorded under these descriptions."""
        keys = {key_of(self._setting, each): each for each in about}
        stored = self._store.recall(keys, self._serving, self._since)
        return {keys[key]: text for key, text in stored.items() if isinstance(text, str)}

    def record_text(self, about: str, text: str, origin: Node) -> None:
        """Records a rendering or a summary under the one document that it was made from."""
        self._store.record({key_of(self._setting, about): text}, self._id(origin.document))

    @property
    def _serving(self) -> set[int]:
        with self._registering:
            return {*self._lineage.earlier, *self._ids.values()}

    def _id(self, document: int) -> int:
        with self._registering:
            if document not in self._ids:
                known = self._lineage.own.get(document)
                fingerprint = self._lineage.fingerprint(document)
                self._ids[document] = self._store.register(self._names[document], fingerprint, known)
            return self._ids[document]


def _is_from(memory: Memory, reply: Reply) -> bool:
    # Matches are part of the key.
    return all(
        each.percent is not None or memory.has(each.source, each.target) for each in reply.sent.examples
    )


def _likeness(nodes: Sequence[Node], language: str | None) -> dict[Node, Hashable]:
    """Returns each node's repeat key. Formatting around a whole segment makes no difference."""
    likeness: dict[Node, Hashable] = {}
    for _, members in groupby(nodes, key=attrgetter("document")):
        own = list(members)
        cores = [replace(n.segment, source=n.core) if n.head or n.tail else n.segment for n in own]
        likeness |= zip(own, repeat_keys(cores, language), strict=True)
    return likeness
