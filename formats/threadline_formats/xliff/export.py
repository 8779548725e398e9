"""A new XLIFF 1.2 or 2.1 file from rows."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from threadline_formats.bitext import Bitext, Group, Part, Remark, Row
from threadline_formats.errors import FormatError
from threadline_formats.files import atomic_write
from threadline_formats.text import languages
from threadline_formats.text.segment import Origin
from threadline_formats.xliff.dialect import Dialect
from threadline_formats.xliff.export_inline import Attributes, Inline, is_token, tag, text
from threadline_formats.xliff.units import Stage, outer_scope, units_in
from threadline_formats.xliff.version1 import Version1
from threadline_formats.xliff.version2 import Version2
from threadline_formats.xmlfile import XmlFile

VERSIONS = ("1.2", "2.1")

_SIZES = "urn:oasis:names:tc:xliff:sizerestriction:2.0"
_ORIGINS: dict[Stage | None, Origin] = {
    Stage.MACHINE: Origin.MACHINE,
    Stage.FUZZY: Origin.REPAIRED,
    Stage.MATCH: Origin.MEMORY,
    **dict.fromkeys((Stage.CONFIRMED, Stage.APPROVED, Stage.LOCKED), Origin.PERSON),
}
_FINAL = (Stage.APPROVED, Stage.LOCKED)


def write_xliff(output: Path, bitexts: Sequence[Bitext], version: str, copies_source: bool = False) -> None:
    data = xliff_bytes(output.name, bitexts, version, copies_source)
    with atomic_write(output) as file:
        file.write(data)


def xliff_bytes(name: str, bitexts: Sequence[Bitext], version: str, copies_source: bool = False) -> bytes:
    if version not in VERSIONS:
        raise FormatError(f"{name}: XLIFF is written as version {' or '.join(VERSIONS)}, not {version}")
    is_2 = version != "1.2"
    lines = _version_2(name, bitexts, copies_source) if is_2 else _version_1(bitexts, copies_source)
    data = "\n".join(['<?xml version="1.0" encoding="UTF-8"?>', *lines, "</xliff>", ""]).encode()
    rows = [row for bitext in bitexts for row in bitext.rows]
    if not any(part.target and part.stage in _ORIGINS for row in rows for part in row.parts):
        return data
    xml = XmlFile(data, name)
    _mark(Version2(xml.root) if is_2 else Version1(xml.root), rows)
    return xml.to_bytes()


def _mark(dialect: Dialect, rows: Sequence[Row]) -> None:
    """States are the adapter's to spell. Only it never approves, so that is added here."""
    root = dialect.root
    units = [unit for file in root for unit in units_in(file, outer_scope(root, file))]
    for unit, row in zip(units, rows, strict=True):
        slots = dialect.slots(unit)
        parts = dict(zip(slots, _segments(row), strict=True))
        filled = {slot: part.stage for slot, part in parts.items() if part.target and part.stage in _ORIGINS}
        if filled:
            dialect.mark(slots, {slot: (_ORIGINS[stage], None) for slot, stage in filled.items()})
        final = [slot for slot, stage in filled.items() if stage in _FINAL]
        for slot in final:
            if slot.segment is not None:
                slot.segment.set("state", "final")
            elif len(final) == len(slots):
                unit.children[dialect.prefix + "target"].set("state", "final")


def _segments(row: Row) -> list[Part]:
    return [part for part in row.parts if part.stage]


def _settled(row: Row, copies_source: bool) -> tuple[list[Part], str | None]:
    """The parts as they are written, and the unit's `translate`."""
    parts = list(row.parts)
    if all(part.stage is Stage.LOCKED for part in _segments(row)):
        return parts, "no"
    if copies_source:
        parts = [p if p.target else Part(p.source, p.source, p.stage and Stage.NEW) for p in parts]
    return parts, None


def _code(language: str | None) -> str | None:
    """The schemas take neither `en_US` nor free text."""
    return language and (languages.parse(language).tag if is_token(language) else "und")


def _grouped(
    rows: Sequence[Row], group: Callable[[Group], str], unit: Callable[[Row, str], str]
) -> Iterator[str]:
    inside: tuple[Group, ...] = ()
    taken: set[str] = set()
    for number, row in enumerate(rows, 1):
        while inside != row.groups[: len(inside)]:
            inside = inside[:-1]
            yield "</group>"
        yield from map(group, row.groups[len(inside) :])
        inside = row.groups
        name = row.id or str(number)
        while name in taken:
            name = f"{name}_{number}"
        taken.add(name)
        yield unit(row, name)
    yield from ["</group>"] * len(inside)


def _version_1(bitexts: Sequence[Bitext], copies_source: bool) -> Iterator[str]:
    yield tag("xliff", {"version": "1.2", "xmlns": "urn:oasis:names:tc:xliff:document:1.2"})
    for bitext in bitexts:
        attributes: Attributes = {
            "original": bitext.original or "unknown",
            "datatype": "plaintext",
            "source-language": _code(bitext.source_language),
            "target-language": _code(bitext.target_language),
        }
        yield tag("file", attributes)
        if bitext.remarks:
            yield tag("header", {}, _notes(bitext.remarks, "from"))
        yield "<body>"
        yield from _grouped(
            bitext.rows,
            lambda group: tag("group", {"id": f"g{group.number}", "resname": group.name}),
            lambda row, name: _trans_unit(row, name, copies_source),
        )
        yield "</body>\n</file>"


def _trans_unit(row: Row, name: str, copies_source: bool) -> str:
    (parts, translate), inline = _settled(row, copies_source), Inline(row, is_version_2=False)

    def marked(texts: Sequence[str]) -> str:
        return "".join(
            tag("mrk", {"mtype": "seg", "mid": str(mid)}, each) if part.stage and len(parts) > 1 else each
            for mid, (part, each) in enumerate(zip(parts, texts, strict=True), 1)
        )

    sources = [inline.spell(part.source, row.source_natives) for part in parts]
    children = [tag("source", {}, "".join(sources))]
    if len(parts) > 1:
        children.append(tag("seg-source", {}, marked(sources)))
    if filled := {part.stage for part in parts if part.target and part.stage}:
        natives = {**row.source_natives, **row.target_natives}
        targets = [inline.spell(part.target, natives) for part in parts]
        state = "needs-translation" if filled == {Stage.NEW} else None
        children.append(tag("target", {"state": state}, marked(targets)))
    attributes: Attributes = {
        "id": name,
        "resname": row.name,
        "restype": "heading" if row.is_heading else None,
        "translate": translate,
        **({"maxwidth": str(row.max_length), "size-unit": "char"} if row.max_length else {}),
        "xml:space": "preserve" if row.keeps_space else None,
    }
    return tag("trans-unit", attributes, _lines([*children, _notes(row.remarks, "from")]))


def _version_2(name: str, bitexts: Sequence[Bitext], copies_source: bool) -> Iterator[str]:
    pairs = list(
        dict.fromkeys((_code(each.source_language), _code(each.target_language)) for each in bitexts)
    )
    if len(pairs) > 1:
        listed = ", ".join(f"{source} to {target}" for source, target in pairs)
        raise FormatError(f"{name}: XLIFF 2.1 holds one language pair, and the input has several: {listed}")
    [(source, target)] = pairs
    rows = [row for bitext in bitexts for row in bitext.rows]
    if not target and (copies_source or any(part.target for row in rows for part in _segments(row))):
        raise FormatError(f"{name}: XLIFF 2.1 must name the language of its targets. Add --to")
    has_limits = any(row.max_length for row in rows)
    spaces = {"xmlns": "urn:oasis:names:tc:xliff:document:2.0", "xmlns:slr": _SIZES if has_limits else None}
    yield tag("xliff", {"version": "2.1", **spaces, "srcLang": source, "trgLang": target})
    for number, bitext in enumerate(bitexts, 1):
        yield tag("file", {"id": f"f{number}", "original": bitext.original})
        if has_limits:
            yield tag("slr:profiles", {"generalProfile": "xliff:codepoints"}, "")
        if bitext.remarks:
            yield tag("notes", {}, _notes(bitext.remarks, "category"))
        # An id that is no token lives on as the unit's name.
        named = [r if is_token(r.id) else r._replace(id="", name=r.name or r.id) for r in bitext.rows]
        yield from _grouped(
            named,
            lambda group: tag("group", {"id": f"g{group.number}", "name": group.name}),
            lambda row, name: _unit(row, name, copies_source),
        )
        yield "</file>" if bitext.rows else '<group id="empty"/>\n</file>'


def _unit(row: Row, name: str, copies_source: bool) -> str:
    (parts, translate), inline = _settled(row, copies_source), Inline(row, is_version_2=True)
    has_target = any(part.target and part.stage for part in parts)
    natives, children = {**row.source_natives, **row.target_natives}, []
    for part in parts:
        sides = tag("source", {}, inline.spell(part.source, row.source_natives))
        if has_target and (part.target or not part.stage):
            sides += tag("target", {}, inline.spell(part.target, natives))
        state = "initial" if part.stage is Stage.NEW and part.target else None
        children.append(tag("segment" if part.stage else "ignorable", {"state": state}, sides))
    data = "".join(tag("data", {"id": key}, text(markup)) for markup, key in inline.data.items())
    notes = _notes(row.remarks, "category")
    attributes: Attributes = {
        "id": name,
        "name": row.name,
        "type": "threadline:heading" if row.is_heading else None,
        "translate": translate,
        "slr:sizeRestriction": str(row.max_length or ""),
        "xml:space": "preserve" if row.keeps_space else None,
    }
    before = [notes and tag("notes", {}, notes), data and tag("originalData", {}, data)]
    return tag("unit", attributes, _lines([*before, *children]))


def _notes(remarks: Sequence[Remark], author: str) -> str:
    return "".join([tag("note", {author: remark.author}, text(remark.text)) for remark in remarks])


def _lines(children: Sequence[str]) -> str:
    return "".join([f"\n  {child}" for child in children if child]) + "\n"
