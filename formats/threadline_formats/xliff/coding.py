"""Tokens as the numbered, properly nested codes that the engine works with."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from threadline_formats.text.codes import Clue, match_codes, number_tags
from threadline_formats.text.placeholders import protect, protect_like
from threadline_formats.text.segment import Code, Content, codes
from threadline_formats.xliff.tokens import InlineMarkup, InlineToken

_WRAPPED_LINE = re.compile(r"(?<![\s.:!?])[ \t]*\n(?:\t| [ \t])[ \t]*(?=[^\W\d_]|\Z)")
# Tools renumber a target's codes, or reuse a number for other markup, so the surest likeness goes first.
_CLUES: tuple[Clue[InlineMarkup], ...] = (
    lambda markup: (markup.name, markup.native, markup.role),
    lambda markup: (markup.native, markup.kind, markup.role) if markup.native else None,
    lambda markup: (markup.name, markup.role) if markup.name else None,
)


class CodedTokens(NamedTuple):
    content: Content
    markup: Mapping[Code, InlineMarkup]
    """Placeholders that are plain text are not in here."""


def encode(tokens: list[InlineToken], keeps_space: bool) -> CodedTokens:
    markup = [token for token in tokens if not isinstance(token, str)]
    if not markup:
        return CodedTokens(protect(_content(tokens, [], keeps_space)), {})
    numbered = _numbered(markup, 1)
    return CodedTokens(
        protect(_content(tokens, numbered, keeps_space)), dict(zip(numbered, markup, strict=True))
    )


def encode_like(tokens: list[InlineToken], source: CodedTokens, keeps_space: bool) -> Content:
    """An existing translation, whose codes get the ids that they have in the source."""
    markup = [token for token in tokens if not isinstance(token, str)]
    numbered = []
    if markup:
        first_id = max((code.id for code in codes(source.content)), default=0) + 1
        own = _numbered(markup, first_id)
        same = match_codes(dict(zip(own, markup, strict=True)), source.markup, _CLUES)
        ids: dict[int, int] = {}
        numbered = [same.get(c) or c._replace(id=ids.setdefault(c.id, first_id + len(ids))) for c in own]
    text = _content(tokens, numbered, keeps_space)
    return text if protect(text) is text else protect_like(text, source.content)


def decode(text: Content, source: CodedTokens, escape: Callable[[str], str]) -> list[InlineToken]:
    return [escape(part) if isinstance(part, str) else source.markup.get(part, part.text) for part in text]


def _content(tokens: list[InlineToken], numbered: Sequence[Code], keeps_space: bool) -> Content:
    """The tokens with their codes. Unless `keeps_space`, an indented line in mid-sentence becomes a space."""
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


def _numbered(markup: list[InlineMarkup], first_id: int) -> Sequence[Code]:
    return number_tags(tuple([(t.role, t.link, t.wraps, t.kind, t.text, t.fixed) for t in markup]), first_id)
