"""The prompt builder. The last user message is only ever the numbered lines to translate."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import starmap

from threadline.execution.brief import Brief
from threadline.memory.match import Match
from threadline.models import tokens
from threadline.models.chat import Messages
from threadline.models.providers import Profile
from threadline.results import Example
from threadline.segments import wire
from threadline.segments.nodes import (
    LINE_TOKENS,
    REPAIR_FROM_PERCENT,
    ContextNode,
    Node,
    Sent,
    Turn,
    is_fuzzy_draft,
)
from threadline_formats.terms import Term
from threadline_formats.text.segment import Kind, plain

# A reply may take this many times its source's tokens.
_GROWTH = 2
_LONGEST_NOTE = 500
_SENSE_WORDS = 7
_FEW_LINES = 3


@dataclass(frozen=True)
class PassageRequest:
    nodes: tuple[Node, ...]
    context: tuple[ContextNode, ...] = ()
    examples: tuple[Turn, ...] = ()
    hints: Mapping[Node, Mapping[str, str]] = field(default_factory=dict)
    summary: str = ""
    matches: int = 3
    """How many of each line's fuzzy matches to send."""
    is_retry: bool = False

    def bare(self) -> PassageRequest:
        return PassageRequest(self.nodes, hints=self.hints, matches=0, is_retry=True)


@dataclass(frozen=True)
class Prompt:
    messages: Messages
    asked: dict[int, str]
    reply_size: int
    """The last message's tokens, which a translation about equals."""

    @property
    def size(self) -> int:
        return self._size(tokens.estimate)

    def is_within(self, limit: float) -> bool:
        """No token is shorter than a character, so most prompts need not be counted."""
        return self._size(len) <= limit or self.size <= limit

    def _size(self, count: Callable[[str], int]) -> int:
        earlier = sum(count(message["content"]) for message in self.messages[:-1])
        return earlier + self.reply_size - len(self.asked) + 4 * len(self.messages)


@dataclass(frozen=True)
class Prompts:
    brief: Brief
    profile: Profile

    def translation(self, request: PassageRequest) -> tuple[Prompt, PassageRequest]:
        """The prompt, and the request as it was cut down to fit the model's window."""
        while True:
            prompt = self._translation(request)
            if prompt.is_within((self.profile.window - _GROWTH * prompt.reply_size) / 1.3):
                return prompt, request
            if len(request.context) > 1 or (request.context and request.matches <= 1):
                request = replace(request, context=request.context[:-1])
            elif request.matches or request.examples:
                request = replace(
                    request, matches=max(0, request.matches - 1), examples=request.examples[:-1]
                )
            else:
                return prompt, request

    def _translation(self, request: PassageRequest) -> Prompt:
        nodes = request.nodes
        context = sorted(request.context, key=lambda link: link.node.index)
        matched = {
            (node, match): (wire.encode(match.source, node.tags), wire.encode(match.target, node.tags))
            for node in nodes
            for match in reversed(_matches(node, request))
        }
        translated = [link.node.state.turn for link in context if link.translated and link.node.state.turn]
        # What stands last weighs most, so a match that is to be edited comes after the document.
        repairs = [pair for (node, match), pair in matched.items() if _is_repaired(node, match)]
        pairs = list(dict.fromkeys([*reversed(request.examples), *matched.values(), *translated]))
        pairs.sort(key=lambda pair: pair in repairs)
        notes = [
            f"[{number}] {note}"
            for number, node in enumerate(nodes, len(pairs) + 1)
            for note in _notes(
                node,
                [
                    pairs.index(matched[node, m]) + 1
                    for m in _matches(node, request)[:1]
                    if _is_repaired(node, m)
                ],
            )
        ]
        terms = dict.fromkeys(term for node in nodes for term in node.terms)
        hints = {source: target for node in nodes for source, target in request.hints.get(node, {}).items()}
        sections = [
            *_section("Required terms:", map(_term_line, terms)),
            *_section("Terms, unless the sense differs:", _equations(hints)),
            *_section("Context:", (link.node.text for link in context if not link.translated)),
            *_section("Notes:", notes),
        ]
        task = f"Translate {self.brief.direction}. Reply only with the same numbered lines, translated."
        rules = []
        if any(node.tags for node in nodes):
            rules.append("Keep every tag once, with the words it belongs to.")
        address = self.brief.address
        if any(node.segment.kind is Kind.CUE for node in nodes):
            address = self.brief.address_in_dialogue
            rules.append("These are subtitles; a sentence may span lines.")
        if request.is_retry:
            rules.append("Translate every word. Give one line for each number. Add no tag.")
        return self._prompt(
            [task, address, self.brief.instructions, *rules, *sections],
            pairs,
            [node.line for node in nodes],
            sum(node.cost for node in nodes),
        )

    def terms(
        self, terms: Sequence[str], senses: Sequence[str], pairs: Sequence[Turn], known: Mapping[str, str]
    ) -> Prompt:
        task = f"Translate terms {self.brief.direction}. Reply only with the same numbered lines."
        sections = [*_section("Settled:", _equations(known)), *_section("Used in:", senses)]
        size = sum(tokens.estimate(term) + LINE_TOKENS for term in terms)
        return self._prompt([task, self.brief.instructions, *sections], pairs, terms, size)

    def summary(self, nodes: Sequence[Node]) -> Prompt:
        task = "Summarise the topic and key facts of this text in one short sentence, in its own language."
        text = wire.one_line(" ".join(node.text for node in nodes))[: self.profile.window]
        messages = [{"role": "system", "content": task}, {"role": "user", "content": text}]
        return Prompt(messages, {}, tokens.estimate(text))

    def _prompt(
        self, system: Sequence[str], pairs: Sequence[Turn], lines: Sequence[str], size: int
    ) -> Prompt:
        messages = [{"role": "system", "content": "\n".join(filter(None, system))}]
        numbered = list(enumerate(pairs, 1))
        # A model that is asked for one line is shown one line a turn.
        turns = [[pair] for pair in numbered] if self.profile.is_small else [numbered] * bool(numbered)
        for turn in turns:
            for side, role in enumerate(("user", "assistant")):
                messages.append(
                    {"role": role, "content": _lines((number, pair[side]) for number, pair in turn)}
                )
        asked = dict(enumerate(lines, len(pairs) + 1))
        return Prompt([*messages, {"role": "user", "content": _lines(asked.items())}], asked, size)


def sent_with(request: PassageRequest, node: Node) -> Sent:
    examples = [Example(plain(m.source), plain(m.target), m.percent) for m in _matches(node, request)]
    examples += starmap(Example, request.examples)
    return Sent(
        (request.nodes[0], request.nodes[-1]),
        request.context,
        tuple(examples),
        tuple([(term.source, term.targets[0]) for term in node.terms if term.targets]),
        tuple(request.hints.get(node, {}).items()),
        request.summary,
    )


def excerpts(text: str, terms: Iterable[str]) -> Iterator[str]:
    """The words around each term, which show its sense at a fraction of a paragraph's cost."""
    spans = [match.span() for match in re.finditer(r"[^\s\u3000-\u9fff]{1,20}|\S{1,2}", text)]
    shown = []
    for term in terms:
        at = max(0, text.lower().find(term.lower()))
        first = next((number for number, (_, end) in enumerate(spans) if end > at), 0)
        shown.append(
            (max(0, first - _SENSE_WORDS), min(len(spans), first + len(term.split()) + _SENSE_WORDS))
        )
    merged: list[list[int]] = []
    for start, end in sorted(shown):
        if merged and start <= merged[-1][1]:
            merged[-1][1] = max(merged[-1][1], end)
        else:
            merged.append([start, end])
    return (text[spans[start][0] : spans[end - 1][1]] for start, end in merged)


def _matches(node: Node, request: PassageRequest) -> Sequence[Match]:
    """In a long passage each line brings its best match, and further ones only if they are close."""
    offered = node.matches[: request.matches]
    if not offered or len(request.nodes) <= _FEW_LINES:
        return offered
    return [*offered[:1], *(match for match in offered[1:] if match.percent >= REPAIR_FROM_PERCENT)]


def _is_repaired(node: Node, match: Match) -> bool:
    return match is node.matches[0] and match.percent >= REPAIR_FROM_PERCENT


def _notes(node: Node, repaired_from: list[int]) -> Iterator[str]:
    segment = node.segment
    yield from (note[:_LONGEST_NOTE] for note in segment.notes)
    if segment.max_length:
        yield f"At most {segment.max_length} characters."
    if named := [
        f"{tag} is {code.text}" for code, tag in node.tags.items() if code.kind == "placeholder" and code.text
    ]:
        yield ", ".join(named)[:_LONGEST_NOTE]
    draft = wire.encode(segment.target, node.tags) if is_fuzzy_draft(segment) else ""
    if draft and not (
        repaired_from and plain(node.matches[0].target).strip() == plain(segment.target).strip()
    ):
        yield f"Change this draft only where the source needs it: {draft}"
    elif repaired_from:
        yield f"Reuse the translation of [{repaired_from[0]}], changing only what differs."


def _term_line(term: Term) -> str:
    line = f"{term.source} = {' or '.join(term.targets)}" if term.targets else term.source
    remarks = [f"never {', '.join(term.forbidden)}" if term.forbidden else "", term.note[:200]]
    return f"{line} ({'; '.join(filter(None, remarks))})" if any(remarks) else line


def _equations(renderings: Mapping[str, str]) -> Iterator[str]:
    return (f"{source} = {target}" for source, target in renderings.items())


def _section(title: str, lines: Iterable[str]) -> list[str]:
    listed = [wire.one_line(line) for line in lines]
    return [title, *listed] if listed else []


def _lines(numbered: Iterable[tuple[int, str]]) -> str:
    return "\n".join(f"[{number}] {text}" for number, text in numbered)
