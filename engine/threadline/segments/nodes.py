"""A node is one line for the model: a segment, or some sentences of a long one."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from threadline.memory.match import Match
from threadline.models import tokens
from threadline.results import Outcome, Trace
from threadline.segments import wire
from threadline_formats.terms import Term
from threadline_formats.text.segment import Code, Content, Role, Segment, Status, content, prose

REPAIR_FROM_PERCENT = 75
LINE_TOKENS = 4
_NO_TRACE = Trace()


@dataclass(frozen=True)
class SourceDocument:
    """A document's segments; `name` tells the journal whose entries they are."""

    segments: Sequence[Segment]
    name: str = ""


class Reply(NamedTuple):
    """An accepted line from the model."""

    line: str
    trace: Trace
    flags: tuple[str, ...] = ()


class Node:
    __slots__ = (
        *("after", "before", "core", "cost", "document", "flags", "followers", "head", "index", "is_resumed"),
        *("is_reviewed", "key", "leader", "line", "matches", "outcome", "percent", "position", "problem"),
        *("reply", "segment", "tags", "tail", "target", "terms", "text", "trace"),
    )

    def __init__(self, document: int, position: int, segment: Segment, source: Content) -> None:
        self.index = -1
        self.document, self.position = document, position
        self.before, trimmed, self.after = trim(source)
        self.segment = segment if trimmed == segment.source else replace(segment, source=trimmed)
        self.head, self.core, self.tail = _peel(trimmed)
        self.tags = wire.tags_of(self.core)
        self.line = wire.encode(self.core, self.tags)
        self.text = prose(self.core)
        self.cost = tokens.estimate(self.line) + LINE_TOKENS

        self.matches: Sequence[Match] = ()
        self.terms: Sequence[Term] = ()
        self.percent: int | None = None
        self.key = ""
        self.leader: Node | None = None
        self.followers: tuple[Node, ...] = ()

        self.outcome = Outcome.OPEN
        self.target: Content = ()
        self.reply = ""
        """The translation as a line; empty if there is none that may serve as context."""
        self.trace = _NO_TRACE
        self.flags: tuple[str, ...] = ()
        self.problem = ""
        self.is_reviewed = self.is_resumed = False

    @property
    def is_open(self) -> bool:
        return self.outcome is Outcome.OPEN

    def settle(self, outcome: Outcome, target: Content, is_reviewed: bool) -> None:
        """With a translation that needed no model."""
        self.target, self.reply, self.is_reviewed = (
            trim(target)[1],
            wire.encode(target, self.tags),
            is_reviewed,
        )
        self.outcome = outcome

    def accept(self, draft: Reply) -> None:
        """Its repeats share the draft."""
        self.take(draft)
        for follower in self.followers:
            follower.take(draft._replace(trace=replace(draft.trace, repeats=self.index)))

    def take(self, draft: Reply) -> None:
        """A person's translation that came in meanwhile stays."""
        if self.is_open:
            core, _ = wire.decode(draft.line, self.core, self.tags)
            self.target = content((*self.head, *core, *self.tail)) if self.head or self.tail else core
            self.reply = draft.line
            self.trace, self.flags, self.problem = draft.trace, draft.flags, ""
            fresh = Outcome.REPAIRED if self.percent else Outcome.MACHINE
            self.outcome = fresh if draft.trace.repeats is None else Outcome.REPEAT

    def reopen(self) -> None:
        self.outcome, self.target, self.reply, self.trace, self.flags = Outcome.OPEN, (), "", _NO_TRACE, ()


def is_fuzzy_draft(segment: Segment) -> bool:
    return segment.status is Status.DRAFT and bool(segment.target) and 0 < (segment.percent or 100) < 100


def trim(text: Content) -> tuple[str, Content, str]:
    """The outer whitespace, and what lies between."""
    first, last = (text[0], text[-1]) if text else ("", "")
    before = first[: len(first) - len(first.lstrip())] if isinstance(first, str) else ""
    after = last[len(last.rstrip()) :] if isinstance(last, str) else ""
    if not before and not after:
        return "", text, ""
    if text == (before,):
        return before, (), ""
    parts = list(text)
    if before:
        parts[0] = str(parts[0]).lstrip()
    if after:
        parts[-1] = str(parts[-1]).rstrip()
    return before, content(parts), after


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
