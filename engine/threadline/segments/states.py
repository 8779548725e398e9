"""Every change to a node's state. A state is replaced whole, so any thread may read one."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable, Mapping

from threadline.results import Outcome
from threadline.segments import wire
from threadline.segments.nodes import OPEN, Node, Reply, Sent, State, Turn
from threadline_formats.text.codes import trim
from threadline_formats.text.segment import Content, Kind, content, is_legal

_NOTHING_SENT = Sent()


def settle(
    node: Node,
    outcome: Outcome,
    target: Content,
    is_reviewed: bool = False,
    sent: Sent = _NOTHING_SENT,
    flags: tuple[str, ...] = (),
    turn: Turn | None = None,
) -> None:
    """Gives a node a translation that needed no model. `turn` stands in for it as context."""
    if not turn and outcome is not Outcome.COPIED and (line := wire.encode(target, node.tags)):
        turn = node.line, line
    node.state = State(outcome, trim(target)[1], turn, sent, flags=flags, is_reviewed=is_reviewed)


def accept(node: Node, reply: Reply, is_resumed: bool = False) -> None:
    """Gives a reply to a node and its repeats, except where a person's translation came in meanwhile."""
    _take(node, reply, None, is_resumed)
    for follower in node.followers:
        _take(follower, reply, node)


def share(model: Node, repeat: Node) -> bool:
    """Gives a person's translation to an open repeat, and returns whether its codes allowed that."""
    line, reply = model.state.turn or ("", "")
    fits = line == repeat.line and is_legal(repeat.core, wire.decode(reply, repeat.core, repeat.tags)[0])
    if fits:
        _take(repeat, Reply(reply, Sent((model, model))), model)
    return fits


def _take(node: Node, reply: Reply, repeats: Node | None, is_resumed: bool = False) -> None:
    if node.is_open:
        core, _ = wire.decode(reply.line, node.core, node.tags)
        target = content((*node.head, *core, *node.tail)) if node.head or node.tail else core
        outcome = Outcome.REPEAT if repeats else Outcome.REPAIRED if node.percent else Outcome.MACHINE
        turn = node.line, reply.line
        node.state = State(outcome, target, turn, reply.sent, repeats, reply.flags, is_resumed=is_resumed)


def fail(node: Node, problem: str) -> None:
    """Records why a node is still open."""
    if node.is_open:
        node.state = State(problem=problem)


def reopen(node: Node) -> None:
    node.state = OPEN


def tie_repeats(likeness: Mapping[Node, Hashable]) -> None:
    """Makes each open node follow a person's translation of its like, or else the first with its key."""
    confirmed = {
        like: node
        for node, like in likeness.items()
        if node.state.is_reviewed and node.state.outcome is Outcome.KEPT
    }
    firsts: dict[str, Node] = {}
    followers: dict[Node, list[Node]] = defaultdict(list)
    for node, like in likeness.items():
        if node.is_open and node.segment.kind is not Kind.CUE:
            model = confirmed.get(like) if confirmed else None
            leader = model if model and share(model, node) else firsts.setdefault(node.key, node)
            if leader is not node:
                node.leader = leader
                followers[leader].append(node)
    for leader, repeats in followers.items():
        leader.followers = tuple(repeats)
