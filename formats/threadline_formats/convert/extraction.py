"""A document's paragraphs or cues as sentences, and the sentences put together again."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from threadline_formats.bitext import Bitext, Group, Part, Remark, Row
from threadline_formats.convert.original import record
from threadline_formats.convert.request import Conversion, Report, counted, language_of
from threadline_formats.document import Document, ReadOptions, read_document
from threadline_formats.errors import FormatError
from threadline_formats.text import languages
from threadline_formats.text.segment import Code, Content, Kind, Role, Segment, content, plain
from threadline_formats.text.sentences import split_sentences
from threadline_formats.xliff.export import write_xliff


class Sentence(NamedTuple):
    position: int
    """Of its paragraph or cue in the document."""
    text: Content
    gap: Content
    """The spaces, tabs and line breaks after it."""


def sentences_of(
    segments: Sequence[Segment], language: str | None, as_in_0_1: bool = False
) -> list[Sentence]:
    sentences = []
    for position, segment in enumerate(segments):
        *firsts, last = split_sentences(segment.source, language, as_in_0_1)
        sentences += [Sentence(position, *_without_gap(piece)) for piece in firsts]
        sentences.append(Sentence(position, last, ()))
    return sentences


def _without_gap(piece: Content) -> tuple[Content, Content]:
    text, gap = list(piece), list[str | Code]()
    while _is_gap(text[-1]):
        gap.insert(0, text.pop())
    if isinstance(last := text[-1], str):
        text[-1] = words = last.rstrip()
        gap.insert(0, last[len(words) :])
    return tuple(text), content(gap)


def _is_gap(part: str | Code) -> bool:
    return part.isspace() if isinstance(part, str) else part.role is Role.SINGLE and part.text.isspace()


def rejoined(
    sentences: Sequence[Sentence], targets: Sequence[Content | None], language: str | None
) -> Content:
    """One paragraph. A sentence without a target stays as it was."""
    # Thai and its neighbours have no spaces between words, but do between sentences.
    runs_together = languages.parse(language or "").base in ("zh", "yue", "ja")
    parts: list[str | Code] = []
    for sentence, target in zip(sentences[:-1], targets, strict=False):
        gap = sentence.gap
        if target and all(isinstance(part, str) for part in gap):
            # After a bold lead-in, the space is often inside the tags.
            needs_space = not plain(target)[-1:].isspace()
            gap = () if runs_together else (plain(gap).strip("\u3000") or " " * needs_space,)
        parts += [*(target or sentence.text), *gap]
    return content([*parts, *(targets[-1] or sentences[-1].text)])


def as_segments(sentences: Sequence[Sentence], paragraphs: Sequence[Segment]) -> list[Segment]:
    """Numbered from 1, as a CAT tool numbers them. A cue's time is shared out by length."""
    segments = []
    positions = [-1, *(sentence.position for sentence in sentences), -1]
    for number, (position, text, _) in enumerate(sentences, 1):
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


def place_of(segment: Segment) -> str:
    return f"cue {segment.label}" if segment.kind is Kind.CUE else segment.label


class Extraction(NamedTuple):
    sentences: list[Sentence]
    bitext: Bitext
    warnings: list[str]


def extract(document: Document, path: Path, options: ReadOptions) -> Extraction:
    paragraphs = document.segments
    known = options.source_language or document.source_language
    language, warnings = language_of(path.name, known, paragraphs)
    if options.target_language and languages.parse(language) == languages.parse(options.target_language):
        raise FormatError(f"{path.name}: seems to be in {language} already. Name its language with --from")
    sentences, rows = sentences_of(paragraphs, language), []
    for number, (position, text, _) in enumerate(sentences, 1):
        whole = paragraphs[position]
        # A subtitle file's comments stay at home like a DOCX's; only who speaks is passed on.
        remarks = [Remark(note) for note in whole.notes if note.startswith("Speaker: ")]
        groups = (Group(position + 1, place_of(whole)),)
        rows.append(Row(str(number), [Part(text)], "", groups, remarks, whole.kind is Kind.HEADING))
    bitext = Bitext(path.name, language, options.target_language, rows, [record(path, options)])
    return Extraction(sentences, bitext, warnings)


def to_xliff(request: Conversion) -> Report:
    request.claim_output()
    document = read_document(request.source, request.options)
    _, bitext, warnings = extract(document, request.source, request.options)
    version, count = request.xliff_version or "1.2", len(bitext.rows)
    write_xliff(request.output, [bitext], version, request.copy_source)
    summary = (
        f"{counted(count, 'segment')}, XLIFF {version}. Keep {request.source.name} unchanged for merging"
    )
    return Report(request.output, count, summary, [*warnings, *document.warnings])
