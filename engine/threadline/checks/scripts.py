"""Whether a translation is written in its language's script."""

from __future__ import annotations

from functools import lru_cache
from typing import NamedTuple

import regex

from threadline.checks.measures import is_sentence
from threadline_formats.text import languages

# Script codes that Unicode knows under other names, or as several scripts.
_UNICODE_SCRIPTS = {
    "Hans": ("Hani",),
    "Hant": ("Hani", "Bopo"),
    "Jpan": ("Hani", "Hira", "Kana"),
    "Kore": ("Hang", "Hani"),
    "Aran": ("Arab",),
}
# A second script in common use, which passes unless the language code names one.
_SECOND_SCRIPTS = {"sr": "Latn", "kk": "Latn", "bs": "Cyrl", "uz": "Cyrl", "ku": "Arab", "pa": "Arab"}
_UNIT_LETTERS = "μΩαβγδΔπ"
_LETTER = regex.compile(r"\p{L}")


class _Letters(NamedTuple):
    own: regex.Pattern[str]
    foreign: regex.Pattern[str]
    """Latin letters are foreign nowhere, since names and commands keep them."""
    is_latin: bool


def is_in_wrong_script(source: str, target: str, language: str) -> bool:
    """Whether the target has foreign letters that the source lacks, or is a sentence in another script."""
    letters = _letters(language)
    if letters is None or (letters.is_latin and target.isascii()):
        return False
    foreign = letters.foreign.findall(target)
    if sum(letter not in source and letter not in _UNIT_LETTERS for letter in foreign) > 1:
        return True
    is_mostly_foreign = bool(foreign) and len(foreign) > 0.7 * len(_LETTER.findall(target))
    return (is_mostly_foreign or not letters.own.search(target)) and is_sentence(target)


@lru_cache(maxsize=256)
def _letters(code: str) -> _Letters | None:
    """The patterns for a language's letters, or None if its script is unknown."""
    if not languages.is_sound(code):
        return None
    language = languages.parse(code)
    scripts = _UNICODE_SCRIPTS.get(language.written_in, (language.written_in,))
    if not language.script and language.base in _SECOND_SCRIPTS:
        scripts += (_SECOND_SCRIPTS[language.base],)
    own = "".join(rf"\p{{Script={script}}}" for script in scripts)
    try:
        foreign = regex.compile(rf"[^{own}\P{{L}}\p{{Script=Latn}}\p{{Script=Zyyy}}]")
    except regex.error:
        return None
    return _Letters(regex.compile(f"[{own}]"), foreign, "Latn" in scripts)
