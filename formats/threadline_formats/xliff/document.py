"""An XLIFF file as a `Document`."""

from __future__ import annotations

from bisect import bisect_right
from collections import Counter
from collections.abc import Iterator, Mapping
from pathlib import Path

from threadline_formats.document import Document, ReadOptions
from threadline_formats.errors import FormatError
from threadline_formats.files import read_bytes
from threadline_formats.garbage import collected_rarely
from threadline_formats.staging import atomic_write
from threadline_formats.text import languages
from threadline_formats.text.segment import Code, Segment, Translation
from threadline_formats.xliff.dialect import Dialect
from threadline_formats.xliff.memoq import MEMOQ, MemoQ
from threadline_formats.xliff.phrase import PHRASE, Phrase
from threadline_formats.xliff.reading import FileElement, SlotSegments, read_slot
from threadline_formats.xliff.tokens import InlineMarkup
from threadline_formats.xliff.trados import Trados
from threadline_formats.xliff.trados_comments import SDL
from threadline_formats.xliff.units import Stage, TransUnit, outer_scope, units_in
from threadline_formats.xliff.version1 import Version1
from threadline_formats.xliff.version2 import Version2
from threadline_formats.xliff.writing import write_unit
from threadline_formats.xmlfile import XML_LANG, Element, XmlFile, local_name

MAX_LABEL_LENGTH = 32

_TOOLS: dict[str, type[Dialect]] = {SDL: Trados, MEMOQ: MemoQ, PHRASE: Phrase}


def read(path: Path, options: ReadOptions) -> XliffDocument:
    return XliffDocument(read_bytes(path), path.name, options)


class XliffFile:
    """A parsed XLIFF: its tree, dialect and languages."""

    def __init__(self, data: bytes, name: str) -> None:
        self.xml = XmlFile(data, name)
        root = self.xml.root
        if local_name(root) != "xliff":
            raise FormatError(f"{name}: not XLIFF: its root element is <{local_name(root)}>")
        self.elements = list(root.iterchildren("{*}file"))
        if not self.elements:
            raise FormatError(f"{name}: this XLIFF has no <file> element, so no text. Export it again")
        self.dialect = _dialect(root)(root)
        pairs = [self.pair(file) for file in self.elements]
        # Xcode's base export names its source language as the target, which says nothing.
        self.languages = next(filter(_is_bilingual, pairs), pairs[0])

    def pair(self, file: Element) -> tuple[str | None, str | None]:
        """The languages that a `file` element declares."""
        holder = self.dialect.language_holder(file)
        source, target = (holder.get(name, "").strip() or None for name in self.dialect.language_attributes)
        return source, target

    def part(self, file: Element, target_language: str | None = None) -> FileElement:
        pair, usual = self.pair(file), self.languages
        fallback = usual[1] if _is_bilingual(usual) else target_language
        source, target = pair[0] or usual[0], pair[1] if _is_bilingual(pair) else fallback
        differs = not (is_same_language(source, usual[0]) and is_same_language(target, fallback))
        return FileElement(file, target, (source, target) if source and target and differs else None)

    def warnings(self) -> list[str]:
        return [f"{self.xml.name}: {warning}" for warning in self.dialect.warnings]

    def units(self, file: Element) -> Iterator[TransUnit]:
        return units_in(file, outer_scope(self.xml.root, file))


class XliffDocument(Document):
    def __init__(self, data: bytes, name: str, options: ReadOptions) -> None:
        self.file = XliffFile(data, name)
        self._xml, self._dialect, self._data = self.file.xml, self.file.dialect, data
        self._is_cleaned = False
        self.source_language, self.target_language = self.file.languages
        self.segments: list[Segment] = []
        self._entries: list[SlotSegments] = []
        self._read([self.file.part(file, options.target_language) for file in self.file.elements])
        self.warnings = self.file.warnings()

    def write(self, output: Path, translations: Mapping[int, Translation], language: str | None) -> None:
        data = self.to_bytes(translations, language)
        with atomic_write(output) as file:
            file.write(data)

    @collected_rarely()
    def to_bytes(self, translations: Mapping[int, Translation], language: str | None) -> bytes:
        relabelled = [self._set_language(file, language) for file in self.file.elements] if language else []
        if not (translations or any(relabelled) or self._is_cleaned):
            return self._data
        firsts = [entry.first for entry in self._entries]
        due: dict[TransUnit, dict[SlotSegments, dict[int, Translation]]] = {}
        for position in sorted(translations):
            entry = self._entries[bisect_right(firsts, position) - 1]
            of_unit = due.setdefault(entry.slot.unit, {})
            of_unit.setdefault(entry, {})[position - entry.first] = translations[position]
        # What a legacy encoding lacks is written as a reference, which CDATA would show as text.
        is_unicode = (self._xml.root.getroottree().docinfo.encoding or "utf").lower().startswith("utf")
        has_cdata = is_unicode and b"CDATA[" in self._data.replace(b"\0", b"")
        declared = {file: self.file.pair(file)[1] for file in self.file.elements}
        for of_unit in due.values():
            write_unit(self._dialect, of_unit, declared[next(iter(of_unit)).part.element], has_cdata)
        self.warnings = self.file.warnings()
        return self._xml.to_bytes()

    def remove_notes(self) -> int:
        count = sum(len(self._dialect.take_notes(entry.slot)) for entry in self._entries)
        self._is_cleaned |= count > 0
        return count

    def markup(self) -> list[Mapping[Code, InlineMarkup]]:
        """Returns for each segment what the codes of its source stand for."""
        return [coded.markup for entry in self._entries for coded in entry.sources]

    def locks(self) -> list[bool]:
        """Returns for each segment whether it is locked."""
        slots = (entry.slot for entry in self._entries for _ in entry.segments)
        return [self._dialect.standing(slot).stage is Stage.LOCKED for slot in slots]

    @collected_rarely()
    def _read(self, parts: list[FileElement]) -> None:
        dialect = self._dialect
        units = [(part, unit) for part in parts for unit in self.file.units(part.element)]
        names = [_name(unit.element) for _, unit in units]
        uses = Counter(names)
        position, started = 0, None
        for (part, unit), name in zip(units, names, strict=True):
            slots = dialect.slots(unit)
            for number, slot in enumerate(slots, 1):
                position += 1
                if not name or uses[name] > 1:
                    label = f"#{len(self._entries) + 1}"
                else:
                    label = name if len(slots) == 1 else f"{name}.{number}"
                label = dialect.label(slot, position) or label
                if entry := read_slot(dialect, slot, slots, part, label, part is not started):
                    entry.first, started = len(self.segments), part
                    self._entries.append(entry)
                    self.segments += entry.segments

    def _set_language(self, file: Element, language: str) -> bool:
        """Declares the target language, unless the sender did. Returns whether anything changed."""
        pair = self.file.pair(file)
        if _is_bilingual(pair) or is_same_language(pair[1], language):
            return False
        holder = self._dialect.language_holder(file)
        holder.set(self._dialect.language_attributes[1], language)
        for target in holder.iter(self._dialect.prefix + "target"):
            if pair[1] and is_same_language(target.get(XML_LANG), pair[1]):
                target.set(XML_LANG, language)
        return True


def is_same_language(one: str | None, other: str | None) -> bool:
    return languages.parse(one or "") == languages.parse(other or "")


def _is_bilingual(pair: tuple[str | None, str | None]) -> bool:
    return bool(pair[1]) and not is_same_language(*pair)


def _name(unit: Element) -> str:
    for attribute in ("resname", "name", "id"):
        if (name := unit.get(attribute)) and len(name) <= MAX_LABEL_LENGTH:
            return name
    return ""


def _dialect(root: Element) -> type[Dialect]:
    """The dialect that the namespaces show. Extensions mislead."""
    if root.get("version", "").startswith("2") or ":document:2." in str(root.tag):
        return Version2
    for element in (root, *root.iterchildren("{*}file"), next(root.iter("{*}trans-unit"), root)):
        for uri in element.nsmap.values():
            if uri in _TOOLS:
                return _TOOLS[uri]
    return Version1
