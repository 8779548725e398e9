"""Makes a person's translation legal for its source, keeping all of its text."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Hashable, Sequence

from threadline_formats.text.segment import Code, Content, Role, codes, content, is_legal
from threadline_formats.units import pair_off

RENUMBERED = "tags had other numbers than in the source, and were matched by kind and order"
EXTRA = "tags that the source lacks were left out"
MISSING = "missing tags were put back, without any text inside"
DISORDERED = "tags were in an order that the file cannot hold, and now stand at the end"

_CLUES: tuple[Callable[[Code], Hashable], ...] = (
    lambda code: (code.role, code.kind, code.text),
    lambda code: (code.role, code.kind),
)


def mend(source: Content, target: Content) -> tuple[Content, list[str]]:
    """The target with just the source's codes, and what had to be done to it."""
    if is_legal(source, target):
        return target, []
    wanted = codes(source)
    matched = _renumbered(wanted, target)
    kept = _without_extras(wanted, matched)
    present = set(codes(kept))
    faults = [RENUMBERED] * (matched != target) + [EXTRA] * (not set(codes(matched)) <= set(wanted))
    faults += [EXTRA] * (EXTRA not in faults and len(set(codes(matched))) < len(codes(matched)))
    faults += [MISSING] * (len(present) < len(wanted))
    missing = [code for code in wanted if code not in present]
    for mended in ((*kept, *missing), _before_successors(wanted, kept)):
        if is_legal(source, mended):
            return content(mended), faults
    words = [part if isinstance(part, str) else " " * bool(part.text) for part in kept]
    return content([*words, *wanted]), [*faults, DISORDERED]


def _renumbered(wanted: Sequence[Code], target: Content) -> Content:
    given = codes(target)
    strange = [code for code in given if code not in wanted and code.role is not Role.CLOSE]
    unused = [code for code in wanted if code not in given and code.role is not Role.CLOSE]
    # A tool that renumbers may drop the kinds too.
    clues = _CLUES if any(code.kind for code in strange) else (*_CLUES, lambda code: code.role)
    same = {strange[one]: unused[other] for one, other in pair_off(strange, unused, clues).items()}
    same |= {
        one._replace(role=Role.CLOSE): other._replace(role=Role.CLOSE)
        for one, other in same.items()
        if one.role is Role.OPEN
    }
    return tuple(part if isinstance(part, str) else same.get(part, part) for part in target)


def _without_extras(wanted: Sequence[Code], target: Content) -> Content:
    """Half a pair goes too. A code that goes leaves behind what it reads as."""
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
    """Each missing code goes just before the one that follows it in the source."""
    parts = list(target)
    place = len(parts)
    for code in reversed(wanted):
        if code in parts:
            place = parts.index(code)
        else:
            parts.insert(place, code)
    return tuple(parts)
