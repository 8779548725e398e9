"""Two files as a memory of aligned units."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

from threadline_formats.align.aligner import align
from threadline_formats.align.sentences import Sentence, joined, pieces_of
from threadline_formats.convert.request import Report, counted
from threadline_formats.document import Document, ReadOptions, format_of, read_document
from threadline_formats.errors import FormatError
from threadline_formats.file_languages import known_or_guessed, resolve_languages
from threadline_formats.text import languages
from threadline_formats.text.codes import trim_breaks
from threadline_formats.text.segment import Content, content, plain
from threadline_formats.tmx.export import NewUnit, write_tmx
from threadline_formats.tmx.provenance import ALIGNER_AUTHOR
from threadline_formats.tmx.tags import Tag, to_codes

DEFAULT_CONFIDENCE = 90
CONFIDENCE_PROPERTY = "x-alignment-confidence"
# A longer sentence that is the same on both sides was left untranslated.
_LONGEST_NAME_WORDS = 4
_FEW_PAIRED = 0.5


def align_to_tmx(
    source: Path, target: Path, output: Path, options: ReadOptions, min_confidence: int | None = None
) -> Report:
    least = DEFAULT_CONFIDENCE if min_confidence is None else min_confidence
    if not 50 < least <= 100:
        raise FormatError(f"{output.name}: the confidence is a percentage from 51 to 100, not {least}")
    if output.suffix.lower() != ".tmx":
        raise FormatError(f"{output.name}: an alignment is written as TMX. Name a .tmx file")
    documents = _read(source, options), _read(target, options)
    known = resolve_languages(source, documents[0].languages, options.source_language).source
    from_code, warnings = known_or_guessed(source, known, documents[0])
    known = resolve_languages(target, documents[1].languages, options.target_language).source
    to_code, more = known_or_guessed(target, known, documents[1], "--to")
    if languages.parse(from_code) == languages.parse(to_code):
        raise FormatError(f"{target.name}: seems to be in {to_code}, like {source.name}. Add --from and --to")
    sources, targets = (
        pieces_of(document.segments, code, document.times)
        for document, code in zip(documents, (from_code, to_code), strict=True)
    )
    entries, paired = [], 0
    for bead in align(sources, targets):
        percent = round(100 * bead.confidence)
        ours = _tagged(sources[bead.source : bead.source_end], from_code)
        one, other, _ = to_codes(ours, _tagged(targets[bead.target : bead.target_end], to_code))
        if percent >= least and not _is_untranslated(one, other):
            entries.append(
                NewUnit(one, other, ALIGNER_AUTHOR, properties={CONFIDENCE_PROPERTY: str(percent)})
            )
            paired += bead.source_end - bead.source
    if not entries:
        raise FormatError(f"{target.name}: no sentence of it could be paired with one of {source.name}")
    if paired < _FEW_PAIRED * min(len(sources), len(targets)):
        more.append(f"Few sentences were paired. Check that {target.name} translates {source.name}")
    count = write_tmx(output, entries, from_code, to_code)
    summary = (
        f"{counted(count, 'pair')}, {from_code} to {to_code}. Withheld as doubtful or without a counterpart:"
        f" {len(sources) - paired:,} of {counted(len(sources), 'source sentence')}"
    )
    return Report(output, count, summary, [*warnings, *more])


def _read(path: Path, options: ReadOptions) -> Document:
    if format_of(path).is_bilingual:
        raise FormatError(
            f"{path.name}: align takes files in one language. For others see threadline convert"
        )
    return read_document(path, ReadOptions(None, None, options.encoding, options.comments, options.hidden))


def _tagged(pieces: Sequence[Sentence], language: str) -> list[str | Tag]:
    """The sentences as one text whose codes pair by kind, since the two files number theirs apart."""
    lead, core, _ = trim_breaks(joined([piece.text for piece in pieces], language))
    return [
        part if isinstance(part, str) else Tag(part.role, part.id, None, part.text, part.kind, part.text)
        for part in content((*lead, *core))
    ]


def _is_untranslated(source: Content, target: Content) -> bool:
    words = plain(source).split()
    return len(words) > _LONGEST_NAME_WORDS and words == plain(target).split()
