"""Inline elements to tokens, and back."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable
from copy import deepcopy
from dataclasses import replace
from functools import lru_cache

from lxml import etree

from threadline_formats.text.segment import Role, join_strings
from threadline_formats.xliff import tree
from threadline_formats.xliff.tokens import InlineMarkup, InlineToken, Piece, reading
from threadline_formats.xmlfile import Element, legal_text, local_name

NativeOf = Callable[[Element], str]
"""Finds the original markup of a code where the file keeps it elsewhere."""

_ENDS = {
    **dict.fromkeys(("bpt", "bx", "sc", "sm"), Role.OPEN),
    **dict.fromkeys(("ept", "ex", "ec", "em"), Role.CLOSE),
}
_FAMILIES = {"ept": "bpt", "ex": "bx", "ec": "sc", "em": "sm"}
_WRAPPERS = {"g", "pc", "mrk"}
# These describe the editing of one side, so they are neither shown nor carried over to the other.
_EDITING_MARKS = {"x-sdl-added", "x-sdl-comment", "x-sdl-location", "x-sdl-feedback-added", "x-mq-tc"}
_DELETIONS = {"x-sdl-deleted", "x-sdl-feedback-deleted"}
_KINDS = {
    **dict.fromkeys(("bold", "b", "strong"), "bold"),
    **dict.fromkeys(("italic", "i", "em"), "italic"),
    **dict.fromkeys(("underlined", "underline", "u"), "underline"),
    **dict.fromkeys(("link", "a", "hyperlink", "xref"), "link"),
    **dict.fromkeys(("lb", "br"), "break"),
    **dict.fromkeys(("image", "img"), "image"),
    "tab": "tab",
    "var": "placeholder",
}
_READS_AS = {"break": "\n", "tab": "\t"}
_TAG = re.compile(r"<(/?)([A-Za-z][\w:.-]*)(?:\s[^<>]*?)?(/?)>")
_VOID = {"br", "img", "hr", "input", "wbr", "meta", "link", "col", "source", "area", "embed", "track"}
_ANGULAR_END = re.compile(r"(START|CLOSE)_(\w+?)(?:_\d+)?")
_VARIABLE = re.compile(r"[{%$].{1,80}")


@lru_cache(maxsize=4096)
def written_markup(native: str) -> InlineMarkup:
    """Reads markup as the original format spells it. Start and end tags can pair up."""
    tag = _TAG.fullmatch(native)
    if not tag:
        return InlineMarkup(native=native)
    name = tag[2].lower()
    role = Role.CLOSE if tag[1] else Role.SINGLE if tag[3] or name in _VOID else Role.OPEN
    kind = _KINDS.get(name, "")
    return InlineMarkup(role, native=native, link=f"<{name}", kind=kind, text=_READS_AS.get(kind, ""))


def holds_text(element: Element) -> bool:
    """Whether an inline element's content is part of the text around it."""
    return local_name(element) in _WRAPPERS and element.get("mtype") not in (*_DELETIONS, "protected")


def is_pair_end(element: Element) -> bool:
    return local_name(element) in _ENDS


def flatten(element: Element, natives: NativeOf) -> list[InlineToken]:
    if not len(element):
        return [text] if (text := element.text) else []
    tokens: list[InlineToken] = [element.text or ""]
    for part in element:
        if name := local_name(part):
            tokens += _tokens(part, name, natives)
        tokens.append(part.tail or "")
    return join_strings(tokens)


def _tokens(element: Element, name: str, natives: NativeOf) -> list[InlineToken]:
    attributes = dict(element.items())
    purpose = attributes.get("mtype")
    if purpose in _DELETIONS or attributes.get("{MQXliff}tctype") == "del":
        return []
    if purpose in _EDITING_MARKS:
        return flatten(element, natives)
    identity = f"{name} {attributes.get('id') or attributes.get('startRef') or attributes.get('mid', '')}"
    if name not in _WRAPPERS:
        return [_code(element, name, identity, attributes, natives)]
    inside = flatten(element, natives)
    is_kept = attributes.get("translate") == "no" and element.find(".//*[@translate='yes']") is None
    if purpose == "protected" or is_kept or not inside:
        text = reading(inside)
        return [
            InlineMarkup(Role.SINGLE, element, text, identity, kind="placeholder" if text else "", text=text)
        ]
    native = natives(element)
    kind = _kind(attributes) or written_markup(native).kind
    fixed = purpose == "seg" or _is_fixed(attributes)
    start, end = (
        InlineMarkup(role, element, native, identity, "wrapper", kind, "", fixed, wraps=True)
        for role in (Role.OPEN, Role.CLOSE)
    )
    return [start, *inside, end]


def _code(
    element: Element, name: str, identity: str, attributes: dict[str, str], natives: NativeOf
) -> InlineMarkup:
    native = element.text or natives(element) or attributes.get("equiv-text") or attributes.get("disp", "")
    written = written_markup(native)
    role, link, kind = written.role, written.link, _kind(attributes) or written.kind
    if name in _ENDS:
        shared = attributes.get("startRef") or attributes.get("id")
        role, link = _ENDS[name], f"{_FAMILIES.get(name, name)} {attributes.get('rid') or [shared]}"
    elif end := _ANGULAR_END.fullmatch(attributes.get("equiv") or attributes.get("id", "")):
        role, link = Role.OPEN if end[1] == "START" else Role.CLOSE, end[2]
    text = _READS_AS.get(kind, "") if role is Role.SINGLE else ""
    if role is Role.SINGLE and not text and _VARIABLE.fullmatch(native) and native != "{}":
        kind, text = "placeholder", native
    inner = _sub_flows(element, identity, natives) if len(element) else ()
    fixed = name == "it" or _is_fixed(attributes)
    return InlineMarkup(role, element, native, identity, link, kind, text, fixed, inner=inner)


def _sub_flows(element: Element, identity: str, natives: NativeOf) -> tuple[Piece, ...]:
    note = "Text inside a code, such as a tooltip, footnote or index entry."
    return tuple(
        Piece((identity, str(number)), flatten(sub, natives), note)
        for number, sub in enumerate(_subs(element))
    )


def _subs(element: Element) -> list[Element]:
    """A code's `sub` elements, except those with an `xid`, which only repeat another unit."""
    return [sub for sub in element.iterchildren("{*}sub") if sub.get("xid") is None]


def _kind(attributes: dict[str, str]) -> str:
    declared = attributes.get("ctype") or attributes.get("subType") or attributes.get("type")
    return _KINDS.get(re.split("[-:]", declared)[-1].lower(), "") if declared else ""


def _is_fixed(attributes: dict[str, str]) -> bool:
    return attributes.get("canReorder", "yes") != "yes"


def with_sub_flows(
    markup: InlineMarkup, element: Element, flows: Iterable[list[InlineToken]]
) -> InlineMarkup:
    """The code with other text in its `sub` elements."""
    copy = deepcopy(element)
    for sub, tokens in zip(_subs(copy), flows, strict=True):
        fill(sub, tokens)
    return replace(markup, element=copy, inner=())


def fill(element: Element, tokens: Iterable[InlineToken], as_cdata: bool = False) -> None:
    """Makes the tokens the element's content."""
    tree.empty(element)
    parents = [element]
    last: Element | None = None
    for token in join_strings(t if isinstance(t, str) or t.element is not None else t.native for t in tokens):
        if isinstance(token, str):
            if last is None:
                parents[-1].text = legal_text(token)
            else:
                last.tail = legal_text(token)
        elif token.wraps and token.role is Role.CLOSE:
            last = parents.pop()
        elif (original := token.element) is not None and token.wraps:
            parents.append(etree.SubElement(parents[-1], original.tag, original.attrib))
            last = None
        elif original is not None:
            last = deepcopy(original)
            last.tail = None
            parents[-1].append(last)
    if as_cdata and (text := element.text) and not len(element) and "]]>" not in text and "\r" not in text:
        element.text = etree.CDATA(text)
