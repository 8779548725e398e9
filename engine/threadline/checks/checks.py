"""Doubts about a translation that a program can raise. Each check is a function."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

import regex

from threadline.checks.faults import FAULTS, Pair
from threadline.checks.measures import weight
from threadline.checks.numbers import changed_figures
from threadline.checks.toolkit import toolkit_findings
from threadline_formats.text import languages
from threadline_formats.text.segment import Code, Content, Kind, Segment, codes, is_legal, plain, prose

if TYPE_CHECKING:
    from threadline.memory.glossary import Glossary

# Characters a second that a viewer can follow, by script.
READING_SPEEDS = {"Hans": 11, "Hant": 11, "Jpan": 9, "Kore": 14}
READING_SPEED = 25

_UNREAD = regex.compile(r"[\p{Mn}\p{Cf}]")


@dataclass(frozen=True)
class Finding:
    check: str
    message: str
    """One line for a translator."""


class _Checked(NamedTuple):
    """A segment and its translation, with what several checks need worked out once."""

    segment: Segment
    target: Content
    source_prose: str
    target_prose: str
    source_language: str | None
    target_language: str
    glossary: Glossary | None


def _codes(pair: _Checked) -> Iterator[str]:
    if is_legal(pair.segment.source, pair.target):
        return
    wanted, given = Counter(codes(pair.segment.source)), Counter(codes(pair.target))
    if lost := wanted - given:
        yield f"missing from the translation: {_named(lost)}"
    if added := given - wanted:
        yield f"not in the source: {_named(added)}"
    if wanted == given:
        yield "codes are in an order that the file cannot hold"


def _named(found: Counter[Code]) -> str:
    names = (code.text.strip() or f"{code.kind or 'code'} {code.id}" for code in found)
    return ", ".join(dict.fromkeys(names))


def _figures(pair: _Checked) -> Iterator[str]:
    lost, new = changed_figures(pair.source_prose, pair.target_prose)
    if lost and new:
        yield f"the source has {', '.join(lost)} where the translation has {', '.join(new)}"
    elif lost and not pair.segment.continues:
        yield f"the translation lacks {', '.join(lost)}"


def _glossary(pair: _Checked) -> Iterator[str]:
    if pair.glossary is not None:
        yield from pair.glossary.problems(plain(pair.segment.source), plain(pair.target))


def _empty(pair: _Checked) -> Iterator[str]:
    if not pair.target_prose.strip() and any(map(str.isalpha, pair.source_prose)):
        yield "the translation is empty"


def _length_limit(pair: _Checked) -> Iterator[str]:
    limit = pair.segment.max_length
    if limit is not None and (length := len(plain(pair.target))) > limit:
        yield f"{length} characters, over the limit of {limit}"


def _proportion(pair: _Checked) -> Iterator[str]:
    source, target = weight(pair.source_prose), weight(pair.target_prose)
    if target and source > 2.5 * target + 20:
        yield "much shorter than the source: something may be missing"
    elif target > 2.5 * source + 30:
        yield "much longer than the source: something may have been added"


def reading_speed(language: str) -> int:
    """Returns the characters a second that a viewer can follow."""
    return READING_SPEEDS.get(languages.parse(language).written_in, READING_SPEED)


def _reading_speed(pair: _Checked) -> Iterator[str]:
    if seconds := pair.segment.seconds:
        limit = reading_speed(pair.target_language)
        speed = len(_UNREAD.sub("", " ".join(pair.target_prose.split()))) / seconds
        if round(speed) > limit:
            yield f"{speed:.0f} characters a second, over the limit of {limit}"


_CHECKS: tuple[tuple[str, Callable[[_Checked], Iterator[str]]], ...] = (
    ("codes", _codes),
    ("figures", _figures),
    ("glossary", _glossary),
    ("untranslated", _empty),
    ("length", _length_limit),
    ("length", _proportion),
    ("reading-speed", _reading_speed),
)


@dataclass(frozen=True)
class Checker:
    """Runs every check on a translation. It holds no state, so threads can share one."""

    source_language: str | None
    target_language: str
    glossary: Glossary | None = None

    def check(self, segment: Segment, target: Content) -> list[Finding]:
        spoken = segment.languages or (self.source_language, self.target_language)
        pair = _Checked(segment, target, prose(segment.source), prose(target), *spoken, self.glossary)
        own = [Finding(name, message) for name, check in _CHECKS for message in check(pair)]
        texts = Pair(pair.source_prose, pair.target_prose, *spoken)
        own += [Finding(fault.check, fault.message) for fault in FAULTS if fault.is_in(texts)]
        return own + [Finding(*found) for found in toolkit_findings(pair.source_prose, pair.target_prose)]


def inconsistencies(pairs: Sequence[tuple[Segment, Content]]) -> dict[int, Finding]:
    """A finding, by position, for each translation that differs from the first of the same source."""
    first: dict[tuple[str, object], tuple[str, str]] = {}
    found = {}
    for position, (segment, target) in enumerate(pairs):
        source, wording = (" ".join(prose(text).split()) for text in (segment.source, target))
        if segment.kind is Kind.CUE or weight(source) < 25 or not wording:
            continue
        label, earlier = first.setdefault(
            (source, segment.languages), (segment.label or str(position + 1), wording)
        )
        if wording != earlier:
            found[position] = Finding(
                "inconsistent", f"segment {label} has the same source, translated differently"
            )
    return found
