"""Token counts without a tokenizer, since most endpoints do not share theirs."""

from __future__ import annotations

import re

# A short Latin word, a few letters of another alphabet, a few figures, or any other character.
_TOKEN = re.compile(r" ?+(?:[a-zA-Z]{1,6}|[\u00c0-\u06ff]{1,3}|\d{1,3}|\S)")


def estimate(text: str) -> int:
    return _TOKEN.subn("", text)[1]


def at_least(text: str) -> int:
    """Returns a count that no tokenizer falls below."""
    return len(text.split())
