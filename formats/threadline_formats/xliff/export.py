"""A new XLIFF 1.2 or 2.1 file from rows. States and our notes are spelled by the adapter's dialects."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from lxml import etree

from threadline_formats.bitext import Bitext, Group, Part, Remark, Row
from threadline_formats.errors import FormatError, Remedy
from threadline_formats.staging import atomic_write
from threadline_formats.text import languages
from threadline_formats.text.segment import Origin
from threadline_formats.xliff.dialect import Dialect
from threadline_formats.xliff.export_inline import Inline, add, is_token
from threadline_formats.xliff.units import RESOURCE_TYPES, Scope, Stage, TransUnit
from threadline_formats.xliff.version1 import Version1
from threadline_formats.xliff.version2 import Version2
from threadline_formats.xmlfile import XML_SPACE, Element

STAGES = {
    Origin.MACHINE: Stage.MACHINE,
    Origin.REPAIRED: Stage.FUZZY,
    Origin.MEMORY: Stage.MATCH,
    Origin.PERSON: Stage.CONFIRMED,
}
_FINAL = (Stage.APPROVED, Stage.LOCKED)
_ORIGINS = {stage: origin for origin, stage in STAGES.items()} | dict.fromkeys(_FINAL, Origin.PERSON)
_NAMESPACES = {"1.2": "urn:oasis:names:tc:xliff:document:1.2", "2.1": "urn:oasis:names:tc:xliff:document:2.0"}
_SIZES = "urn:oasis:names:tc:xliff:sizerestriction:2.0"


def require_version(name: str, version: str) -> None:
    if version not in _NAMESPACES:
        raise FormatError(f"{name}: XLIFF is written as version {' or '.join(_NAMESPACES)}, not {version}")


def write_xliff(output: Path, bitexts: Sequence[Bitext], version: str, copies_source: bool = False) -> None:
    require_version(output.name, version)
    has_limits = version != "1.2" and any(row.max_length for bitext in bitexts for row in bitext.rows)
    spaces: dict[Any, str] = {None: _NAMESPACES[version], **({"slr": _SIZES} if has_limits else {})}
    root = etree.Element(f"{{{spaces[None]}}}xliff", version=version, nsmap=spaces)
    if version == "1.2":
        _version_1(root, bitexts, copies_source)
    else:
        _version_2(root, output.name, bitexts, copies_source)
    for element in root.iter("{*}xliff", "{*}file", "{*}body", "{*}group"):
        _indent(element, "")
    with atomic_write(output) as file:
        file.write(
            b'<?xml version="1.0" encoding="UTF-8"?>\n' + etree.tostring(root, encoding="utf-8") + b"\n"
        )


def _version_1(root: Element, bitexts: Sequence[Bitext], copies_source: bool) -> None:
    dialect = Version1(root)
    for bitext in bitexts:
        attributes = {
            "original": bitext.original or "unknown",
            "datatype": "plaintext",
            "source-language": _code(bitext.source_language),
            "target-language": _code(bitext.target_language),
        }
        file = add(root, "file", attributes)
        _add_notes(file, "header", bitext.remarks, "from")
        for parent, row in _grouped(add(file, "body"), bitext.rows, "resname"):
            _finish(dialect, _trans_unit(parent, row, _parts(row, copies_source)), row)


def _trans_unit(parent: Element, row: Row, parts: Sequence[Part]) -> Element:
    attributes = {"id": row.id, "resname": row.name, "restype": RESOURCE_TYPES.get(row.kind)}
    if row.max_length:
        attributes |= {"maxwidth": str(row.max_length), "size-unit": "char"}
    unit, inline = add(parent, "trans-unit", attributes), Inline(row, is_version_2=False)
    natives = {**row.source_natives, **row.target_natives}

    def marks(side: Element) -> Iterator[tuple[Element, Part]]:
        for mid, part in enumerate(parts, 1):
            is_marked = part.stage and len(parts) > 1
            yield add(side, "mrk", {"mtype": "seg", "mid": str(mid)}) if is_marked else side, part

    source = add(unit, "source")
    for part in parts:
        inline.append(source, part.source, row.source_natives)
    if len(parts) > 1:
        for mark, part in marks(add(unit, "seg-source")):
            inline.append(mark, part.source, row.source_natives)
    if filled := {part.stage for part in parts if part.target and part.stage}:
        state = "needs-translation" if filled == {Stage.NEW} else None
        for mark, part in marks(add(unit, "target", {"state": state})):
            inline.append(mark, part.target, natives)
    _add_notes(unit, None, row.remarks, "from")
    return unit


def _version_2(root: Element, name: str, bitexts: Sequence[Bitext], copies_source: bool) -> None:
    pairs = dict.fromkeys((_code(each.source_language), _code(each.target_language)) for each in bitexts)
    if len(pairs) > 1:
        listed = ", ".join(f"{source} to {target}" for source, target in pairs)
        raise FormatError(f"{name}: XLIFF 2.1 holds one language pair, and the input has several: {listed}")
    [(source, target)] = pairs
    root.attrib.update({key: code for key, code in (("srcLang", source), ("trgLang", target)) if code})
    dialect = Version2(root)
    for number, bitext in enumerate(bitexts, 1):
        file = add(root, "file", {"id": f"f{number}", "original": bitext.original})
        if "slr" in root.nsmap:
            add(file, f"{{{_SIZES}}}profiles", {"generalProfile": "xliff:codepoints"})
        _add_notes(file, "notes", bitext.remarks, "category")
        # An id that is no token lives on as the unit's name.
        named = [r if is_token(r.id) else r._replace(id="", name=r.name or r.id) for r in bitext.rows]
        for parent, row in _grouped(file, named, "name"):
            _finish(dialect, _unit(parent, row, _parts(row, copies_source)), row)
        if not named:
            add(file, "group", {"id": "empty"})
    if not target and root.find(".//{*}target") is not None:
        raise FormatError(f"{name}: XLIFF 2.1 must name the language of its targets", Remedy.NAME_TARGET)


def _unit(parent: Element, row: Row, parts: Sequence[Part]) -> Element:
    kind = RESOURCE_TYPES.get(row.kind)
    attributes = {"id": row.id, "name": row.name, "type": kind and f"threadline:{kind}"}
    attributes[f"{{{_SIZES}}}sizeRestriction"] = str(row.max_length or "")
    unit, inline = add(parent, "unit", attributes), Inline(row, is_version_2=True)
    _add_notes(unit, "notes", row.remarks, "category")
    data = add(unit, "originalData")
    has_target = any(part.target and part.stage for part in parts)
    for part in parts:
        state = "initial" if part.stage is Stage.NEW and part.target else None
        segment = add(unit, "segment" if part.stage else "ignorable", {"state": state})
        inline.append(add(segment, "source"), part.source, row.source_natives)
        if has_target and (part.target or not part.stage):
            inline.append(add(segment, "target"), part.target, {**row.source_natives, **row.target_natives})
    for markup, key in inline.data.items():
        add(data, "data", {"id": key}, markup)
    if not inline.data:
        unit.remove(data)
    return unit


def _finish(dialect: Dialect, element: Element, row: Row) -> None:
    """Gives a unit its lock, our notes, and the states and match values of its targets."""
    if _is_locked(row):
        element.set("translate", "no")
    if row.keeps_space:
        element.set(XML_SPACE, "preserve")
    unit = TransUnit(element, Scope(), {child.tag: child for child in element})
    slots = dialect.slots(unit)
    filled = {}
    for slot, part in zip(slots, (part for part in row.parts if part.stage), strict=True):
        if part.target and part.stage in _ORIGINS:
            filled[slot] = part.stage
        if part.percent:
            dialect.keep_on_record(slot, part.percent, is_previous=False)
    if row.own_notes:
        dialect.put_notes(slots[0], row.own_notes)
    if filled:
        dialect.mark(slots, {slot: (_ORIGINS[stage], None) for slot, stage in filled.items()})
    # A dialect never approves a target, so approval is set here.
    final = [slot for slot, stage in filled.items() if stage in _FINAL]
    for slot in final:
        if slot.segment is not None:
            slot.segment.set("state", "final")
        elif len(final) == len(slots):
            unit.children[dialect.prefix + "target"].set("state", "final")
    _indent(element, "  ")


def _is_locked(row: Row) -> bool:
    return all(part.stage in (None, Stage.LOCKED) for part in row.parts)


def _parts(row: Row, copies_source: bool) -> Sequence[Part]:
    if copies_source and not _is_locked(row):
        return [p if p.target else Part(p.source, p.source, p.stage and Stage.NEW) for p in row.parts]
    return row.parts


def _code(language: str | None) -> str | None:
    """A language code that the schemas take, as they do neither `en_US` nor free text."""
    return language and (languages.parse(language).tag if is_token(language) else "und")


def _grouped(body: Element, rows: Sequence[Row], name_attribute: str) -> Iterator[tuple[Element, Row]]:
    """Each row, with an id that no other has, and the group element that it goes into."""
    parents: dict[tuple[Group, ...], Element] = {(): body}
    taken: set[str] = set()
    for number, row in enumerate(rows, 1):
        for depth, group in enumerate(row.groups):
            if (path := row.groups[: depth + 1]) not in parents:
                attributes = {"id": f"g{group.number}", name_attribute: group.name}
                parents[path] = add(parents[path[:-1]], "group", attributes)
        name = row.id or str(number)
        while name in taken:
            name = f"{name}_{number}"
        taken.add(name)
        yield parents[row.groups], row._replace(id=name)


def _add_notes(parent: Element, holder: str | None, remarks: Sequence[Remark], author: str) -> None:
    """Adds the remarks, inside a new `holder` element if one is named."""
    if remarks:
        parent = add(parent, holder) if holder else parent
        for remark in remarks:
            add(parent, "note", {author: remark.author}, remark.text)


def _indent(element: Element, space: str) -> None:
    if len(element):
        element.text = f"\n{space}"
        for child in element:
            child.tail = f"\n{space}"
        element[-1].tail = "\n"
