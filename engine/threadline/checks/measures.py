"""Measures of a text that hold in any script."""

from __future__ import annotations

import re

_DENSE = re.compile("[\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af]")
_IDEOGRAPH = re.compile("[\u3400-\u9fff]")
# Thai, Lao, Tibetan, Myanmar and Khmer, whose words run together.
_UNSPACED_CLAUSE = re.compile("[\u0e00-\u0fff\u1000-\u109f\u1780-\u17ff]{20}")
# The range holds the scripts of India, whose vowel signs are not letters.
_PLAIN_WORD = re.compile(r"(?<!\S)(?:[^\W\d_]{2,}|[\u0900-\u0dff]{2,})(?=[.,;:!?]?(?:\s|$))")
_NOT_WORDING = re.compile(r"[\W_]+")


def weight(text: str) -> int:
    """The length in Latin letters: an ideograph says about as much as three, a syllable as two."""
    text = " ".join(text.split()) if "  " in text else text.strip()
    if text.isascii() or not _DENSE.search(text):
        return len(text)
    return len(text) + len(_DENSE.findall(text)) + len(_IDEOGRAPH.findall(text))


def is_sentence(text: str) -> bool:
    """Whether the text has running words, unlike the names, commands and labels that may stay as they are."""
    return (
        sum(not word[0].isupper() for word in _PLAIN_WORD.findall(text)) >= 3
        or weight(text) > len(text) + 8
        or bool(_UNSPACED_CLAUSE.search(text))
    )


def wording(text: str) -> str:
    """The letters and digits alone, in lower case."""
    return _NOT_WORDING.sub("", text).casefold()


def are_alike(one: str, other: str) -> bool:
    """Whether much of the shorter text's wording is also in the longer one."""
    shorter, longer = sorted((wording(one), wording(other)), key=len)
    size = 2 if _DENSE.search(shorter) else 4
    runs = [shorter[at : at + size] for at in range(max(1, len(shorter) - size + 1))]
    return sum(run in longer for run in runs) >= 0.4 * len(runs)
