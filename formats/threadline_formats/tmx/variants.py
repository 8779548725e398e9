"""The variants of a TMX unit that serve a language pair."""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from threadline_formats.text.languages import Fit
from threadline_formats.units import side_of
from threadline_formats.xmlfile import XML_LANG, Element


class Choice(NamedTuple):
    """Positions among a unit's variants."""

    source: int | None
    targets: tuple[int, ...]
    """All that fit equally well."""
    is_other_region: bool


def language_of(variant: Element) -> str:
    return variant.get(XML_LANG) or variant.get("lang") or ""


def seg_of(variant: Element) -> Element | None:
    if len(variant) and (last := variant[-1]).tag == "seg":
        return last
    return next(variant.iterchildren("{*}seg"), None)


@lru_cache(maxsize=4096)
def choose(languages: Sequence[str], source_language: str | None, target_language: str | None) -> Choice:
    sides = {
        n: side
        for n, code in enumerate(languages)
        if (side := side_of(code, source_language, target_language))
    }
    source = max((n for n, side in sides.items() if not side.is_target), key=sides.__getitem__, default=None)
    best = max((side for side in sides.values() if side.is_target), default=None)
    targets = tuple(n for n, side in sides.items() if side == best)
    return Choice(source, targets, best is not None and best.fit is Fit.OTHER_REGION)
