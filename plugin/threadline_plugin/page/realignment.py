"""Fits a stored job to its file, when another release or other options cut that into other segments."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import replace

from threadline_formats.convert.request import named
from threadline_formats.text.codes import pair_off
from threadline_formats.text.placeholders import protect_like, spelled_out
from threadline_formats.text.repair import mend
from threadline_formats.text.segment import Segment, Status, Translation, plain

_LONGEST_QUOTE = 200
_CLUES: tuple[Callable[[Segment], Hashable], ...] = (
    lambda segment: (segment.label, plain(segment.source).strip()),
    lambda segment: plain(segment.source).strip(),
)


def places_now(then: Sequence[Segment], now: Sequence[Segment]) -> dict[int, int]:
    """Returns today's position for each stored segment that the file still has."""
    return pair_off(then, now, _CLUES)


def carried_over(
    written: Mapping[int, Translation], then: Sequence[Segment], now: Sequence[Segment], may_flag: bool
) -> tuple[dict[int, Translation], list[str]]:
    """Returns the translations at today's positions and with today's codes, and warnings."""
    places = places_now(then, now)
    carried, warnings = {}, []
    for position, translation in written.items():
        label = then[position].label
        if position not in places or now[places[position]].status is Status.PROTECTED:
            warnings.append(
                f"Threadline now reads segment {label} otherwise, so this was left out:"
                f" {plain(translation.target)[:_LONGEST_QUOTE]}"
            )
            continue
        source = now[places[position]].source
        target, faults = mend(source, protect_like(spelled_out(translation.target, source), source))
        warnings += [f"Segment {label}: {fault}" for fault in faults]
        flags = (*translation.flags, *faults) if may_flag else ()
        carried[places[position]] = replace(translation, target=target, flags=flags)
    taken = set(places.values())
    if new := [each.label for at, each in enumerate(now) if at not in taken and each.status is Status.OPEN]:
        warnings.insert(0, f"Not part of this job when it ran, and so untranslated: {named(new)}")
    return carried, warnings
