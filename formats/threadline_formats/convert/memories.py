"""Conversions to and from translation memories."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from itertools import chain, repeat

from threadline_formats.bitext import (
    NO_NATIVES,
    Bitext,
    Native,
    Natives,
    Part,
    Remark,
    Row,
    squeezed,
)
from threadline_formats.convert.request import Conversion, Report, counted
from threadline_formats.document import SUFFIXES, Document, ReadOptions, read_document
from threadline_formats.errors import FormatError, Remedy
from threadline_formats.text import languages
from threadline_formats.text.segment import Code, Content, Status, content, has_words, plain
from threadline_formats.tmx.editing import segment_of
from threadline_formats.tmx.export import NewUnit, write_tmx
from threadline_formats.tmx.inline import read_segs
from threadline_formats.tmx.memories import read_languages, read_units
from threadline_formats.tmx.provenance import MACHINE_AUTHOR, read_marks
from threadline_formats.tmx.stream import TmxStream
from threadline_formats.tmx.variants import choose, language_of, seg_of
from threadline_formats.units import ReadCounts, implied_source, listed
from threadline_formats.xliff.export import write_xliff
from threadline_formats.xliff.units import Stage
from threadline_formats.xliff.views import XliffSegments
from threadline_formats.xmlfile import Element


def xliff_to_tmx(request: Conversion) -> Report:
    request.claim_output()
    name = request.source.name
    natives: Iterator[Natives] = repeat(NO_NATIVES)
    document: Document
    if SUFFIXES[request.source.suffix.lower()] == "xliff":
        document = whole = XliffSegments(request.source, request.options)
        natives = whole.natives()
    else:
        document = read_document(request.source, request.options)
    source = document.source_language or request.options.source_language
    target = request.target_language(document.target_language)
    if not source or not target:
        raise FormatError(
            f"{name}: does not name both of its languages. Add {'--to' if source else '--from'}"
        )
    texts = ["", *(plain(segment.source) for segment in document.segments), ""]
    entries, drafts = [], 0
    for number, (segment, native) in enumerate(zip(document.segments, natives, strict=False)):
        is_kept_source = segment.status is Status.PROTECTED and segment.target == segment.source
        if segment.status is Status.OPEN or is_kept_source or not has_words(segment.source):
            continue
        is_draft = segment.status is Status.DRAFT
        drafts += is_draft
        if squeezed(segment.target) and (request.drafts or not is_draft):
            # The neighbours let a memory tell apart two translations of one sentence.
            around = {
                key: text
                for key, text in (("x-context-pre", texts[number]), ("x-context-post", texts[number + 2]))
                if text
            }
            entry = NewUnit(segment.source, segment.target, MACHINE_AUTHOR * is_draft, properties=around)
            entries.append(entry._replace(natives=native, languages=segment.languages))
    if not entries:
        advice = f"only {counted(drafts, 'unconfirmed draft')}. Confirm them, or add --drafts"
        raise FormatError(f"{name}: holds {advice if drafts else 'no translations'}")
    count = write_tmx(request.output, entries, source, target)
    fate = (
        "marked, so that they are never exact matches" if request.drafts else "left out; --drafts keeps them"
    )
    warnings = [f"{counted(drafts, 'unconfirmed draft')}: {fate}"] * bool(drafts)
    return Report(request.output, count, f"{counted(count, 'unit')}, {source} to {target}", warnings)


def sdltm_to_tmx(request: Conversion) -> Report:
    request.claim_output()
    source, target = _language_pair(request)
    tally = ReadCounts()
    units = read_units(request.source, source, target or "", tally)
    if not (first := next(units, None)):
        raise FormatError(f"{request.source.name}: has no units from {source} into {target}")
    entries = (
        NewUnit(unit.source, unit.target, MACHINE_AUTHOR * (not unit.is_reviewed), changed=unit.changed)
        for unit in chain([first], units)
    )
    count = write_tmx(request.output, entries, source, target or "")
    problems = [f"Broken, and left out: {counted(tally.broken, 'unit')}"] * bool(tally.broken)
    return Report(request.output, count, f"{counted(count, 'unit')}, {source} to {target}", (), problems)


def _language_pair(request: Conversion) -> tuple[str, str | None]:
    name, target = request.source.name, request.options.target_language
    declared, present = read_languages(request.source)
    source = request.options.source_language or implied_source(declared, present, target)
    if not source:
        raise FormatError(f"{name}: has {listed(present) or 'no units'}", Remedy.NAME_SOURCE)
    others = {
        languages.parse(code): code for code in present if languages.fit(code, source) < languages.Fit.SAME
    }
    if not target and len(others) > 1:
        raise FormatError(f"{name}: has {listed(present)}. Name the target language with --to")
    return source, target or next(iter(others.values()), None)


def tmx_to_xliff(request: Conversion) -> Report:
    request.claim_output()
    source, target = _language_pair(request)
    # Read as a document first, which refuses a broken file and names its line.
    warnings = read_document(request.source, ReadOptions(source, target)).warnings
    rows = list(_rows(request, source, target))
    version = request.xliff_version or "1.2"
    write_xliff(
        request.output, [Bitext(request.source.name, source, target, rows)], version, request.copy_source
    )
    warnings = [warning.replace("stay as they are", "are left out") for warning in warnings]
    return Report(request.output, len(rows), f"{counted(len(rows), 'segment')}, XLIFF {version}", warnings)


def _rows(request: Conversion, source: str, target: str | None) -> Iterator[Row]:
    with request.source.open("rb") as file:
        stream = TmxStream(file, request.source.name)
        units = (unit for run in stream.runs() for unit in stream.parse(run).iter("{*}tu"))
        for number, unit in enumerate(units, 1):
            segment = segment_of(unit, number, source, target, stream.has_text_tags)
            one, other = _segs(unit, source, target)
            if not segment or one is None:
                continue
            stage = Stage.NEW
            if segment.target and other is not None:
                stage = Stage.CONFIRMED if read_marks(one, other).is_reviewed else Stage.MACHINE
            tags = read_segs(one, None, stream.has_text_tags).tags
            natives: Natives = {
                code: Native(data=tag.native)
                for code, tag in tags.items()
                if tag.element is not None or not tag.text
            }
            elements = {
                **natives,
                **{part: None for part in segment.target if not isinstance(part, str) and not part.text},
            }
            part = Part(_spelled_out(segment.source, natives), _spelled_out(segment.target, elements), stage)
            yield Row(segment.label, [part], remarks=[*map(Remark, segment.notes)], source_natives=natives)


def _spelled_out(text: Content, elements: Mapping[Code, object]) -> Content:
    """Codes that are not among `elements` become the text that they were read from."""
    return content(part if isinstance(part, str) or part in elements else part.text for part in text)


def _segs(unit: Element, source: str, target: str | None) -> list[Element | None]:
    variants = list(unit.iterchildren("{*}tuv"))
    choice = choose(tuple(map(language_of, variants)), source, target)
    return [None if n is None else seg_of(variants[n]) for n in (choice.source, *choice.targets, None)[:2]]
