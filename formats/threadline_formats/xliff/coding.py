"""Tokens as the numbered, properly nested codes that the engine works with."""

from __future__ import annotations

import re
from collections import defaultdict, deque
from collections.abc import Callable, Hashable, Mapping
from itertools import count
from typing import NamedTuple

from threadline_formats.text.placeholders import protect, protect_like
from threadline_formats.text.segment import Code, Content, Role, codes
from threadline_formats.xliff.tokens import InlineMarkup, InlineToken

_WRAPPED_LINE = re.compile(r"(?<![\s.:!?])[ \t]*\n(?:\t| [ \t])[ \t]*(?=[^\W\d_]|\Z)")
# Tools renumber a target's codes, or reuse a number for other markup, so the surest likeness goes first.
_LIKENESSES: tuple[Callable[[InlineMarkup], Hashable], ...] = (
    lambda markup: (markup.name, markup.native, markup.role),
    lambda markup: markup.native and (markup.native, markup.kind, markup.role),
    lambda markup: markup.name and (markup.name, markup.role),
)


class CodedTokens(NamedTuple):
    content: Content
    markup: Mapping[Code, InlineMarkup]
    """Placeholders that are plain text are not in here."""


def encode(tokens: list[InlineToken], keeps_space: bool) -> CodedTokens:
    markup = [token for token in tokens if not isinstance(token, str)]
    if not markup:
        return CodedTokens(protect(_content(tokens, [], keeps_space)), {})
    numbered = _number(markup, _partners(markup), {}, 1)
    return CodedTokens(
        protect(_content(tokens, numbered, keeps_space)), dict(zip(numbered, markup, strict=True))
    )


def encode_like(tokens: list[InlineToken], source: CodedTokens, keeps_space: bool) -> Content:
    """An existing translation, whose codes get the ids that they have in the source."""
    markup = [token for token in tokens if not isinstance(token, str)]
    numbered = []
    if markup:
        partners = _partners(markup)
        first_id = max((code.id for code in codes(source.content)), default=0) + 1
        numbered = _number(markup, partners, _shared(markup, partners, source), first_id)
    text = _content(tokens, numbered, keeps_space)
    return text if protect(text) is text else protect_like(text, source.content)


def decode(text: Content, source: CodedTokens, escape: Callable[[str], str]) -> list[InlineToken]:
    return [escape(part) if isinstance(part, str) else source.markup.get(part, part.text) for part in text]


def _content(tokens: list[InlineToken], numbered: list[Code], keeps_space: bool) -> Content:
    """Without `xml:space="preserve"`, an indented line in mid-sentence is only the XML's layout."""
    remaining = iter(numbered)
    return tuple(
        [
            next(remaining)
            if not isinstance(token, str)
            else token
            if keeps_space or "\n" not in token
            else _WRAPPED_LINE.sub(" ", token)
            for token in tokens
        ]
    )


def _partners(markup: list[InlineMarkup]) -> dict[int, int]:
    """The position at which each pair closes, by the one at which it opens. Pairs that overlap give way."""
    waiting: dict[str, list[int]] = defaultdict(list)
    starts: dict[int, int] = {}
    for position, end in enumerate(markup):
        if end.role is Role.OPEN:
            waiting[end.link].append(position)
        elif end.role is Role.CLOSE and waiting[end.link]:
            starts[position] = waiting[end.link].pop()
    linked = set(starts.values())
    inside: dict[int, None] = {}
    partners: dict[int, int] = {}
    for position, end in enumerate(markup):
        if position in linked:
            inside[position] = None
        elif (start := starts.get(position, -1)) in inside:
            while end.wraps and next(reversed(inside)) != start:
                inside.popitem()
            if next(reversed(inside)) == start:
                partners[start] = position
            del inside[start]
    return partners


def _shared(markup: list[InlineMarkup], partners: dict[int, int], source: CodedTokens) -> dict[int, Code]:
    """The source's code for each position of a target that has one."""
    unused = {code: known for code, known in source.markup.items() if code.role is not Role.CLOSE}
    shared: dict[int, Code] = {}
    for likeness in _LIKENESSES:
        if not unused:
            break
        alike: dict[Hashable, deque[Code]] = defaultdict(deque)
        for code, known in unused.items():
            alike[likeness(known)].append(code)
        for position, own in enumerate(markup):
            key = likeness(own)
            if position in shared or not key or not alike.get(key):
                continue
            code = alike[key][0]
            if code.role is Role.OPEN:
                if position not in partners:
                    continue
                shared[partners[position]] = code._replace(role=Role.CLOSE)
            shared[position] = alike[key].popleft()
            del unused[code]
    return shared


def _number(
    markup: list[InlineMarkup], partners: dict[int, int], known: dict[int, Code], first: int
) -> list[Code]:
    ids = count(first)
    for position, own in enumerate(markup):
        if position in known:
            continue
        if position in partners and partners[position] not in known:
            number = next(ids)
            known[position] = Code(number, Role.OPEN, own.kind, "", own.fixed)
            known[partners[position]] = Code(number, Role.CLOSE, own.kind, "", own.fixed)
        else:
            fixed = own.fixed or own.role is not Role.SINGLE
            known[position] = Code(next(ids), Role.SINGLE, own.kind, own.text, fixed)
    return [known[position] for position in range(len(markup))]
