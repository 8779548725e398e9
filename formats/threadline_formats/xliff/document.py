"""An XLIFF file as a `Document`."""

from __future__ import annotations

from bisect import bisect_right
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path

from threadline_formats.document import ReadOptions
from threadline_formats.errors import FormatError
from threadline_formats.files import atomic_write
from threadline_formats.garbage import collected_rarely
from threadline_formats.text import languages
from threadline_formats.text.segment import Segment, Translation
from threadline_formats.xliff.dialect import Dialect
from threadline_formats.xliff.memoq import MEMOQ, MemoQ
from threadline_formats.xliff.phrase import PHRASE, Phrase
from threadline_formats.xliff.reading import FileElement, SlotSegments, read_slot
from threadline_formats.xliff.trados import Trados
from threadline_formats.xliff.trados_comments import SDL
from threadline_formats.xliff.units import TransUnit, outer_scope, units_in
from threadline_formats.xliff.version1 import Version1
from threadline_formats.xliff.version2 import Version2
from threadline_formats.xliff.writing import write_unit
from threadline_formats.xmlfile import XML_LANG, Element, XmlFile, local_name

MAX_LABEL_LENGTH = 32

_TOOLS: dict[str, type[Dialect]] = {SDL: Trados, MEMOQ: MemoQ, PHRASE: Phrase}


class XliffDocument:
    def __init__(self, data: bytes, name: str, options: ReadOptions) -> None:
        self._xml = XmlFile(data, name)
        self._data = data
        self._is_cleaned = False
        root = self._xml.root
        if local_name(root) != "xliff":
            raise FormatError(f"{name}: not XLIFF: its root element is <{local_name(root)}>")
        self._files = list(root.iterchildren("{*}file"))
        if not self._files:
            raise FormatError(f"{name}: this XLIFF has no <file> element, so no text. Export it again")
        self._dialect = _dialect(root)(root)
        pairs = [self._pair(file) for file in self._files]
        # Xcode's base export names its source language as the target, which says nothing.
        self.source_language, self.target_language = next(filter(_is_bilingual, pairs), pairs[0])
        self.segments: list[Segment] = []
        self._entries: list[SlotSegments] = []
        self._read([self._part(file, options) for file in self._files])

    @property
    def warnings(self) -> Sequence[str]:
        return [f"{self._xml.name}: {warning}" for warning in self._dialect.warnings]

    def memories(self, folder: Path) -> Sequence[Path]:
        return []

    def write(self, output: Path, translations: Mapping[int, Translation], language: str | None) -> None:
        data = self.to_bytes(translations, language)
        with atomic_write(output) as file:
            file.write(data)

    @collected_rarely()
    def to_bytes(self, translations: Mapping[int, Translation], language: str | None) -> bytes:
        relabelled = [self._set_language(file, language) for file in self._files] if language else []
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
        declared = {file: self._pair(file)[1] for file in self._files}
        for of_unit in due.values():
            write_unit(self._dialect, of_unit, declared[next(iter(of_unit)).part.element], has_cdata)
        return self._xml.to_bytes()

    def remove_notes(self) -> int:
        count = sum(len(self._dialect.take_notes(entry.slot)) for entry in self._entries)
        self._is_cleaned |= count > 0
        return count

    def _pair(self, file: Element) -> tuple[str | None, str | None]:
        holder = self._dialect.language_holder(file)
        source, target = (holder.get(name, "").strip() or None for name in self._dialect.language_attributes)
        return source, target

    def _part(self, file: Element, options: ReadOptions) -> FileElement:
        pair = self._pair(file)
        usual = (self.source_language, self.target_language)
        fallback = self.target_language if _is_bilingual(usual) else options.target_language
        source, target = pair[0] or self.source_language, pair[1] if _is_bilingual(pair) else fallback
        differs = not (is_same_language(source, usual[0]) and is_same_language(target, fallback))
        return FileElement(file, target, (source, target) if source and target and differs else None)

    @collected_rarely()
    def _read(self, parts: list[FileElement]) -> None:
        root, dialect = self._xml.root, self._dialect
        units = [(p, unit) for p in parts for unit in units_in(p.element, outer_scope(root, p.element))]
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
        """A target language that the file declares is its sender's, and keeps their spelling."""
        pair = self._pair(file)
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
    """By namespace, since extensions mislead."""
    if root.get("version", "").startswith("2") or ":document:2." in str(root.tag):
        return Version2
    for element in (root, *root.iterchildren("{*}file"), next(root.iter("{*}trans-unit"), root)):
        for uri in element.nsmap.values():
            if uri in _TOOLS:
                return _TOOLS[uri]
    return Version1
