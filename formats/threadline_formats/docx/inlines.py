"""What a paragraph is made of, once the accidents of its runs are gone."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from threadline_formats.docx.run_format import RunFormat
from threadline_formats.xmlfile import Element


class Text(NamedTuple):
    text: str
    run_format: RunFormat


class KeptElement(NamedTuple):
    """An element of the original, which is moved and never copied."""

    element: Element
    run_format: RunFormat | None = None
    """Set when it shared its run with other things, and so needs a run of its own."""


class Atom(NamedTuple):
    """Something that is kept as it is."""

    kind: str
    parts: Sequence[KeptElement | Inline]
    text: str = ""
    is_silent: bool = False
    """It takes no room in the line."""
    is_fixed: bool = False


class Container(NamedTuple):
    """Something with text in it: a link, a content control, an insertion, a field."""

    kind: str
    children: Sequence[Inline]
    opening: Sequence[KeptElement | Inline]
    inner: Element | None = None
    """Where the children go. A field has no such element: they stand between its opening and closing."""
    closing: Sequence[Inline] = ()


Inline = Text | Atom | Container

# Marks that Word or Threadline made for their own use; they go to the paragraph's edges.
LOOSE_START, LOOSE_END = "loose start", "loose end"


def reading(nodes: Sequence[Inline]) -> str:
    return "".join([reading(node.children) if isinstance(node, Container) else node.text for node in nodes])


def is_worded(node: Inline) -> bool:
    """Whether a node has words. A container always has, since one without is made an atom."""
    return any(map(str.isalpha, node.text)) if isinstance(node, Text) else isinstance(node, Container)
