"""A row's codes as the inline elements of XLIFF 1.2 or 2.1."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator
from xml.sax.saxutils import escape, quoteattr

from threadline_formats.bitext import Native, Natives, Row
from threadline_formats.text.segment import Code, Content, Role, codes
from threadline_formats.xmlfile import legal_text

_TOKEN = re.compile(r"[A-Za-z0-9_.:-]+")
_PAIR_TYPES = {"bold": "bold", "italic": "italic", "underline": "underlined", "link": "link"}
_SINGLE_TYPES = {"break": "lb", "image": "image"}
_FORMATS = {"bold": "xlf:b", "italic": "xlf:i", "underline": "xlf:u", "break": "xlf:lb"}
_FIXED = {"canCopy": "no", "canDelete": "no", "canReorder": "firstNo"}
_UNKNOWN = Native()

Attributes = dict[str, str | None]


def text(value: str) -> str:
    return escape(legal_text(value), {"\r": "&#13;"})


def tag(name: str, attributes: Attributes, inside: str | None = None) -> str:
    """The start tag, or with `inside` the whole element. Empty attributes are left out."""
    listed = "".join([f" {key}={quoteattr(legal_text(value))}" for key, value in attributes.items() if value])
    if inside is None:
        return f"<{name}{listed}>"
    return f"<{name}{listed}>{inside}</{name}>" if inside else f"<{name}{listed}/>"


def is_token(name: str) -> bool:
    return bool(_TOKEN.fullmatch(name))


class Inline:
    """Spells the texts of one row."""

    def __init__(self, row: Row, is_version_2: bool) -> None:
        self._is_version_2 = is_version_2
        self._names = _names(row)
        self.data: dict[str, str] = {}
        """In 2.1, the id of each piece of native markup that was met."""

    def spell(self, content: Content, natives: Natives) -> str:
        ends = Counter(code.id for code in codes(content))
        return "".join(
            [
                text(part) if isinstance(part, str) else self._code(part, natives, ends[part.id] == 2)
                for part in content
            ]
        )

    def _code(self, code: Code, natives: Natives, is_whole: bool) -> str:
        native = natives.get(code, _UNKNOWN)
        shown = native.shown or ("" if native.data or code.text.isspace() else code.text)
        has_data = code.role is not Role.SINGLE and any(
            natives.get(code._replace(role=role), _UNKNOWN).data for role in (Role.OPEN, Role.CLOSE)
        )
        spell = self._in_version_2 if self._is_version_2 else self._in_version_1
        return spell(code, self._names[code.id], native.data, shown, is_whole, has_data)

    def _in_version_1(
        self, code: Code, name: str, data: str, shown: str, is_whole: bool, has_data: bool
    ) -> str:
        types = _SINGLE_TYPES if code.role is Role.SINGLE else _PAIR_TYPES
        ctype = types.get(code.kind) or (code.kind and f"x-{_word(code.kind)}")
        if code.role is Role.SINGLE:
            return tag("ph" if data else "x", {"id": name, "ctype": ctype, "equiv-text": shown}, text(data))
        opens = code.role is Role.OPEN
        attributes: Attributes = {"id": name, "ctype": ctype if opens else None}
        if has_data:
            return tag("bpt" if opens else "ept", attributes, text(data))
        if is_whole:
            return tag("g", attributes) if opens else "</g>"
        return tag("bx" if opens else "ex", attributes, "")

    def _in_version_2(
        self, code: Code, name: str, data: str, shown: str, is_whole: bool, has_data: bool
    ) -> str:
        attributes = dict(_type(code.kind))
        reference = self.data.setdefault(data, f"d{len(self.data) + 1}") if data else None
        if code.role is Role.SINGLE:
            attributes |= {"disp": shown, "dataRef": reference, **(_FIXED if code.fixed else {})}
            return tag("ph", {"id": name, **attributes}, "")
        opens = code.role is Role.OPEN
        if is_whole and not has_data:
            return tag("pc", {"id": name, **attributes}) if opens else "</pc>"
        attributes = {"id" if opens else "startRef": name, **attributes, "dataRef": reference}
        return tag("sc" if opens else "ec", attributes, "")


def _type(kind: str) -> Iterator[tuple[str, str | None]]:
    if kind in _FORMATS:
        yield from (("type", "fmt"), ("subType", _FORMATS[kind]))
    elif kind in ("link", "image"):
        yield "type", kind
    elif kind:
        yield from (("type", "other"), ("subType", f"threadline:{_word(kind)}"))


def _word(kind: str) -> str:
    return re.sub(r"\W", "_", kind)


def _names(row: Row) -> dict[int, str]:
    """A code keeps the id that it had, which its producer may need, unless that is taken or is no token."""
    names: dict[int, str] = {}
    taken: set[str] = set()
    sides = [(part.source, row.source_natives) for part in row.parts]
    for content, natives in (*sides, *((part.target, row.target_natives) for part in row.parts)):
        for code in codes(content):
            if code.id not in names:
                name = natives.get(code, _UNKNOWN).id
                name = name if is_token(name) else str(code.id)
                while name in taken:
                    name = f"{name}_{code.id}"
                names[code.id] = name
                taken.add(name)
    return names
