"""Scores a unit against a segment, and puts the segment's codes in place of the unit's."""

from __future__ import annotations

import unicodedata
from collections.abc import Callable, Hashable, Mapping
from typing import NamedTuple

from rapidfuzz.distance import Levenshtein

from threadline.memory.match import Match
from threadline_formats.text.segment import Code, Content, Role, codes, content, is_legal, prose
from threadline_formats.units import Unit, pair_off


class _CodeSpan(NamedTuple):
    """A single code or a pair, placed by counting characters other than spaces."""

    code: Code
    start: int
    end: int
    inside: str


_CLUES: tuple[Callable[[_CodeSpan], Hashable], ...] = (
    lambda span: (span.code.role, span.code.text, span.start, span.end),
    lambda span: span.code.text or None,
    lambda span: (span.code.role, span.start, span.end),
    lambda span: span.inside or None,
    lambda span: (span.code.role, span.code.kind),
    lambda span: None if span.code.text.isspace() else span.code.role,
)


def as_match(query: Content, unit: Unit) -> Match:
    lead, wanted, trail = _trimmed(query)
    offered, translation = _trimmed(unit.source)[1], _trimmed(unit.target)[1]
    mapping = _corresponding(offered, wanted)
    source, target = _recoded(offered, mapping), _recoded(translation, mapping)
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
    """Without the differences that cost a match one point at most."""
    return unicodedata.normalize("NFC", " ".join(prose(text).lower().split()))


def similarity(one: str, other: str) -> float:
    return Levenshtein.normalized_similarity(one, other)


def _trimmed(text: Content) -> tuple[Content, Content, Content]:
    """Leading whitespace, the rest, and trailing whitespace. Breaks and tabs count as whitespace."""
    solid = [n for n, part in enumerate(text) if not (part if isinstance(part, str) else part.text).isspace()]
    if not solid:
        return text, (), ()
    lead, core, trail = [*text[: solid[0]]], [*text[solid[0] : solid[-1] + 1]], [*text[solid[-1] + 1 :]]
    if isinstance(first := core[0], str):
        core[0] = stripped = first.lstrip()
        lead.append(first.removesuffix(stripped))
    if isinstance(last := core[-1], str):
        core[-1] = stripped = last.rstrip()
        trail.insert(0, last.removeprefix(stripped))
    return tuple(lead), tuple(core), tuple(trail)


def _corresponding(offered: Content, wanted: Content) -> dict[Code, Code]:
    theirs, ours = _spans(offered), _spans(wanted)
    their_ends, our_ends = (
        {c.id: c for c in codes(text) if c.role is Role.CLOSE} for text in (offered, wanted)
    )
    mapping = {}
    for one, other in pair_off(theirs, ours, _CLUES).items():
        old, new = theirs[one].code, ours[other].code
        mapping[old] = new
        if old.id in their_ends and new.id in our_ends:
            mapping[their_ends[old.id]] = our_ends[new.id]
    return mapping


def _spans(text: Content) -> list[_CodeSpan]:
    spans: dict[int, _CodeSpan] = {}
    passed = ""
    for part in text:
        if isinstance(part, str):
            passed += "".join(part.split())
        elif part.role is not Role.CLOSE:
            spans[part.id] = _CodeSpan(part, len(passed), len(passed), "")
        elif span := spans.get(part.id):
            spans[part.id] = span._replace(end=len(passed), inside=passed[span.start :])
    return list(spans.values())


def _recoded(text: Content, mapping: Mapping[Code, Code]) -> Content:
    """A line break or tab that is removed leaves a space, lest two words join."""
    return content(
        part if isinstance(part, str) else mapping.get(part, " " if part.text.isspace() else "")
        for part in text
    )


def _loses_nothing(text: Content, mapping: Mapping[Code, Code]) -> bool:
    """Formatting and line breaks may go. Anything else must stay, and read as it did where that is known."""
    for code in codes(text):
        if new := mapping.get(code):
            if code.text and new.text and code.text.strip() != new.text.strip():
                return False
        elif code.role is Role.SINGLE and not code.text.isspace():
            return False
    return True


def _composed(text: Content) -> Content:
    return tuple(unicodedata.normalize("NFC", part) if isinstance(part, str) else part for part in text)
