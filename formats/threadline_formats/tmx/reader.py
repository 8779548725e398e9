"""A TMX file as a stream of units."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path

from lxml import etree

from threadline_formats.errors import FormatError
from threadline_formats.tmx.inline import read_pair
from threadline_formats.tmx.marks import has_marks, read_marks
from threadline_formats.tmx.stream import TmxStream, unit_spans
from threadline_formats.tmx.variants import choose, language_of, seg_of
from threadline_formats.units import Tally, Unit, is_blank
from threadline_formats.xmlfile import Element


def read_units(path: Path, source_language: str, target_language: str, tally: Tally) -> Iterator[Unit]:
    with path.open("rb") as file:
        stream = TmxStream(file, path.name)
        for run in _sound_runs(stream, tally):
            yield from _units(run, source_language, target_language, stream.has_text_tags, tally)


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
    run: Element, source_language: str, target_language: str, has_text_tags: bool, tally: Tally
) -> Iterator[Unit]:
    """This loop runs for each of a million units, so what it can ask once about the run, it does."""
    is_marked = has_marks(run)
    met: list[str] = []
    for unit, group in groupby(run.iter("{*}tuv"), Element.getparent):
        variants = list(group)
        languages = tuple(map(language_of, variants))
        met += languages
        source, targets, is_other_region = choose(languages, source_language, target_language)
        if source is None or unit is None:
            continue
        for target in targets:
            source_seg, target_seg = seg_of(variants[source]), seg_of(variants[target])
            if source_seg is None or target_seg is None:
                tally.broken += 1
                continue
            text, translation = read_pair(source_seg, target_seg, has_text_tags)
            if is_blank(text) or is_blank(translation):
                continue
            if is_marked:
                is_reviewed, *rest = read_marks(unit, variants[source], variants[target])
                yield Unit(text, translation, is_reviewed, is_other_region, *rest)
            else:
                yield Unit(text, translation, True, is_other_region)
    tally.languages.update(filter(None, met))
