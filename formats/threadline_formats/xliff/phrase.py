"""Phrase's MXLIFF, whose tags are written as text."""

from __future__ import annotations

import re
import time
from collections.abc import Sequence

from threadline_formats.text.segment import Origin, Role
from threadline_formats.xliff import tree
from threadline_formats.xliff.tokens import InlineMarkup, InlineToken, lex
from threadline_formats.xliff.units import AUTHORS, OwnNote, Slot, Stage, Standing, number
from threadline_formats.xliff.version1 import ToolDialect
from threadline_formats.xmlfile import Element

PHRASE = "http://www.memsource.com/mxlf/2.0"

_M = f"{{{PHRASE}}}"
_NAME = r"\d+|[biu_^]{1,4}"
_TAG = re.compile(rf"\{{(?P<open>{_NAME})>|<(?P<close>{_NAME})\}}|\{{(?P<single>\d+|j)\}}")
_KINDS = {"b": "bold", "i": "italic", "u": "underline"}
_LOOK_ALIKES = str.maketrans("{}", "｛｝")
_STAGES = {"mt": Stage.MACHINE, "tm": Stage.MATCH, "nt": Stage.MATCH}
_ORIGINS = {Origin.MACHINE: "mt", Origin.REPAIRED: "mt", Origin.MEMORY: "tm", Origin.PERSON: "null"}
_FLAG = "Check: "


class Phrase(ToolDialect):
    def __init__(self, root: Element) -> None:
        super().__init__(root)
        self.escape = _escape

    def tokens(self, slot: Slot, element: Element) -> list[InlineToken]:
        return lex(super().tokens(slot, element), _TAG, _tag)

    def own_standing(self, slot: Slot) -> Standing | None:
        unit = slot.unit.element
        if unit.get(_M + "locked") == "true":
            return Standing(Stage.LOCKED)
        if (step := unit.get(_M + "confirmed")) is None:
            return None
        if step not in ("0", "false"):
            return Standing(Stage.CONFIRMED)
        stage = _STAGES.get(unit.get(_M + "trans-origin", ""))
        if stage is None or unit.get(_M + "level-edited") == "true":
            return Standing(Stage.UNCONFIRMED)
        return Standing(stage, number(unit.get(_M + "score"), 100) if stage is Stage.MATCH else None)

    def label(self, slot: Slot, position: int) -> str:
        return str(position)

    def notes(self, slot: Slot) -> tuple[str, ...]:
        comment = slot.unit.children.get(_M + "comment")
        if comment is None or comment.get("created-by") in AUTHORS or comment.get("resolved") == "true":
            return super().notes(slot)
        return (*super().notes(slot), tree.text_of(comment))

    def mark_slot(self, slot: Slot, origin: Origin, percent: int | None) -> None:
        unit, is_person = slot.unit.element, origin is Origin.PERSON
        values = {
            "confirmed": self.root.get(_M + "level", "1") if is_person else "0",
            "trans-origin": _ORIGINS[origin],
            "score": str((percent or 0) / 100),
            "gross-score": str((percent or 0) / 100),
            "level-edited": str(is_person).lower(),
        }
        tree.set_attributes(unit, {_M + name: value for name, value in values.items()})
        # The target now has the source's tags, so it needs the source's account of them.
        if (marks := slot.unit.children.get(_M + "tunit-metadata")) is not None:
            tree.copy_content(marks, tree.found_or_made(unit, _M + "tunit-target-metadata"))

    def take_notes(self, slot: Slot) -> list[OwnNote]:
        comment = slot.unit.children.get(_M + "comment")
        if comment is None or comment.get("created-by") not in AUTHORS:
            return super().take_notes(slot)
        tree.remove(slot.unit.children.pop(_M + "comment"))
        lines = tree.text_of(comment).splitlines()
        return [OwnNote(line.removeprefix(_FLAG), line.startswith(_FLAG)) for line in lines]

    def put_notes(self, slot: Slot, notes: Sequence[OwnNote]) -> None:
        """Writes the notes as the unit's one comment or, if that is somebody else's, as plain notes."""
        children = slot.unit.children
        if _M + "comment" in children:
            super().put_notes(slot, notes)
            return
        author, now = max(notes, key=lambda note: note.is_flag).author, str(time.time_ns() // 10**6)
        attributes = {"created-at": now, "created-by": author, "modified-at": now, "modified-by": author}
        text = "\n".join(_FLAG + note.text if note.is_flag else note.text for note in notes)
        comment = tree.child(slot.unit.element, _M + "comment", {**attributes, "resolved": "false"}, text)
        if (marks := children.get(_M + "tunit-metadata")) is not None:
            tree.place_before(marks, comment)


def _tag(match: re.Match[str]) -> InlineMarkup:
    name = match["open"] or match["close"] or match["single"]
    # {j} stands where two segments were joined, and is split at again on export.
    return InlineMarkup(
        Role(str(match.lastgroup)), None, match[0], "", name, _KINDS.get(name, ""), "", name == "j"
    )


def _escape(text: str) -> str:
    return _TAG.sub(lambda match: match[0].translate(_LOOK_ALIKES), text)
