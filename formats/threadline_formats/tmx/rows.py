"""A TMX file's units as rows, from which an XLIFF can be made."""

from __future__ import annotations

from collections.abc import Container, Iterator
from pathlib import Path

from threadline_formats.bitext import Native, Part, Remark, Row
from threadline_formats.text.segment import Code, Content, codes, content
from threadline_formats.tmx.document import whole_units
from threadline_formats.tmx.editing import segment_of
from threadline_formats.tmx.inline import read_segs
from threadline_formats.tmx.provenance import read_marks
from threadline_formats.tmx.stream import TmxStream
from threadline_formats.tmx.variants import choose, language_of, seg_of
from threadline_formats.xliff.units import Stage


def read_rows(path: Path, source: str, target: str | None) -> Iterator[Row | None]:
    """A row for each unit, or None where the unit has no text in the source language."""
    with path.open("rb") as file:
        stream = TmxStream(file, path.name)
        for number, unit in enumerate(whole_units(stream, path.name), 1):
            segment = segment_of(unit, number, source, target, stream.has_text_tags)
            variants = list(unit.iterchildren("{*}tuv"))
            choice = choose(tuple(map(language_of, variants)), source, target)
            if not segment or choice.source is None or (seg := seg_of(variants[choice.source])) is None:
                yield None
                continue
            stage = Stage.NEW
            if segment.target and (other := seg_of(variants[choice.targets[0]])) is not None:
                stage = Stage.CONFIRMED if read_marks(seg, other).is_reviewed else Stage.MACHINE
            tags = read_segs(seg, None, stream.has_text_tags).tags
            natives = {
                c: Native(data=t.native) for c, t in tags.items() if t.element is not None or not t.text
            }
            elements = {*natives, *(code for code in codes(segment.target) if not code.text)}
            part = Part(_spelled_out(segment.source, natives), _spelled_out(segment.target, elements), stage)
            yield Row(segment.label, [part], remarks=[*map(Remark, segment.notes)], source_natives=natives)


def _spelled_out(text: Content, elements: Container[Code]) -> Content:
    """The text with each code that is not among `elements` as the text that it was read from."""
    return content(part if isinstance(part, str) or part in elements else part.text for part in text)
