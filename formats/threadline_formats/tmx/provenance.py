"""What tools record about a TMX unit: who made it, when, and between which neighbours."""

from __future__ import annotations

import html
import re
from collections.abc import Iterable
from typing import NamedTuple

from lxml import etree

from threadline_formats.xmlfile import Element

# As a variant's or unit's `changeid` (or `creationid`, when it has none). Both come from Trados.
MACHINE_AUTHOR = "MT!"
ALIGNER_AUTHOR = "ALIGN!"

_AUTOMATIC_AUTHOR = re.compile(r"^(?:mt|align)!|^n?mt$|aligner", re.I)
_MACHINE_ORIGINS = {"mt", "nmt", "machinetranslation", "adaptivemachinetranslation", "automatictranslation"}
_CONFIRMED = {"translated", "approvedtranslation", "approvedsignoff"}
_UNREVIEWED = {
    "x-origin": {"alignment", "automatedalignment", "auto-aligned"},
    "x-confirmationlevel": {"draft", "rejectedtranslation", "rejectedsignoff"},
    "x-matecat-status": {"new", "draft", "rejected"},
    "aligned": {"yes"},
    "approved": {"no"},
}
_BEFORE = ("prev", "x-context-pre", "context_prev", "x-contextcontent")
_AFTER = ("next", "x-context-post", "context_next")
# memoQ keeps a neighbour as an escaped `seg`; Trados adds the neighbour's translation after a bar.
_NOT_TEXT = re.compile(r"<(bpt|ept|ph|it|ut)\b[^>]*(?<!/)>.*?</\1>|</?\w[^<>]*>| \| .*", re.S)
_HAS_MARKS = etree.XPath("*/@* or */*/@*[2] or */*[3] or */*/*[2]")


class Marks(NamedTuple):
    is_reviewed: bool = True
    changed: str = ""
    before: str = ""
    after: str = ""


def has_marks(run: Element) -> bool:
    """Whether `read_marks` could find anything in any unit. In most corpora it cannot."""
    return bool(_HAS_MARKS(run))


def read_marks(source_seg: Element, target_seg: Element) -> Marks:
    source, target = source_seg.getparent(), target_seg.getparent()
    if source is None or target is None or (unit := target.getparent()) is None:
        return Marks()
    properties = {
        (prop.get("type") or "").lower(): (prop.text or "").strip()
        for holder in (unit, target)
        for prop in holder.iterchildren("{*}prop")
    }
    is_automatic = _is_automatic(target, unit) or _is_automatic(source) or says_unreviewed(properties)
    changed = _latest("date", (target, unit))
    if not properties:
        return Marks(not is_automatic, changed)
    return Marks(not is_automatic, changed, _neighbour(properties, _BEFORE), _neighbour(properties, _AFTER))


def is_machine_draft(unit: Element, variant: Element) -> bool:
    """Whether a machine wrote the variant. An aligned one was written by a person."""
    return _latest("id", (variant, unit)).upper() == MACHINE_AUTHOR


def is_automatic_author(author: str) -> bool:
    return bool(_AUTOMATIC_AUTHOR.search(author))


def _is_automatic(*holders: Element) -> bool:
    return is_automatic_author(_latest("id", holders))


def _latest(what: str, holders: Iterable[Element]) -> str:
    for holder in holders:
        if found := holder.get(f"change{what}") or holder.get(f"creation{what}"):
            return found
    return ""


def says_unreviewed(properties: dict[str, str]) -> bool:
    said = {name: properties[name].lower() for name in _UNREVIEWED.keys() & properties}
    is_raw = said.get("x-origin") in _MACHINE_ORIGINS and said.get("x-confirmationlevel") not in _CONFIRMED
    return is_raw or any(value in _UNREVIEWED[name] for name, value in said.items())


def _neighbour(properties: dict[str, str], names: Iterable[str]) -> str:
    text = next((properties[name] for name in names if name in properties), "")
    return text and html.unescape(_NOT_TEXT.sub("", text)).strip()
