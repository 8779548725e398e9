"""An edited XLIFF back into the document that it was made from."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby
from typing import NamedTuple

from threadline_formats.bitext import Bitext, Part, Row, squeezed
from threadline_formats.convert.extraction import place_of
from threadline_formats.convert.original import Original, find_original
from threadline_formats.convert.places import PlacedSentence, find_sentences, inferred_places, rejoined, uncut
from threadline_formats.convert.request import Conversion, Report, counted, named
from threadline_formats.document import format_of, read_document
from threadline_formats.errors import FormatError
from threadline_formats.files import read_bytes
from threadline_formats.text import languages
from threadline_formats.text.codes import match_codes, pair_off, trim
from threadline_formats.text.repair import mend
from threadline_formats.text.segment import (
    Code,
    Content,
    Origin,
    Role,
    Status,
    Translation,
    codes,
    content,
    has_words,
    plain,
)
from threadline_formats.xliff.document import XliffFile
from threadline_formats.xliff.rows import read_bitexts
from threadline_formats.xliff.units import Stage
from threadline_formats.xmlfile import legal_text

DRAFTS = (Stage.MACHINE, Stage.FUZZY, Stage.MATCH)
# A source that was corrected in the CAT tool is still this like the original's, in percent.
_EDITED_SOURCE = 80
_LINE_END = re.compile(r"[ \t]*[\n\r\t\x85\u2028\u2029][ \n\r\t]*")
_CLOSING, _OPENING = ".,)]}…%/", "([{/"
_STRANGE_IDS = 1_000_000


class UnitKey(NamedTuple):
    id: str
    text: str


def pair_keys(given: Sequence[UnitKey], keys: Sequence[UnitKey]) -> dict[int, int]:
    """Pairs units by their text. Ids tell equal texts apart, unless they have shifted and would swap them."""
    by_id = pair_off(given, keys, [lambda key: key, lambda key: key.text])
    by_text = pair_off(given, keys, [lambda key: key.text])
    return next((places for places in (by_id, by_text) if _is_in_order(places)), by_id)


def _is_in_order(places: dict[int, int]) -> bool:
    return [places[number] for number in sorted(places)] == sorted(places.values())


def read_edited(request: Conversion) -> Bitext:
    """The XLIFF that is to be merged as one bitext, with its resolved target language."""
    xliff = XliffFile(read_bytes(request.source), request.source.name)
    bitexts = read_bitexts(xliff, request.options.source_language)
    rows = [row for bitext in bitexts for row in bitext.rows]
    return replace(bitexts[0], rows=rows, target_language=request.languages(xliff.languages).target)


def is_draft(row: Row) -> bool:
    """Whether a row's translation is a draft, or covers only a part of it."""
    open_parts = [is_untranslated(part) for part in row.parts if part.stage]
    return not all(open_parts) and (
        any(open_parts) or any(p.stage in (*DRAFTS, Stage.NEW) for p in row.parts)
    )


def is_untranslated(part: Part) -> bool:
    """Whether the target is empty, or a copy of the source that nobody has vouched for."""
    if part.stage in (Stage.NEW, Stage.UNCONFIRMED):
        return squeezed(part.target) in ("", squeezed(part.source))
    return bool(part.stage) and not any(isinstance(text, str) and text.strip() for text in part.target)


def pair_rows(
    request: Conversion, original: Original, rows: Sequence[Row], sources: Sequence[Content]
) -> tuple[dict[int, Row], list[str]]:
    """The row for each of the original's segments, and a line for each translation that has no place.

    An id alone never decides, so that a tool which renumbers units cannot shift a line.
    """
    given = [UnitKey(row.id, squeezed(row.source)) for row in rows]
    keys = [UnitKey(str(number), legal_text(squeezed(text))) for number, text in enumerate(sources, 1)]
    places = pair_keys(given, keys)
    if not original.is_verified and len(places) < max(len(rows), len(keys)):
        raise FormatError(
            f"{original.path.name}: its text is not the source text of {request.source.name}."
            " Name the file that the XLIFF was made from with --original"
        )
    taken = set(places.values())
    free = {key.id: place for place, key in enumerate(keys) if place not in taken}
    problems = []
    for number, (row, key) in enumerate(zip(rows, given, strict=True)):
        if number in places:
            continue
        from rapidfuzz.fuzz import ratio

        if key.id in free and ratio(key.text, keys[free[key.id]].text) >= _EDITED_SOURCE:
            places[number] = free.pop(key.id)
        elif text := "".join(plain(part.target) for part in row.parts).strip():
            problems.append(f"Segment {row.id} is not in {original.path.name}, so this was left out: {text}")
    return {place: rows[number] for number, place in places.items()}, problems


def merge(request: Conversion) -> Report:
    edited = read_edited(request)
    original, language = find_original(request, edited), edited.target_language
    document = read_document(original.path, original.options)
    segments, is_bilingual = document.segments, format_of(original.path).is_bilingual
    places = uncut(segments) if is_bilingual else original.places
    if len(places) != len(segments):
        places = inferred_places(segments, edited.rows)
    sentences = find_sentences(segments, edited.source_language, places)
    found, problems = pair_rows(request, original, edited.rows, [sentence.text for sentence in sentences])

    targets: dict[int, Content] = {}
    untranslated = []
    for number, sentence in enumerate(sentences):
        row, segment = found.get(number), segments[sentence.position]
        label = f"{row.id if row else number + 1} ({place_of(segment)})"
        gaps = [part for part in row.parts if is_untranslated(part)] if row else [Part(sentence.text)]
        if segment.status is Status.OPEN and any(has_words(part.source) for part in gaps):
            untranslated.append(label)
        if not row or len(gaps) == sum(bool(part.stage) for part in row.parts):
            continue
        target = _target(row, sentence)
        if target == segment.target and is_draft(row) == (segment.status is Status.DRAFT):
            continue
        if segment.status is Status.PROTECTED:
            problems.append(f"Segment {label} is locked, so this was left out: {plain(target)}")
            continue
        targets[number], faults = mend(sentence.text, tidied(target, sentence.text, segment.target, language))
        problems += [f"Segment {label}: {fault}" for fault in faults]

    translations, drafts = {}, {number for number in targets if is_draft(found[number])}
    for position, group in groupby(range(len(sentences)), lambda number: sentences[number].position):
        numbers = list(group)
        if any(number in targets for number in numbers):
            text = rejoined([sentences[n] for n in numbers], [targets.get(n, ()) for n in numbers], language)
            translations[position] = Translation(
                text, Origin.PERSON if drafts.isdisjoint(numbers) else Origin.MACHINE
            )
    document.remove_notes()
    document.write(request.output, translations, language if translations else None)

    warnings = list(document.warnings)
    if marked := sum(any(part.stage in DRAFTS for part in found[number].parts) for number in drafts):
        warnings.append(f"Merged, though still marked as drafts: {counted(marked, 'segment')}")
    if untranslated:
        problems.append(f"Still untranslated, and left in the source language, {named(untranslated)}")
    summary = (
        f"{len(targets):,} of {counted(len(sentences), 'segment')} merged into a copy of {original.path.name}"
    )
    return Report(request.output, len(targets), summary, warnings, problems)


def _target(row: Row, sentence: PlacedSentence) -> Content:
    """The row's target with the sentence's codes. Any other code gets an id that the sentence lacks."""
    parts = [p for each in row.parts for p in (each.source if is_untranslated(each) else each.target)]
    same = _own_codes(row, sentence.text) if row.source_natives else {}
    return content(
        part if isinstance(part, str) else same.get(part) or part._replace(id=part.id + _STRANGE_IDS)
        for part in parts
    )


def _own_codes(row: Row, sentence: Content) -> dict[Code, Code]:
    """The sentence's code for each of the row's: the source's by their order, the target's by their ids."""
    theirs, ours = codes(row.source), codes(sentence)
    if len(theirs) == len(ours):
        same = dict(zip(theirs, ours, strict=True))
    else:
        same = match_codes({c: c for c in theirs}, {c: c for c in ours}, [lambda c: (c.role, c.kind)])
    names = {own: (row.source_natives[code].id, code.role) for code, own in same.items()}
    given = {code: (native.id, code.role) for code, native in row.target_natives.items()}
    return match_codes(given, names, [lambda name: name]) | same


def tidied(target: Content, source: Content, earlier: Content, language: str | None) -> Content:
    """An edited target without white space that only lays out its file, and with typed breaks as codes.

    Spaces at the ends may join it to another string, so they are those of the `earlier` target or the source.
    """
    parts = list(target)
    for code in codes(source):
        if code.text and code not in target:
            parts = _with_typed(code, parts)
    for place, part in enumerate(parts):
        if isinstance(part, str) and not part.isprintable():
            is_unspaced = bool(language) and languages.is_unspaced(language or "")
            parts[place] = _on_one_line(
                plain(tuple(parts[:place])), part, plain(tuple(parts[place + 1 :])), is_unspaced
            )
    if isinstance(parts[0], str):
        parts[0] = parts[0].lstrip(" ")
    if isinstance(parts[-1], str):
        parts[-1] = parts[-1].rstrip(" ")
    before, _, after = trim(earlier or source)
    return content([before.removesuffix(before.lstrip(" ")), *parts, after[len(after.rstrip(" ")) :]])


def _with_typed(code: Code, parts: list[str | Code]) -> list[str | Code]:
    typed = re.compile(re.escape(code.text) + (r"(?![ \t])" if code.text.isspace() else ""))
    for place, part in enumerate(parts):
        if code.role is Role.SINGLE and isinstance(part, str) and (found := typed.search(part)):
            return [*parts[:place], part[: found.start()], code, part[found.end() :], *parts[place + 1 :]]
    return parts


def _on_one_line(before: str, text: str, after: str, is_unspaced: bool) -> str:
    def space(found: re.Match[str]) -> str:
        last = (before + text[: found.start()])[-1:]
        following = (text[found.end() :] + after)[:1]
        is_tight = last.isspace() or following.isspace() or last in _OPENING or following in _CLOSING
        return "" if is_tight or (is_unspaced and not (last + following).isascii()) else " "

    return _LINE_END.sub(space, text)
