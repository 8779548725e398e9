"""Which characters are written without spaces, and which are wide.

The constants are ranges for use inside a regular expression's square brackets.
"""

from __future__ import annotations

import re
import unicodedata
from functools import lru_cache
from itertools import repeat

HAN = "\u3400-\u9fff\uf900-\ufaff\U00020000-\U000323af"
KANA = "\u3040-\u30ff\uff66-\uff9f"
HANGUL = "\uac00-\ud7af"
WIDE = HAN + KANA + HANGUL
"""One character is a syllable or more."""
UNSPACED = HAN + KANA + "\u0e00-\u109f\u1780-\u17ff"
"""No spaces between words: Chinese, Japanese, Thai, Lao, Tibetan, Burmese and Khmer."""
FUSED = UNSPACED + HANGUL
"""A word need not end at a space: unspaced scripts, and Korean, which joins particles to its words."""
WIDE_PUNCTUATION = "\u3001-\u303f\uff01-\uff60"
RIGHT_TO_LEFT = "\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc\U0001e900-\U0001e95f"

_UNSPACED = re.compile(f"[{UNSPACED}]")
_WIDE = re.compile(f"[{WIDE}]")


def is_unspaced(text: str) -> bool:
    """Whether any character is of a script that has no spaces between words."""
    return bool(_UNSPACED.search(text))


def count_wide(text: str) -> int:
    """The number of Chinese, Japanese and Korean characters, without their punctuation."""
    return len(_WIDE.findall(text))


def width(text: str, wide: float = 2) -> float:
    """The room that the text takes, in Latin letters. A full-width character takes `wide`, an accent none."""
    return len(text) if text.isascii() else sum(map(_character_width, text, repeat(wide)))


@lru_cache(maxsize=8192)
def _character_width(character: str, wide: float) -> float:
    if unicodedata.category(character) in ("Mn", "Cf"):
        return 0
    return wide if unicodedata.east_asian_width(character) in ("W", "F") else 1
