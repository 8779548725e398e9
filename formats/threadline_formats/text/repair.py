"""Makes a person's translation legal for its source, keeping all of its text."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence

from threadline_formats.text.codes import Clue, match_codes
from threadline_formats.text.segment import Code, Content, Role, codes, content, is_legal

RENUMBERED = "tags had other numbers than in the source, and were matched by kind and order"
EXTRA = "tags that the source lacks were left out"
MISSING = "missing tags were put back, without any text inside"
DISORDERED = "tags were in an order that the file cannot hold, and now stand at the end"

_CLUES: tuple[Clue[Code], ...] = (lambda code: (code.kind, code.text), lambda code: code.kind)


def mend(source: Content, target: Content) -> tuple[Content, list[str]]:
    """The target with just the source's codes, and what had to be done to it."""
    if is_legal(source, target):
        return target, []
    wanted = codes(source)
    matched = _renumbered(wanted, target)
    kept = _without_extras(wanted, matched)
    missing = [code for code in wanted if code not in kept]
    found = {
        RENUMBERED: matched != target,
        EXTRA: bool(Counter(codes(matched)) - Counter(wanted)),
        MISSING: bool(missing),
    }
    faults = [fault for fault, is_found in found.items() if is_found]
    for mended in ((*kept, *missing), _before_successors(wanted, kept)):
        if is_legal(source, mended):
            return content(mended), faults
    words = [part if isinstance(part, str) else " " if part.text else "" for part in kept]
    return content([*words, *wanted]), [*faults, DISORDERED]


def _renumbered(wanted: Sequence[Code], target: Content) -> Content:
    given = codes(target)
    strange = {code: code for code in given if code not in wanted}
    unused = {code: code for code in wanted if code not in given}
    # A tool that renumbers may drop the kinds too.
    has_kinds = any(code.kind for code in strange if code.role is not Role.CLOSE)
    same = match_codes(strange, unused, _CLUES if has_kinds else (*_CLUES, lambda code: code.role))
    return tuple(part if isinstance(part, str) else same.get(part, part) for part in target)


def _without_extras(wanted: Sequence[Code], target: Content) -> Content:
    """The target without surplus codes and half pairs. Each leaves behind what it reads as."""
    ends = Counter(code.id for code in set(codes(target)) & set(wanted))
    due = {code for code in wanted if code.role is Role.SINGLE or ends[code.id] == 2}
    parts: list[str | Code] = []
    for part in target:
        if isinstance(part, str):
            parts.append(part)
        elif part in due:
            due.remove(part)
            parts.append(part)
        else:
            parts.append(" " if part.text.isspace() else part.text)
    return content(parts)


def _before_successors(wanted: Sequence[Code], target: Content) -> Content:
    """The target with each missing code just before the one that follows it in the source."""
    parts = list(target)
    place = len(parts)
    for code in reversed(wanted):
        if code in parts:
            place = parts.index(code)
        else:
            parts.insert(place, code)
    return tuple(parts)
