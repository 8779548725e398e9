"""An edited XLIFF back into the DOCX or subtitle file that it was made from."""

from __future__ import annotations

import re
from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple

from threadline_formats.bitext import Bitext, Part, Row, squeezed
from threadline_formats.convert.earlier import sentences_like, with_todays_cues, with_todays_placeholders
from threadline_formats.convert.extraction import Sentence, place_of, rejoined
from threadline_formats.convert.original import Original, find_original
from threadline_formats.convert.request import Conversion, Report, counted, named
from threadline_formats.document import read_document
from threadline_formats.errors import FormatError
from threadline_formats.text import languages
from threadline_formats.text.repair import mend
from threadline_formats.text.segment import (
    Code,
    Content,
    Origin,
    Role,
    Translation,
    codes,
    content,
    has_words,
    plain,
)
from threadline_formats.units import pair_off
from threadline_formats.xliff.rows import read_bitexts
from threadline_formats.xliff.units import Stage
from threadline_formats.xliff.views import XliffTree
from threadline_formats.xmlfile import legal_text

DRAFTS = (Stage.MACHINE, Stage.FUZZY, Stage.MATCH)
# A source that was corrected in the CAT tool is still this like the original's, in percent.
_EDITED_SOURCE = 80
_LINE_END = re.compile(r"[ \t]*[\n\r\t\x85\u2028\u2029][ \n\r\t]*")
_CLOSING, _OPENING = ".,)]}…%/", "([{/"
_STRANGE_IDS = 1_000_000


class _UnitKey(NamedTuple):
    id: str
    text: str


def pair_keys(given: Sequence[_UnitKey], keys: Sequence[_UnitKey]) -> dict[int, int]:
    """Ids tell equal texts apart, unless they have shifted: then they would swap those that are in order."""
    by_id = pair_off(given, keys, [lambda key: key, lambda key: key.text])
    by_text = pair_off(given, keys, [lambda key: key.text])
    return next((places for places in (by_id, by_text) if _is_in_order(places)), by_id)


def _is_in_order(places: dict[int, int]) -> bool:
    return [places[number] for number in sorted(places)] == sorted(places.values())


class Edited(NamedTuple):
    """An XLIFF that is to be merged."""

    first: Bitext
    rows: list[Row]
    language: str | None


def read_edited(request: Conversion) -> Edited:
    name = request.source.name
    bitexts = read_bitexts(XliffTree(request.source), name, request.options.source_language)
    rows = [row for bitext in bitexts for row in bitext.rows]
    return Edited(bitexts[0], rows, request.target_language(bitexts[0].target_language))


def source_of(row: Row) -> Content:
    return tuple([part for each in row.parts for part in each.source])


def is_untranslated(part: Part) -> bool:
    """Empty, or a copy of the source that nobody has vouched for."""
    if part.stage in (Stage.NEW, Stage.UNCONFIRMED):
        return squeezed(part.target) in ("", squeezed(part.source))
    return bool(part.stage) and not any(isinstance(text, str) and text.strip() for text in part.target)


def pair_rows(
    request: Conversion, original: Original, rows: Sequence[Row], keys: Sequence[_UnitKey]
) -> tuple[dict[int, Row], list[str]]:
    """The row for each of the original's segments, and a line for each translation that has no place.

    An id alone never decides, so that a tool which renumbers units cannot shift a line.
    """
    given = [_UnitKey(row.id, squeezed(source_of(row))) for row in rows]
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
    first, rows, language = read_edited(request)
    original = find_original(request, first)
    document = read_document(original.path, original.options)
    rows = list(map(with_todays_placeholders, rows))
    sentences = sentences_like(rows, document.segments, first.source_language)
    if original.path.suffix.lower() == ".srt":
        rows = with_todays_cues(rows, sentences)
    keys = [_UnitKey(str(n), legal_text(squeezed(sentence.text))) for n, sentence in enumerate(sentences, 1)]
    found, problems = pair_rows(request, original, rows, keys)

    targets: dict[int, Content] = {}
    untranslated = []
    for number, sentence in enumerate(sentences):
        row = found.get(number)
        label = f"{row.id if row else number + 1} ({place_of(document.segments[sentence.position])})"
        gaps = [part for part in row.parts if is_untranslated(part)] if row else [Part(sentence.text)]
        if any(has_words(part.source) for part in gaps):
            untranslated.append(label)
        if row and len(gaps) < sum(bool(part.stage) for part in row.parts):
            targets[number], faults = mend(sentence.text, _target(row, sentence, language))
            problems += [f"Segment {label}: {fault}" for fault in faults]

    translations = {}
    for position, group in groupby(range(len(sentences)), lambda number: sentences[number].position):
        numbers = list(group)
        if any(number in targets for number in numbers):
            text = rejoined([sentences[n] for n in numbers], [targets.get(n) for n in numbers], language)
            translations[position] = Translation(text, Origin.PERSON)
    document.remove_notes()
    document.write(request.output, translations, language if translations else None)

    warnings = list(document.warnings)
    if drafts := sum(any(part.stage in DRAFTS for part in found[n].parts) for n in targets):
        warnings.append(f"Merged, though still marked as drafts: {counted(drafts, 'segment')}")
    if untranslated:
        problems.append(f"Still untranslated, and left in the source language, {named(untranslated)}")
    summary = (
        f"{len(targets):,} of {counted(len(sentences), 'segment')} merged into a copy of {original.path.name}"
    )
    return Report(request.output, len(targets), summary, warnings, problems)


def _target(row: Row, sentence: Sentence, language: str | None) -> Content:
    """With the sentence's codes."""
    parts = [p for each in row.parts for p in (each.source if is_untranslated(each) else each.target)]
    same = _own_codes(row, sentence.text) if row.source_natives else {}
    text = content(
        part if isinstance(part, str) else same.get(part) or part._replace(id=part.id + _STRANGE_IDS)
        for part in parts
    )
    return tidied(text, sentence.text, language)


def _own_codes(row: Row, sentence: Content) -> dict[Code, Code]:
    """A tool may rename a source's tags, but keeps them in order. A target's are found by their ids."""
    theirs, ours = codes(source_of(row)), codes(sentence)
    if len(theirs) == len(ours):
        same = dict(zip(theirs, ours, strict=True))
    else:
        same = {theirs[a]: ours[b] for a, b in pair_off(theirs, ours, [lambda c: (c.role, c.kind)]).items()}
    by_name = {(row.source_natives[code].id, code.role): own for code, own in same.items()}
    alike = {code: by_name.get((native.id, code.role)) for code, native in row.target_natives.items()}
    return {code: own for code, own in alike.items() if own} | same


def tidied(target: Content, source: Content, language: str | None) -> Content:
    """Without white space that only lays out the XML. What was typed in place of a tag becomes that tag."""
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
    return content(parts)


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
