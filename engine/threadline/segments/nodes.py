"""A node is one line for the model: a segment, or some sentences of a long one."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from threadline.memory.match import Match
from threadline.models import tokens
from threadline.results import Example, Outcome, Reason
from threadline.segments import wire
from threadline_formats.terms import Term
from threadline_formats.text.codes import trim
from threadline_formats.text.segment import Code, Content, Role, Segment, Status, content, prose

REPAIR_FROM_PERCENT = 75
LINE_TOKENS = 4

Turn = tuple[str, str]
"""A source line and its translation, as the model is shown them."""


@dataclass(frozen=True)
class SourceDocument:
    """A document's segments. `name` is its path, if it has one."""

    segments: Sequence[Segment]
    name: str = ""


class ContextNode(NamedTuple):
    """A node that is shown beside the ones to translate."""

    node: Node
    reason: Reason
    words: tuple[str, ...] = ()
    translated: bool = True


class Sent(NamedTuple):
    """What went to the model with a node. A result's `Trace` says the same in segment positions."""

    passage: tuple[Node, Node] | None = None
    context: tuple[ContextNode, ...] = ()
    examples: tuple[Example, ...] = ()
    glossary: tuple[tuple[str, str], ...] = ()
    hints: tuple[tuple[str, str], ...] = ()
    summary: str = ""


class Reply(NamedTuple):
    """An accepted line from the model."""

    line: str
    sent: Sent
    flags: tuple[str, ...] = ()


class State(NamedTuple):
    """How far a node has come. Only `states` makes one, and replaces a node's whole."""

    outcome: Outcome = Outcome.OPEN
    target: Content = ()
    turn: Turn | None = None
    """The translation as it may serve as context."""
    sent: Sent = Sent()
    repeats: Node | None = None
    flags: tuple[str, ...] = ()
    problem: str = ""
    is_reviewed: bool = False
    is_resumed: bool = False


OPEN = State()


class Node:
    """`before`, `head`, `tail` and `after` are the edges that the model does not see; `core` is the rest."""

    __slots__ = (
        *(
            "after",
            "before",
            "core",
            "cost",
            "document",
            "followers",
            "head",
            "index",
            "key",
            "leader",
            "line",
        ),
        *("matches", "percent", "position", "previous", "segment", "state", "tags", "tail", "terms", "text"),
    )

    def __init__(self, document: int, position: int, segment: Segment, source: Content) -> None:
        self.document, self.position = document, position
        self.before, trimmed, self.after = trim(source)
        self.segment = segment if trimmed == segment.source else replace(segment, source=trimmed)
        self.head, self.core, self.tail = _peel(trimmed)
        self.tags = wire.tags_of(self.core)
        self.line = wire.encode(self.core, self.tags)
        self.text = prose(self.core)
        self.cost = tokens.estimate(self.line) + LINE_TOKENS
        self.state = OPEN

        # These are set while the job is prepared, and never afterwards.
        self.index = -1
        self.previous: Node | None = None
        """The line before it in its document, without any that cannot be context."""
        self.matches: Sequence[Match] = ()
        self.terms: Sequence[Term] = ()
        self.percent: int | None = None
        self.key = ""
        self.leader: Node | None = None
        self.followers: tuple[Node, ...] = ()

    @property
    def is_open(self) -> bool:
        return self.state.outcome is Outcome.OPEN

    @property
    def repeats(self) -> tuple[Node, ...]:
        """All the nodes that share its translation, itself included."""
        leader = self.leader or self
        return leader, *leader.followers


def is_fuzzy_draft(segment: Segment) -> bool:
    return segment.status is Status.DRAFT and bool(segment.target) and 0 < (segment.percent or 100) < 100


def _peel(text: Content) -> tuple[Content, Content, Content]:
    """Takes off what cannot move, and so need not reach the model: outer breaks, and pairs around it all."""
    head: list[str | Code] = []
    tail: list[str | Code] = []
    while len(text) > 1:
        first, last = text[0], text[-1]
        if isinstance(first, Code) and first.kind in ("break", "tab"):
            starts, ends = 1, 0
        elif isinstance(last, Code) and last.kind in ("break", "tab"):
            starts, ends = 0, 1
        elif (
            isinstance(first, Code)
            and isinstance(last, Code)
            and first.role is Role.OPEN
            and first.id == last.id
        ):
            starts, ends = 1, 1
        else:
            break
        before, inner, after = trim(text[starts : len(text) - ends])
        head += [*text[:starts], before]
        tail[:0] = [after, *text[len(text) - ends :]]
        text = inner
    return (content(head), text, content(tail)) if head else ((), text, ())
