"""memoQ's MQXLIFF."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from uuid import uuid4

from threadline_formats.document import FLAG_AUTHOR
from threadline_formats.text.segment import Origin
from threadline_formats.xliff import tree
from threadline_formats.xliff.units import (
    AUTHORS,
    AltTrans,
    OwnNote,
    Slot,
    Stage,
    Standing,
    TransUnit,
    number,
)
from threadline_formats.xliff.version1 import ToolDialect
from threadline_formats.xmlfile import Element

MEMOQ = "MQXliff"

_MQ = f"{{{MEMOQ}}}"
_STAGES = {
    "Proofread": Stage.APPROVED,
    "Reviewer1Confirmed": Stage.APPROVED,
    "ManuallyConfirmed": Stage.CONFIRMED,
    "MachineTranslated": Stage.MACHINE,
    "PreTranslated": Stage.MATCH,
    "AssembledFromFragments": Stage.FUZZY,
}
_STATUSES = {
    Origin.MACHINE: "MachineTranslated",
    Origin.REPAIRED: "MachineTranslated",
    Origin.MEMORY: "PreTranslated",
    Origin.PERSON: "ManuallyConfirmed",
}


class MemoQ(ToolDialect):
    def own_standing(self, slot: Slot) -> Standing | None:
        unit = slot.unit.element
        if unit.get(_MQ + "locked") in ("locked", "true"):
            return Standing(Stage.LOCKED)
        if (status := unit.get(_MQ + "status")) is None:
            return None
        stage = _STAGES.get(status, Stage.UNCONFIRMED)
        return Standing(stage, None if stage is Stage.MACHINE else number(unit.get(_MQ + "percent")))

    def matches(self, slot: Slot, language: str | None) -> Iterator[AltTrans]:
        yield from super().matches(slot, language)
        if (match := slot.unit.children.get(_MQ + "insertedmatch")) is not None:
            target, percent = match.find("{*}target"), number(match.get("matchrate"))
            if target is not None and percent:
                yield AltTrans(match.find("{*}source"), target, percent)

    def label(self, slot: Slot, position: int) -> str:
        return str(position)

    def max_length(self, unit: TransUnit) -> int | None:
        return number(unit.element.get(_MQ + "maxlengthchars")) or super().max_length(unit)

    def notes(self, slot: Slot) -> tuple[str, ...]:
        live = (c for c in _comments(slot) if c.get("deleted") != "true")
        return (*super().notes(slot), *[tree.text_of(c) for c in live if c.get("creatoruser") not in AUTHORS])

    def mark_slot(self, slot: Slot, origin: Origin, percent: int | None) -> None:
        values = {_MQ + "status": _STATUSES[origin], _MQ + "percent": str(percent) if percent else None}
        tree.set_attributes(slot.unit.element, values)

    def take_notes(self, slot: Slot) -> list[OwnNote]:
        ours = [comment for comment in _comments(slot) if comment.get("creatoruser") in AUTHORS]
        for comment in ours:
            tree.remove(comment)
        if ours and not _comments(slot):
            tree.remove(slot.unit.children.pop(_MQ + "comments"))
        return [OwnNote(tree.text_of(comment), comment.get("creatoruser") == FLAG_AUTHOR) for comment in ours]

    def put_notes(self, slot: Slot, notes: Sequence[OwnNote]) -> None:
        holder = tree.found_or_made(slot.unit.element, _MQ + "comments")
        for note in notes:
            attributes = {
                "id": str(uuid4()),
                "creatoruser": note.author,
                "time": datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ"),
                "deleted": "false",
                "category": "1" if note.is_flag else "0",
                "appliesto": "Row",
                "origin": "User",
            }
            tree.child(holder, "comment", attributes, note.text)


def _comments(slot: Slot) -> list[Element]:
    holder = slot.unit.children.get(_MQ + "comments")
    return [] if holder is None else list(holder.iterchildren("{*}comment"))
