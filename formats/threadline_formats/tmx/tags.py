"""From a memory's inline tags to codes: which tags make pairs, and which target tag is which source tag."""

from __future__ import annotations

from collections.abc import Hashable, Iterator, Sequence
from typing import NamedTuple

from threadline_formats.text.codes import Clue, match_codes, number_tags
from threadline_formats.text.placeholders import protect
from threadline_formats.text.segment import Code, Content, Role, content, plain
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
        """Whether neither side is blank."""
        return bool(plain(self.source).strip() and plain(self.target).strip())


_CLUES: tuple[Clue[Tag], ...] = (
    lambda tag: tag.link and (tag.role, tag.link, tag.native),
    lambda tag: tag.link and (tag.role, tag.link),
    lambda tag: (tag.role, tag.native, tag.anchor),
    lambda tag: (tag.role, tag.native) if tag.native else None,
    lambda tag: None if tag.link or tag.text else (tag.role, tag.kind),
)


def text_tags(text: str | None) -> list[str | Tag]:
    """Returns a text with its placeholders and line breaks as tags."""
    return [
        part if isinstance(part, str) else Tag(part.role, None, None, part.text, *part[2:])
        for part in protect((text,) if text else ())
    ]


def to_codes(source: TaggedText, target: TaggedText) -> CodedUnit:
    """Returns both sides with codes. A target's tag that is one of the source's gets that tag's code."""
    own = _coded(source, 1)
    theirs = _coded(target, max((code.id for code in own), default=0) + 1)
    same = match_codes(theirs, own, _CLUES)
    return CodedUnit(_filled(source, iter(own)), _filled(target, (same.get(c, c) for c in theirs)), own)


def _coded(parts: TaggedText, first_id: int) -> dict[Code, Tag]:
    tags = [part for part in parts if not isinstance(part, str)]
    # Containers always nest, so they can share one name.
    fields = [
        (t.role, () if t.is_container else t.anchor, t.is_container, t.kind, t.text, t.fixed) for t in tags
    ]
    return dict(zip(number_tags(tuple(fields), first_id), tags, strict=True))


def _filled(parts: TaggedText, codes: Iterator[Code]) -> Content:
    return content(part if isinstance(part, str) else next(codes) for part in parts)
