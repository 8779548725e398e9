"""Between a paragraph's nodes and the text with codes that a model sees."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from threadline_formats.docx.inlines import (
    LOOSE_END,
    LOOSE_START,
    Atom,
    Container,
    Inline,
    Text,
    is_worded,
    reading,
)
from threadline_formats.docx.run_format import RunFormat, kind_of
from threadline_formats.text.placeholders import protect
from threadline_formats.text.segment import Code, Content, Role, content

# Wider than `scripts.FUSED`. It decides where a paragraph's codes stand, which stored jobs depend on.
_WORD = re.compile("[^\\W\u0e00-\u1dff\u2e80-\uffff]+")
_LIST_LABEL = re.compile(r"\(?(?:[A-Za-z]|[IVX]{2,5}|[ivx]{2,5})[.)][\d.]*")
_GAPS = ("tab", "break")
_TOP = 0


class Frame(NamedTuple):
    """What stands around the text and need not be seen: edges, and a container of all the rest."""

    head: Sequence[Inline]
    tail: Sequence[Inline]
    container: Container | None


class Meaning(NamedTuple):
    """What a code stands for: an atom, a container, or only formatting."""

    node: Atom | Container | None
    run_format: RunFormat
    home: int
    """The code of the container that it stands in."""


@dataclass(frozen=True, slots=True)
class CodedParagraph:
    source: Content
    frames: Sequence[Frame]
    """From the outside in."""
    run_format: RunFormat
    meanings: Sequence[Meaning]
    """Of the codes, in order of id."""

    def nodes(self, target: Content) -> list[Inline]:
        """The whole paragraph, with `target` in place of the source."""
        children: dict[int, list[Inline]] = {_TOP: []}
        inside = [(_TOP, self.run_format)]
        for part in target:
            container, run_format = inside[-1]
            if isinstance(part, str) or part.id > len(self.meanings):
                children[container].append(Text(part if isinstance(part, str) else part.text, run_format))
                continue
            node, run_format, home = self.meanings[part.id - 1]
            if part.role is Role.CLOSE:
                inside.pop()
            elif isinstance(node, Atom):
                # Wherever the model put it, it neither enters nor leaves a container: a note reference
                # would be lost with a rejected insertion or an updated field.
                children.setdefault(home, []).append(node)
            elif node is None:
                inside.append((container, run_format))
            else:
                children[container].append(node._replace(children=children.setdefault(part.id, [])))
                inside.append((part.id, run_format))
        nodes = children[_TOP]
        for head, tail, around in reversed(self.frames):
            nodes = [*head, *([around._replace(children=nodes)] if around else nodes), *tail]
        return nodes


def encode(nodes: Sequence[Inline]) -> CodedParagraph | None:
    """A paragraph as text with codes; None if it has no words."""
    if not any(map(is_worded, nodes)):
        return None
    frames = []
    while True:
        head, core, tail = _trimmed(nodes)
        container = core[0] if len(core) == 1 and isinstance(core[0], Container) else None
        frames.append(Frame(head, tail, container))
        if not container:
            break
        nodes = container.children
    parts: list[str | Code] = []
    meanings: list[Meaning] = []
    run_format = _dominant(core)
    _add_codes(core, run_format, _TOP, parts, meanings)
    return CodedParagraph(protect(content(parts)), frames, run_format, meanings)


def _trimmed(nodes: Sequence[Inline]) -> tuple[list[Inline], list[Inline], list[Inline]]:
    starts: list[Inline] = []
    ends: list[Inline] = []
    rest: list[Inline] = []
    for node in nodes:
        kind = node.kind if isinstance(node, Atom) else ""
        (starts if kind == LOOSE_START else ends if kind == LOOSE_END else rest).append(node)
    start, end = _edge(rest), len(rest) - _edge(rest[::-1])
    if label := _list_label(rest[start:end]):
        start += label + _edge(rest[start + label : end])
    head, core, tail = [*starts, *rest[:start]], _joined(rest[start:end]), [*rest[end:], *ends]
    if isinstance(first := core[0], Text) and first.text[0].isspace():
        core[0] = Text(text := first.text.lstrip(), first.run_format)
        head.append(Text(first.text.removesuffix(text), first.run_format))
    if isinstance(last := core[-1], Text) and last.text[-1].isspace():
        core[-1] = Text(text := last.text.rstrip(), last.run_format)
        tail.insert(0, Text(last.text.removeprefix(text), last.run_format))
    return head, core, tail


def _edge(nodes: Sequence[Inline]) -> int:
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


def _list_label(nodes: Sequence[Inline]) -> int:
    """How many nodes a typed "b)" or "IV." takes, if a tab and words follow it."""
    for position, node in enumerate(nodes):
        if isinstance(node, Atom) and node.kind == "tab":
            is_label = _LIST_LABEL.fullmatch(reading(nodes[:position]).strip())
            return position if is_label and any(map(is_worded, nodes[position:])) else 0
    return 0


def _joined(nodes: Sequence[Inline]) -> list[Inline]:
    """Merges neighbours that look alike, and moves silent marks out of the middle of a word."""
    joined: list[Inline] = []
    for node in nodes:
        if isinstance(node, Text) and len(joined) > 1:
            before, mark = joined[-2:]
            is_movable = isinstance(mark, Atom) and mark.is_silent and not mark.is_fixed
            is_open = is_movable and isinstance(before, Text) and _WORD.match(before.text[-1])
            if (
                is_open
                and (rest := _WORD.match(node.text))
                and (word := _sum(before, Text(rest[0], node.run_format)))
            ):
                joined[-2] = word
                if not (node := Text(node.text[rest.end() :], node.run_format)).text:
                    continue
        if joined and (both := _sum(joined[-1], node)):
            joined[-1] = both
        else:
            joined.append(node)
    return joined


def _sum(one: Inline, other: Inline) -> Inline | None:
    if isinstance(one, Text) and isinstance(other, Text):
        if one.run_format.traits == other.run_format.traits:
            return Text(
                one.text + other.text,
                one.run_format if len(one.text) >= len(other.text) else other.run_format,
            )
        is_space = one.text.isspace() or other.text.isspace()
        if is_space and one.run_format.traits_of_spaces == other.run_format.traits_of_spaces:
            return Text(one.text + other.text, other.run_format if one.text.isspace() else one.run_format)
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


def _dominant(nodes: Sequence[Inline]) -> RunFormat:
    """The formatting of most of the text, which needs no code. `nodes` has words."""
    texts = [node for node in nodes if isinstance(node, Text)]
    if len(texts) == 1:
        return texts[0].run_format
    if not texts:
        return _dominant(next(node for node in nodes if isinstance(node, Container)).children)
    lengths: dict[object, int] = {}
    for text, run_format in texts:
        lengths[run_format.traits] = lengths.get(run_format.traits, 0) + len(text)
    return max(texts, key=lambda text: (lengths[text.run_format.traits], len(text.text))).run_format


def _add_codes(
    nodes: Sequence[Inline], base: RunFormat, home: int, parts: list[str | Code], meanings: list[Meaning]
) -> None:
    closing: Code | None = None
    for position, node in enumerate(nodes):
        if closing and not _goes_on(nodes, position, meanings[closing.id - 1].run_format):
            parts.append(closing)
            closing = None
        number = len(meanings) + 1
        if isinstance(node, Text):
            if not closing and node.run_format.traits != base.traits:
                kind = kind_of(node.run_format.traits, base.traits)
                meanings.append(Meaning(None, node.run_format, home))
                parts.append(Code(number, Role.OPEN, kind))
                closing = Code(number, Role.CLOSE, kind)
            parts.append(node.text)
        elif isinstance(node, Atom):
            meanings.append(Meaning(node, base, home))
            parts.append(Code(number, Role.SINGLE, node.kind, node.text, node.is_fixed))
        else:
            children = _joined(node.children)
            meanings.append(Meaning(node, run_format := _dominant(children), home))
            parts.append(Code(number, Role.OPEN, node.kind))
            _add_codes(children, run_format, number, parts, meanings)
            parts.append(Code(number, Role.CLOSE, node.kind))
    if closing:
        parts.append(closing)


def _goes_on(nodes: Sequence[Inline], position: int, run_format: RunFormat) -> bool:
    """Whether the formatting continues here. It spans one atom, so a mark in bold text leaves one pair."""
    node = nodes[position]
    if isinstance(node, Atom) and node.kind not in _GAPS and position + 1 < len(nodes):
        node = nodes[position + 1]
    return isinstance(node, Text) and node.run_format.traits == run_format.traits
