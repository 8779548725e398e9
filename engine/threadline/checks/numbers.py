"""The figures of a text, compared across the ways that languages write them."""

from __future__ import annotations

import re
import unicodedata

_DIGIT = re.compile(r"\d")
_RUN = re.compile(r"\d+")
_FIGURE = re.compile(r"\d+(?:[.,:'’٫٬h]\d+|[ \xa0\u202f\u2009]\d{3}(?!\d))*")
_GROUPED = re.compile(r"(\d{1,3}([^\d:h])(?:\d{2,3}\2)*\d{3}|\d+)(?:[.,٫](\d+))?")
_SCALE = re.compile(
    r"\s?(?:[千万萬亿億兆百천만억]|(?:thousand|[mb]illi|trilli|mill[oe]|milh|miljo|mio|mrd|bn|тыс|млн|млрд|[kmb]\b))",
    re.IGNORECASE,
)
_DECADE = re.compile(r"(?:19|20)(\d0)['’]?(?:s|er)")
_TWELVE_HOUR = re.compile(r"\s?[ap]\.?\s?m\b", re.IGNORECASE)
# Months, hours and small counts are words in one language and figures in another.
_MOSTLY_SPELLED = 12


def changed_figures(source: str, target: str) -> tuple[list[str], list[str]]:
    """The source's figures that the target lacks, and the target's that the source lacks.

    Both are empty where a figure may only have been written as a word, or a word as a figure.
    """
    if not _DIGIT.search(source) or _FIGURE.findall(source) == _FIGURE.findall(target):
        return [], []
    lost, new = _unmatched(source, target), _unmatched(target, source)
    if (lost and new) or not all(map(_could_be_spelled, lost)):
        return lost, new
    return [], []


def _unmatched(text: str, other: str) -> list[str]:
    offered = {reading for figure in _FIGURE.finditer(other) for reading in _readings(figure)}
    runs = {_value(run) for run in _RUN.findall(other)}
    lone = {_value(figure) for figure in _FIGURE.findall(other) if figure.isdigit()}
    is_scaled = any(_SCALE.match(side, f.end()) for side in (text, other) for f in _FIGURE.finditer(side))
    significant = {_significant(figure) for figure in _FIGURE.findall(other)} if is_scaled else set()

    def is_found(figure: re.Match[str]) -> bool:
        parts = {_value(run) for run in _RUN.findall(figure[0])}
        is_date_or_time = ":" in figure[0] or "h" in figure[0] or figure[0].count(".") == 2
        return bool(
            _readings(figure) & offered
            or _significant(figure[0]) in significant
            # Dates, times and lists are cut up differently: 10:30 is 10 h 30.
            or (parts - {"0"} <= runs if is_date_or_time else parts <= lone)
            or (figure[0].isdigit() and parts <= runs and not _is_quantity(other, parts))
        )

    return [figure[0] for figure in _FIGURE.finditer(text) if not is_found(figure)]


def _is_quantity(text: str, parts: set[str]) -> bool:
    """Whether `parts` occur in `text` only as pieces of one number, as 1 does in 1,000."""
    holders = (f for f in _FIGURE.findall(text) if parts <= {_value(run) for run in _RUN.findall(f)})
    return all(_GROUPED.fullmatch(figure) for figure in holders)


def _readings(figure: re.Match[str]) -> set[str]:
    """The values that a figure may have: 1,500 is fifteen hundred or one and a half."""
    runs = _RUN.findall(figure[0])
    readings = {"/".join(map(_value, runs))} if len(runs) != 2 else {_value(*runs)}
    if grouped := _GROUPED.fullmatch(figure[0]):
        readings.add(_value("".join(_RUN.findall(grouped[1])), grouped[3] or ""))
    if len(runs) <= 2 and len(runs[0]) <= 2 and _TWELVE_HOUR.match(figure.string, figure.end()):
        hours = (int(runs[0]) % 12, int(runs[0]) % 12 + 12)
        readings |= {_value(str(hour), *runs[1:]) for hour in hours}
    if decade := _DECADE.match(figure.string, figure.start()):
        readings.add(_value(decade[1]))
    return readings


def _value(whole: str, fraction: str = "") -> str:
    digits = "".join(c if c == "." else str(unicodedata.digit(c)) for c in f"{whole}.{fraction}")
    return digits.lstrip("0").rstrip("0").rstrip(".") or "0"


def _significant(figure: str) -> str:
    """The digits without outer zeros, which 1.5 million and 150万 share."""
    return _value("".join(_RUN.findall(figure))).strip("0")


def _could_be_spelled(figure: str) -> bool:
    digits = _value("".join(_RUN.findall(figure)))
    return figure.isdigit() and (len(digits.rstrip("0")) <= 1 or float(digits) <= _MOSTLY_SPELLED)
