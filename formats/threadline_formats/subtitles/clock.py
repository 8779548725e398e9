"""Times as subtitle files write them."""

from __future__ import annotations

import re

CLOCK = r"-?\d{1,9}(?:: ?\d{1,9}){1,2}(?:[.,:] ?\d{0,9})?"


def parse_clock(text: str) -> float:
    """Seconds, from text that matches `CLOCK`. Hours and the fraction may be absent."""
    whole, _, fraction = re.sub(r"[^\d:.]", "", text.replace(",", ".")).partition(".")
    fields = whole.split(":")
    if len(fields) == 4:
        fraction = fields.pop()
    seconds = sum(int(field) * 60.0**n for n, field in enumerate(reversed(fields))) + float(f"0.{fraction}")
    return -seconds if text.lstrip().startswith("-") else seconds


def clock(seconds: float, point: str = ".", hour_digits: int = 2) -> str:
    minutes, milliseconds = divmod(max(0, round(seconds * 1000)), 60_000)
    hours, minutes = divmod(minutes, 60)
    return f"{hours:0{hour_digits}}:{minutes:02}:{milliseconds // 1000:02}{point}{milliseconds % 1000:03}"
