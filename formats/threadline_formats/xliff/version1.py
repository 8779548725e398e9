"""XLIFF 1.0 to 1.2."""

from __future__ import annotations

import re
from abc import abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from copy import deepcopy

from threadline_formats.document import NOTE_AUTHOR
from threadline_formats.text import languages
from threadline_formats.text.segment import Origin
from threadline_formats.xliff import tree
from threadline_formats.xliff.dialect import Dialect, Provenance
from threadline_formats.xliff.tokens import reading, words_in
from threadline_formats.xliff.units import AltTrans, OwnNote, Slot, Stage, Standing, TransUnit, number
from threadline_formats.xmlfile import XML_LANG, Element, local_name

DRAFT_STATE = "needs-review-translation"

_SETTLED = {"final": Stage.APPROVED, "signed-off": Stage.APPROVED, "translated": Stage.CONFIRMED}
_QUALIFIERS = {
    **dict.fromkeys(("mt-suggestion", "leveraged-mt"), Standing(Stage.MACHINE)),
    **dict.fromkeys(("exact-match", "leveraged-tm"), Standing(Stage.MATCH, 100)),
    **dict.fromkeys(("tm-suggestion", "id-match"), Standing(Stage.MATCH)),
}
_WRITTEN = {
    Origin.MACHINE: Standing(Stage.MACHINE),
    Origin.REPAIRED: Standing(Stage.MACHINE),
    Origin.MEMORY: Standing(Stage.MATCH, 100),
    Origin.PERSON: Standing(Stage.CONFIRMED),
}
# Least finished first: a unit's one state must not overstate any of its segments.
_STATES: dict[Stage, tuple[str, str | None]] = {
    Stage.MACHINE: (DRAFT_STATE, "mt-suggestion"),
    Stage.FUZZY: (DRAFT_STATE, "fuzzy-match"),
    Stage.NEW: (DRAFT_STATE, None),
    Stage.UNCONFIRMED: (DRAFT_STATE, None),
    Stage.MATCH: (DRAFT_STATE, "exact-match"),
    Stage.CONFIRMED: ("translated", None),
}
_STAMP = re.compile(rf"{NOTE_AUTHOR}: ({'|'.join(Stage)})(?: (\d+)%)?")
_WORDFAST_SCORE = "{http://www.gs4tr.org/schema/xliff-ext}score"
_XCODE_FORM = re.compile(r"(?:\bplural\.|:dict/)(zero|one|two|few|many|other)(?:$|:dict/)")


def segment_marks(element: Element | None) -> list[Element]:
    if element is None or not len(element):
        return []
    return [mark for mark in element.iter("{*}mrk") if mark.get("mtype") == "seg"]


class Version1(Dialect):
    language_attributes = ("source-language", "target-language")

    def __init__(self, root: Element) -> None:
        super().__init__(root)
        self.source_tag, self.target_tag = self.prefix + "source", self.prefix + "target"
        self.segmented_tag = self.prefix + "seg-source"
        # WorldServer keeps locks in an element of its own.
        statuses = (status for status in root.iter("{*}status") if status.get("lock_status") == "locked")
        self._locked = {unit for status in statuses for unit in status.iterancestors("{*}trans-unit")}

    def language_holder(self, file: Element) -> Element:
        return file

    def slots(self, unit: TransUnit) -> list[Slot]:
        source, target = unit.children.get(self.source_tag), unit.children.get(self.target_tag)
        segmented = unit.children.get(self.segmented_tag)
        if source is None:
            return []
        whole = Slot(unit, source, target)
        if segmented is None:
            return [whole]
        marks = segment_marks(segmented)
        if not marks:
            return [whole] if reading(self.tokens(whole, source)).strip() else []
        targets = {mark.get("mid", ""): mark for mark in segment_marks(target)}
        slots = [Slot(unit, mark, targets.get(mid := mark.get("mid", "")), mid) for mark in marks]
        mids = {slot.mid for slot in slots}
        is_unmatched = not targets or not targets.keys() <= mids
        if len(mids) < len(marks) or (is_unmatched and self.is_translated(whole)):
            # The translation cannot be shared out among the segments, so the unit stays in one piece.
            return [Slot(unit, segmented, target)]
        return slots

    def is_translated(self, slot: Slot) -> bool:
        if slot.target is None:
            return False
        source, target = (reading(self.tokens(slot, side)).split() for side in (slot.source, slot.target))
        is_settled = self._core_standing(slot).stage in _SETTLED.values()
        return bool(target) and (source != target or is_settled)

    def _has_words(self, slot: Slot, side: Element | None) -> bool:
        return side is not None and words_in(self.tokens(slot, side))

    def standing(self, slot: Slot) -> Standing:
        unit = slot.unit
        if not unit.scope.translates or unit.element in self._locked:
            return Standing(Stage.LOCKED)
        own = self.own_standing(slot)
        if own and own.stage is Stage.LOCKED:
            return own
        core = self._core_standing(slot)
        return core if own is None or core.stage is Stage.APPROVED else own

    def own_standing(self, slot: Slot) -> Standing | None:
        """The status that a tool keeps outside the target's `state`, if any."""
        return None

    def _core_standing(self, slot: Slot) -> Standing:
        target = slot.unit.children.get(self.target_tag)
        if target is None:
            return Standing(Stage.NEW)
        state, qualifier = target.get("state", ""), target.get("state-qualifier", "")
        if slot.unit.element.get("approved") == "yes":
            return Standing(Stage.APPROVED)
        if state in _SETTLED:
            return Standing(_SETTLED[state])
        comment = slot.target.get("comment", "") if state == DRAFT_STATE and slot.target is not None else ""
        if comment and (stamp := _STAMP.match(comment)):
            return Standing(Stage(stamp[1]), number(stamp[2]))
        if "fuzzy" in qualifier:
            return Standing(Stage.FUZZY, number(target.get(_WORDFAST_SCORE)))
        is_new = state in ("new", "needs-translation")
        return _QUALIFIERS.get(qualifier) or Standing(Stage.NEW if is_new else Stage.UNCONFIRMED)

    def matches(self, slot: Slot, language: str | None) -> Iterator[AltTrans]:
        tag = self.prefix + "alt-trans"
        for other in slot.unit.element.iterchildren(tag) if tag in slot.unit.children else ():
            target, percent = other.find(self.target_tag), number(other.get("match-quality"))
            is_offer = (
                other.get("alttranstype", "proposal") == "proposal" and other.get("origin") != NOTE_AUTHOR
            )
            if target is None or not percent or not is_offer or other.get("mid", slot.mid) != slot.mid:
                continue
            written_in = target.get(XML_LANG) or other.get(XML_LANG)
            if not (written_in and language) or languages.fit(written_in, language):
                yield AltTrans(other.find(self.source_tag), target, percent)

    def max_length(self, unit: TransUnit) -> int | None:
        if self.prefix + "context-group" in unit.children:
            for context in unit.element.iter(self.prefix + "context"):
                if context.get("context-type") == "x-max-len":
                    return number(context.text)
        return super().max_length(unit)

    def notes(self, slot: Slot) -> tuple[str, ...]:
        notes = super().notes(slot)
        form = _XCODE_FORM.search(slot.unit.element.get("id", ""))
        return (*notes, f'Plural form "{form[1]}".') if form else notes

    def open_targets(self, slots: Sequence[Slot], due: Sequence[Slot], language: str | None) -> None:
        children = slots[0].unit.children
        source, segmented = children[self.source_tag], children.get(self.segmented_tag)
        target = children.get(self.target_tag)
        if target is None:
            target = self.new_target(source, source if segmented is None else segmented, language)
            children[self.target_tag] = target
        if segmented is None or slots[0].mid is None:
            slots[0].target = target
        elif any(slot.target is None for slot in due):
            self._mirror(segmented, target, slots)

    def targets(self, unit: TransUnit) -> list[Element]:
        return [unit.children[self.target_tag]]

    def _mirror(self, segmented: Element, target: Element, slots: Sequence[Slot]) -> None:
        """Gives the target the source's marks and all that lies between them, around what it had."""
        kept = {slot: deepcopy(slot.target) for slot in slots if slot.target is not None}
        tree.copy_content(segmented, target)
        for slot, mark in zip(slots, segment_marks(target), strict=True):
            if slot in kept:
                tree.copy_content(kept[slot], mark)
                mark.attrib.update(kept[slot].attrib)
            elif self._has_words(slot, slot.source):
                tree.empty(mark)
            slot.target = mark

    def keep_on_record(self, slot: Slot, percent: int | None, is_previous: bool) -> bool:
        record = self._add(slot.unit, "alt-trans")
        is_typed = is_previous and self.root.get("version") == "1.2"
        tree.set_attributes(
            record,
            {
                "mid": slot.mid or None,
                "match-quality": f"{percent}%" if percent else None,
                "origin": NOTE_AUTHOR,
                "alttranstype": "previous-version" if is_typed else None,
            },
        )
        if slot.target is not None:
            tree.copy_content(slot.target, tree.child(record, "target"))
        return True

    def mark(self, slots: Sequence[Slot], outcomes: Mapping[Slot, Provenance]) -> None:
        standings = {
            slot: _WRITTEN[outcomes[slot][0]] if slot in outcomes else self._core_standing(slot)
            for slot in slots
            if slot in outcomes or self._has_words(slot, slot.target)
        }
        stages = {standing.stage for standing in standings.values()}
        if any(slot not in standings and self._has_words(slot, slot.source) for slot in slots):
            stages.add(Stage.NEW)
        state, qualifier = next(written for stage, written in _STATES.items() if stage in stages)
        unit = slots[0].unit
        tree.set_attributes(unit.children[self.target_tag], {"state": state, "state-qualifier": qualifier})
        if unit.element.get("approved") == "yes":
            unit.element.set("approved", "no")
        # A unit has one state, so where its segments differ each mark says how it stands.
        for slot, (stage, percent) in standings.items():
            if slot.mid is not None and slot.target is not None:
                comment = slot.target.get("comment")
                if comment is None or _STAMP.match(comment):
                    stamp = f"{NOTE_AUTHOR}: {stage}" + (f" {percent}%" if percent else "")
                    tree.set_attributes(slot.target, {"comment": stamp if len(stages) > 1 else None})

    def put_notes(self, slot: Slot, notes: Sequence[OwnNote]) -> None:
        for note in notes:
            element = self._add(slot.unit, "note")
            element.set("from", note.author)
            element.set("priority", "1" if note.is_flag else "5")
            element.text = note.text

    def _add(self, unit: TransUnit, name: str) -> Element:
        """Adds an element after the unit's other XLIFF elements, since extensions must come last."""
        last = unit.element[-1]
        if last.tag != self.target_tag and (not local_name(last) or tree.namespace(last) != self.prefix):
            last = next(last.itersiblings((self.prefix or "{}") + "*", preceding=True))
        return tree.place_after(last, last.makeelement(self.prefix + name))


class ToolDialect(Version1):
    """A CAT tool's 1.2, with a status and comments of its own and no use for `alt-trans` from others."""

    is_prepared = True

    def keep_on_record(self, slot: Slot, percent: int | None, is_previous: bool) -> bool:
        return False

    def mark(self, slots: Sequence[Slot], outcomes: Mapping[Slot, Provenance]) -> None:
        unit = slots[0].unit
        if unit.children[self.target_tag].get("state") or unit.element.get("approved") == "yes":
            super().mark(slots, outcomes)
        for slot, (origin, percent) in outcomes.items():
            self.mark_slot(slot, origin, percent)

    @abstractmethod
    def mark_slot(self, slot: Slot, origin: Origin, percent: int | None) -> None: ...
