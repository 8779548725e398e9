"""Names and properties in Office XML. Strict and Transitional files differ only in their namespaces."""

from __future__ import annotations

from collections.abc import Callable
from functools import lru_cache

from lxml import etree

from threadline_formats.xmlfile import Element

# Word refuses a file whose properties are out of order, so a new one goes before the first of these.
_AFTER_LANG = "eastAsianLayout specVanish oMath rPrChange"
_AFTER_SIZE = f"highlight u effect bdr shd fitText vertAlign rtl cs em lang {_AFTER_LANG}"
_AFTER_ITALIC = (
    "caps smallCaps strike dstrike outline shadow emboss imprint noProof snapToGrid vanish webHidden"
    f" color spacing w kern position sz szCs {_AFTER_SIZE}"
)
_SUCCESSORS = {
    key: frozenset(names.split())
    for key, names in {
        ("rPr", "rFonts"): f"b bCs i iCs {_AFTER_ITALIC}",
        ("rPr", "bCs"): f"i iCs {_AFTER_ITALIC}",
        ("rPr", "iCs"): _AFTER_ITALIC,
        ("rPr", "szCs"): _AFTER_SIZE,
        ("rPr", "rtl"): f"cs em lang {_AFTER_LANG}",
        ("rPr", "cs"): f"em lang {_AFTER_LANG}",
        ("rPr", "lang"): _AFTER_LANG,
        ("pPr", "bidi"): "adjustRightInd snapToGrid spacing ind contextualSpacing mirrorIndents"
        " suppressOverlap jc textDirection textAlignment textboxTightWrap outlineLvl divId cnfStyle"
        " rPr sectPr pPrChange",
        ("tblPr", "bidiVisual"): "tblStyleRowBandSize tblStyleColBandSize tblW jc tblCellSpacing tblInd"
        " tblBorders shd tblLayout tblCellMar tblLook tblCaption tblDescription tblPrChange",
        ("sectPr", "bidi"): "rtlGutter docGrid printerSettings sectPrChange",
    }.items()
}


def _short(tag: object) -> str:
    """A tag or attribute name without its namespace."""
    return tag.rpartition("}")[2] if isinstance(tag, str) else ""


def _beside(tag: object, name: str) -> str:
    """Returns `name` in the namespace of `tag`."""
    return str(tag).removesuffix(_short(tag)) + name


# Cached, because they are asked of every element.
short: Callable[[object], str] = lru_cache(maxsize=4096)(_short)
beside: Callable[[object, str], str] = lru_cache(maxsize=4096)(_beside)


def is_drawing(element: Element) -> bool:
    """Whether an element is DrawingML (charts, SmartArt), which keeps run properties in attributes."""
    return "/drawingml/" in str(element.tag)


def child(element: Element | None, name: str) -> Element | None:
    return None if element is None else next(element.iterchildren(beside(element.tag, name)), None)


def attribute(element: Element | None, name: str = "val") -> str:
    return "" if element is None else element.get(beside(element.tag, name), "")


def set_attribute(element: Element, name: str, value: str) -> None:
    element.set(beside(element.tag, name), value)


def switch(properties: Element | None, name: str) -> bool | None:
    """An on/off property; None where it is left to the style."""
    found = child(properties, name)
    return None if found is None else attribute(found) not in ("0", "false", "off")


def make(like: Element, name: str, **attributes: str) -> Element:
    return like.makeelement(
        beside(like.tag, name), {beside(like.tag, key): value for key, value in attributes.items()}
    )


def properties_of(element: Element) -> Element:
    """The `pPr` of a `p`, the `rPr` of an `r`; made if it is missing."""
    name = f"{short(element.tag)}Pr"
    found = child(element, name)
    if found is None:
        element.insert(0, found := make(element, name))
    return found


def put(properties: Element, name: str) -> Element:
    """The named property, made in its proper place if it is missing."""
    found = child(properties, name)
    if found is None:
        later, own = _SUCCESSORS[short(properties.tag), name], beside(properties.tag, "")
        places = (
            n for n, e in enumerate(properties) if short(e.tag) in later or not str(e.tag).startswith(own)
        )
        properties.insert(next(places, len(properties)), found := make(properties, name))
    return found


def text_of(element: Element) -> str:
    return "".join(text.text or "" for text in element.iter("{*}t"))


def unused_id(*roots: Element) -> int:
    """An id above that of every comment, note, bookmark and tracked change in these parts."""
    names = {"w": etree.QName(roots[0]).namespace or ""}
    ids = [n for root in roots for n in root.xpath("//@w:id", namespaces=names)]
    return max((int(n) for n in ids if n.isdecimal() and len(n) < 10), default=0) + 1


def remove(element: Element | None) -> None:
    if element is not None and (parent := element.getparent()) is not None:
        parent.remove(element)
