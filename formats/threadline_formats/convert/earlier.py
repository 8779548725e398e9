"""XLIFF that an earlier release made of a document, with other sentence ends and placeholders."""

from __future__ import annotations

from collections.abc import Sequence

from threadline_formats.convert.bitext import Native, Part, Row, squeezed
from threadline_formats.convert.extraction import Sentence, sentences_of
from threadline_formats.placeholders import placeholders_in, protect, spelled_out
from threadline_formats.segment import Segment, codes


def with_todays_placeholders(row: Row) -> Row:
    """In the target they become text, which merging turns into the original's codes."""
    had = [text for part in row.parts for text in placeholders_in(part.source)]
    parts, last_id = [], max((code.id for code in row.source_natives), default=0)
    for part in row.parts:
        source = protect(spelled_out(part.source), last_id + 1)
        last_id = max([last_id, *(code.id for code in codes(source))])
        parts.append(Part(source, spelled_out(part.target), part.stage))
    if not all(had) or had == [text for part in parts for text in placeholders_in(part.source)]:
        return row
    natives = {code: row.source_natives.get(code, Native()) for part in parts for code in codes(part.source)}
    return row._replace(parts=parts, source_natives=natives)


def sentences_like(rows: Sequence[Row], segments: Sequence[Segment], language: str | None) -> list[Sentence]:
    """The original's sentences, by whichever release's boundaries the rows have."""
    given = {"".join(squeezed(part.source) for part in row.parts) for row in rows}

    def missing(sentences: Sequence[Sentence]) -> int:
        return sum(squeezed(sentence.text) not in given for sentence in sentences)

    todays = sentences_of(segments, language)
    return (
        min(todays, sentences_of(segments, language, as_in_0_1=True), key=missing)
        if missing(todays)
        else todays
    )
