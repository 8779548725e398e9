"""What holds for every request of a job: the languages and the user's instructions."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TypeVar

from threadline.options import EVERY_LANGUAGE, Options
from threadline_formats.files import decode, read_bytes
from threadline_formats.text import languages

T = TypeVar("T")

# Formal and informal address. Passages that run side by side would otherwise each choose their own.
_ADDRESS = {
    "de": ("Sie", "du"),
    "fr": ("vous", "tu"),
    "es": ("usted", "tú"),
    "it": ("Lei", "tu"),
    "nl": ("u", "je"),
    "ru": ("вы", "ты"),
    "uk": ("ви", "ти"),
    "cs": ("vy", "ty"),
    "sk": ("vy", "ty"),
    "hu": ("Ön", "te"),
    "tr": ("siz", "sen"),
    "zh": ("您", "你"),
    "ja": ("です/ます", "plain form"),
    "ko": ("합니다", "해"),
}


@dataclass(frozen=True)
class Brief:
    source_language: str | None
    target_language: str
    address: str
    address_in_dialogue: str
    """There it depends on the speakers, so it is only ever what the user asked for."""
    instructions: str

    @property
    def direction(self) -> str:
        source = f"from {languages.name(self.source_language)} " if self.source_language else ""
        return f"{source}into {languages.name(self.target_language)}"


def brief(options: Options, source_language: str | None, target_language: str) -> Brief:
    forms = _ADDRESS.get(languages.parse(target_language).base)
    formality, guide = _for(target_language, options.formality), _for(target_language, options.style_guides)
    style = decode(read_bytes(guide), guide.name)[0].strip() if guide else ""
    address = ""
    if formality:
        address = f"Use {formality} address" + (f" ({forms[formality == 'informal']})." if forms else ".")
    elif forms and not (options.paper or style):
        address = f"Use {forms[0]} unless told or shown otherwise."
    instructions = "\n".join(filter(None, [options.instructions.strip(), style]))
    return Brief(source_language, target_language, address, address if formality else "", instructions)


def _for(language: str, settings: Mapping[str, T]) -> T | None:
    """The setting for `de-CH` itself, else for `de`, else for every language."""
    fitting = [code for code in settings if languages.fit(code, language) is languages.Fit.SAME]
    closest = min(fitting, key=lambda code: languages.parse(code) != languages.parse(language), default=None)
    return settings.get(closest or EVERY_LANGUAGE)
