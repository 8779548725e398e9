"""Finds the entries that journal version 1 holds for a job. Its keys are digests, so they are made anew."""

from __future__ import annotations

from collections.abc import Sequence

from threadline.cache.store import Store, key_of, storable
from threadline.segments import wire
from threadline.segments.entries import Entries
from threadline.segments.lineage import checksum, needed_share
from threadline.segments.nodes import Node, Reply
from threadline.segments.repeats import stands_alone
from threadline_formats.text.segment import Kind, codes, plain


def old_key(setting: str, node: Node, nodes: Sequence[Node]) -> str:
    segment = node.segment
    around = [] if stands_alone(segment, node.text) else nodes[max(0, node.index - 1) : node.index + 2]
    return key_of(
        setting,
        (node.line, [(code.text, code.fixed) for code in node.tags], segment.notes, segment.max_length),
        segment.kind is Kind.CUE,
        [(term.source, term.targets, term.forbidden, term.note) for term in node.terms],
        [(plain(match.source), plain(match.target), match.percent) for match in node.matches],
        plain(segment.target) if node.percent else "",
        [other.line for other in around if other.document == node.document],
    )


def old_replies(
    store: Store, setting: str, nodes: Sequence[Node], names: Sequence[str]
) -> tuple[dict[Node, Reply], set[int]]:
    """Returns the replies, and the ids of the documents that they come from."""
    if all(stored.fingerprint is not None for stored in store.documents()):
        return {}, set()
    # One entry served every segment with the same words. It was made for the first.
    firsts = {old_key(setting, node, nodes): node for node in reversed(nodes) if node.key}
    sizes, own_names, documents = store.count_objects(), set(map(storable, names)), set()
    for stored, held in store.holders(firsts).items():
        # The entries of all nameless documents lie together, so only the new one's side can be measured.
        size = sizes.get(stored.id, 0) if stored.name else len(firsts)
        is_own = stored.name and stored.name in own_names
        if is_own or any(held >= needed_share(stored, name) * size for name in names):
            documents.add(stored.id)
    entries, replies = Entries(nodes, lambda node: checksum(node.line)), {}
    for key, entry in store.recall(firsts, documents).items():
        node = firsts[key]
        if isinstance(entry, dict) and isinstance(entry.get("line"), str):
            target, _ = wire.decode(entry["line"], node.core, node.tags)
            parts = [part if isinstance(part, str) else codes(node.core).index(part) for part in target]
            if reply := entries.read(node, {**entry, "target": parts}):
                replies[node] = reply
    return replies, documents
