"""Content controls that Word refills on opening, from a document property, custom XML or a list."""

from __future__ import annotations

import re
from collections.abc import Iterable
from typing import NamedTuple

from lxml import etree

from threadline_formats.docx.package import Package
from threadline_formats.docx.properties import attribute, child, remove, set_attribute, short
from threadline_formats.xmlfile import Element

_PREFIX = re.compile(r"""xmlns:([\w.-]+)=['"]([^'"]+)['"]""")
# The file supplies the path, so only a plain one is followed: anything else could run for ever.
_PLAIN_PATH = re.compile(r"(?:/@?[\w.:-]+(?:\[[\w@.:=' -]+\])?)+")
_PROPERTIES = ("core-properties", "extended-properties", "extendedProperties")


class Control(NamedTuple):
    element: Element
    text: str
    choice: Element | None
    """The item of its list that it shows."""


def bound_paragraphs(root: Element) -> dict[Element, str]:
    """The paragraphs that show bound data, and the path of that data."""
    return {
        paragraph: attribute(binding, "xpath")
        for binding in root.iter("{*}dataBinding")
        for control in list(binding.iterancestors("{*}sdt"))[:1]
        for paragraph in list(control.iter("{*}p")) or list(control.iterancestors("{*}p"))[:1]
    }


def filled_controls(roots: Iterable[Element]) -> list[Control]:
    """The content controls that Word refills, as they are before the translation is written."""
    found = []
    for control in (control for root in roots for control in root.iter("{*}sdt")):
        items = control.findall("{*}sdtPr/*/{*}listItem")
        is_refilled = items or control.find("{*}sdtPr/{*}dataBinding") is not None
        if is_refilled and control.find("{*}sdtPr/{*}showingPlcHdr") is None:
            text = _shown(control)
            choice = next((item for item in items if attribute(item, "displayText") == text), None)
            found.append(Control(control, text, choice))
    return found


def store_translations(package: Package, controls: Iterable[Control]) -> int:
    """Puts what controls now show where Word refills them from. Gives how many had to be unbound."""
    stored: set[tuple[str, str, str]] = set()
    unbound = 0
    for control, old, choice in controls:
        binding, new = control.find("{*}sdtPr/{*}dataBinding"), _shown(control)
        if new == old:
            continue
        if choice is not None:
            set_attribute(choice, "displayText", new)
        elif binding is not None and child(child(control, "sdtPr"), "date") is None:
            # Word's newer bindings are in a namespace of their own, but their attributes are not.
            settings = {short(key): value for key, value in binding.items()}
            key = (settings.get("xpath", ""), settings.get("prefixMappings", ""), old)
            if key in stored or _store(package, *key, new):
                stored.add(key)
            else:
                remove(binding)
                unbound += 1
    return unbound


def _store(package: Package, path: str, prefixes: str, old: str, new: str) -> bool:
    if not _PLAIN_PATH.fullmatch(path):
        return False
    is_stored = False
    for part in (*package.related("", *_PROPERTIES), *package.related(package.main, "customXml")):
        try:
            nodes = package.root(part).xpath(path, namespaces=dict(_PREFIX.findall(prefixes)))
        except etree.XPathError:
            return False
        for node in nodes[:1]:
            if (node if isinstance(node, str) else node.text or "").split() == old.split():
                package.edit(part)
                is_stored = True
                if hasattr(node, "attrname"):
                    node.getparent().set(node.attrname, new)
                else:
                    node.text = new
    return is_stored


def _shown(control: Element) -> str:
    blanks = {"br": "\n", "p": "\n", "tab": "\t", "noBreakHyphen": "\u2011"}
    found = control.xpath("*[local-name()='sdtContent']//*[local-name()='p' or local-name(..)='r']")
    return "".join(
        (e.text or "") if short(e.tag) == "t" else blanks.get(short(e.tag), "") for e in found
    ).strip("\n")
