"""XLIFF 2.0 to 2.2."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from itertools import count

from lxml import etree

from threadline_formats.document import NOTE_AUTHOR
from threadline_formats.text.segment import Origin, Role
from threadline_formats.xliff import inline, tree
from threadline_formats.xliff.dialect import Dialect, Provenance
from threadline_formats.xliff.tokens import InlineMarkup, InlineToken, reading, words_in
from threadline_formats.xliff.units import AltTrans, OwnNote, Slot, Stage, Standing, TransUnit, number
from threadline_formats.xmlfile import Element

MATCHES = "urn:oasis:names:tc:xliff:matches:2.0"

_STAGES = {
    "final": Stage.APPROVED,
    "reviewed": Stage.CONFIRMED,
    "translated": Stage.CONFIRMED,
    "initial": Stage.MATCH,
    "new": Stage.NEW,
}
_SUB_STATES = {
    Origin.MACHINE: "threadline:machine",
    Origin.REPAIRED: "threadline:repaired",
    Origin.MEMORY: "threadline:memory",
}
_OURS = {
    _SUB_STATES[Origin.MACHINE]: Standing(Stage.MACHINE),
    _SUB_STATES[Origin.REPAIRED]: Standing(Stage.MACHINE),
    _SUB_STATES[Origin.MEMORY]: Standing(Stage.MATCH, 100),
}


class Version2(Dialect):
    language_attributes = ("srcLang", "trgLang")

    def __init__(self, root: Element) -> None:
        super().__init__(root)
        self._source_tag, self._target_tag = self.prefix + "source", self.prefix + "target"
        self._part_tags = (self.prefix + "segment", self.prefix + "ignorable")
        annotations = list(root.iter(self.prefix + "mrk", self.prefix + "sm"))
        switches = (mark for mark in annotations if mark.get("translate"))
        self._annotated = {unit for mark in switches for unit in mark.iterancestors(self.prefix + "unit")}
        self._data = {
            (data.getparent(), data.get("id")): data.text for data in root.iter(self.prefix + "data")
        }
        self._has_comments = any(mark.get("type") == "comment" for mark in annotations)

    def language_holder(self, file: Element) -> Element:
        return self.root

    def slots(self, unit: TransUnit) -> list[Slot]:
        slots = []
        spans = [("", unit.scope.translates)] if unit.element in self._annotated else []
        for part in unit.element.iterchildren(*self._part_tags):
            sides = {side.tag: side for side in part}
            if (source := sides.get(self._source_tag)) is None:
                continue
            slot = Slot(unit, source, sides.get(self._target_tag), None, part, tuple(spans))
            if spans and not words_in(_held(super().tokens(slot, source), spans)):
                slot.spans = ()
                slot.is_held = words_in(super().tokens(slot, source))
            if part.tag == self._part_tags[0]:
                slots.append(slot)
        return slots

    def tokens(self, slot: Slot, element: Element) -> list[InlineToken]:
        tokens = super().tokens(slot, element)
        return _held(tokens, list(slot.spans)) if slot.spans else tokens

    def native(self, slot: Slot, code: Element) -> str:
        wanted = code.get("dataRef") or code.get("dataRefStart")
        holder = slot.unit.children.get(self.prefix + "originalData")
        return self._data.get((holder, wanted)) or code.get("dispStart", "")

    def standing(self, slot: Slot) -> Standing:
        if slot.is_held or not (slot.unit.scope.translates or slot.spans):
            return Standing(Stage.LOCKED)
        if not slot.unit.scope.translates:
            # An annotation opens part of a closed unit: it may be filled, but never redone.
            return Standing(Stage.APPROVED)
        segment = _segment(slot)
        stage = _STAGES.get(segment.get("state", ""), Stage.UNCONFIRMED)
        if stage is not Stage.MATCH:
            return Standing(stage)
        return _OURS.get(segment.get("subState", "")) or Standing(stage)

    def matches(self, slot: Slot, language: str | None) -> Iterator[AltTrans]:
        for match in slot.unit.children.get(f"{{{MATCHES}}}matches", ()):
            target = match.find(self._target_tag)
            percent = number(match.get("similarity") or match.get("matchSuitability"))
            if target is None or not percent or match.get("origin") == NOTE_AUTHOR:
                continue
            wanted = match.get("ref", "").replace("=", "#").replace("/", "#").rpartition("#")[2]
            is_usable = match.get("reference") != "yes" and match.get("type") != "mt"
            if is_usable and any(element.get("id") == wanted for element in _segment(slot).iter("*")):
                yield AltTrans(match.find(self._source_tag), target, percent)

    def notes(self, slot: Slot) -> tuple[str, ...]:
        marks = slot.source.iterfind(".//*[@type='comment'][@value]") if self._has_comments else ()
        return (*super().notes(slot), *[mark.get("value", "") for mark in marks])

    def open_targets(self, slots: Sequence[Slot], due: Sequence[Slot], language: str | None) -> None:
        unit = slots[0].unit
        has_others = len(slots) > 1 or self._part_tags[1] in unit.children
        for slot in due:
            if slot.target is None:
                slot.target = self.new_target(slot.source, slot.source, language)
        if has_others:
            self._complete(unit, language)

    def targets(self, unit: TransUnit) -> list[Element]:
        """Each part's target in the order given, with the source in place of a missing one."""
        sides = {}
        for place, part in enumerate(unit.element.iterchildren(*self._part_tags), 1):
            for side in part.findall(self._target_tag) or part.findall(self._source_tag):
                sides[side] = number(side.get("order")) or place
        return sorted(sides, key=sides.__getitem__)

    def _complete(self, unit: TransUnit, language: str | None) -> None:
        """Gives ignorables their targets, and each target a place of its own in the order."""
        parts = list(unit.element.iterchildren(*self._part_tags))
        targets = [part.find(self._target_tag) for part in parts]
        orders = [None if target is None else number(target.get("order")) for target in targets]
        claimed = set(orders)
        free = (place for place, order in enumerate(orders, 1) if order and place not in claimed)
        for place, (part, target, order) in enumerate(zip(parts, targets, orders, strict=True), 1):
            source = part.find(self._source_tag)
            if target is None and source is not None and part.tag == self._part_tags[1]:
                target = self.new_target(source, source, language)
                tree.copy_content(source, target)
            if target is not None and not order and place in claimed:
                target.set("order", str(next(free, place)))

    def fill(self, slot: Slot, target: Element, tokens: list[InlineToken], as_cdata: bool) -> None:
        """Fills the target, with new ids for codes that an added plural form repeats, as 2.x requires."""
        inline.fill(target, tokens, as_cdata)
        latest: dict[str, str] = {}
        for position, code in enumerate(target.iterdescendants("*")):
            if (start := code.get("startRef")) in latest:
                code.set("startRef", latest[start])
            elif (name := code.get("id")) in latest:
                latest[name] = f"{name}-copy{position}"
                code.set("id", latest[name])
            elif name:
                latest[name] = name

    def keep_on_record(self, slot: Slot, percent: int | None, is_previous: bool) -> bool:
        unit, segment = slot.unit.element, _segment(slot)
        if segment.get("id") is None:
            taken = {element.get("id") for element in unit.iter("*")}
            segment.set("id", next(name for n in count(1) if (name := f"s{n}") not in taken))
        matches = unit.find(f"{{{MATCHES}}}matches")
        if matches is None:
            matches = etree.SubElement(unit, f"{{{MATCHES}}}matches", nsmap={"mtc": MATCHES})
            tree.place_before(unit[0], matches)
        attributes = {"ref": f"#{segment.get('id')}", "origin": NOTE_AUTHOR, "type": "other"}
        attributes["subType"] = "threadline:previous" if is_previous else "threadline:used"
        if percent:
            attributes["similarity"] = str(min(percent, 100))
        match = tree.child(matches, "match", attributes)
        # As plain text, since a match's codes would need original data of their own.
        for tag, side in ((self._source_tag, slot.source), (self._target_tag, slot.target)):
            tree.child(match, tag, text="" if side is None else reading(self.tokens(slot, side)))
        return True

    def mark(self, slots: Sequence[Slot], outcomes: Mapping[Slot, Provenance]) -> None:
        for slot, (origin, _) in outcomes.items():
            state = "translated" if origin is Origin.PERSON else "initial"
            tree.set_attributes(_segment(slot), {"state": state, "subState": _SUB_STATES.get(origin)})

    def put_notes(self, slot: Slot, notes: Sequence[OwnNote]) -> None:
        tag = self.prefix + "notes"
        holder = next(slot.unit.element.iterchildren(tag, self.prefix + "originalData", *self._part_tags))
        if holder.tag != tag:
            holder = tree.place_before(holder, holder.makeelement(tag))
        for note in notes:
            attributes = {"category": note.author, "priority": "1" if note.is_flag else "5"}
            element = tree.child(holder, self.prefix + "note", attributes, note.text)
            if (previous := element.getprevious()) is not None:
                tree.place_after(previous, element)


def _segment(slot: Slot) -> Element:
    return slot.unit.element if slot.segment is None else slot.segment


def _held(tokens: list[InlineToken], spans: list[tuple[str, bool]]) -> list[InlineToken]:
    """Makes a code of text that annotations keep from translation. Leaves in `spans` those still open."""
    result: list[InlineToken] = []
    for token in tokens:
        if isinstance(token, str):
            is_free = spans[-1][1] or token.isspace()
            token = (
                token if is_free else InlineMarkup(native=token, kind="placeholder", text=token, fixed=True)
            )
        elif token.element is not None:
            name = token.name if token.wraps else token.link
            if token.role is Role.CLOSE:
                spans[1:] = [span for span in spans[1:] if span[0] != name]
            elif token.role is Role.OPEN and (switch := token.element.get("translate")):
                spans.append((name, switch != "no"))
        result.append(token)
    return result
