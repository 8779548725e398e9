"""Segments as the model reads and writes them: one line, with codes as short tags."""

from __future__ import annotations

import re
from collections.abc import Mapping

from threadline_formats.text.segment import Code, Content, Role, codes, content
from threadline_formats.xmlfile import legal_text

Tags = Mapping[Code, str]

_NAMES = {"bold": "b", "italic": "i", "underline": "u", "link": "a", "break": "br", "tab": "tab"}
_FORMS = {Role.OPEN: "<{}>", Role.CLOSE: "</{}>", Role.SINGLE: "<{}/>"}
_TAG_LIKE = re.compile(r"<(/?\w[^<>\n]*)>")
_TAG_START = re.compile(r"<(?=/?\w)")
_OUR_TAG = re.compile(r"\s*(/?)\s*([A-Za-z]+\d+)\s*(/?)\s*")
_ENTITY_START = re.compile(r"&(?=(?:lt|gt|amp);)")
_ENTITY = re.compile(r"&(lt|gt|amp);")
_CHARACTERS = {"lt": "<", "gt": ">", "amp": "&"}
_LINE_BREAKS = re.compile(r"[\n\r\t\x0b\x0c\x1c-\x1e\x85\u2028\u2029]+")


def tags_of(source: Content) -> dict[Code, str]:
    """Returns each code's tag, numbered in order, so that a sentence reads the same in any file."""
    numbers: dict[int, int] = {}
    tags = {}
    for code in codes(source):
        number = numbers.setdefault(code.id, len(numbers) + 1)
        name = _NAMES.get(code.kind) or ("x" if code.role is Role.SINGLE else "g")
        tags[code] = _FORMS[code.role].format(f"{name}{number}")
    return tags


def one_line(text: str) -> str:
    return text if text.isprintable() else _LINE_BREAKS.sub(" ", text)


def encode(text: Content, tags: Tags) -> str:
    """A code that is not in `tags` is left out, so that an example's own codes cannot leak."""
    parts = (
        _escaped(part) if isinstance(part, str) else tags.get(part) or _escaped(part.text) for part in text
    )
    return one_line("".join(parts)).strip()


def _escaped(text: str) -> str:
    if "&" in text:
        text = _ENTITY_START.sub("&amp;", text)
    return _TAG_START.sub("&lt;", _TAG_LIKE.sub(r"&lt;\1&gt;", text)) if "<" in text else text


def decode(line: str, source: Content, tags: Tags) -> tuple[Content, bool]:
    """The line without any invented tags, and whether it had some."""
    line = legal_text(one_line(line))
    if "<" not in line:
        return (_unescaped(line),) if line else (), False
    known = {tag: code for code, tag in tags.items()}
    literals = [match[0] for part in source if isinstance(part, str) for match in _TAG_LIKE.finditer(part)]
    # `<Enter>` may come back as `<Entrée>`, so the source's literal tags make room for as many others.
    room = sum(literal not in line and _escaped(literal) not in line for literal in literals)
    parts: list[str | Code] = []
    done, invented = 0, False
    for match in _TAG_LIKE.finditer(line):
        parts.append(_unescaped(line[done : match.start()]))
        done = match.end()
        ours = _OUR_TAG.fullmatch(match[1])
        if ours and (code := _code(known, ours[1], ours[2].lower(), ours[3])):
            parts.append(code)
        elif match[0] in literals:
            parts.append(match[0])
        elif room and not ours:
            parts.append(match[0])
            room -= 1
        else:
            invented = True
    return content([*parts, _unescaped(line[done:])]), invented


def _code(known: Mapping[str, Code], before: str, name: str, after: str) -> Code | None:
    """Models often forget a single tag's slash."""
    return known.get(f"<{before}{name}{after}>") or (None if before else known.get(f"<{name}/>"))


def _unescaped(text: str) -> str:
    return _ENTITY.sub(lambda match: _CHARACTERS[match[1]], text) if "&" in text else text
