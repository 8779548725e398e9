"""The few things that a translation must know about styles."""

from __future__ import annotations

import re
from dataclasses import dataclass, replace

from threadline_formats.docx.properties import attribute, child, switch
from threadline_formats.xmlfile import Element

# Built-in styles keep their English names in the file, whatever the language of Word.
_HEADING = re.compile(r"heading ([1-9])|title")
_CONTENTS = re.compile(r"toc [1-9]|table of figures")
_BODY_LEVEL = 9
_LONGEST_ANCESTRY = 20


@dataclass(frozen=True, slots=True)
class Style:
    level: int = _BODY_LEVEL
    """In the outline, from 0."""
    is_hidden: bool = False
    is_right_to_left: bool = False
    is_contents: bool = False
    is_listed: bool = False

    @property
    def is_heading(self) -> bool:
        return self.level < _BODY_LEVEL


class Styles:
    def __init__(self, root: Element | None) -> None:
        found = [] if root is None else root.findall("{*}style")
        self._elements = {attribute(style, "styleId"): style for style in found}
        self._resolved: dict[str, Style] = {}
        defaults = None if root is None else root.find("{*}docDefaults/{*}pPrDefault/{*}pPr")
        self._base = Style(is_right_to_left=bool(switch(defaults, "bidi")))
        self._default = next(
            (
                attribute(style, "styleId")
                for style in found
                if attribute(style, "type") == "paragraph" and attribute(style, "default") in ("1", "true")
            ),
            "",
        )

    def named(self, style_id: str, depth: int = 0) -> Style:
        if style_id not in self._elements or depth > _LONGEST_ANCESTRY:
            return self._base
        if style_id not in self._resolved:
            element = self._elements[style_id]
            parent = self.named(attribute(child(element, "basedOn")), depth + 1)
            name, paragraph = attribute(child(element, "name")).lower(), child(element, "pPr")
            heading = _HEADING.fullmatch(name)
            hidden, bidi = switch(child(element, "rPr"), "vanish"), switch(paragraph, "bidi")
            self._resolved[style_id] = Style(
                _level(paragraph, int(heading[1] or 1) - 1 if heading else parent.level),
                parent.is_hidden if hidden is None else hidden,
                parent.is_right_to_left if bidi is None else bidi,
                bool(_CONTENTS.fullmatch(name)),
                _is_listed(paragraph, parent.is_listed),
            )
        return self._resolved[style_id]

    def of(self, paragraph: Element) -> Style:
        """A paragraph's style, with the paragraph's own outline level but not its own direction."""
        properties = child(paragraph, "pPr")
        style = self.named(attribute(child(properties, "pStyle")) or self._default)
        level, is_listed = _level(properties, style.level), _is_listed(properties, style.is_listed)
        if (level, is_listed) == (style.level, style.is_listed):
            return style
        return replace(style, level=level, is_listed=is_listed)


def _is_listed(properties: Element | None, inherited: bool) -> bool:
    numbering = attribute(child(child(properties, "numPr"), "numId"))
    return numbering != "0" if numbering else inherited


def _level(properties: Element | None, inherited: int) -> int:
    level = attribute(child(properties, "outlineLvl"))
    return int(level) if len(level) == 1 and level.isdecimal() else inherited
