"""A TMX file as a stream of units."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

from lxml import etree

from threadline_formats.errors import FormatError
from threadline_formats.tmx.inline import read_pair
from threadline_formats.tmx.provenance import Marks, has_marks, read_marks
from threadline_formats.tmx.stream import TmxStream, unit_spans
from threadline_formats.tmx.variants import choose, language_of, seg_of
from threadline_formats.units import ReadCounts, Unit
from threadline_formats.xmlfile import Element

_LANGUAGES = etree.XPath("tu/tuv/@xml:lang", smart_strings=False)
_IS_BILINGUAL = etree.XPath("count(tu/tuv[2]) * 2 = $n and count(tu/tuv) = $n and count(tu/tuv/seg[1]) = $n")
_UNMARKED = Marks()


def read_units(path: Path, source_language: str, target_language: str, tally: ReadCounts) -> Iterator[Unit]:
    with path.open("rb") as file:
        stream = TmxStream(file, path.name)
        for run in _sound_runs(stream, tally):
            yield from _units(run, source_language, target_language, stream.has_text_tags, tally)


def read_languages(path: Path, is_thorough: bool) -> tuple[str | None, Counter[str]]:
    tally = ReadCounts()
    with path.open("rb") as file:
        stream = TmxStream(file, path.name)
        for run in _sound_runs(stream, tally):
            tally.languages.update(filter(None, map(language_of, run.iter("{*}tuv"))))
            if not is_thorough:
                break
    return stream.source_language, tally.languages


def _sound_runs(stream: TmxStream, tally: ReadCounts) -> Iterator[Element]:
    for run in stream.runs():
        try:
            yield stream.parse(run)
        except etree.XMLSyntaxError:
            for start, end in unit_spans(run):
                try:
                    yield stream.parse(run[start:end])
                except etree.XMLSyntaxError:
                    tally.broken += 1
    try:
        stream.check_tail()
    except FormatError:
        tally.is_cut_short = True


def _units(
    run: Element, source_language: str, target_language: str, has_text_tags: bool, tally: ReadCounts
) -> Iterator[Unit]:
    is_marked = has_marks(run)
    for languages, segs in _stretches(run):
        width = len(languages)
        for language in filter(None, languages):
            tally.languages[language] += len(segs) // width
        source, targets, is_other_region = choose(languages, source_language, target_language)
        if source is None:
            continue
        for target in targets:
            for source_seg, target_seg in zip(segs[source::width], segs[target::width], strict=True):
                if source_seg is None or target_seg is None:
                    tally.broken += 1
                elif pair := read_pair(source_seg, target_seg, has_text_tags):
                    marks = read_marks(source_seg, target_seg) if is_marked else _UNMARKED
                    yield Unit(pair[0], pair[1], marks[0], is_other_region, marks[1], marks[2], marks[3])


def _stretches(run: Element) -> Iterator[tuple[tuple[str, ...], Sequence[Element | None]]]:
    """Languages, and the `seg` elements of one or more units that have just those variants in that order.

    Nearly every run is one stretch. To ask that once, not unit by unit, halves the time of reading.
    """
    languages, segs = _LANGUAGES(run), list(run.iter("{*}seg"))
    first = tuple(languages[:2])
    if (
        len(segs) == len(languages)
        and languages == [*first] * (len(segs) // 2)
        and _IS_BILINGUAL(run, n=len(segs))
    ):
        yield first, segs
        return
    for unit in run.iterchildren("{*}tu"):
        variants = list(unit.iterchildren("{*}tuv"))
        yield tuple(map(language_of, variants)), [*map(seg_of, variants)]
