"""Words in any script, and how common they are in their language."""

from __future__ import annotations

import re
from functools import lru_cache
from itertools import accumulate

from threadline_formats.text import languages

# On the Zipf scale, where 3 is once in a million words and 6 once in a thousand.
FUNCTION_WORD, COMMON_WORD, RARE_WORD = 5.6, 4.5, 3.5

_NEEDS_ICU = re.compile(r"[\u0300-\u036f\u0590-\u1dff\u3040-\ud7af]")
_WORD_OR_OTHER = re.compile(r" ?+(?:([^\W\d_]++(?:'[^\W\d_]++)*+)|[\d_]+|[^\s\w])")
_CLITIC = re.compile(r"'s$|^(?:[cdjlmnst]|qu|dell|all|nell|un)'", re.I)
_WORDLISTS = {"no": "nb", "sr": "sh", "hr": "sh", "bs": "sh"}


def words(text: str) -> list[str]:
    """The words of a text. An empty string stands for punctuation or a figure, which no phrase crosses."""
    text = text.replace("’", "'")
    if _NEEDS_ICU.search(text):
        from icu4py.breakers import WordBreaker

        found = [
            piece if piece[0].isalpha() else "" for piece in WordBreaker(text, "en") if not piece.isspace()
        ]
    else:
        found = _WORD_OR_OTHER.findall(text)
    return [_CLITIC.sub("", word) if "'" in word else word for word in found] if "'" in text else found


def line_starts(text: str) -> set[int]:
    """The offsets inside the text at which both a word and a line may start, by ICU's dictionaries."""
    from icu4py.breakers import LineBreaker, WordBreaker

    lines, starts = (set(accumulate(map(len, cut(text, "en")))) for cut in (LineBreaker, WordBreaker))
    inner = range(len(text) - len(text.lstrip()) + 1, len(text))
    return {place for place in lines & starts if place in inner and not text[place].isspace()}


def count_words(text: str) -> int:
    """The word count as translators quote it: each Chinese or Japanese character is one."""
    return len(
        text.split()
        if text.isascii()
        else re.findall(r"[\u3040-\u9fff]|[^\s\u3000-\u9fff\uff00-\uff65]+", text)
    )


@lru_cache(maxsize=8)
def commonness(language: str) -> dict[str, float]:
    """The Zipf value of each word that is not rare, in folded case; empty for a language with no list."""
    import wordfreq

    base = languages.parse(language).base
    listed = _WORDLISTS.get(base, base)
    if listed not in wordfreq.available_languages("small"):
        return {}
    # Each bucket holds the words that are a hundredth rarer than those of the one before.
    buckets = wordfreq.get_frequency_list(listed, "small")[: round((9 - RARE_WORD) * 100) + 1]
    return {word: 9 - number / 100 for number, bucket in enumerate(buckets) for word in bucket}
