"""Inline codes: pairing a format's tags, matching one text's codes to another's, and trimming edges."""

from __future__ import annotations

from collections import defaultdict, deque
from collections.abc import Callable, Container, Hashable, Iterable, Mapping, Sequence
from enum import Enum, auto
from functools import lru_cache
from itertools import count
from typing import NamedTuple, TypeVar

from threadline_formats.text.segment import AnyMarkup, Code, Content, Role, content, join_strings

Item = TypeVar("Item")
Clue = Callable[[Item], Hashable]
"""Gives equal values for items that are alike, and None where it says nothing about an item."""


class Overlap(Enum):
    """Which of two overlapping pairs stays a pair, as in `<a><b></a></b>`."""

    FIRST_CLOSED = auto()
    LAST_OPENED = auto()


class OpenTags:
    """The tags that are open at a point in a text, by position, outermost first."""

    def __init__(self) -> None:
        self.names: dict[int, Hashable] = {}
        self._positions: dict[Hashable, list[int]] = defaultdict(list)

    def open(self, position: int, name: Hashable) -> None:
        self.names[position] = name
        self._positions[name].append(position)

    def close(self, name: Hashable, overlap: Overlap = Overlap.FIRST_CLOSED) -> int | None:
        """The position of the tag that this one makes a pair with, if any."""
        if not self._positions[name]:
            return None
        start = self._positions[name].pop()
        if overlap is Overlap.LAST_OPENED and start != next(reversed(self.names)):
            del self.names[start]
            return None
        while (inner := self.names.popitem())[0] != start:
            self._positions[inner[1]].pop()
        return start


def pair_tags(
    tags: Sequence[tuple[Role, Hashable]],
    overlap: Overlap = Overlap.FIRST_CLOSED,
    containers: Container[int] = (),
) -> dict[int, int]:
    """The position at which each properly nested pair closes, by the one at which it opens.

    Each tag is its role and a name that both ends share. `containers` are the positions of closing tags
    that win every overlap, since their element holds the text.
    """
    unclosed = _unclosed(tags) if overlap is Overlap.LAST_OPENED else ()
    opened, ends = OpenTags(), {}
    for position, (role, name) in enumerate(tags):
        if role is Role.OPEN and position not in unclosed:
            opened.open(position, name)
        elif role is Role.CLOSE:
            start = opened.close(name, Overlap.FIRST_CLOSED if position in containers else overlap)
            if start is not None:
                ends[start] = position
    return ends


def _unclosed(tags: Sequence[tuple[Role, Hashable]]) -> set[int]:
    waiting: dict[Hashable, list[int]] = defaultdict(list)
    for position, (role, name) in enumerate(tags):
        if role is Role.OPEN:
            waiting[name].append(position)
        elif role is Role.CLOSE:
            del waiting[name][-1:]
    return {position for positions in waiting.values() for position in positions}


TagFields = tuple[Role, Hashable, bool, str, str, bool]
"""A tag's role, its pair's name, whether it is a container, and its code's kind, text and fixed."""


@lru_cache(maxsize=1024)  # a file's segments have few patterns of tags
def number_tags(tags: tuple[TagFields, ...], first_id: int = 1) -> tuple[Code, ...]:
    """A code for each tag of an XLIFF or TMX segment. A tag that cannot be paired is a fixed single code."""
    containers = {position for position, (_, _, is_container, *_) in enumerate(tags) if is_container}
    ends = pair_tags([tag[:2] for tag in tags], Overlap.LAST_OPENED, containers)
    numbered, closings, ids = [], {}, count(first_id)
    for position, (role, _, _, kind, text, fixed) in enumerate(tags):
        if position in ends:
            code = Code(next(ids), Role.OPEN, kind, "", fixed)
            closings[ends[position]] = closing(code)
        elif position in closings:
            code = closings[position]
        else:
            code = Code(next(ids), Role.SINGLE, kind, text, fixed or role is not Role.SINGLE)
        numbered.append(code)
    return tuple(numbered)


def pair_off(ones: Sequence[Item], others: Sequence[Item], clues: Iterable[Clue[Item]]) -> dict[int, int]:
    """Positions in `ones` to positions in `others`: clue by clue, those that it finds equal, in order."""
    pairs: dict[int, int] = {}
    for clue in clues:
        if len(pairs) == min(len(ones), len(others)):
            break
        waiting: dict[Hashable, deque[int]] = defaultdict(deque)
        taken = set(pairs.values())
        for position, other in enumerate(others):
            if position not in taken:
                waiting[clue(other)].append(position)
        for position, one in enumerate(ones):
            if position not in pairs and (found := clue(one)) is not None and waiting[found]:
                pairs[position] = waiting[found].popleft()
    return pairs


def match_codes(
    ones: Mapping[Code, Item], others: Mapping[Code, Item], clues: Sequence[Clue[Item]]
) -> dict[Code, Code]:
    """The code among `others` for each of `ones` that has one. Each code comes with what the clues read.

    A single code matches only a single code, and a pair a pair, by its opening code.
    """
    matched = {}
    for role in (Role.SINGLE, Role.OPEN):
        if old := [code for code in ones if code.role is role]:
            new = [code for code in others if code.role is role]
            for one, other in pair_off([ones[c] for c in old], [others[c] for c in new], clues).items():
                matched[old[one]] = new[other]
                if role is Role.OPEN:
                    matched[closing(old[one])] = closing(new[other])
    return matched


@lru_cache(maxsize=1024)
def closing(code: Code) -> Code:
    """The other end of an opening code."""
    return Code(code.id, Role.CLOSE, code.kind, code.text, code.fixed)


def recode(text: Content, mapping: Mapping[Code, Code]) -> Content:
    """The text with its codes replaced. Any other code goes; a break or tab leaves a space."""
    return content(
        part if isinstance(part, str) else mapping.get(part, " " if part.text.isspace() else "")
        for part in text
    )


class CodeSpan(NamedTuple):
    """A single code or a pair, placed by counting characters other than spaces."""

    code: Code
    start: int
    end: int
    inside: str


def code_spans(text: Content) -> dict[Code, CodeSpan]:
    """Where each single or opening code lies, for `match_codes`."""
    spans: dict[int, CodeSpan] = {}
    passed = ""
    for part in text:
        if isinstance(part, str):
            passed += "".join(part.split())
        elif part.role is not Role.CLOSE:
            spans[part.id] = CodeSpan(part, len(passed), len(passed), "")
        elif span := spans.get(part.id):
            spans[part.id] = span._replace(end=len(passed), inside=passed[span.start :])
    return {span.code: span for span in spans.values()}


def separate_ids(texts: Sequence[Content]) -> list[Content]:
    """The texts with ids that no two share, so that they can be joined. Their translations get the same."""
    return [
        tuple(p if isinstance(p, str) else p._replace(id=(p.id - 1) * len(texts) + number) for p in text)
        for number, text in enumerate(texts, 1)
    ]


def trim(text: Sequence[str | AnyMarkup]) -> tuple[str, tuple[str | AnyMarkup, ...], str]:
    """The leading whitespace, what lies between, and the trailing whitespace. Every code stays."""
    parts, before, after = list(text), "", ""
    if parts and isinstance(first := parts[0], str):
        parts[0] = rest = first.lstrip()
        before = first.removesuffix(rest)
    if parts and isinstance(last := parts[-1], str):
        parts[-1] = rest = last.rstrip()
        after = last.removeprefix(rest)
    return before, tuple(join_strings(parts) if before or after else text), after


def trim_breaks(text: Content) -> tuple[Content, Content, Content]:
    """Trims as `trim` does, but codes that read as whitespace, such as breaks, go with the edges."""
    solid = [n for n, part in enumerate(text) if not (part if isinstance(part, str) else part.text).isspace()]
    if not solid:
        return text, (), ()
    start, end = solid[0], solid[-1] + 1
    before, core, after = trim(text[start:end])
    return content((*text[:start], before)), core, content((after, *text[end:]))
