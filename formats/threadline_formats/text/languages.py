"""Language codes as people type them and as tools write them."""

from __future__ import annotations

import re
from collections.abc import Sequence
from enum import IntEnum
from functools import lru_cache
from typing import NamedTuple

from babel import Locale
from babel.core import get_global

from threadline_formats.errors import ThreadlineError

# A tag, or a POSIX locale such as sr_RS.UTF-8@latin.
_SHAPE = re.compile(r"([a-z]{2,3}(?:-[a-z0-9]{1,8})*)(?:\.utf-?8)?(?:@([a-z]+))?")
_MODIFIERS = {"latin": "Latn", "latn": "Latn", "cyrillic": "Cyrl", "cyrl": "Cyrl", "devanagari": "Deva"}
# Languages that the standard tags spell as another language's region.
_OWN_NAMES = {("sr", "ME"): "Montenegrin", ("fa", "AF"): "Dari"}
# Country codes that turn up in place of the language's own.
_MISTAKEN = {"ua": "uk", "jp": "ja", "cn": "zh", "cz": "cs", "dk": "da", "gr": "el", "vn": "vi"}
# Windows' old names.
_SPELLINGS = {"zh-chs": "zh-hans", "zh-cht": "zh-hant"}
_RIGHT_TO_LEFT = {"Arab", "Hebr", "Thaa", "Syrc", "Nkoo", "Adlm"}
_RUN_TOGETHER = {"Hans", "Hant", "Hani", "Jpan", "Hira", "Kana"}
_UNSPACED = {*_RUN_TOGETHER, "Thai", "Laoo", "Khmr", "Mymr", "Tibt"}


class Fit(IntEnum):
    """How well text in one language serves for another."""

    NONE = 0
    OTHER_REGION = 1
    SAME = 2


class Language(NamedTuple):
    base: str
    script: str = ""
    region: str = ""
    variant: str = ""

    @property
    def tag(self) -> str:
        return "-".join(filter(None, self))

    @property
    def written_in(self) -> str:
        likely = get_global("likely_subtags")
        full = likely.get(f"{self.base}_{self.region}") or likely.get(self.base) or "_Latn"
        return self.script or str(full.split("_")[1])


@lru_cache(maxsize=1024)
def parse(code: str) -> Language:
    """The language that a code names, with slips corrected: `en_US`, `eng-GB`, `ua` and `en-EN` all work."""
    base, script, region, variant = _read(code)
    return Language(
        _MISTAKEN.get(base, base),
        script,
        region if region and region in _english().territories else "",
        variant if variant and variant.upper() in _english().variants else "",
    )


def _read(code: str) -> Language:
    """The parts of a code, with aliases resolved. Text that is no code is all `base`."""
    spelled = code.strip().lower().replace("_", "-")
    if not (shape := _SHAPE.fullmatch(_SPELLINGS.get(spelled, spelled))):
        return Language(spelled)
    subtags, modifier = shape[1].split("-"), shape[2] or ""
    # Most codes, such as `de` and `pt-BR`, have nothing to resolve, and langcodes is slow to import.
    base, region = subtags[0], "-".join(subtags[1:]).upper()
    is_plain = not modifier and len(base) == 2 and base not in get_global("language_aliases")
    if is_plain and (not region or region in _english().territories):
        return Language(base, "", region)
    import langcodes

    while True:
        try:
            tag = langcodes.Language.get("-".join(subtags))
            break
        except ValueError:  # subtags out of order, as in Java's no-NO-NY
            subtags.pop()
    base = tag.prefer_macrolanguage().language or "und"
    return Language(
        get_global("language_aliases").get(base, base).split("_")[0],  # the names are under Babel's codes
        _MODIFIERS.get(modifier) or tag.script or "",
        tag.territory or "",
        tag.variants[0] if tag.variants else modifier,
    )


def is_sound(code: str) -> bool:
    """Whether the code names a known language as it stands, with nothing corrected."""
    language = parse(code)
    return (
        language[:3] == _read(code)[:3]
        and language.base in _english().languages
        and language.base not in ("und", "mul", "zxx")
        and (not language.script or language.script in _english().scripts)
    )


def typed(code: str) -> str:
    """The standard spelling of a code that a user typed, which must be a known one."""
    language = parse(code)
    if is_sound(code):
        return language.tag
    meant = from_name(code) or (language.base if language.base in _english().languages else None)
    hint = f"Did you mean {meant} ({name(meant)})?" if meant else "Use a code such as de, pt-BR or zh-Hant"
    raise ThreadlineError(f"'{code}' is not a language code. {hint}")


def from_name(text: str) -> str | None:
    """The code of a language's English name, such as "German"."""
    wanted = text.strip().casefold()
    named = _english().languages.items()
    return next((code.replace("_", "-") for code, known in named if known.casefold() == wanted), None)


@lru_cache(maxsize=1024)
def name(code: str) -> str:
    """The language's English name, as a model is told it: "French (Canada)", "Chinese (Traditional)"."""
    language, english = parse(code), _english()
    is_telling = language.base == "zh" or language.written_in != Language(language.base).written_in
    own_name = _OWN_NAMES.get((language.base, language.region))
    details = [
        english.scripts.get(language.written_in if is_telling else language.script),
        None if own_name else english.territories.get(language.region),
        english.variants.get(language.variant.upper()),
    ]
    base = own_name or str(english.languages.get(language.base, code))
    return f"{base} ({', '.join(filter(None, details))})" if any(details) else base


@lru_cache(maxsize=4096)
def fit(offered: str, wanted: str) -> Fit:
    """How well text in `offered` serves for `wanted`.

    `de` is the same as `de-DE`; `fr-CA` is another region of `fr-FR`; `zh-Hans` is never `zh-Hant`.
    """
    one, other = parse(offered), parse(wanted)
    norwegian = {one.base, other.base} == {"no", "nb"}
    if (one.base != other.base and not norwegian) or one.written_in != other.written_in:
        return Fit.NONE
    details = (one.region, other.region), (one.variant, other.variant)
    return Fit.OTHER_REGION if any(a and b and a != b for a, b in details) else Fit.SAME


def is_right_to_left(code: str) -> bool:
    return parse(code).written_in in _RIGHT_TO_LEFT


def is_unspaced(code: str) -> bool:
    """Whether the language is written without spaces between words."""
    return parse(code).written_in in _UNSPACED


def has_sentence_spaces(code: str) -> bool:
    """Whether a space follows a sentence. It does in Thai and its neighbours, though not a word."""
    return parse(code).written_in not in _RUN_TOGETHER


@lru_cache(maxsize=1)
def _english() -> Locale:
    return Locale("en")


def likely(texts: Sequence[str]) -> str:
    """Guesses the language from a sample of the texts. The model is never told the guess."""
    import chardet

    sample = " ".join(texts[:: len(texts) // 200 + 1])
    return chardet.detect(sample.encode(errors="replace"))["language"] or "en"


def guess_warning(file: str, guess: str, option: str = "--from") -> str:
    return f"{file}: taken to be in {name(guess)}. If it is not, add {option}"
