"""A DOCX or subtitle file whose translation is written as an XLIFF or TMX draft."""

from __future__ import annotations

import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from threadline_formats.bitext import Bitext, squeezed
from threadline_formats.convert.extraction import as_segments, extract
from threadline_formats.convert.kinds import PLAIN_XLIFF, kind_of
from threadline_formats.document import Document, ReadOptions, read_document
from threadline_formats.errors import FormatError
from threadline_formats.text.segment import Code, Segment, Translation, codes
from threadline_formats.tmx.export import NewUnit, write_tmx
from threadline_formats.xliff.document import XliffDocument
from threadline_formats.xliff.export import xliff_bytes


def as_bilingual(
    document: Document,
    input_path: Path,
    output_path: Path,
    source_language: str | None,
    target_language: str,
    xliff_version: str = "1.2",
    options: ReadOptions | None = None,
) -> Document:
    """`options` are those that `document` was read with, which the XLIFF records for merging."""
    suffix, has_drafts = output_path.suffix.lower(), kind_of(input_path) in ("docx", "subtitles")
    if not has_drafts or suffix not in (*PLAIN_XLIFF, ".tmx"):
        drafts = f", or a draft in {' '.join(PLAIN_XLIFF)} .tmx" * has_drafts
        raise FormatError(
            f"{input_path.name}: its translation can be {input_path.suffix}{drafts}, but not"
            f" {suffix or 'a file without an extension'}. For other formats use threadline convert afterwards"
        )
    options = replace(
        options or ReadOptions(), source_language=source_language, target_language=target_language
    )
    sentences, bitext, warnings = extract(document, input_path, options)
    if suffix == ".tmx":
        carrier = _empty_tmx(bitext, output_path.name, target_language)
    else:
        carrier = XliffDocument(
            xliff_bytes(output_path.name, [bitext], xliff_version), output_path.name, options
        )
    return _BilingualDraft(
        carrier, as_segments(sentences, document.segments), [*document.warnings, *warnings]
    )


def _empty_tmx(bitext: Bitext, name: str, target_language: str) -> Document:
    entries = (
        NewUnit(row.parts[0].source, id=row.id, notes=[r.text for r in row.remarks]) for row in bitext.rows
    )
    with tempfile.TemporaryDirectory() as folder:
        write_tmx(Path(folder, name), entries, bitext.source_language, target_language)
        return read_document(Path(folder, name), ReadOptions(bitext.source_language, target_language))


class _BilingualDraft:
    """The carrier, an untranslated XLIFF or TMX, does the writing.

    Its own segments know less than the document's (a cue's time, which codes are fixed), so the model
    gets the document's, except where the carrier reads a sentence differently, as it does HTML.
    """

    def __init__(self, carrier: Document, sentences: Sequence[Segment], warnings: Sequence[str]) -> None:
        self._carrier, self._warnings = carrier, warnings
        self.source_language, self.target_language = carrier.source_language, carrier.target_language
        self.segments: list[Segment] = []
        self._codes: dict[int, dict[Code, Code]] = {}
        for position, read in enumerate(carrier.segments):
            number, is_piece, _ = read.label.partition("/")
            sentence = sentences[int(number) - 1]
            ours, theirs = codes(sentence.source), codes(read.source)
            is_whole = not is_piece and squeezed(read.source) == squeezed(sentence.source)
            if is_whole and [code.role for code in ours] == [code.role for code in theirs]:
                self._codes[position] = dict(zip(ours, theirs, strict=True))
                self.segments.append(sentence)
            else:
                self.segments.append(replace(sentence, source=read.source, label=read.label, seconds=None))

    @property
    def warnings(self) -> Sequence[str]:
        return [*self._warnings, *self._carrier.warnings]

    def memories(self, folder: Path) -> Sequence[Path]:
        return ()

    def remove_notes(self) -> int:
        return self._carrier.remove_notes()

    def write(self, output: Path, translations: Mapping[int, Translation], language: str | None) -> None:
        recoded = {}
        for position, translation in translations.items():
            same = self._codes.get(position, {})
            target = (part if isinstance(part, str) else same.get(part, part) for part in translation.target)
            recoded[position] = replace(translation, target=tuple(target))
        self._carrier.write(output, recoded, language)
