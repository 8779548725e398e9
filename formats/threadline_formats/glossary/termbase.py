"""A glossary file's concepts in all of its languages, and the terms that they give for one pair."""

from __future__ import annotations

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from enum import IntEnum
from typing import NamedTuple

from threadline_formats.terms import Term
from threadline_formats.text.languages import Fit
from threadline_formats.units import Side, implied_source, side_of

# In place of a language, where a file says only which side a wording is on.
ANY_SOURCE, ANY_TARGET = "source", "target"
_ANY = {ANY_SOURCE: Side(False, Fit.SAME, True), ANY_TARGET: Side(True, Fit.SAME, True)}

YES = {"yes", "y", "true", "1", "x", "✓", "✔", "ja", "wahr", "oui", "vrai", "sí", "si", "sì", "verdadero"}
NO = {"no", "n", "false", "0", "-", "–", "n/a", "nein", "falsch", "non", "faux", "falso"}
# "Not translated" is a term that waits for its translation.
KEEP = re.compile(
    r"\bdnt\b|(?:do ?not|don.?t|no|non|not|un).?translat(?!ed)|nicht übersetzen|ne pas traduire", re.I
)
FORBIDDEN = re.compile(
    r"forbid|deprecat|supersed|obsolet|reject|prohibi|banned|blacklist|avoid|nonterm|verboten|abgelehnt"
    r"|interdit|proibid|vietat|verboden|запрещ|禁止|禁用"
    r"|not.?(?:recommended|allowed)|(?:do ?not|don.?t).?use",
    re.I,
)
_PREFERRED = re.compile(r"^\W*(?:prefer|préfér|bevorzugt|vorzug|recommended)", re.I)


class TermStatus(IntEnum):
    PREFERRED = 0
    ADMITTED = 1
    KEEP = 2
    """Not to be translated."""
    FORBIDDEN = 3


class Wording(NamedTuple):
    language: str
    text: str
    usage: TermStatus = TermStatus.ADMITTED
    note: str = ""


Concept = Sequence[Wording]


def usage_of(statuses: Iterable[str]) -> TermStatus:
    """The strictest usage that the given words name."""
    given = list(statuses)
    meanings = (
        (FORBIDDEN, TermStatus.FORBIDDEN),
        (KEEP, TermStatus.KEEP),
        (_PREFERRED, TermStatus.PREFERRED),
    )
    return next((usage for words, usage in meanings if any(map(words.search, given))), TermStatus.ADMITTED)


def tidy(text: str) -> str:
    return unicodedata.normalize("NFC", re.sub(r"[\x00-\x20]+", " ", text).strip())


@dataclass(frozen=True)
class Termbase:
    concepts: Sequence[Concept]
    declared_source: str | None = None
    warnings: Sequence[str] = ()

    @property
    def languages(self) -> list[str]:
        """The file's languages, as it spells them."""
        labels = dict.fromkeys(wording.language for concept in self.concepts for wording in concept)
        return [code for code in labels if code not in _ANY]

    def source_for(self, target_language: str) -> str | None:
        if self.declared_source == ANY_SOURCE:
            return None
        return implied_source(self.declared_source, self.languages, target_language)

    def terms(self, source_language: str | None, target_language: str) -> list[Term]:
        """A term for each source wording that has a translation, a forbidden one, or is not to be translated.

        Wordings that are forbidden whatever the source says come as a term whose source is empty.
        """
        sides = self._sides(source_language, target_language)
        offered: dict[str, list[Wording]] = defaultdict(list)
        notes: dict[str, list[str]] = defaultdict(list)
        for concept in self.concepts:
            sources = [one for one in concept if one.language in sides and not sides[one.language].is_target]
            targets = [one for one in concept if one.language in sides and sides[one.language].is_target]
            targets.sort(key=lambda one: not sides[one.language].is_same_code)
            for source in sources:
                translated = [
                    one
                    for one in targets
                    if one.usage is TermStatus.FORBIDDEN or source.usage is not TermStatus.KEEP
                ]
                offered[source.text] += (
                    [source, *translated] if source.usage is TermStatus.KEEP else translated
                )
                notes[source.text] += [source.note, *(one.note for one in targets)]
            if not sources:
                offered[""] += [one for one in targets if one.usage is TermStatus.FORBIDDEN]
        return [_term(source, wordings, notes[source]) for source, wordings in offered.items() if wordings]

    def _sides(self, source_language: str | None, target_language: str) -> dict[str, Side]:
        """The languages that serve as source and target.

        Another region's terms serve only in a file that has none for the target's own.
        """
        sides = {
            code: side for code in self.languages if (side := side_of(code, source_language, target_language))
        }
        best = max((side.fit for side in sides.values() if side.is_target), default=Fit.NONE)
        sides = {code: side for code, side in sides.items() if not side.is_target or side.fit is best}
        # Names to keep and words to avoid fit any pair, and must not hide that the terms do not.
        others = set(self.languages) - sides.keys()
        translations = (one for concept in self.concepts for one in concept if one.usage < TermStatus.KEEP)
        present = {side.is_target for side in sides.values()}
        present |= {one.language == ANY_TARGET for one in translations if one.language in _ANY}
        return {} if others and len(present) < 2 else sides | _ANY


def _term(source: str, wordings: list[Wording], notes: list[str]) -> Term:
    usable = sorted(
        (one for one in wordings if one.usage is not TermStatus.FORBIDDEN), key=lambda one: one.usage
    )
    targets = dict.fromkeys(one.text for one in usable)
    forbidden = dict.fromkeys(one.text for one in wordings if one.text not in targets)
    return Term(source, tuple(targets), tuple(forbidden), next(filter(None, notes), ""))
