"""From a memory's inline tags to codes: which tags make pairs, and which target tag is which source tag."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import NamedTuple

from threadline_formats.text.placeholders import protect
from threadline_formats.text.segment import Code, Content, Role, content, plain
from threadline_formats.units import pair_off
from threadline_formats.xmlfile import Element


class Tag(NamedTuple):
    role: Role
    anchor: Hashable = None
    """Shared by the two ends of a pair."""
    link: str | None = None
    """Shared with the same tag in the other language."""
    native: str = ""
    kind: str = ""
    text: str = ""
    fixed: bool = False
    element: Element | None = None
    """None for a tag that is written as text."""
    is_container: bool = False
    """Its element holds the text, so its ends can never be separated."""


TaggedText = Sequence[str | Tag]


class CodedUnit(NamedTuple):
    source: Content
    target: Content
    tags: dict[Code, Tag]
    """What each code of the source stands for."""

    @property
    def is_translation(self) -> bool:
        """Neither side is blank."""
        return bool(plain(self.source).strip() and plain(self.target).strip())


class _TagGroup(NamedTuple):
    """A pair, or a tag on its own."""

    tag: Tag
    start: int
    end: int | None


_CLUES: tuple[Callable[[_TagGroup], Hashable], ...] = (
    lambda group: group.tag.link and (_shape(group), group.tag.link, group.tag.native),
    lambda group: group.tag.link and (_shape(group), group.tag.link),
    lambda group: (_shape(group), group.tag.native, group.tag.anchor),
    lambda group: (_shape(group), group.tag.native) if group.tag.native else None,
    lambda group: None if group.tag.link or group.tag.text else (_shape(group), group.tag.kind),
)


def text_tags(text: str | None) -> list[str | Tag]:
    """Text, with its placeholders and line breaks as tags."""
    return [
        part if isinstance(part, str) else Tag(part.role, None, None, part.text, *part[2:])
        for part in protect((text,) if text else ())
    ]


def to_codes(source: TaggedText, target: TaggedText) -> CodedUnit:
    source_groups, target_groups = _groups(source), _groups(target)
    own = [_code(number, group) for number, group in enumerate(source_groups, 1)]
    same = pair_off(target_groups, source_groups, _CLUES)
    theirs = [
        own[same[n]] if n in same else _code(len(own) + n + 1, group) for n, group in enumerate(target_groups)
    ]
    placed = _placed(source_groups, own)
    tags = {placed[n]: part for n, part in enumerate(source) if not isinstance(part, str)}
    return CodedUnit(_filled(source, placed), _filled(target, _placed(target_groups, theirs)), tags)


def _groups(parts: TaggedText) -> list[_TagGroup]:
    """Of two pairs that overlap, one stays a pair and the other becomes two tags on their own."""
    tags = {n: part for n, part in enumerate(parts) if not isinstance(part, str)}
    ends: dict[int, int] = {}
    inside: list[int] = []
    for position, tag in tags.items():
        if tag.role is Role.OPEN:
            inside.append(position)
        elif tag.role is Role.CLOSE:
            start = next((n for n in reversed(inside) if tags[n].anchor == tag.anchor), None)
            if start is not None and (tag.is_container or start == inside[-1]):
                ends[start] = position
                del inside[inside.index(start) :]
            elif start is not None:
                inside.remove(start)
    closing = set(ends.values())
    return [_TagGroup(tag, n, ends.get(n)) for n, tag in tags.items() if n not in closing]


def _shape(group: _TagGroup) -> tuple[Role, bool]:
    return group.tag.role, group.end is None


def _code(number: int, group: _TagGroup) -> Code:
    tag = group.tag
    if group.end is not None:
        return Code(number, Role.OPEN, tag.kind)
    return Code(number, Role.SINGLE, tag.kind, tag.text, tag.fixed or tag.role is not Role.SINGLE)


def _placed(groups: Iterable[_TagGroup], first_codes: Iterable[Code]) -> dict[int, Code]:
    placed = {}
    for group, code in zip(groups, first_codes, strict=True):
        placed[group.start] = code
        if group.end is not None:
            placed[group.end] = code._replace(role=Role.CLOSE)
    return placed


def _filled(parts: TaggedText, placed: dict[int, Code]) -> Content:
    return content(part if isinstance(part, str) else placed[n] for n, part in enumerate(parts))
