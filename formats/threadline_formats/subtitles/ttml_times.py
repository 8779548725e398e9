"""When each element of a TTML document is on screen."""

from __future__ import annotations

import re
from typing import NamedTuple

from lxml import etree

from threadline_formats.xmlfile import Element

_NUMBER = r"\d{1,18}(?:\.\d+)?"
_OFFSET = re.compile(rf"({_NUMBER})(h|ms|m|s|f|t)")
_CLOCK = re.compile(rf"(?:(?:(\d{{1,9}}):)?(\d{{1,9}}):)?({_NUMBER})(?:[:;]({_NUMBER}))?")


class Interval(NamedTuple):
    start: float
    end: float | None


def attributes(element: Element) -> dict[str, str]:
    """An element's attributes by local name, since files still use the namespaces of TTML's drafts."""
    return {etree.QName(key).localname: value for key, value in element.items()}


def intervals(root: Element) -> dict[Element, Interval]:
    units = _units(attributes(root))
    found: dict[Element, Interval] = {}

    def visit(element: Element, origin: float, limit: float | None) -> Interval:
        begin, end, duration = (element.get(name, "") for name in ("begin", "end", "dur"))
        start = _time(begin, origin, units)
        start = origin if start is None else start
        ends = [_time(end, origin, units), _time(duration, start, units, is_duration=True)]
        stop = min((time for time in ends if time is not None), default=None)
        inner, cursor = [], start
        for child in element.iterchildren("{*}body", "{*}div", "{*}p", "{*}span"):
            inner.append(visit(child, cursor, limit if stop is None else stop))
            if element.get("timeContainer") == "seq":
                cursor = inner[-1].end or cursor
        if stop is None and inner and all(part.end is not None for part in inner):
            start, stop = min(part.start for part in inner), max(part.end or 0 for part in inner)
        found[element] = Interval(start, limit if stop is None else stop)
        return found[element]

    visit(root, 0.0, None)
    return found


def _units(parameters: dict[str, str]) -> dict[str, float]:
    def rates(name: str) -> list[float]:
        return [rate for rate in map(float, re.findall(_NUMBER, parameters.get(name, ""))) if rate]

    multiplier = rates("frameRateMultiplier")
    frames = [*rates("frameRate"), 30][0] * (multiplier[0] / multiplier[1] if len(multiplier) == 2 else 1)
    ticks = [*rates("tickRate"), frames if "frameRate" in parameters else 1][0]
    return {"h": 3600, "m": 60, "s": 1, "ms": 0.001, "f": 1 / frames, "t": 1 / ticks}


def _time(text: str, origin: float, units: dict[str, float], is_duration: bool = False) -> float | None:
    text = text.strip().replace(",", ".")
    if offset := _OFFSET.fullmatch(text):
        return origin + float(offset[1]) * units[offset[2]]
    if not (match := _CLOCK.fullmatch(text)):
        return None
    fields = (float(field or 0) for field in match.groups())
    seconds = sum(field * units[unit] for field, unit in zip(fields, "hmsf", strict=True))
    # Lyrics files leave out the hours, and count every time from the start of the song.
    return origin + seconds if match[1] or is_duration else seconds
