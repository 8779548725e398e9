"""Between a paragraph's nodes and the text with codes that a model sees."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from threadline_formats.docx.looks import Look, kind_of
from threadline_formats.docx.nodes import LOOSE_END, LOOSE_START, Atom, Holder, Node, Text, is_worded, reading
from threadline_formats.placeholders import protect
from threadline_formats.segment import Code, Content, Role, content

# Scripts that are written without spaces start at U+0E00.
_WORD = re.compile("[^\\W\u0e00-\u1dff\u2e80-\uffff]+")
_LIST_LABEL = re.compile(r"\(?(?:[A-Za-z]|[IVX]{2,5}|[ivx]{2,5})[.)][\d.]*")
_GAPS = ("tab", "break")
_TOP = 0


class Frame(NamedTuple):
    """What stands around the text and need not be seen: edges, and a holder of all the rest."""

    head: Sequence[Node]
    tail: Sequence[Node]
    holder: Holder | None


class Meaning(NamedTuple):
    """What a code stands for: an atom, a holder, or only a look."""

    node: Atom | Holder | None
    look: Look
    home: int
    """The code of the holder that it stands in."""


@dataclass(frozen=True, slots=True)
class Coded:
    source: Content
    frames: Sequence[Frame]
    """From the outside in."""
    look: Look
    meanings: Sequence[Meaning]
    """Of the codes, in order of id."""

    def nodes(self, target: Content) -> list[Node]:
        """The whole paragraph, with `target` in place of the source."""
        children: dict[int, list[Node]] = {_TOP: []}
        inside = [(_TOP, self.look)]
        for part in target:
            holder, look = inside[-1]
            if isinstance(part, str) or part.id > len(self.meanings):
                children[holder].append(Text(part if isinstance(part, str) else part.text, look))
                continue
            node, look, home = self.meanings[part.id - 1]
            if part.role is Role.CLOSE:
                inside.pop()
            elif isinstance(node, Atom):
                # Wherever the model put it, it neither enters nor leaves a holder: a note reference
                # would be lost with a rejected insertion or an updated field.
                children.setdefault(home, []).append(node)
            elif node is None:
                inside.append((holder, look))
            else:
                children[holder].append(node._replace(children=children.setdefault(part.id, [])))
                inside.append((part.id, look))
        nodes = children[_TOP]
        for head, tail, around in reversed(self.frames):
            nodes = [*head, *([around._replace(children=nodes)] if around else nodes), *tail]
        return nodes


def encode(nodes: Sequence[Node]) -> Coded | None:
    """None for a paragraph without words."""
    if not any(map(is_worded, nodes)):
        return None
    frames = []
    while True:
        head, core, tail = _trimmed(nodes)
        holder = core[0] if len(core) == 1 and isinstance(core[0], Holder) else None
        frames.append(Frame(head, tail, holder))
        if not holder:
            break
        nodes = holder.children
    parts: list[str | Code] = []
    meanings: list[Meaning] = []
    look = _dominant(core)
    _add_codes(core, look, _TOP, parts, meanings)
    return Coded(protect(content(parts)), frames, look, meanings)


def _trimmed(nodes: Sequence[Node]) -> tuple[list[Node], list[Node], list[Node]]:
    starts: list[Node] = []
    ends: list[Node] = []
    rest: list[Node] = []
    for node in nodes:
        kind = node.kind if isinstance(node, Atom) else ""
        (starts if kind == LOOSE_START else ends if kind == LOOSE_END else rest).append(node)
    start, end = _edge(rest), len(rest) - _edge(rest[::-1])
    if label := _list_label(rest[start:end]):
        start += label + _edge(rest[start + label : end])
    head, core, tail = [*starts, *rest[:start]], _joined(rest[start:end]), [*rest[end:], *ends]
    if isinstance(first := core[0], Text) and first.text[0].isspace():
        core[0] = Text(text := first.text.lstrip(), first.look)
        head.append(Text(first.text.removesuffix(text), first.look))
    if isinstance(last := core[-1], Text) and last.text[-1].isspace():
        core[-1] = Text(text := last.text.rstrip(), last.look)
        tail.insert(0, Text(last.text.removeprefix(text), last.look))
    return head, core, tail


def _edge(nodes: Sequence[Node]) -> int:
    """How many leading nodes are no part of the sentence: silent, blank, or set off by a tab or break."""
    length = 0
    for position, node in enumerate(nodes):
        if is_worded(node):
            break
        is_blank = (
            node.is_silent if isinstance(node, Atom) else isinstance(node, Text) and node.text.isspace()
        )
        if (is_blank and length == position) or (isinstance(node, Atom) and node.kind in _GAPS):
            length = position + 1
    return length


def _list_label(nodes: Sequence[Node]) -> int:
    """How many nodes a typed "b)" or "IV." takes, if a tab and words follow it."""
    for position, node in enumerate(nodes):
        if isinstance(node, Atom) and node.kind == "tab":
            is_label = _LIST_LABEL.fullmatch(reading(nodes[:position]).strip())
            return position if is_label and any(map(is_worded, nodes[position:])) else 0
    return 0


def _joined(nodes: Sequence[Node]) -> list[Node]:
    """Neighbours that a reader cannot tell apart become one, and silent marks leave the middle of a word."""
    joined: list[Node] = []
    for node in nodes:
        if isinstance(node, Text) and len(joined) > 1:
            before, mark = joined[-2:]
            is_movable = isinstance(mark, Atom) and mark.is_silent and not mark.is_fixed
            is_open = is_movable and isinstance(before, Text) and _WORD.match(before.text[-1])
            if (
                is_open
                and (rest := _WORD.match(node.text))
                and (word := _sum(before, Text(rest[0], node.look)))
            ):
                joined[-2] = word
                if not (node := Text(node.text[rest.end() :], node.look)).text:
                    continue
        if joined and (both := _sum(joined[-1], node)):
            joined[-1] = both
        else:
            joined.append(node)
    return joined


def _sum(one: Node, other: Node) -> Node | None:
    if isinstance(one, Text) and isinstance(other, Text):
        if one.look.traits == other.look.traits:
            return Text(one.text + other.text, one.look if len(one.text) >= len(other.text) else other.look)
        is_space = one.text.isspace() or other.text.isspace()
        if is_space and one.look.traits_of_spaces == other.look.traits_of_spaces:
            return Text(one.text + other.text, other.look if one.text.isspace() else one.look)
    if not (isinstance(one, Atom) and isinstance(other, Atom)):
        return None
    if not (one.is_silent or other.is_silent or one.kind == other.kind in (*_GAPS, "symbol")):
        return None
    return Atom(
        other.kind if one.is_silent else one.kind,
        (*one.parts, *other.parts),
        one.text + other.text,
        one.is_silent and other.is_silent,
        one.is_fixed or other.is_fixed,
    )


def _dominant(nodes: Sequence[Node]) -> Look:
    """The look of most of the text, which needs no code. `nodes` has words."""
    texts = [node for node in nodes if isinstance(node, Text)]
    if len(texts) == 1:
        return texts[0].look
    if not texts:
        return _dominant(next(node for node in nodes if isinstance(node, Holder)).children)
    lengths: dict[object, int] = {}
    for text, look in texts:
        lengths[look.traits] = lengths.get(look.traits, 0) + len(text)
    return max(texts, key=lambda text: (lengths[text.look.traits], len(text.text))).look


def _add_codes(
    nodes: Sequence[Node], base: Look, home: int, parts: list[str | Code], meanings: list[Meaning]
) -> None:
    closing: Code | None = None
    for position, node in enumerate(nodes):
        if closing and not _goes_on(nodes, position, meanings[closing.id - 1].look):
            parts.append(closing)
            closing = None
        number = len(meanings) + 1
        if isinstance(node, Text):
            if not closing and node.look.traits != base.traits:
                kind = kind_of(node.look.traits, base.traits)
                meanings.append(Meaning(None, node.look, home))
                parts.append(Code(number, Role.OPEN, kind))
                closing = Code(number, Role.CLOSE, kind)
            parts.append(node.text)
        elif isinstance(node, Atom):
            meanings.append(Meaning(node, base, home))
            parts.append(Code(number, Role.SINGLE, node.kind, node.text, node.is_fixed))
        else:
            children = _joined(node.children)
            meanings.append(Meaning(node, look := _dominant(children), home))
            parts.append(Code(number, Role.OPEN, node.kind))
            _add_codes(children, look, number, parts, meanings)
            parts.append(Code(number, Role.CLOSE, node.kind))
    if closing:
        parts.append(closing)


def _goes_on(nodes: Sequence[Node], position: int, look: Look) -> bool:
    """A look stays open over one atom, so that a mark in bold text does not make two pairs of it."""
    node = nodes[position]
    if isinstance(node, Atom) and node.kind not in _GAPS and position + 1 < len(nodes):
        node = nodes[position + 1]
    return isinstance(node, Text) and node.look.traits == look.traits
