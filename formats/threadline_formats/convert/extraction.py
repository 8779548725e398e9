"""A document as an XLIFF or TMX of its sentences, with or without translations."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from threadline_formats.bitext import Bitext, Group, Part, Remark, Row
from threadline_formats.convert.original import record
from threadline_formats.convert.places import PlacedSentence, find_sentences, uncut
from threadline_formats.convert.request import PLAIN_XLIFF, Conversion, Report
from threadline_formats.document import TMX, Document, ReadOptions, format_of, read_document
from threadline_formats.errors import FormatError
from threadline_formats.file_languages import known_or_guessed
from threadline_formats.text import languages
from threadline_formats.text.segment import Kind, Origin, Segment, Status, Translation, plain
from threadline_formats.tmx.export import NewUnit, write_tmx
from threadline_formats.tmx.provenance import MACHINE_AUTHOR
from threadline_formats.xliff.export import STAGES, require_version, write_xliff
from threadline_formats.xliff.units import OwnNote, Stage

_EXISTING = {
    Status.OPEN: Stage.NEW,
    Status.DRAFT: Stage.MACHINE,
    Status.TRANSLATED: Stage.CONFIRMED,
    Status.PROTECTED: Stage.LOCKED,
}


class Extraction(Document):
    """A document cut into sentences, to be written as `output`: an XLIFF that merges back, or a TMX.

    `options` are those that `document` was read with, and hold its resolved languages.
    """

    def __init__(
        self, document: Document, path: Path, output: Path, options: ReadOptions, version: str
    ) -> None:
        kind = format_of(path)
        drafts = (*PLAIN_XLIFF, *TMX.suffixes) if kind.is_extracted else ()
        if output.suffix.lower() not in drafts:
            raise FormatError(
                f"{path.name}: its translation can be {' '.join(kind.output_suffixes(path) + drafts)}, not"
                f" {output.name}. For other formats use threadline convert afterwards"
            )
        require_version(output.name, version)
        language, warnings = known_or_guessed(path, options.source_language, document)
        if languages.parse(language) == languages.parse(options.target_language or ""):
            raise FormatError(
                f"{path.name}: seems to be in {language} already. Name its language with --from"
            )
        paragraphs = document.segments
        sentences = find_sentences(paragraphs, language, uncut(paragraphs) if kind.is_bilingual else {})
        rows = [_row(number, sentence, document) for number, sentence in enumerate(sentences, 1)]
        remarks = [record(path, options, sentences)]
        self.bitext = Bitext(path.name, language, options.target_language, rows, remarks)
        self.segments, self.warnings = _segments(sentences, paragraphs), [*document.warnings, *warnings]
        self._version = version

    def write(self, output: Path, translations: Mapping[int, Translation], language: str | None) -> None:
        bitext = self.bitext
        rows = [_translated(row, translations.get(position)) for position, row in enumerate(bitext.rows)]
        if output.suffix.lower() in TMX.suffixes:
            write_tmx(output, map(_unit, rows), bitext.source_language, bitext.target_language or "")
        else:
            write_xliff(output, [replace(bitext, rows=rows)], self._version)


def to_xliff(request: Conversion) -> Report:
    request.claim_output()
    document = read_document(request.source, request.options)
    source, target, warnings = request.languages(document.languages)
    options = replace(request.options, source_language=source, target_language=target)
    extraction = Extraction(document, request.source, request.output, options, request.xliff_version or "1.2")
    report = request.write_xliff([extraction.bitext], [*warnings, *extraction.warnings])
    return replace(report, summary=f"{report.summary}. Keep {request.source.name} unchanged for merging")


def place_of(segment: Segment) -> str:
    return f"cue {segment.label}" if segment.kind is Kind.CUE else segment.label


def _row(number: int, sentence: PlacedSentence, document: Document) -> Row:
    whole = document.segments[sentence.position]
    return Row(
        str(number),
        [Part(sentence.text, () if whole.status is Status.OPEN else whole.target, _EXISTING[whole.status])],
        groups=(Group(sentence.position + 1, place_of(whole)),),
        remarks=[*map(Remark, document.shared_notes(sentence.position))],
        kind=whole.kind,
    )


def _segments(sentences: Sequence[PlacedSentence], paragraphs: Sequence[Segment]) -> list[Segment]:
    """The sentences as segments, numbered from 1 as in a CAT tool. A cue's time is shared out by length."""
    segments = []
    positions = [-1, *(sentence.position for sentence in sentences), -1]
    for number, (position, _, text, _) in enumerate(sentences, 1):
        whole = paragraphs[position]
        seconds = whole.seconds and whole.seconds * len(plain(text)) / max(1, len(plain(whole.source)))
        segments.append(
            replace(
                whole,
                source=text,
                label=str(number),
                starts_section=whole.starts_section and positions[number - 1] != position,
                continues=whole.continues and positions[number + 1] != position,
                seconds=seconds,
            )
        )
    return segments


def _translated(row: Row, translation: Translation | None) -> Row:
    if not translation:
        return row
    origin, percent = translation.origin, translation.percent
    percent = {Origin.MEMORY: percent or 100, Origin.REPAIRED: percent}.get(origin)
    notes = [OwnNote(flag, is_flag=True) for flag in translation.flags]
    if translation.note:
        notes.append(OwnNote(translation.note))
    return row._replace(
        parts=[Part(row.source, translation.target, STAGES[origin], percent)], own_notes=notes
    )


def _unit(row: Row) -> NewUnit:
    [part] = row.parts
    author = MACHINE_AUTHOR if part.stage in (Stage.MACHINE, Stage.FUZZY) else ""
    notes, own = [remark.text for remark in row.remarks], [f"{n.author}: {n.text}" for n in row.own_notes]
    return NewUnit(part.source, part.target, author, row.id, notes=notes, target_notes=own)
