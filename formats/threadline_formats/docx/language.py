"""The proofing language, script and direction of translated text."""

from __future__ import annotations

import re
from collections.abc import Collection
from dataclasses import dataclass

from babel.core import get_global

from threadline_formats.docx.properties import (
    attribute,
    beside,
    child,
    is_drawing,
    properties_of,
    put,
    remove,
    set_attribute,
    switch,
)
from threadline_formats.docx.styles import Styles
from threadline_formats.text import languages
from threadline_formats.text.scripts import RIGHT_TO_LEFT
from threadline_formats.xmlfile import Element

_RIGHT_TO_LEFT_TEXT = re.compile(f"[{RIGHT_TO_LEFT}]+")
_LETTER = f"[^\\W\\d_{RIGHT_TO_LEFT}]"
# From a left-to-right letter to the last letter or figure before right-to-left text resumes.
LEFT_TO_RIGHT_STRETCH = re.compile(f"({_LETTER}(?:[^{RIGHT_TO_LEFT}()]*[^\\W_{RIGHT_TO_LEFT}])?)")

# Word keeps a language, a font, a size, bold and italic for each of three families of scripts.
_WESTERN, _EAST_ASIAN, _COMPLEX = "val", "eastAsia", "bidi"
_FAMILIES = {
    **dict.fromkeys(("Hans", "Hant", "Jpan", "Kore"), _EAST_ASIAN),
    **dict.fromkeys(("Thai", "Laoo", "Khmr", "Mymr", "Tibt", "Deva", "Beng", "Guru"), _COMPLEX),
    **dict.fromkeys(("Gujr", "Orya", "Taml", "Telu", "Knda", "Mlym", "Sinh"), _COMPLEX),
}
_COMPLEX_TWINS = {"b": "bCs", "i": "iCs", "sz": "szCs"}
# Where Word's name for a language is not the likeliest language and region.
_WORD_TAGS = {"ar": "ar-SA", "no": "nb-NO", "sr": "sr-Cyrl-RS", "bs": "bs-Latn-BA", "uz": "uz-Latn-UZ"}
_WORD_TAGS |= {"sr-ME": "sr-Latn-ME", "fa-AF": "prs-AF"}


@dataclass(frozen=True, slots=True)
class ProofingLanguage:
    tag: str
    """With a region, without which Word picks no dictionary."""
    family: str
    is_right_to_left: bool


def target_of(code: str) -> ProofingLanguage:
    language, likely = languages.parse(code), get_global("likely_subtags")
    full = likely.get(f"{language.base}_{language.script}") or likely.get(language.base) or ""
    region = language.region or full.rpartition("_")[2]
    script = "" if language.base == "zh" else language.script
    tag = _WORD_TAGS.get(language.tag) or language._replace(script=script, region=region).tag
    is_right_to_left = languages.is_right_to_left(code)
    family = _COMPLEX if is_right_to_left else _FAMILIES.get(language.written_in, _WESTERN)
    return ProofingLanguage(tag, family, is_right_to_left)


def reads_right_to_left(text: str) -> bool:
    letters = 0 if text.isascii() else sum(map(len, _RIGHT_TO_LEFT_TEXT.findall(text)))
    return letters > 0 and 2 * letters > sum(map(str.isalpha, text))


def mark_run(run: Element, target: ProofingLanguage, is_right_to_left: bool) -> None:
    properties = properties_of(run)
    if is_drawing(run):
        properties.set("lang", target.tag)
        return
    set_attribute(put(properties, "lang"), target.family, target.tag)
    remove(child(properties, "rtl"))
    if is_right_to_left:
        put(properties, "rtl")
    if target.family == _COMPLEX:
        _copy_to_complex(properties)
    else:
        remove(child(properties, "cs"))
    # The hint decides whether quotation marks and dashes take the wide East Asian shapes.
    if target.family == _EAST_ASIAN:
        set_attribute(put(properties, "rFonts"), "hint", _EAST_ASIAN)
    elif (fonts := child(properties, "rFonts")) is not None:
        fonts.attrib.pop(beside(fonts.tag, "hint"), "")


def needs_shared_settings(target: ProofingLanguage) -> bool:
    return target.family != _WESTERN


def mark_shared_settings(root: Element, target: ProofingLanguage) -> None:
    """Sets the script's theme font, bold and sizes in styles, numbering and settings."""
    for theme in root.iter("{*}themeFontLang"):
        set_attribute(theme, target.family, target.tag)
    if target.family == _COMPLEX:
        for properties in root.iter(beside(root.tag, "rPr")):
            _copy_to_complex(properties)


def _copy_to_complex(properties: Element) -> None:
    for name, twin in _COMPLEX_TWINS.items():
        if (western := child(properties, name)) is None:
            remove(child(properties, twin))
        else:
            set_attribute(put(properties, twin), "val", attribute(western) or "1")


def turn_paragraph(paragraph: Element, styles: Styles, is_right_to_left: bool) -> None:
    """Sets a paragraph's direction. Alignment, indents and tabs follow, as Word reads "left" as "start"."""
    if is_drawing(paragraph):
        properties_of(paragraph).set("rtl", str(int(is_right_to_left)))
        return
    remove(child(child(paragraph, "pPr"), "bidi"))
    if is_right_to_left:
        put(properties_of(paragraph), "bidi")
    elif styles.of(paragraph).is_right_to_left:
        set_attribute(put(properties_of(paragraph), "bidi"), "val", "0")


def turn_layout(root: Element, styles: Styles, is_right_to_left: bool, worded: Collection[Element]) -> None:
    """Sets the direction of tables, columns and paragraphs without words."""
    for paragraph in root.iter(beside(root.tag, "p")):
        if paragraph not in worded:
            turn_paragraph(paragraph, styles, is_right_to_left)
    for owner, name in (("tblPr", "bidiVisual"), ("sectPr", "bidi")):
        for properties in root.iter(beside(root.tag, owner)):
            if bool(switch(properties, name)) != is_right_to_left:
                remove(child(properties, name))
                if is_right_to_left:
                    put(properties, name)
