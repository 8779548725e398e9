"""A TMX file as a document: each unit is a segment, and its translation is a variant of that unit."""

from __future__ import annotations

import codecs
import shutil
import tempfile
import weakref
from collections.abc import Iterator, Mapping
from datetime import UTC, datetime
from pathlib import Path
from typing import BinaryIO

from lxml import etree

from threadline_formats.document import Document, ReadOptions
from threadline_formats.errors import FormatError, Remedy
from threadline_formats.staging import atomic_write
from threadline_formats.text.languages import Fit, fit
from threadline_formats.text.segment import Segment, Translation
from threadline_formats.tmx.editing import Edit, is_our_note, remove, segment_of, translate
from threadline_formats.tmx.stream import TmxStream, unit_spans
from threadline_formats.tmx.variants import language_of
from threadline_formats.units import implied_source, listed
from threadline_formats.xmlfile import Element, ill_formed


class TmxDocument(Document):
    """A TMX file without its tree: writing streams it again, and copies as text each unit that stays."""

    def __init__(self, path: Path, options: ReadOptions) -> None:
        self._name = path.name
        self._copy = _private_copy(path)
        weakref.finalize(self, self._copy.close)
        self.segments: list[Segment] = []
        self.warnings: list[str] = []
        self._units: list[int] = []
        self._note_count, self._drops_notes = 0, False
        self.source_language, self.target_language = self._languages(options)
        self._read_segments(options.target_language or self.target_language)

    def remove_notes(self) -> int:
        self._drops_notes = True
        return self._note_count

    def write(self, output: Path, translations: Mapping[int, Translation], language: str | None) -> None:
        language = language or self.target_language
        if translations and not language:
            raise FormatError(f"{self._name}: name the language of the translations with --to")
        stream = self._stream()
        now = datetime.now(UTC).strftime("%Y%m%dT%H%M%SZ")
        edit = Edit(self.source_language, language or "", stream.has_text_tags, now)
        by_unit = {self._units[position]: translation for position, translation in translations.items()}
        encoder = codecs.getincrementalencoder(stream.encoding)("xmlcharrefreplace")
        with atomic_write(output) as file:
            for text in self._edited(stream, by_unit, edit):
                file.write(encoder.encode(text))
            file.write(encoder.encode(stream.tail, final=True))

    def _edited(self, stream: TmxStream, by_unit: Mapping[int, Translation], edit: Edit) -> Iterator[str]:
        yield stream.head
        number = 0
        for run in stream.runs():
            copied = 0
            for start, end in unit_spans(run):
                number += 1
                if number not in by_unit and not self._drops_notes:
                    continue
                holder = stream.parse(run[start:end])
                notes = [*filter(is_our_note, holder.iter("{*}note"))] if self._drops_notes else []
                for note in notes:
                    remove(note)
                if number in by_unit:
                    translate(holder[0], by_unit[number], edit)
                if notes or number in by_unit:
                    yield run[copied:start] + stream.spell(holder)
                    copied = end
            yield run[copied:]

    def _stream(self) -> TmxStream:
        self._copy.seek(0)
        return TmxStream(self._copy, self._name)

    def _languages(self, options: ReadOptions) -> tuple[str | None, str | None]:
        """The source language, and as the target the only other one, unless a target is asked for."""
        source, target = options.source_language, options.target_language
        if source and target:
            return source, None
        stream = self._stream()
        variants = (variant for unit in whole_units(stream, self._name) for variant in unit.iter("{*}tuv"))
        present = [*filter(None, dict.fromkeys(map(language_of, variants)))]
        source = source or implied_source(stream.source_language, present, target)
        if not source and not target:
            source = next(iter(present), None)
        if not source and present:
            raise FormatError(f"{self._name}: has {listed(present)}", Remedy.NAME_SOURCE)
        others = {
            code.lower(): code for code in reversed(present) if source and fit(code, source) is not Fit.SAME
        }
        return source, next(iter(others.values())) if len(others) == 1 and not target else None

    def _read_segments(self, target_language: str | None) -> None:
        stream, number = self._stream(), 0
        languages: dict[str, None] = {}
        for number, unit in enumerate(whole_units(stream, self._name), 1):
            self._note_count += sum(map(is_our_note, unit.iter("{*}note")))
            languages |= dict.fromkeys(map(language_of, unit.iter("{*}tuv")))
            if segment := segment_of(
                unit, number, self.source_language, target_language, stream.has_text_tags
            ):
                self.segments.append(segment)
                self._units.append(number)
        if number and not self.segments:
            raise FormatError(
                f"{self._name}: has no text in {self.source_language}. Its languages are {listed(languages)}"
            )
        if left := number - len(self.segments):
            self.warnings.append(
                f"{self._name}: {left:,} of {number:,} units have no {self.source_language} text"
                " and stay as they are"
            )


def whole_units(stream: TmxStream, name: str) -> Iterator[Element]:
    """Every unit of the file. A broken one is refused with its line, and never skipped."""
    lines = 0
    for run in stream.runs():
        try:
            holder = stream.parse(run)
        except etree.XMLSyntaxError as error:
            error.lineno = (error.lineno or 1) + stream.head.count("\n") + lines
            raise ill_formed(name, error) from error
        lines += run.count("\n")
        yield from holder.iter("{*}tu")
    stream.check_tail(lines)


def _private_copy(path: Path) -> BinaryIO:
    """A copy to read from, since a CAT tool may save the memory during a job and shift every unit."""
    try:
        with path.open("rb") as file:
            copy = tempfile.TemporaryFile()  # noqa: SIM115  (closed with the document)
            shutil.copyfileobj(file, copy)
    except OSError as error:
        raise FormatError(f"{path}: cannot be read: {error.strerror}") from error
    return copy
