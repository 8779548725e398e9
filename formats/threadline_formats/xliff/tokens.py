"""A source or target as a flat run of text and markup."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

from threadline_formats.text.segment import Role, join_strings
from threadline_formats.xmlfile import Element

Branch = tuple[str, ...]
"""Where a piece lies in its source. The same piece of the target has the same address."""


@dataclass(frozen=True, slots=True, eq=False)
class InlineMarkup:
    """What a code stands for: an inline element, one end of one, or markup that is written as text."""

    role: Role = Role.SINGLE
    element: Element | None = None
    native: str = ""
    """The original format's own markup. Without an element, this is what gets written."""
    name: str = ""
    """What the file knows it by, in source and target alike."""
    link: str = ""
    """What the two ends of a pair have in common."""
    kind: str = ""
    text: str = ""
    fixed: bool = False
    wraps: bool = False
    """The element holds everything up to the other end, as `g` and `pc` do."""
    inner: tuple[InlineToken | Piece, ...] = ()
    """Text within the code that is translated apart: `sub` elements, the branches of a plural."""


InlineToken = str | InlineMarkup


@dataclass(slots=True, eq=False)
class Piece:
    """The part of a source or target that makes one segment. Usually that is all of it."""

    address: Branch
    tokens: list[InlineToken]
    note: str = ""
    is_heading: bool = False
    escape: Callable[[str], str] = str
    """Keeps a translation from being read as the syntax around the piece."""


def lex(
    tokens: Iterable[InlineToken], pattern: re.Pattern[str], make: Callable[[re.Match[str]], InlineToken]
) -> list[InlineToken]:
    """Turns what the pattern finds in the text into tokens."""

    def scan() -> Iterator[InlineToken]:
        for token in tokens:
            if not isinstance(token, str):
                yield token
                continue
            done = 0
            for match in pattern.finditer(token):
                yield token[done : match.start()]
                yield make(match)
                done = match.end()
            yield token[done:]

    return join_strings(scan())


def reading(tokens: Iterable[InlineToken]) -> str:
    return "".join([token if isinstance(token, str) else token.text for token in tokens])


def words_in(tokens: Iterable[InlineToken]) -> bool:
    return any(isinstance(token, str) and any(map(str.isalpha, token)) for token in tokens)


def is_balanced(tokens: Iterable[InlineToken]) -> bool:
    """Whether every element that opens here also closes here."""
    depth = 0
    for token in tokens:
        if isinstance(token, InlineMarkup) and token.wraps:
            depth += 1 if token.role is Role.OPEN else -1
            if depth < 0:
                return False
    return depth == 0
