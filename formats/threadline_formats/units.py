"""A translation memory's unit, for one language pair."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import lru_cache
from typing import NamedTuple

from threadline_formats.text.languages import Fit, fit, parse
from threadline_formats.text.segment import Content


class Unit(NamedTuple):
    source: Content
    target: Content
    """Where a code is one of the source's, it has that code's id. Ids count from 1 in source order."""
    is_reviewed: bool = True
    """False for a machine draft or an automatic alignment: an example, never an exact match."""
    is_other_region: bool = False
    """The target is `fr-CA` where `fr-FR` was asked for: an example too."""
    changed: str = ""
    """As TMX writes dates (20270104T120000Z), so that later sorts higher."""
    before: str = ""
    after: str = ""
    """The neighbouring source segments as plain text, where the memory records them."""


@dataclass
class ReadCounts:
    """What a reader has met so far, besides the units that it gave."""

    languages: Counter[str] = field(default_factory=Counter)
    """Variants by language, as the file spells it."""
    broken: int = 0
    is_cut_short: bool = False


class Side(NamedTuple):
    is_target: bool
    fit: Fit
    is_same_code: bool


@lru_cache(maxsize=4096)
def side_of(language: str, source_language: str | None, target_language: str | None) -> Side | None:
    """The side of a pair that text in `language` serves best. On one side, a better fit sorts higher."""
    sides = [
        Side(is_target, fit(language, wanted), parse(language) == parse(wanted))
        for is_target, wanted in ((False, source_language), (True, target_language))
        if wanted and language
    ]
    return max((side for side in sides if side.fit), key=lambda side: side[1:], default=None)


def implied_source(declared: str | None, languages: Iterable[str], target_language: str | None) -> str | None:
    """The declared language unless that is the target; else the only other language; else None."""
    present = list(languages)
    regional = [
        code for code in present if target_language and fit(code, target_language) is Fit.OTHER_REGION
    ]
    others = [code for code in present if not target_language or not fit(code, target_language)] or regional
    if declared and any(fit(code, declared) is Fit.SAME for code in others):
        return declared
    return others[0] if others and all(fit(code, others[0]) for code in others) else None


def listed(languages: Iterable[str]) -> str:
    return ", ".join(sorted({code.lower(): code for code in languages}.values(), key=str.lower))
