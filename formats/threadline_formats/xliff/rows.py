"""Any XLIFF as rows: whole units, with what lies between their segments."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache
from typing import NamedTuple

from threadline_formats.bitext import Bitext, Group, Native, Natives, Part, Remark, Row
from threadline_formats.errors import FormatError, Remedy
from threadline_formats.text.segment import Code, Content, Role, codes, join_strings
from threadline_formats.xliff import coding, inline, tree
from threadline_formats.xliff.dialect import Dialect
from threadline_formats.xliff.document import XliffFile
from threadline_formats.xliff.tokens import InlineMarkup, InlineToken, reading
from threadline_formats.xliff.units import Slot, Stage, TransUnit, note_author, note_elements
from threadline_formats.xliff.version1 import ToolDialect
from threadline_formats.xmlfile import XML_SPACE, Element, local_name

_CUT = "cut"


class _UnitPart(NamedTuple):
    source: list[InlineToken]
    target: list[InlineToken]
    stage: Stage | None


def read_bitexts(xliff: XliffFile, source_language: str | None) -> list[Bitext]:
    """One bitext for each `file` element. `source_language` serves where the file names none."""

    @cache
    def groups(element: Element) -> tuple[Group, ...]:
        parent = element.getparent()
        if local_name(element) != "group" or parent is None:
            return ()
        return (*groups(parent), Group(numbers[element], _name(element)))

    dialect, bitexts = xliff.dialect, []
    numbers = {group: number for number, group in enumerate(dialect.root.iter("{*}group"), 1)}
    for file in xliff.elements:
        if not (language := xliff.pair(file)[0] or xliff.languages[0] or source_language):
            raise FormatError(f"{xliff.xml.name}: does not name its source language", Remedy.NAME_SOURCE)
        rows = [
            _row(dialect, unit, slots, groups(unit.element.getparent()))
            for unit in xliff.units(file)
            if (slots := dialect.slots(unit))
        ]
        remarks = [
            remark for holder in (file, *file.iterchildren("{*}header")) for remark in _remarks(holder)
        ]
        bitexts.append(Bitext(file.get("original", ""), language, xliff.part(file).language, rows, remarks))
    return bitexts


def natives_of(markup: Mapping[Code, InlineMarkup]) -> Natives:
    return {code: _native(each) for code, each in markup.items()}


def _native(markup: InlineMarkup) -> Native:
    element = markup.element
    if element is None:
        return Native(data=markup.native)
    name = element.get("startRef") or element.get("id", "")
    shown = element.get("equiv-text") or element.get("disp") or element.get("dispStart", "")
    if markup.wraps or not len(element):
        return Native(name, "" if markup.native == shown and not element.text else markup.native, shown)
    return Native(name, "".join(element.itertext()), shown)


def _name(element: Element) -> str:
    return element.get("resname") or element.get("name", "")


def _remarks(holder: Element) -> list[Remark]:
    return [Remark(tree.text_of(note), note_author(note)) for note in note_elements(holder)]


def _row(dialect: Dialect, unit: TransUnit, slots: Sequence[Slot], groups: tuple[Group, ...]) -> Row:
    remarks = {remark.text: remark for remark in _remarks(unit.element)}
    # Only a tool's dialect keeps notes in other places than those.
    for slot in slots if isinstance(dialect, ToolDialect) else ():
        ours = [Remark(note.text, note.author) for note in dialect.take_notes(slot)]
        for remark in (*map(Remark, dialect.notes(slot)), *ours):
            remarks.setdefault(remark.text, remark)
    parts, source_natives, target_natives = _coded(list(_pieces(dialect, unit, slots)))
    is_declared = unit.scope.keeps_space or slots[0].source.get(XML_SPACE) == "preserve"
    return Row(
        unit.element.get("id", ""),
        parts,
        _name(unit.element),
        groups,
        tuple(remarks.values()),
        kind=dialect.kind(slots[0]),
        max_length=dialect.max_length(unit),
        keeps_space=is_declared or dialect.is_prepared,
        source_natives=source_natives,
        target_natives=target_natives,
    )


def _pieces(dialect: Dialect, unit: TransUnit, slots: Sequence[Slot]) -> Iterator[_UnitPart]:
    def tokens(slot: Slot, element: Element | None) -> list[InlineToken]:
        return [] if element is None else dialect.tokens(slot, element)

    def piece(slot: Slot) -> _UnitPart:
        stage, percent = dialect.standing(slot)
        source, target = tokens(slot, slot.source), tokens(slot, slot.target)
        if stage in (Stage.MATCH, Stage.FUZZY) and (percent or 0) < 100:
            is_copy = not percent and reading(source).split() == reading(target).split()
            stage = Stage.NEW if is_copy else Stage.FUZZY
        return _UnitPart(source, target, stage)

    first = slots[0]
    if first.segment is not None:
        by_element = {slot.segment: slot for slot in slots}
        for part in unit.element.iterchildren("{*}segment", "{*}ignorable"):
            if part in by_element:
                yield piece(by_element[part])
            else:
                source, target = (tokens(first, part.find(side)) for side in ("{*}source", "{*}target"))
                yield _UnitPart(source, target or source, None)
    elif first.mid is None:
        yield piece(first)
    else:
        sources, targets = (
            _between_marks(dialect, first, unit.children.get(dialect.prefix + side))
            for side in ("seg-source", "target")
        )
        gaps = zip(sources, targets if len(targets) == len(sources) else sources, strict=True)
        for number, (source, target) in enumerate(gaps):
            if source or target:
                yield _UnitPart(source, target, None)
            yield from map(piece, slots[number : number + 1])


def _between_marks(dialect: Dialect, slot: Slot, element: Element | None) -> list[list[InlineToken]]:
    gaps: list[list[InlineToken]] = [[]]
    depth = 0
    for token in [] if element is None else inline.flatten(element, lambda code: dialect.native(slot, code)):
        if (
            isinstance(token, InlineMarkup)
            and token.element is not None
            and token.element.get("mtype") == "seg"
        ):
            depth += {Role.OPEN: 1, Role.CLOSE: -1}.get(token.role, 0)
            if not depth:
                gaps.append([])
        elif not depth:
            gaps[-1].append(token)
    return gaps


def _coded(pieces: Sequence[_UnitPart]) -> tuple[list[Part], Natives, Natives]:
    """The parts and the natives of both sides. A pair may open in one part and close in another."""
    first = pieces[0]
    if len(pieces) == 1 and InlineMarkup not in map(type, first.source + first.target):
        return [Part(tuple(map(str, first.source)), tuple(map(str, first.target)), first.stage)], {}, {}
    sides = [_one_run([piece.source for piece in pieces]), _one_run([piece.target for piece in pieces])]
    # Only the markup is coded, so that placeholders and line breaks stay the text that they are.
    source = coding.encode([token for token in sides[0] if isinstance(token, InlineMarkup)], keeps_space=True)
    markup = [token for token in sides[1] if isinstance(token, InlineMarkup)]
    theirs = codes(coding.encode_like([*markup], source, keeps_space=True))
    texts = _cut(sides[0], codes(source.content)), _cut(sides[1], theirs)
    parts = [Part(one, other, piece.stage) for one, other, piece in zip(*texts, pieces, strict=True)]
    return parts, natives_of(source.markup), natives_of(dict(zip(theirs, markup, strict=True)))


def _one_run(pieces: Sequence[list[InlineToken]]) -> list[InlineToken]:
    run: list[InlineToken] = []
    for number, tokens in enumerate(pieces):
        if number:
            run.append(InlineMarkup(kind=_CUT))
        run += map(_as_written, tokens)
    return join_strings(run)


def _as_written(token: InlineToken) -> InlineToken:
    """The token as the file spells it: no annotation, and a lone element single whatever markup it holds."""
    if isinstance(token, str):
        return token
    if token.element is None:
        return token.native
    name = local_name(token.element)
    if name in ("sm", "em") or (name == "mrk" and not token.text):
        return ""
    return (
        replace(token, role=Role.SINGLE) if name in ("x", "ph") and token.role is not Role.SINGLE else token
    )


def _cut(tokens: Sequence[InlineToken], numbered: Sequence[Code]) -> list[Content]:
    pieces: list[list[str | Code]] = [[]]
    remaining = iter(numbered)
    for token in tokens:
        part = token if isinstance(token, str) else next(remaining)
        if isinstance(part, Code) and part.kind == _CUT:
            pieces.append([])
        else:
            pieces[-1].append(part)
    return [tuple(piece) for piece in pieces]
