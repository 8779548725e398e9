"""Scores a unit against a segment, and puts the segment's codes in place of the unit's."""

from __future__ import annotations

import unicodedata
from collections.abc import Mapping

from rapidfuzz.distance import Levenshtein

from threadline.memory.match import Match
from threadline_formats.text.codes import Clue, CodeSpan, code_spans, match_codes, recode, trim_breaks
from threadline_formats.text.segment import Code, Content, Role, codes, content, is_legal, prose
from threadline_formats.units import Unit

_CLUES: tuple[Clue[CodeSpan], ...] = (
    lambda span: (span.code.text, span.start, span.end),
    lambda span: span.code.text or None,
    lambda span: (span.start, span.end),
    lambda span: span.inside or None,
    lambda span: span.code.kind,
    lambda span: None if span.code.text.isspace() else span.code.role,
)


def as_match(query: Content, unit: Unit) -> Match:
    lead, wanted, trail = trim_breaks(query)
    offered, translation = trim_breaks(unit.source)[1], trim_breaks(unit.target)[1]
    mapping = match_codes(code_spans(offered), code_spans(wanted), _CLUES)
    source, target = recode(offered, mapping), recode(translation, mapping)
    is_trusted = unit.is_reviewed and not unit.is_other_region
    has_same_codes = len(codes(offered)) == len(mapping) == len(codes(wanted))
    is_same = _composed(source) == _composed(wanted) and _loses_nothing(offered, mapping)
    if not is_same:
        percent = int(100 * similarity(comparable(wanted), comparable(offered)) + 1e-9) - (not has_same_codes)
        return Match(source, target, max(0, min(99, percent)), is_exact=False)
    target = content((*lead, *target, *trail))
    is_exact = (
        is_trusted and bool(translation) and _loses_nothing(translation, mapping) and is_legal(query, target)
    )
    return Match(
        content((*lead, *source, *trail)), target, 100 if is_trusted and has_same_codes else 99, is_exact
    )


def comparable(text: Content) -> str:
    """The text without the differences that cost a match one point at most."""
    return unicodedata.normalize("NFC", " ".join(prose(text).lower().split()))


def similarity(one: str, other: str) -> float:
    return Levenshtein.normalized_similarity(one, other)


def _loses_nothing(text: Content, mapping: Mapping[Code, Code]) -> bool:
    """Whether each code but formatting and breaks has a counterpart that reads as it does."""
    for code in codes(text):
        if new := mapping.get(code):
            if code.text and new.text and code.text.strip() != new.text.strip():
                return False
        elif code.role is Role.SINGLE and not code.text.isspace():
            return False
    return True


def _composed(text: Content) -> Content:
    return tuple(unicodedata.normalize("NFC", part) if isinstance(part, str) else part for part in text)
