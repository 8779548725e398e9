"""Character formatting, and which differences in it a reader cannot see."""

from __future__ import annotations

import re
from copy import copy
from dataclasses import dataclass
from functools import lru_cache

from lxml import etree

from threadline_formats.docx.properties import attribute, child, short, switch
from threadline_formats.docx.styles import Styles
from threadline_formats.xmlfile import Element

_NOISE = frozenset({
    "lang", "noProof", "hint", "rtl", "kern", "webHidden", "snapToGrid", "id",
    "altLang", "dirty", "err", "smtClean", "smtId",
})  # fmt: skip
# Properties that apply to one family of scripts are noise in a part that has none of it.
_SCRIPT_PROPERTIES = {
    re.compile("[\u0590-\u0eff\u1780-\u17ff\ufb1d-\ufdff\ufe70-\ufefc]"): {
        "bCs", "iCs", "szCs", "cs", "cstheme",
    },
    re.compile("[\u3000-\u9fff\uac00-\ud7af]"): {"eastAsia", "eastAsiaTheme", "ea"},
}  # fmt: skip
# Files made from PDF or by OCR nudge the width of nearly every letter.
_SLIGHT = {"spacing": {str(n) for n in range(-15, 16)}, "w": {str(n) for n in range(90, 116)}}
_SHOWN_ON_SPACES = frozenset({"u", "strike", "dstrike", "highlight", "shd", "bdr", "rStyle", "vanish"})
_KINDS = {"b": "bold", "i": "italic", "u": "underline", "hlinkClick": "link"}

Trait = tuple[str, object]


@dataclass(frozen=True, slots=True, eq=False)
class RunFormat:
    properties: Element | None
    traits: frozenset[Trait]
    """Equal for runs that look the same."""
    traits_of_spaces: frozenset[Trait]
    is_hidden: bool | None
    """None where the paragraph's style decides."""


@lru_cache(maxsize=1024)
def kind_of(traits: frozenset[Trait], base: frozenset[Trait]) -> str:
    """What a reader notices first about text with these traits, amid text with those of `base`."""
    added = dict(traits - base)
    if position := _values(added.get("vertAlign")) & {"superscript", "subscript"}:
        return min(position)
    on = {name for name, values in added.items() if not _values(values) & {"0", "false", "none"}}
    return next((kind for name, kind in _KINDS.items() if name in on), "format")


def _values(setting: object) -> set[str]:
    """The values of a property, which is an element or, in DrawingML, an attribute."""
    return (
        {value for key, value in setting if key == "val"}
        if isinstance(setting, frozenset)
        else {str(setting)}
    )


class RunFormats:
    """The run formats of one part. A long document has few, so each is worked out once."""

    def __init__(self, root: Element, styles: Styles) -> None:
        text = etree.tostring(root, method="text", encoding="unicode")
        absent = (names for script, names in _SCRIPT_PROPERTIES.items() if not script.search(text))
        self._noise = _NOISE.union(*absent)
        self._styles = styles
        self._known: dict[object, RunFormat] = {}
        self.plain = RunFormat(None, frozenset(), frozenset(), None)

    def of(self, properties: Element) -> RunFormat:
        spelling = tuple([(element.tag, *element.items()) for element in properties.iter()])
        run_format = self._known.get(spelling)
        if run_format is None:
            traits, hidden = self._traits(properties), switch(properties, "vanish")
            if hidden is None and self._styles.named(attribute(child(properties, "rStyle"))).is_hidden:
                hidden = True
            on_spaces = frozenset(trait for trait in traits if trait[0] in _SHOWN_ON_SPACES)
            run_format = self._known[spelling] = RunFormat(copy(properties), traits, on_spaces, hidden)
        return run_format

    def _traits(self, element: Element) -> frozenset[Trait]:
        found: set[Trait] = {(short(key), value) for key, value in element.items()}
        for inner in element.iterchildren("*"):
            name, traits = short(inner.tag), self._traits(inner)
            if (traits or name != "rFonts") and attribute(inner) not in _SLIGHT.get(name, ()):
                is_switched_on = name in ("b", "i") and switch(element, name)
                found.add((name, frozenset() if is_switched_on else traits))
        return frozenset(trait for trait in found if trait[0] not in self._noise)
