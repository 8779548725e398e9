"""A slot's source, target and status as segments."""

from __future__ import annotations

from dataclasses import dataclass

from threadline_formats.text.segment import Content, Kind, Segment, Status, Suggestion, has_words, plain
from threadline_formats.xliff import coding
from threadline_formats.xliff.coding import CodedTokens
from threadline_formats.xliff.dialect import Dialect
from threadline_formats.xliff.layout import Layout, lay_out
from threadline_formats.xliff.tokens import InlineToken, Piece, reading, words_in
from threadline_formats.xliff.units import Slot, Stage, Standing
from threadline_formats.xmlfile import XML_SPACE, Element

_STATUSES = {
    Stage.LOCKED: Status.PROTECTED,
    Stage.APPROVED: Status.PROTECTED,
    Stage.CONFIRMED: Status.TRANSLATED,
    Stage.UNCONFIRMED: Status.TRANSLATED,
    Stage.MACHINE: Status.DRAFT,
    Stage.MATCH: Status.DRAFT,
    Stage.FUZZY: Status.DRAFT,
    Stage.NEW: Status.OPEN,
}
_EMPTY_NOTES = {"", "No comment provided by engineer."}


@dataclass(frozen=True, slots=True)
class FileElement:
    """One `file` element."""

    element: Element
    language: str | None
    """That it is translated into."""
    pair: tuple[str, str] | None
    """Where its languages are not the document's."""


@dataclass(slots=True, eq=False)
class SlotSegments:
    """A slot that gave segments, and what it takes to write them back."""

    slot: Slot
    siblings: list[Slot]
    """All the slots of its unit."""
    part: FileElement
    layout: Layout
    sources: list[CodedTokens]
    segments: list[Segment]
    previous: str
    """The translation that it holds, if any."""
    first: int = 0
    """Its first segment's position in the document."""


def read_slot(
    dialect: Dialect, slot: Slot, siblings: list[Slot], part: FileElement, label: str, starts_section: bool
) -> SlotSegments | None:
    source = dialect.tokens(slot, slot.source)
    if not source or (isinstance(source[0], str) and len(source) == 1 and source[0].isspace()):
        return None
    standing = dialect.standing(slot)
    if standing.stage is Stage.LOCKED and not words_in(source):
        return None
    target = [] if slot.target is None else dialect.tokens(slot, slot.target)
    layout = lay_out(source, target, part.language, not dialect.is_prepared)
    layout.escape = dialect.escape or layout.escape
    keeps_space = (
        dialect.is_prepared or slot.unit.scope.keeps_space or slot.source.get(XML_SPACE) == "preserve"
    )
    is_whole = len(layout.pieces) == 1

    previous = reading(target).strip() if target else ""
    is_copy = bool(target) and _is_same(previous, reading(source))
    suggestions: tuple[Suggestion, ...] = ()
    for match in dialect.matches(slot, part.language):
        offered = dialect.tokens(slot, match.target)
        if standing.stage in (Stage.MATCH, Stage.FUZZY) and _is_same(reading(offered), previous):
            standing = Standing(standing.stage, standing.percent or match.percent)
        # Without a source of its own, an inexact match does not say what it translates.
        if is_whole and words_in(offered) and (match.source is not None or match.percent >= 100):
            matched = source if match.source is None else dialect.tokens(slot, match.source)
            suggestions += _suggestion(matched, offered, match.percent, not dialect.is_prepared)

    status = _status(standing, is_copy, bool(previous) or (bool(target) and not reading(source).strip()))
    if not is_whole and status in (Status.TRANSLATED, Status.PROTECTED):
        layout.borrow_missing()
    notes = _tidy(notes) if (notes := dialect.notes(slot)) else ()
    kind, key = dialect.kind(slot), slot.unit.element.get("resname") or slot.unit.element.get("name", "")
    entry = SlotSegments(slot, siblings, part, layout, [], [], "" if is_copy else previous)
    for number, piece in enumerate(layout.pieces, 1):
        coded = coding.encode(piece.tokens, keeps_space)
        existing = _existing(layout, piece, coded, keeps_space) if target else ()
        is_gap = status is Status.DRAFT and not is_whole and not has_words(existing)
        own = Status.OPEN if is_gap else status
        entry.sources.append(coded)
        entry.segments.append(
            Segment(
                coded.content,
                existing,
                own,
                label if is_whole else f"{label}/{number}",
                Kind.HEADING if piece.is_heading else kind,
                starts_section and number == 1,
                notes=(*notes, piece.note) if piece.note else notes,
                max_length=dialect.max_length(slot.unit) if is_whole and len(siblings) == 1 else None,
                percent=standing.percent if own is Status.DRAFT else None,
                suggestions=suggestions,
                languages=part.pair,
                caption=key,
            )
        )
    if status is Status.OPEN:
        layout.existing.clear()  # or a piece that fails would keep stale text, and pass for a draft
    return entry


def _status(standing: Standing, is_copy: bool, is_filled: bool) -> Status:
    stage = standing.stage
    if stage is Stage.LOCKED:
        return Status.PROTECTED
    is_unvalued = stage in (Stage.MATCH, Stage.FUZZY) and standing.percent is None
    is_untouched = is_copy and (stage is Stage.UNCONFIRMED or is_unvalued)
    # A draft without a value passes for a machine's and is left alone, which a fuzzy match must not be.
    if not is_filled or is_untouched or (is_unvalued and stage is Stage.FUZZY):
        return Status.OPEN
    return _STATUSES[stage]


def _existing(layout: Layout, piece: Piece, source: CodedTokens, keeps_space: bool) -> Content:
    other = layout.existing.get(piece.address)
    text = coding.encode_like(other.tokens, source, keeps_space) if other else ()
    return () if len(text) == 1 and isinstance(text[0], str) and text[0].isspace() else text


def _suggestion(
    source: list[InlineToken], target: list[InlineToken], percent: int, finds_html: bool
) -> tuple[Suggestion, ...]:
    layout = lay_out(source, target, None, finds_html)
    coded = coding.encode(layout.pieces[0].tokens, keeps_space=False)
    offered = _existing(layout, layout.pieces[0], coded, keeps_space=False)
    return (Suggestion(coded.content, offered, percent),) if offered and plain(coded.content) else ()


def _is_same(one: str, other: str) -> bool:
    return "".join(one.split()) == "".join(other.split())


def _tidy(notes: tuple[str, ...]) -> tuple[str, ...]:
    lines = (" ".join(note.split()) for note in notes)
    return tuple(dict.fromkeys(line for line in lines if line not in _EMPTY_NOTES))
