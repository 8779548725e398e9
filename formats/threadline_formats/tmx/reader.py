"""A TMX file as a stream of units."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from lxml import etree

from threadline_formats.errors import FormatError
from threadline_formats.segment import plain
from threadline_formats.tmx.inline import read_segs
from threadline_formats.tmx.marks import read_marks
from threadline_formats.tmx.stream import TmxStream, unit_spans
from threadline_formats.tmx.variants import choose, language_of, seg_of
from threadline_formats.units import Tally, Unit
from threadline_formats.xmlfile import Element


def read_units(path: Path, source_language: str, target_language: str, tally: Tally) -> Iterator[Unit]:
    with path.open("rb") as file:
        stream = TmxStream(file, path.name)
        for run in _sound_runs(stream, tally):
            for unit in run.iterchildren("{*}tu"):
                yield from _units(unit, source_language, target_language, stream.has_text_tags, tally)


def read_languages(path: Path, is_thorough: bool) -> tuple[str | None, Counter[str]]:
    tally = Tally()
    with path.open("rb") as file:
        stream = TmxStream(file, path.name)
        for run in _sound_runs(stream, tally):
            tally.languages.update(filter(None, map(language_of, run.iter("{*}tuv"))))
            if not is_thorough:
                break
    return stream.source_language, tally.languages


def _sound_runs(stream: TmxStream, tally: Tally) -> Iterator[Element]:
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
    unit: Element, source_language: str, target_language: str, has_text_tags: bool, tally: Tally
) -> Iterator[Unit]:
    variants = list(unit.iterchildren("{*}tuv"))
    languages = tuple(map(language_of, variants))
    tally.languages.update(filter(None, languages))
    choice = choose(languages, source_language, target_language)
    if choice.source is None:
        return
    source = variants[choice.source]
    for position in choice.targets:
        source_seg, target_seg = seg_of(source), seg_of(variants[position])
        if source_seg is None or target_seg is None:
            tally.broken += 1
            continue
        coded = read_segs(source_seg, target_seg, has_text_tags)
        if plain(coded.source).strip() and plain(coded.target).strip():
            is_reviewed, *rest = read_marks(unit, source, variants[position])
            yield Unit(coded.source, coded.target, is_reviewed, choice.is_other_region, *rest)
