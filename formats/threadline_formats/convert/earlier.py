"""What an earlier release made of a document, with other sentence ends, placeholders and cue numbers."""

from __future__ import annotations

import re
from collections.abc import Container, Sequence

from threadline_formats.bitext import Native, Part, Row, squeezed
from threadline_formats.convert.extraction import Sentence, sentences_of
from threadline_formats.text.placeholders import placeholders_in, protect, spelled_out
from threadline_formats.text.segment import Content, Segment, codes, content

_LAST_NUMBER = re.compile(r"#?(?<!\d)(\d+)[.):。]?\s*$")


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


def without_cue_number(source: Content, target: Content, cues: Container[str]) -> tuple[Content, Content]:
    """0.1 read an untidy SRT cue number as the end of the cue before. `cues` are today's, squeezed."""
    bare, number = _cut_number(source)
    if not number or squeezed(source) in cues or squeezed(bare) not in cues:
        return source, target
    bare_target, its_number = _cut_number(target)
    is_there = its_number == number and squeezed(target).count(number) > squeezed(bare).count(number)
    return bare, bare_target if is_there else target


def _cut_number(text: Content) -> tuple[Content, str]:
    if text and isinstance(last := text[-1], str) and (found := _LAST_NUMBER.search(last)):
        return content([*text[:-1], last[: found.start()].rstrip()]), found[1]
    return text, ""


def with_todays_cues(rows: Sequence[Row], sentences: Sequence[Sentence]) -> list[Row]:
    cues = {"", *(squeezed(sentence.text) for sentence in sentences)}
    return [
        row._replace(parts=[Part(*without_cue_number(p.source, p.target, cues), p.stage) for p in row.parts])
        if len(row.parts) == 1
        else row
        for row in rows
    ]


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
