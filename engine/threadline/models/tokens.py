"""Token counts without a tokenizer, since most endpoints do not share theirs."""

from __future__ import annotations


def estimate(text: str) -> int:
    """About four characters a token in English, two in Cyrillic and one and a half in Chinese."""
    return (len(text.encode("utf-8", "replace")) + 3) // 4 + text.count("<") * 2


def at_least(text: str) -> int:
    """Fewer than any tokenizer would count."""
    return len(text.split())
