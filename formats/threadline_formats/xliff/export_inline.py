"""A row's codes as the inline elements of XLIFF 1.2 or 2.1."""

from __future__ import annotations

import re
from collections import Counter

from threadline_formats.bitext import Native, Natives, Row
from threadline_formats.text.segment import Code, Content, Role, codes
from threadline_formats.xliff import tree
from threadline_formats.xmlfile import Element, legal_text
from threadline_formats.xmltext import Attributes

_TOKEN = re.compile(r"[A-Za-z0-9_.:-]+")
_PAIR_TYPES = {"bold": "bold", "italic": "italic", "underline": "underlined", "link": "link"}
_SINGLE_TYPES = {"break": "lb", "image": "image"}
_FORMATS = {"bold": "xlf:b", "italic": "xlf:i", "underline": "xlf:u", "break": "xlf:lb"}
_FIXED = {"canCopy": "no", "canDelete": "no", "canReorder": "firstNo"}
_UNKNOWN = Native()


def add(parent: Element, name: str, attributes: Attributes | None = None, text: str = "") -> Element:
    """Appends a child. Empty attributes are left out."""
    filled = {key: legal_text(value) for key, value in (attributes or {}).items() if value}
    return tree.child(parent, name, filled, text)


def is_token(name: str) -> bool:
    return bool(_TOKEN.fullmatch(name))


class Inline:
    """Writes the texts of one row."""

    def __init__(self, row: Row, is_version_2: bool) -> None:
        self._add_code = self._in_version_2 if is_version_2 else self._in_version_1
        self._names = _names(row)
        self.data: dict[str, str] = {}
        """In 2.1, the id of each piece of native markup that was met."""

    def append(self, parent: Element, content: Content, natives: Natives) -> None:
        ends = Counter(code.id for code in codes(content))
        for part in content:
            if isinstance(part, str):
                _append_text(parent, legal_text(part))
                continue
            native = natives.get(part, _UNKNOWN)
            shown = native.shown or ("" if native.data or part.text.isspace() else part.text)
            has_data = part.role is not Role.SINGLE and any(
                natives.get(part._replace(role=role), _UNKNOWN).data for role in (Role.OPEN, Role.CLOSE)
            )
            wraps = part.role is not Role.SINGLE and ends[part.id] == 2 and not has_data
            if wraps and part.role is Role.CLOSE:
                parent = next(parent.iterancestors())
            else:
                element = self._add_code(parent, part, native._replace(shown=shown), wraps, has_data)
                parent = element if wraps else parent

    def _in_version_1(
        self, parent: Element, code: Code, native: Native, wraps: bool, has_data: bool
    ) -> Element:
        types = _SINGLE_TYPES if code.role is Role.SINGLE else _PAIR_TYPES
        ctype = types.get(code.kind) or (code.kind and f"x-{_word(code.kind)}")
        attributes = {"id": self._names[code.id], "ctype": None if code.role is Role.CLOSE else ctype}
        if code.role is Role.SINGLE:
            name, attributes["equiv-text"] = "ph" if native.data else "x", native.shown
        elif code.role is Role.OPEN:
            name = "g" if wraps else "bpt" if has_data else "bx"
        else:
            name = "ept" if has_data else "ex"
        return add(parent, name, attributes, native.data)

    def _in_version_2(
        self, parent: Element, code: Code, native: Native, wraps: bool, has_data: bool
    ) -> Element:
        attributes = {
            "startRef" if code.role is Role.CLOSE else "id": self._names[code.id],
            **_type(code.kind),
        }
        if native.data:
            attributes["dataRef"] = self.data.setdefault(native.data, f"d{len(self.data) + 1}")
        if code.role is Role.SINGLE:
            return add(parent, "ph", {**attributes, "disp": native.shown, **(_FIXED if code.fixed else {})})
        return add(parent, "pc" if wraps else "sc" if code.role is Role.OPEN else "ec", attributes)


def _append_text(parent: Element, text: str) -> None:
    if (last := next(reversed(parent), None)) is None:
        parent.text = (parent.text or "") + text
    else:
        last.tail = (last.tail or "") + text


def _type(kind: str) -> dict[str, str]:
    if kind in _FORMATS:
        return {"type": "fmt", "subType": _FORMATS[kind]}
    if kind in ("", "link", "image"):
        return {"type": kind}
    return {"type": "other", "subType": f"threadline:{_word(kind)}"}


def _word(kind: str) -> str:
    return re.sub(r"\W", "_", kind)


def _names(row: Row) -> dict[int, str]:
    """The id to write for each code: the one that its producer gave it, unless that is taken or no token."""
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
