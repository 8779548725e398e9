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

_TAG = re.compile(r"([a-z]{2,3})(?:-([a-z]{4}))?(?:-([a-z]{2}|\d{3}))?(?:-[a-z0-9]{1,8})*")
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
    """As well as it can be read: `en_US`, `eng-GB`, `ua` and `en-EN` all give a language."""
    spelled = code.strip().lower().replace("_", "-")
    match = _TAG.fullmatch(_SPELLINGS.get(spelled, spelled))
    if not match:
        return Language(spelled)
    base, script, region = match[1], (match[2] or "").title(), (match[3] or "").upper()
    base = _MISTAKEN.get(base) or get_global("language_aliases").get(base, base).split("_")[0]
    return Language(base, script, region if region and region in _english().territories else "")


def is_sound(code: str) -> bool:
    """Whether the code names a known language as it stands, with nothing corrected."""
    spelled = code.strip().lower().replace("_", "-")
    match, language = _TAG.fullmatch(_SPELLINGS.get(spelled, spelled)), parse(code)
    return bool(
        match
        and match[1] not in _MISTAKEN
        and language.base in _english().languages
        and language.base not in ("und", "mul", "zxx")
        and (not match[3] or language.region)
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
    """In English, as a model is told it: "French (Canada)", "Chinese (Traditional)"."""
    language, english = parse(code), _english()
    script = language.written_in if language.base == "zh" else language.script
    details = [english.scripts.get(script), english.territories.get(language.region)]
    base = str(english.languages.get(language.base, code))
    return f"{base} ({', '.join(filter(None, details))})" if any(details) else base


@lru_cache(maxsize=4096)
def fit(offered: str, wanted: str) -> Fit:
    """`de` is the same as `de-DE`; `fr-CA` is another region of `fr-FR`; `zh-Hans` is never `zh-Hant`."""
    one, other = parse(offered), parse(wanted)
    norwegian = {one.base, other.base} == {"no", "nb"}
    if (one.base != other.base and not norwegian) or one.written_in != other.written_in:
        return Fit.NONE
    return Fit.OTHER_REGION if one.region and other.region and one.region != other.region else Fit.SAME


def is_right_to_left(code: str) -> bool:
    return parse(code).written_in in _RIGHT_TO_LEFT


def is_unspaced(code: str) -> bool:
    """Written without spaces between words."""
    return parse(code).written_in in _UNSPACED


def has_sentence_spaces(code: str) -> bool:
    """Whether a space follows a sentence. It does in Thai and its neighbours, though not a word."""
    return parse(code).written_in not in _RUN_TOGETHER


@lru_cache(maxsize=1)
def _english() -> Locale:
    return Locale("en")


def likely(texts: Sequence[str]) -> str:
    """A guess, from a sample of the texts. The model is never told it."""
    import chardet

    sample = " ".join(texts[:: len(texts) // 200 + 1])
    return chardet.detect(sample.encode(errors="replace"))["language"] or "en"


def guess_warning(file: str, guess: str, option: str = "--from") -> str:
    return f"{file}: taken to be in {name(guess)}. If it is not, add {option}"
