"""Words and their inflected forms, with no dictionary."""

from __future__ import annotations

import unicodedata
from collections.abc import Callable
from functools import cache, lru_cache
from typing import NamedTuple

import regex
from rapidfuzz.distance import Prefix

from threadline_formats.text.languages import parse
from threadline_formats.text.scripts import FUSED

_PAUSES = ".,;:!?。、"
# Where words have no spaces between them, or take particles as in Korean, each character is a token.
# Signs count when they end a name, as in C++ and C#; and pauses, since no term runs across one.
_TOKEN = regex.compile(
    rf"(?V1)[[{FUSED}]--\p{{P}}]|[[\p{{L}}\p{{M}}\p{{N}}]--[{FUSED}]]+(?:[+#]+(?!\w))?|[\p{{S}}&%§]"
    rf"|[{_PAUSES}](?=\s|[{FUSED}])"
)
_IS_UNSPACED = regex.compile(f"[{FUSED}]")
_INVISIBLE = dict.fromkeys(map(ord, "\u00ad\u200b\u200c\u200d\u2060\ufeff\u0640™®©"))
_ACCENT = regex.compile(r"[\u0300-\u036f\u0591-\u05c7\u064b-\u0655]")

_STEMMERS = {
    "ar": "arabic", "da": "danish", "de": "german", "el": "greek", "es": "spanish", "fi": "finnish",
    "fr": "french", "hu": "hungarian", "it": "italian", "nb": "norwegian", "nl": "dutch", "nn": "norwegian",
    "no": "norwegian", "pt": "portuguese", "ro": "romanian", "ru": "russian", "sv": "swedish", "ta": "tamil",
    "tr": "turkish",
}  # fmt: skip
# Snowball's English rules also join words that merely share a root (general, generate, generator).
_ENGLISH_ENDINGS = [
    (regex.compile(ending), stem)
    for ending, stem in [
        (r"(?<=..)ie[sd]$", "y"),
        (r"(?<=ss|x|ch|sh|..us|...o)es$", ""),
        (r"(?<=..[^s])(?<!^new|^alia|^canva|^len)s$", ""),
        (r"(?<=[aeiouy].*)(?<=..)([bdgmnprt])\1(?:ed|ing)$", r"\1"),
        (r"(?<=^[^aeiou]*[aeiou][^aeiouwxy])(?<!^the?)(?:ed|ing)$", "e"),
        (r"(?<=[aeiouy].*)(?<=...)(?:(?<!e)ed|ing)$", ""),
        (r"(?<=...)(?<!^[^aeiou]*[aeiou][^aeiouwxy])e$", ""),
    ]
]
_ENDING = regex.compile(
    r"(?<=...)(?:ami|ach|ech|owi|ów|ov|om|em|am|ou|ами|ями|ах|ях|ів|ою|ом|ем|[aeiouyąęěůáéíýаеиіїоуыюяь\p{M}]{1,2})$"
)
# These verbs come apart in a sentence: "anmelden" gives "melden Sie sich an" and "angemeldet".
_PARTICLES = {
    "de": regex.compile(
        r"^(?:ab|an|auf|aus|bei|ein|fest|herunter|hinzu|hoch|mit|nach|um|vor|weiter|zurück|zu)"
        r"(?=\w{3,}e[lr]?n$)"
    ),
    "nl": regex.compile(r"^(?:aan|af|bij|in|mee|om|op|terug|toe|uit|vast)(?=\w{3,}en$)"),
}


def tokens(text: str) -> list[str]:
    return _TOKEN.findall(
        text if text.isascii() else unicodedata.normalize("NFKC", text.translate(_INVISIBLE))
    )


def folded(word: str) -> str:
    """The word in folded case, with Turkish's two letters i as one."""
    return word.casefold().replace("i\u0307", "i").replace("ı", "i")


@cache
def stemmer(language: str | None) -> Callable[[str], str]:
    """Gives the inflected forms of a word one key. Text in an unknown language is stemmed as English."""
    base = parse(language).base if language else "en"
    stem = _english_stem if base == "en" else _snowball(base) if base in _STEMMERS else _without_ending
    return lru_cache(maxsize=2**18)(lambda word: folded(word if len(word) < 4 else stem(word.lower())))


def has_form_of(text: str, phrase: str, language: str) -> bool:
    """Whether each word of the phrase is somewhere in the text, in any form, in a compound too.

    It errs towards yes, since a false alarm costs a reviewer more trust than a missed one.
    """
    wanted, found = _read(phrase, language), _read(text, language)
    if not wanted.words:
        return phrase in text
    if _IS_UNSPACED.search(wanted.joined):
        return _without_conjugation(wanted.joined) in found.joined
    if len(wanted.words) > 1 and wanted.joined in found.joined:
        return True
    stem, particle = stemmer(language), _PARTICLES.get(parse(language).base)

    def occurs(word: str) -> bool:
        root = _bare(particle.sub("", word) if particle else word)
        return stem(word) in found.stems or any(_is_form(root, one) for one in found.bare if root[:3] in one)

    # Articles and prepositions change with the sentence.
    return all(
        map(occurs, [word for word in wanted.words if len(word) > 3 or not word.islower()] or wanted.words)
    )


class _WordForms(NamedTuple):
    words: list[str]
    stems: set[str]
    bare: list[str]
    """Without case or accents."""
    joined: str


@lru_cache(maxsize=256)
def _read(text: str, language: str) -> _WordForms:
    words = [word for word in tokens(text) if word not in _PAUSES]
    bare = [*map(_bare, words)]
    return _WordForms(words, set(map(stemmer(language), words)), bare, "".join(bare))


def _is_form(word: str, found: str) -> bool:
    if len(word) < 4:
        return (found.startswith(word) and len(found) <= len(word) + 3) or (
            len(word) == 3 and found.endswith(word)
        )
    root = word[: max(3, len(word) - (1 if len(word) < 6 else 2 if len(word) < 9 else 3))]
    shared = Prefix.similarity(word, found)
    return (root in found if len(root) > 3 else found.startswith(root) or word in found) or (
        shared >= 3 and shared >= len(word) - 2 and len(found) <= len(word) + 3
    )


def _without_conjugation(word: str) -> str:
    """A Japanese or Korean verb without the ending that a sentence replaces."""
    return regex.sub(
        r"(?<=.)(?:する|하다|되다|다)$|(?<=\p{Han}\p{Hiragana}*)[うくぐすつぬぶむるいな]$", "", word
    )


@lru_cache(maxsize=2**16)
def _bare(word: str) -> str:
    return unicodedata.normalize("NFC", _ACCENT.sub("", unicodedata.normalize("NFD", folded(word))))


def _english_stem(word: str) -> str:
    for ending, stem in _ENGLISH_ENDINGS:
        word = ending.sub(stem, word)
    return word


def _without_ending(word: str) -> str:
    return _ENDING.sub("", word)


def _snowball(base: str) -> Callable[[str], str]:
    from tantivy import Filter, TextAnalyzerBuilder, Tokenizer

    analyzer = TextAnalyzerBuilder(Tokenizer.raw()).filter(Filter.stemmer(_STEMMERS[base])).build()
    return lambda word: "".join(analyzer.analyze(word))
