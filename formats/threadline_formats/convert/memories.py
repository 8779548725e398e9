"""Conversions to and from translation memories."""

from __future__ import annotations

from itertools import chain

from threadline_formats.bitext import Bitext, squeezed
from threadline_formats.convert.request import Conversion, Report, counted
from threadline_formats.document import read_document
from threadline_formats.errors import FormatError, Remedy
from threadline_formats.text import languages
from threadline_formats.text.segment import Status, has_words, plain
from threadline_formats.tmx.export import NewUnit, write_tmx
from threadline_formats.tmx.memories import read_languages, read_units
from threadline_formats.tmx.provenance import MACHINE_AUTHOR
from threadline_formats.tmx.rows import read_rows
from threadline_formats.units import ReadCounts, implied_source, listed
from threadline_formats.xliff.document import XliffDocument
from threadline_formats.xliff.rows import natives_of


def bilingual_to_tmx(request: Conversion) -> Report:
    request.claim_output()
    name, document = request.source.name, read_document(request.source, request.options)
    markup = document.markup() if isinstance(document, XliffDocument) else [{}] * len(document.segments)
    source, target, warnings = request.languages(document.languages)
    if not source or not target:
        raise FormatError(
            f"{name}: does not name both of its languages. Add {'--to' if source else '--from'}"
        )
    texts = ["", *(plain(segment.source) for segment in document.segments), ""]
    entries, drafts = [], 0
    for number, segment in enumerate(document.segments):
        is_kept_source = segment.status is Status.PROTECTED and segment.target == segment.source
        if segment.status is Status.OPEN or is_kept_source or not has_words(segment.source):
            continue
        is_draft = segment.status is Status.DRAFT
        drafts += is_draft
        if squeezed(segment.target) and (request.drafts or not is_draft):
            # The neighbours let a memory tell apart two translations of one sentence.
            around = {"x-context-pre": texts[number], "x-context-post": texts[number + 2]}
            entry = NewUnit(
                segment.source, segment.target, MACHINE_AUTHOR if is_draft else "", properties=around
            )
            entries.append(entry._replace(natives=natives_of(markup[number]), languages=segment.languages))
    if not entries:
        advice = f"only {counted(drafts, 'unconfirmed draft')}. Confirm them, or add --drafts"
        raise FormatError(f"{name}: holds {advice if drafts else 'no translations'}")
    count = write_tmx(request.output, entries, source, target)
    if drafts:
        fate = (
            "marked, so that they are never exact matches"
            if request.drafts
            else "left out; --drafts keeps them"
        )
        warnings.append(f"{counted(drafts, 'unconfirmed draft')}: {fate}")
    return Report(request.output, count, f"{counted(count, 'unit')}, {source} to {target}", warnings)


def sdltm_to_tmx(request: Conversion) -> Report:
    request.claim_output()
    source, target = _language_pair(request)
    tally = ReadCounts()
    units = read_units(request.source, source, target or "", tally)
    if not (first := next(units, None)):
        raise FormatError(f"{request.source.name}: has no units from {source} into {target}")
    entries = (
        NewUnit(unit.source, unit.target, "" if unit.is_reviewed else MACHINE_AUTHOR, changed=unit.changed)
        for unit in chain([first], units)
    )
    count = write_tmx(request.output, entries, source, target or "")
    problems = [f"Broken, and left out: {counted(tally.broken, 'unit')}"] if tally.broken else []
    return Report(request.output, count, f"{counted(count, 'unit')}, {source} to {target}", (), problems)


def _language_pair(request: Conversion) -> tuple[str, str | None]:
    """The pair to take from a memory, which has no direction and may hold many languages."""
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
    units = list(read_rows(request.source, source, target))
    name, rows = request.source.name, [row for row in units if row]
    if units and not rows:
        present = listed(read_languages(request.source)[1])
        raise FormatError(f"{name}: has no text in {source}. Its languages are {present}")
    left = len(units) - len(rows)
    warnings = (
        [f"{name}: {left:,} of {len(units):,} units have no {source} text and are left out"] if left else []
    )
    return request.write_xliff([Bitext(name, source, target, rows)], warnings)
