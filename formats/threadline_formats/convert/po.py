"""Gettext PO to and from XLIFF. translate-toolkit reads and writes the PO.

Its own converters lose contexts and plural forms, so an XLIFF made from a PO is merged back into it.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from threadline_formats.bitext import Bitext, Natives, Part, Remark, Row
from threadline_formats.convert.merging import is_draft, is_untranslated, pair_rows, read_edited
from threadline_formats.convert.original import find_original, find_record, record
from threadline_formats.convert.request import Conversion, Report, counted, named
from threadline_formats.errors import FormatError
from threadline_formats.files import decode, read_bytes, refuse_binary
from threadline_formats.staging import atomic_write
from threadline_formats.text import languages
from threadline_formats.text.segment import Code, Content, Role, content
from threadline_formats.xliff.units import Stage

_TAGS = {Role.OPEN: "<g{}>", Role.CLOSE: "</g{}>", Role.SINGLE: "<x{}/>"}
_CHARSET = re.compile(rb"(?<=charset=)(?!CHARSET) ?([\w-]+)")


class _Form(NamedTuple):
    """A message, or one of its plural forms."""

    unit: Any
    number: int
    source: str
    target: str


def to_xliff(request: Conversion) -> Report:
    request.claim_output()
    store = _read(request.source, request.options.encoding)
    header = store.parseheader()
    declared = header.get("X-Source-Language") or None, header.get("Language", "").strip() or None
    source, language, warnings = request.languages(declared)
    rows = []
    for number, form in enumerate(_forms(store, language), 1):
        unit = form.unit
        stage = Stage.NEW if not form.target else Stage.MACHINE if unit.isfuzzy() else Stage.CONFIRMED
        remarks = [
            Remark(unit.getcontext(), "context"),
            Remark(unit.getnotes("developer"), "developer"),
            Remark(unit.getnotes("translator"), "translator"),
            Remark(_plural_note(store, form) if unit.hasplural() else ""),
            Remark(" ".join(unit.getlocations()), "location"),
        ]
        part = Part(content([form.source]), content([form.target]), stage)
        rows.append(Row(str(number), [part], remarks=[remark for remark in remarks if remark.text]))
    remarks = [record(request.source, request.options)]
    return request.write_xliff(
        [Bitext(request.source.name, source or "en", language, rows, remarks)], warnings
    )


def from_xliff(request: Conversion) -> Report:
    edited = read_edited(request)
    is_from_po = find_record(edited) and edited.original.lower().endswith((".po", ".pot"))
    store, count, problems = (_merged if is_from_po or request.original else _new)(request, edited)
    if edited.target_language and not store.parseheader().get("Language"):
        store.updateheader(add=True, Language=edited.target_language.replace("-", "_"))
    if "utf-8" not in store.parseheader().get("Content-Type", "").lower():
        store.updateheader(add=True, Content_Type="text/plain; charset=UTF-8")
    store.encoding = "utf-8"
    with atomic_write(request.output) as file:
        store.serialize(file)
    return Report(request.output, count, counted(count, "translation"), (), problems)


def _merged(request: Conversion, edited: Bitext) -> tuple[Any, int, list[str]]:
    original = find_original(request, edited, also_from=(".pot",))
    store = _read(original.path, original.options.encoding)
    forms = list(_forms(store, edited.target_language))
    found, problems = pair_rows(request, original, edited.rows, [(form.source,) for form in forms])
    messages: dict[int, tuple[Any, list[str], list[bool]]] = {}
    untranslated = []
    for place, form in enumerate(forms):
        _, targets, drafts = messages.setdefault(id(form.unit), (form.unit, [], []))
        row = found.get(place)
        # A space can be a translation, as of a thousands separator, but in XLIFF it counts as none.
        if row and form.target.isspace() and not _target(row):
            row = None
        targets.append(_target(row) if row else form.target)
        drafts.append(is_draft(row) if row else form.unit.isfuzzy())
        if not targets[-1]:
            untranslated.append(row.id if row else str(place + 1))
    for unit, targets, drafts in messages.values():
        if targets != _strings(unit.target):
            unit.target = targets if unit.hasplural() else targets[0]
        if unit.isfuzzy() != any(drafts):
            unit.markfuzzy(any(drafts))
    if any(form.number for form in forms) and not _declared_forms(store):
        store.updateheaderplural(*_plural_rule(store, edited.target_language))
    if untranslated:
        problems.append(f"Still untranslated, {named(untranslated)}")
    return store, len(forms) - len(untranslated), problems


def _new(request: Conversion, edited: Bitext) -> tuple[Any, int, list[str]]:
    from translate.storage import pypo

    request.claim_output()
    store, count = pypo.pofile(), 0
    taken = set()
    for number, row in enumerate(edited.rows, 1):
        source = "".join(_text(part.source, row.source_natives) for part in row.parts)
        if not source or all(part.stage in (None, Stage.LOCKED) for part in row.parts):
            continue
        unit, context = store.addsourceunit(source), row.name or row.id
        unit.setcontext(f"{context} {number}" if (context, source) in taken else context)
        taken.add((context, source))
        unit.target = target = _target(row)
        unit.markfuzzy(bool(target) and is_draft(row))
        for remark in row.remarks:
            unit.addnote(remark.text, origin="developer")
        count += bool(target)
    return store, count, []


def _read(path: Path, encoding: str | None) -> Any:
    from translate.storage import pypo

    data = read_bytes(path)
    refuse_binary(data, path.name)
    # The library reads any file as UTF-8, whatever its header declares.
    if (declared := _CHARSET.search(data)) and data.decode(errors="ignore").encode() != data:
        text, _ = decode(data, path.name, encoding or declared[1].decode())
        data = _CHARSET.sub(b"UTF-8", text.encode(), 1)
    try:
        return pypo.pofile.parsestring(data)
    except (ValueError, LookupError) as error:
        raise FormatError(f"{path.name}: cannot be read as PO: {error}") from error


def _strings(text: Any) -> list[str]:
    return [str(each) for each in getattr(text, "strings", [text or ""])]


def _forms(store: Any, language: str | None) -> Iterator[_Form]:
    count, _ = _plural_rule(store, language)
    for unit in store.units:
        if unit.istranslatable():
            sources, targets = _strings(unit.source), _strings(unit.target)
            needed = (
                max([count, *(n for n, text in enumerate(targets, 1) if text)]) if unit.hasplural() else 1
            )
            for number in range(needed):
                source = sources[-1 if number or needed == 1 else 0]
                yield _Form(unit, number, source, "".join(targets[number : number + 1]))


def _declared_forms(store: Any) -> int:
    count = str(store.getheaderplural()[0])
    return min(int(count), 10) if count.isdecimal() else 0


def _plural_rule(store: Any, language: str | None) -> tuple[int, str]:
    from translate.lang import factory

    if count := _declared_forms(store):
        return count, store.getheaderplural()[1] or ""
    known = factory.getlanguage(languages.parse(language or "en").tag.replace("-", "_"))
    return (known.nplurals, known.pluralequation) if known.nplurals else (2, "(n != 1)")


def _plural_note(store: Any, form: _Form) -> str:
    rule = store.getheaderplural()[1] if _declared_forms(store) else ""
    return f"Plural form {form.number}" + (f" of the rule {rule}" if rule else "")


def _target(row: Row) -> str:
    if all(is_untranslated(part) for part in row.parts if part.stage):
        return ""
    return "".join(_text(part.target, row.target_natives) for part in row.parts)


def _text(text: Content, natives: Natives) -> str:
    """The text for a PO, which has no inline codes: each is its original markup, or else a tag as text."""

    def spelled(code: Code) -> str:
        return natives[code].data or natives[code].shown or code.text or _TAGS[code.role].format(code.id)

    return "".join(part if isinstance(part, str) else spelled(part) for part in text)
