"""A Plan: typed steps, each naming the earlier steps whose results it needs."""

from __future__ import annotations

from dataclasses import dataclass

from threadline.planning.passages import Passage
from threadline.planning.term_sheet import Entry
from threadline.segments.nodes import ContextNode, Node


@dataclass(frozen=True, slots=True)
class Step:
    needs: tuple[int, ...]


@dataclass(frozen=True, slots=True)
class AskTerms(Step):
    senses: tuple[tuple[Entry, Node], ...]
    """Each entry with a sentence that shows what it means."""


@dataclass(frozen=True, slots=True)
class Summarise(Step):
    nodes: tuple[Node, ...]


@dataclass(frozen=True, slots=True)
class Retrieve(Step):
    """Picks examples for a passage: by the summary among its needs, or else by the passage's own text."""

    passage: Passage
    fallback: tuple[Node, ...]
    """Translated segments to pick from when there is no memory."""


@dataclass(frozen=True, slots=True)
class Translate(Step):
    passage: Passage
    context: tuple[ContextNode, ...]
    """The most needed comes first."""
    candidate: str = ""
    """Names one of several translations that a Select chooses from."""


@dataclass(frozen=True, slots=True)
class Select(Step):
    passage: Passage


Plan = list[Step]
