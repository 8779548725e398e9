"""What the columns of a glossary table hold, going by their headings."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence
from enum import Enum, auto
from functools import cache
from typing import NamedTuple

from babel import Locale

from threadline_formats.glossary.termbase import ANY_SOURCE, ANY_TARGET, FORBIDDEN, KEEP, tidy
from threadline_formats.text import languages


class Holds(Enum):
    TERM = auto()
    NOTE = auto()
    STATUS = auto()
    FORBIDDEN = auto()
    """Either wordings, or a yes for the row's own."""
    KEEP = auto()
    """Wordings not to translate, or a yes for the row's own."""
    TRANSLATABLE = auto()


class Column(NamedTuple):
    holds: Holds
    language: str = ""
    """Empty where the column is about the whole row."""
    about: int | None = None
    """The position of the one column of terms that it describes, if so."""


_Meaning = tuple[re.Pattern[str], Holds, str]
_MEANINGS: list[_Meaning] = [
    (re.compile(rf"\b(?:{words})\b", re.I), holds, side)
    for words, holds, side in [
        (rf"(?:{KEEP.pattern})\w*|keep(?=\W*$| (?:as|in|original)\b)", Holds.KEEP, ""),
        (rf"(?:{FORBIDDEN.pattern})\w*", Holds.FORBIDDEN, ""),
        ("^translat(?:e|able)$", Holds.TRANSLATABLE, ""),
        ("status|statut|estado|^usage$|term info|^type$", Holds.STATUS, ""),
        (
            r"notes?|comment\w*|def|d[eé]finition|description|remar[kq]\w*|kommentar|[ab]\w?merkung\w*|notas?",
            Holds.NOTE,
            "",
        ),
        (r"source|src|original|quell\w*|ausgangs\w*|origen|原文", Holds.TERM, ANY_SOURCE),
        (
            r"target|tgt|trg|translat(?:ions?|ed)|ziel\w*|übersetzung|cible|tradu[cz]\w+|destino|перевод|译文|訳語",
            Holds.TERM,
            ANY_TARGET,
        ),
        (r"synonyms?|alternatives?|admitted", Holds.TERM, ""),
    ]
]
_FILLER = re.compile(
    r"\b(?:terms?|termes?|t[eé]rminos?|begriffe?|benennung|термин|术语|用語|words?|phrases?|text|language|preferred|approved|\d+$)\b",
    re.I,
)
# Headings are often in the client's language: "Englisch", "anglais".
_NAMED_IN = "en de fr es it pt nl pl cs sv da fi tr ru uk ja zh ko ar"
_REGIONS = {"uk": "GB", "usa": "US", "brazilian": "BR", "canadian": "CA", "british": "GB", "swiss": "CH"}
_SCRIPTS = {"simplified": "Hans", "traditional": "Hant", "latin": "Latn", "cyrillic": "Cyrl"}


def read_header(cells: Sequence[str]) -> dict[int, Column] | None:
    """The columns that matter, by position; None if these cells are no header."""
    columns = {n: column for n, cell in enumerate(cells) if (column := _column(tidy(cell)))}
    named = {column.language for column in columns.values() if column.holds is Holds.TERM} - {""}
    if len(named - {ANY_SOURCE, ANY_TARGET}) > 1:  # then "Source" is where a term was found
        columns = {n: column for n, column in columns.items() if column != Column(Holds.TERM, ANY_SOURCE)}
    if len(named) < 2:
        # A list of names. After a cell that is no heading, "DNT" is a remark on that term.
        first = next((n for n, cell in enumerate(cells) if cell), None)
        if first not in columns or not any(column.holds is Holds.KEEP for column in columns.values()):
            return None
    # A heading that is repeated belongs to the terms on its left, as does a list of synonyms.
    repeats, language, left = Counter(cell.lower() for cell in cells), "", None
    for n, column in columns.items():
        if column.holds is Holds.TERM:
            language, left = column.language or language, n
            columns[n] = Column(Holds.TERM, language)
        elif not column.language and repeats[cells[n].lower()] > 1:
            columns[n] = Column(column.holds, language, left)
    return columns


def _column(heading: str) -> Column | None:
    if not heading or len(heading) > 60:
        return None
    if code := language_named(heading):
        return Column(Holds.TERM, code)
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z][a-z])|_(?![A-Z]{2}\b)", " ", heading).strip(" *:?")
    found = next((meaning for meaning in _MEANINGS if meaning[0].search(spaced)), None)
    rest = spaced
    for words in (*(meaning[0] for meaning in _MEANINGS), _FILLER):
        rest = words.sub(" ", rest)
    code = language_named(rest)
    if found is None:
        is_term = code or (rest != spaced and not rest.strip() and not spaced.isdigit())
        return Column(Holds.TERM, code or ANY_SOURCE) if is_term else None
    _, holds, side = found
    is_something_else = holds is Holds.TERM and not code and any(map(str.isalpha, rest))
    return None if is_something_else else Column(holds, code or side)


def language_named(text: str) -> str | None:
    """The code in a heading such as `de-DE`, "Deutsch", "English (United States)" or "German [de-CH]"."""
    text = text.strip(" \t*:()[]-")
    base = languages.parse(text).base
    if len(base) == 2 and (languages.is_sound(text) or languages.is_sound(base)) and len(text) < 12:
        return text
    words = re.findall(r"[^\W_]+", text.casefold())
    if not words or len(words) > 5:
        return None
    for name, rest in ((words, []), (words[:1], words[1:]), (words[-1:], words[:-1])):
        if code := _names().get(" ".join(name)):
            return _qualified(code, rest)
    return None


def _qualified(code: str, words: list[str]) -> str | None:
    detail = " ".join(words[1:] if words[:1] == [code] else words)
    if not detail:
        return code
    regions = {name.casefold(): region for region, name in Locale("en").territories.items()}
    found = (
        _SCRIPTS.get(detail)
        or _REGIONS.get(detail)
        or regions.get(detail)
        or detail.replace(" ", "-").upper()
    )
    if len(found) < 8 and languages.is_sound(tag := f"{code}-{found}") and any(languages.parse(tag)[1:]):
        return tag
    return code if _names().get(detail) == code else None


@cache
def _names() -> dict[str, str]:
    return {
        " ".join(re.findall(r"[^\W_]+", name.casefold())): code.replace("_", "-")
        for locale in reversed(_NAMED_IN.split())
        for code, name in Locale(locale).languages.items()
        if len(code.split("_")[0]) == 2 or code in ("fil", "yue")
    }
