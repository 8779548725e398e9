"""Edits to an element tree that leave the text and indentation around them as they were."""

from __future__ import annotations

from copy import deepcopy

from lxml import etree

from threadline_formats.xmlfile import Element, legal_text


def namespace(element: Element) -> str:
    """An element's namespace in braces, ready to go before a local name; empty if there is none."""
    tag = str(element.tag)
    return tag[: tag.rfind("}") + 1]


def text_of(element: Element) -> str:
    return "".join(element.itertext()) if len(element) else element.text or ""


def child(parent: Element, name: str, attributes: dict[str, str] | None = None, text: str = "") -> Element:
    """A new last child, in its parent's namespace unless `name` has one."""
    element = etree.SubElement(parent, name if name[0] == "{" else namespace(parent) + name, attributes)
    element.text = legal_text(text) or None
    return element


def found_or_made(parent: Element, name: str) -> Element:
    found = parent.find(name if name[0] == "{" else "{*}" + name)
    return child(parent, name) if found is None else found


def _text_before(element: Element) -> str | None:
    previous, parent = element.getprevious(), element.getparent()
    return previous.tail if previous is not None else None if parent is None else parent.text


def _set_text_before(element: Element, text: str | None) -> None:
    previous, parent = element.getprevious(), element.getparent()
    if previous is not None:
        previous.tail = text
    elif parent is not None:
        parent.text = text


def _indent(element: Element) -> str | None:
    before = _text_before(element)
    return before if before and before.isspace() else None


def place_after(anchor: Element, element: Element) -> Element:
    element.tail, anchor.tail = anchor.tail, _indent(anchor)
    anchor.addnext(element)
    return element


def place_before(anchor: Element, element: Element) -> Element:
    element.tail = _indent(anchor)
    anchor.addprevious(element)
    return element


def remove(element: Element) -> None:
    """Undoes `place_after` or `place_before`."""
    parent = element.getparent()
    if parent is not None:
        _set_text_before(element, (_text_before(element) or "").rstrip() + (element.tail or "") or None)
        parent.remove(element)


def empty(element: Element) -> None:
    element.text = None
    if len(element):
        del element[:]


def copy_content(source: Element, into: Element) -> None:
    empty(into)
    into.text = source.text
    into.extend([deepcopy(part) for part in source])


def wrap_content(element: Element, name: str, attributes: dict[str, str]) -> None:
    parts = list(element)
    wrapper = child(element, name, attributes)
    wrapper.text, element.text = element.text, None
    wrapper.extend(parts)


def unwrap(element: Element) -> None:
    _set_text_before(element, (_text_before(element) or "") + (element.text or ""))
    for part in list(element):
        element.addprevious(part)
    _set_text_before(element, (_text_before(element) or "") + (element.tail or ""))
    parent = element.getparent()
    if parent is not None:
        parent.remove(element)


def set_attributes(element: Element, values: dict[str, str | None]) -> None:
    """Sets attributes, and removes those whose value is None."""
    for name, value in values.items():
        if value is None:
            element.attrib.pop(name, None)
        else:
            element.set(name, value)
