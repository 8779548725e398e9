"""A new TMX file, written unit by unit."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from importlib.metadata import version
from pathlib import Path
from typing import NamedTuple

from threadline_formats.bitext import NO_NATIVES, Natives
from threadline_formats.document import NOTE_AUTHOR
from threadline_formats.staging import atomic_write
from threadline_formats.text import languages
from threadline_formats.text.segment import Code, Content, Role, codes
from threadline_formats.xmltext import tag, text

_TYPES = {"bold": "bold", "italic": "italic", "underline": "ulined", "link": "link", "image": "image"}
_TYPES |= {"note": "fnote", "break": "lb", "tab": "x-tab"}


class NewUnit(NamedTuple):
    source: Content
    target: Content = ()
    author: str = ""
    """Marks a machine draft or an alignment, as `tmx.provenance` reads it."""
    id: str = ""
    changed: str = ""
    properties: Mapping[str, str] = {}
    notes: Sequence[str] = ()
    natives: Natives = NO_NATIVES
    languages: tuple[str, str] | None = None
    """Where they are not the file's."""
    target_notes: Sequence[str] = ()


def write_tmx(output: Path, entries: Iterable[NewUnit], source_language: str, target_language: str) -> int:
    """Writes the units, and returns their number."""
    header = {
        "creationtool": NOTE_AUTHOR,
        "creationtoolversion": version("threadline"),
        "segtype": "sentence",
        "o-tmf": NOTE_AUTHOR,
        "adminlang": "en",
        "srclang": languages.parse(source_language).tag,
        "datatype": "plaintext",
    }
    head = (
        f'<?xml version="1.0" encoding="UTF-8"?>\n<tmx version="1.4">\n{tag("header", header, "")}\n<body>\n'
    )
    count = 0
    with atomic_write(output) as file:
        file.write(head.encode())
        for entry in entries:
            file.write(_unit(entry, *(entry.languages or (source_language, target_language))).encode())
            count += 1
        file.write(b"</body>\n</tmx>\n")
    return count


def _unit(entry: NewUnit, source_language: str, target_language: str) -> str:
    children = _notes(entry.notes)
    children += [
        tag("prop", {"type": name}, text(value)) for name, value in entry.properties.items() if value
    ]
    sides = (entry.source, source_language, ()), (entry.target, target_language, entry.target_notes)
    for side, language, notes in sides:
        if side:
            inside = "".join([*_notes(notes), _seg(side, entry.natives)])
            children.append(tag("tuv", {"xml:lang": languages.parse(language).tag}, inside))
    attributes = {
        "tuid": entry.id,
        "srclang": languages.parse(source_language).tag if entry.languages else None,
        "creationid": entry.author,
        "changedate": entry.changed,
    }
    return tag("tu", attributes, "".join([f"\n  {child}" for child in children]) + "\n") + "\n"


def _notes(notes: Sequence[str]) -> list[str]:
    return [tag("note", {}, text(note)) for note in notes]


def _seg(content: Content, natives: Natives) -> str:
    ends = Counter(code.id for code in codes(content))
    parts = [text(p) if isinstance(p, str) else _code(p, natives, ends[p.id] == 2) for p in content]
    return f"<seg>{''.join(parts)}</seg>"


def _code(code: Code, natives: Natives, is_paired: bool) -> str:
    native = natives.get(code)
    if code.text and not native:
        return text(code.text)
    number, kind = str(code.id), _TYPES.get(code.kind)
    data = text(native.data or native.shown if native else "")
    if not is_paired:
        return tag("ph", {"x": number, "type": kind}, data)
    if code.role is Role.OPEN:
        return tag("bpt", {"i": number, "x": number, "type": kind}, data)
    return tag("ept", {"i": number}, data)
