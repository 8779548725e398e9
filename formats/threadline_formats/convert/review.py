"""An XLIFF as a review table, and the client's edits back into it."""

from __future__ import annotations

import re
import zlib
from pathlib import Path

from threadline_formats.convert.merging import UnitKey, pair_keys, tidied
from threadline_formats.convert.original import beside, locate
from threadline_formats.convert.request import Conversion, Report, counted
from threadline_formats.convert.review_table import TAG, ReviewRow, read_table, reviewed_name, write_table
from threadline_formats.docx.package import Package
from threadline_formats.errors import FormatError
from threadline_formats.text.repair import mend
from threadline_formats.text.segment import (
    Code,
    Content,
    Origin,
    Role,
    Segment,
    Translation,
    codes,
    content,
    has_words,
)
from threadline_formats.xliff.document import read
from threadline_formats.xmlfile import legal_text

_SIGNS = str.maketrans({"\n": "↵", "\r": "↵", "\t": "→", "⟦": "[", "⟧": "]"})
_CODE = re.compile(r"⟦(/?)(\d{1,9})")


def is_table(path: Path) -> bool:
    return reviewed_name(Package(path)) is not None


def to_table(request: Conversion) -> Report:
    document = read(request.source, request.options)
    request.claim_output(*(beside(request, file.get("original", "")) for file in document.file.elements))
    source_language, target_language, _ = request.languages(document.languages)
    lines = [
        ReviewRow(number, _checksum(target := _shown(segment.target)), _shown(segment.source), target)
        for number, segment in enumerate(document.segments, 1)
        if has_words(segment.source)
    ]
    write_table(request.output, request.source.name, lines, source_language, target_language)
    return Report(request.output, len(lines), f"a review table of {counted(len(lines), 'segment')}")


def from_table(request: Conversion) -> Report:
    package = Package(request.source)
    path = locate(request, reviewed_name(package) or "")
    if path.suffix.lower() != request.output.suffix.lower():
        raise FormatError(
            f"{request.source.name}: goes back into {path.name}, so name a {path.suffix} output"
        )
    document = read(path, request.options)
    language, locks = request.languages(document.languages).target, document.locks()
    lines = sorted(read_table(package), key=lambda line: line.number or 0)
    given = [UnitKey(str(line.number), _bare(line.source)) for line in lines]
    keys = [
        UnitKey(str(number), _bare(_shown(each.source))) for number, each in enumerate(document.segments, 1)
    ]
    places = pair_keys(given, keys)
    if lines and not places:
        raise FormatError(f"{path.name}: has none of the text of {request.source.name}. Check --original")
    translations, warnings, problems = {}, [], []
    for number, line in enumerate(lines):
        segment = document.segments[places[number]] if number in places else None
        label = f"Segment {segment.label}" if segment else f"Row {line.number or 'without a number'}"
        warnings += [f"{label} has a comment: {comment}" for comment in line.comments]
        present = _checksum(_shown(segment.target if segment else ()))
        if _checksum(line.target) in (line.checksum, present):
            continue
        if not segment or locks[places[number]]:
            why = "is locked" if segment else f"is not in {path.name}"
            problems.append(f"{label} {why}, so this was left out: {line.target}")
        elif not TAG.sub("", line.target).strip():
            problems.append(f"{label} was emptied in the table, and keeps its translation")
        else:
            edited = tidied(_parsed(line.target, segment), segment.source, segment.target, language)
            target, faults = mend(segment.source, edited)
            if line.checksum not in (None, present):
                faults.append("it had been changed in the XLIFF too; the reviewer's text replaced that")
            problems += [f"{label}: {fault}" for fault in faults]
            translations[places[number]] = Translation(target, Origin.PERSON, flags=tuple(faults))
    document.write(request.output, translations, language if translations else None)
    summary = f"{counted(len(translations), 'segment')} changed in a copy of {path.name}"
    return Report(request.output, len(translations), summary, [*warnings, *document.warnings], problems)


def _shown(text: Content) -> str:
    return legal_text("".join(part if isinstance(part, str) else _tag(part) for part in text))


def _tag(code: Code) -> str:
    reading = code.text and f" {code.text.translate(_SIGNS)}"
    return {Role.OPEN: f"⟦{code.id}⟧", Role.CLOSE: f"⟦/{code.id}⟧"}.get(code.role, f"⟦{code.id}{reading}/⟧")


def _parsed(text: str, segment: Segment) -> Content:
    known = {(code.role is Role.CLOSE, code.id): code for code in codes((*segment.target, *segment.source))}
    parts: list[str | Code] = []
    for number, piece in enumerate(TAG.split(text)):
        found = _CODE.match(piece) if number % 2 else None
        parts.append(known.get((bool(found[1]), int(found[2])), Code(0, kind="unknown")) if found else piece)
    return content(parts)


def _bare(text: str) -> str:
    return "".join(TAG.sub("", text).split())


def _checksum(text: str) -> str:
    words = re.sub(r"[ \t\r\n]+", " ", text).strip()
    return f"{zlib.crc32(words.encode()):08x}"
