"""The inside of a TMX `seg`, read and written."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from copy import deepcopy

from lxml import etree

from threadline_formats.text.placeholders import protect
from threadline_formats.text.segment import Code, Content, Role
from threadline_formats.tmx.tags import CodedUnit, Tag, text_tags, to_codes
from threadline_formats.xmlfile import Element, legal_text, local_name

_ROLES = {"bpt": Role.OPEN, "bx": Role.OPEN, "ept": Role.CLOSE, "ex": Role.CLOSE}
_CONTAINERS = {"hi", "g", "mrk", "pc"}
_KINDS = {"bold": "bold", "italic": "italic", "ulined": "underline", "link": "link", "image": "image"}
_KINDS |= {"fnote": "note", "enote": "note", "lb": "break", "tab": "tab"}
_READS_AS = {"break": "\n", "tab": "\t"}
# OmegaT keeps its tags as text: <g0>, </g0>, <x1/>.
_TEXT_TAG = re.compile(r"(</?[a-zA-Z]{1,4}\d{1,4}/?>)")


def read_segs(source: Element, target: Element | None, has_text_tags: bool) -> CodedUnit:
    target_parts = [] if target is None else list(_parts(target, has_text_tags))
    return to_codes(list(_parts(source, has_text_tags)), target_parts)


def read_pair(source: Element, target: Element, has_text_tags: bool) -> tuple[Content, Content] | None:
    """Returns source and target, or None if one is blank. Far faster than `read_segs` without codes."""
    one, other = source.text, target.text
    if one and other and not (len(source) or len(target) or _may_hold_codes(one + other, has_text_tags)):
        return None if one.isspace() or other.isspace() else ((one,), (other,))
    coded = read_segs(source, target, has_text_tags)
    return (coded.source, coded.target) if coded.is_translation else None


def fill_seg(seg: Element, text: Content, tags: Mapping[Code, Tag]) -> None:
    seg.text, seg[:] = None, []
    parent = seg
    for part in text:
        tag = None if isinstance(part, str) else tags.get(part)
        if tag is None or tag.element is None:
            _append_text(parent, part if isinstance(part, str) else tag.native if tag else part.text)
        elif not tag.is_container:
            parent.append(deepcopy(tag.element))
            parent[-1].tail = None
        elif tag.role is Role.OPEN:
            parent = etree.SubElement(parent, tag.element.tag, dict(tag.element.items()))
        else:
            parent = next(parent.iterancestors())


def _may_hold_codes(text: str, has_text_tags: bool) -> bool:
    """Whether the text has a character that can start a code. A pattern takes five times as long."""
    has_break = "\n" in text or "\r" in text or "\x85" in text or "\u2028" in text or "\u2029" in text
    return has_break or "%" in text or "{" in text or "\t" in text or (has_text_tags and "<" in text)


def _append_text(parent: Element, text: str) -> None:
    if len(parent):
        parent[-1].tail = (parent[-1].tail or "") + legal_text(text)
    else:
        parent.text = (parent.text or "") + legal_text(text)


def _parts(parent: Element, has_text_tags: bool) -> Iterator[str | Tag]:
    yield from _text_parts(parent.text, has_text_tags)
    for child in parent:
        name = local_name(child)
        if name in _CONTAINERS:
            start = _tag(child, name)._replace(role=Role.OPEN, anchor=child, native="", is_container=True)
            yield start
            yield from _parts(child, has_text_tags)
            yield start._replace(role=Role.CLOSE)
        elif name:
            yield _tag(child, name)
        yield from _text_parts(child.tail, has_text_tags)


def _text_parts(text: str | None, has_text_tags: bool) -> Iterator[str | Tag]:
    for n, piece in enumerate(_TEXT_TAG.split(text) if text and has_text_tags else [text or ""]):
        if n % 2 == 0:
            yield from text_tags(piece)
        else:
            role = Role.CLOSE if piece[1] == "/" else Role.SINGLE if piece[-2] == "/" else Role.OPEN
            yield Tag(role, piece.strip("</>"), None, piece)


def _tag(element: Element, name: str) -> Tag:
    native, role = element.text or "", _ROLES.get(name, Role.SINGLE)
    kind = _KINDS.get(element.get("type", "").removeprefix("x-"), "")
    # `it` is half of a pair by definition, and `ut` may be.
    text, fixed = _READS_AS.get(kind, ""), name in ("it", "ut")
    if name == "ph" and len(read := protect((native,))) == 1 and isinstance(read[0], Code):
        _, _, kind, text, fixed = read[0]
    anchor = element.get("i") or element.get("rid") or element.get("id")
    return Tag(role, anchor, element.get("x") or element.get("id"), native, kind, text, fixed, element)
