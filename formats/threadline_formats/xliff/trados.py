"""Trados's SDLXLIFF."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from copy import deepcopy
from dataclasses import replace
from itertools import count
from uuid import uuid4

from lxml import etree

from threadline_formats.document import NOTE_AUTHOR
from threadline_formats.text.codes import trim
from threadline_formats.text.segment import Kind, Origin, Role, join_strings
from threadline_formats.text.sentences import split_sentences
from threadline_formats.xliff import coding, inline, tree
from threadline_formats.xliff.dialect import Provenance
from threadline_formats.xliff.tokens import InlineMarkup, InlineToken, reading, words_in
from threadline_formats.xliff.trados_comments import SDL, Comments, attach, comment_marks
from threadline_formats.xliff.units import OwnNote, Slot, Stage, Standing, TransUnit, kind_named, number
from threadline_formats.xliff.version1 import ToolDialect, segment_marks
from threadline_formats.xmlfile import Element

UNSEGMENTED = (
    "Trados has not segmented this file yet, so Threadline does. If Trados refuses the result,"
    " open and save the original in Trados, and translate that"
)

_SDL = f"{{{SDL}}}"
_LOCK = "lockTU_"
_REVISIONS = etree.XPath(".//*[@mtype='x-sdl-added' or @mtype='x-sdl-deleted']")
_CONFIRMATIONS = {
    "ApprovedSignOff": Stage.APPROVED,
    "ApprovedTranslation": Stage.APPROVED,
    "Translated": Stage.CONFIRMED,
    "RejectedTranslation": Stage.UNCONFIRMED,
    "RejectedSignOff": Stage.UNCONFIRMED,
}
_PRETRANSLATIONS = {
    **dict.fromkeys(("mt", "nmt", "amt", "adaptive-mt", "automatic-translation"), Stage.MACHINE),
    **dict.fromkeys(("tm", "auto-aligned", "auto-propagated"), Stage.MATCH),
}
_ORIGINS = {Origin.MACHINE: "nmt", Origin.REPAIRED: "nmt", Origin.MEMORY: "tm", Origin.PERSON: "interactive"}


class Trados(ToolDialect):
    notes_each_slot = True

    def __init__(self, root: Element) -> None:
        super().__init__(root)
        self._comments = Comments(root)
        units = root.iter(self.prefix + "trans-unit")
        self._locks = {name: unit for unit in units if (name := unit.get("id", "")).startswith(_LOCK)}
        self._definitions: dict[tuple[TransUnit, str], Element] = {}
        self._new_mids = self._unused_mids()
        # Tags and contexts are numbered anew in each file.
        self._tags: dict[tuple[Element, str | None], str] = {}
        self._kinds: dict[Element | None, Kind] = {}
        for file in root.iterchildren("{*}file"):
            for tag in file.iterfind("{*}header/{*}tag-defs/{*}tag"):
                self._tags[file, tag.get("id")] = tag.findtext("*") or ""
            contexts = file.iterfind("{*}header/{*}cxt-defs/{*}cxt-def")
            kinds = {context.get("id"): kind_named(context.get("type")) for context in contexts}
            for use in file.iter(_SDL + "cxt"):
                if kind := kinds.get(use.get("id")):
                    self._kinds.setdefault(next(use.iterancestors(self.prefix + "group"), None), kind)

    def slots(self, unit: TransUnit) -> list[Slot]:
        if unit.element.get("id") in self._locks:
            return []
        for definition in unit.children.get(_SDL + "seg-defs", ()):
            self._definitions[unit, _spaced(definition.get("id"))] = definition
        slots = super().slots(unit)
        if len(slots) != 1 or slots[0].source.tag != self.source_tag or not unit.scope.translates:
            return slots
        return super().slots(unit) if self._segment(slots[0]) else slots

    def _segment(self, whole: Slot) -> bool:
        """Marks the sentences of a unit that has no translation, as Trados does on opening a file."""
        unit = whole.unit
        segmented = unit.children.get(self.segmented_tag)
        original = whole.source if segmented is None else segmented
        tokens = self.tokens(whole, original)
        if not words_in(tokens) or self.is_translated(whole):
            return False
        if segmented is None:
            segmented = tree.place_after(original, original.makeelement(self.segmented_tag))
            unit.children[self.segmented_tag] = segmented
        coded = coding.encode(tokens, keeps_space=True)
        language = self._file(unit).get("source-language")
        marked: list[InlineToken] = []
        # Marks around comments and tracked changes are not tokens, so such a unit is wrapped uncut.
        if original.find(".//{*}mrk") is not None:
            tree.copy_content(deepcopy(original), segmented)
            tree.wrap_content(segmented, "mrk", {"mtype": "seg", "mid": next(self._new_mids)})
        else:
            for sentence in split_sentences(coded.content, language):
                mark = segmented.makeelement(self.prefix + "mrk", mtype="seg", mid=next(self._new_mids))
                marked += _in_mark(join_strings(coding.decode(sentence, coded, str)), mark)
            inline.fill(segmented, marked)
        self._own_locks(segmented, set(self._locks_in(whole.source)))
        slots = super().slots(unit)
        self.open_targets(slots, slots, None)
        for slot in slots:
            self._define(slot)
        if UNSEGMENTED not in self.warnings:
            self.warnings.append(UNSEGMENTED)
        return True

    def _unused_mids(self) -> Iterator[str]:
        highest = max((number(mark.get("mid")) or 0 for mark in segment_marks(self.root)), default=0)
        yield from map(str, count(highest + 1))

    def _file(self, unit: TransUnit) -> Element:
        return next(unit.element.iterancestors("{*}file"))

    def native(self, slot: Slot, code: Element) -> str:
        return self._tags.get((self._file(slot.unit), code.get("id")), "") if self._tags else ""

    def tokens(self, slot: Slot, element: Element) -> list[InlineToken]:
        tokens = super().tokens(slot, element)
        return [self._unlocked(slot, token) for token in tokens] if self._locks else tokens

    def _unlocked(self, slot: Slot, token: InlineToken) -> InlineToken:
        """The token, reading as its locked text if it has any. Source and target codes share only that."""
        if isinstance(token, str) or token.element is None:
            return token
        lock = self._locks.get(token.element.get("xid", ""))
        if lock is None or (source := lock.find(self.source_tag)) is None:
            return token
        text = reading(super().tokens(slot, source)).strip()
        return replace(token, native=_LOCK + text, kind="placeholder", text=text)

    def _mids(self, slot: Slot) -> list[str]:
        marks = [slot.source] if slot.mid is not None else segment_marks(slot.source)
        return [_spaced(mark.get("mid")) for mark in marks]

    def own_standing(self, slot: Slot) -> Standing | None:
        found = [self._definitions.get((slot.unit, mid)) for mid in self._mids(slot)]
        standings = [_standing(definition) for definition in found if definition is not None]
        if slot.target is not None and len(slot.target) and _REVISIONS(slot.target):
            # Only a person tracks changes, whatever origin the segment still claims.
            standings.append(Standing(Stage.CONFIRMED))
        if len(standings) < 2:
            return standings[0] if standings else None
        return min(standings, key=lambda standing: list(Stage).index(standing.stage))

    def label(self, slot: Slot, position: int) -> str | None:
        return slot.mid and _spaced(slot.mid).replace(" ", "")

    def kind(self, slot: Slot) -> Kind:
        return self._kinds.get(slot.unit.element.getparent()) or super().kind(slot)

    def notes(self, slot: Slot) -> tuple[str, ...]:
        return (*super().notes(slot), *self._comments.foreign(slot.unit.element, slot.source, slot.target))

    def open_targets(self, slots: Sequence[Slot], due: Sequence[Slot], language: str | None) -> None:
        super().open_targets(slots, due, language)
        self._own_target_locks(slots[0].unit)

    def fill(self, slot: Slot, target: Element, tokens: list[InlineToken], as_cdata: bool) -> None:
        """Fills the target, and moves people's comments on the old text to the new."""
        comments = {tuple(mark.items()): None for mark in comment_marks(target)}
        unit = slot.unit
        for name in self._locks_in(target).keys() - self._source_locks(unit) if self._locks else ():
            tree.remove(self._locks.pop(name))
        inline.fill(target, tokens, as_cdata)
        for attributes in reversed(comments):
            attach(_commented(target), dict(attributes))

    def mark(self, slots: Sequence[Slot], outcomes: Mapping[Slot, Provenance]) -> None:
        self._own_target_locks(slots[0].unit)
        super().mark(slots, outcomes)

    def mark_slot(self, slot: Slot, origin: Origin, percent: int | None) -> None:
        is_person = origin is Origin.PERSON
        values = {
            "conf": "Translated" if is_person else "Draft",
            "origin": _ORIGINS[origin],
            "origin-system": None if is_person else NOTE_AUTHOR,
            "percent": str(percent) if percent else None,
            "text-match": None,
            "struct-match": None,
        }
        for definition in self._define(slot):
            tree.set_attributes(definition, values)

    def _define(self, slot: Slot) -> list[Element]:
        keys = [(slot.unit, mid) for mid in self._mids(slot)]
        for key in keys:
            if key not in self._definitions:
                holder = tree.found_or_made(slot.unit.element, _SDL + "seg-defs")
                self._definitions[key] = tree.child(holder, "seg", {"id": key[1]})
        return [self._definitions[key] for key in keys]

    def _locks_in(self, element: Element) -> dict[str, Element]:
        return {name: code for code in element.iter("{*}x") if (name := code.get("xid", "")) in self._locks}

    def _source_locks(self, unit: TransUnit) -> set[str]:
        sides = (unit.children.get(tag) for tag in (self.source_tag, self.segmented_tag))
        return {name for side in sides if side is not None for name in self._locks_in(side)}

    def _own_target_locks(self, unit: TransUnit) -> None:
        if self._locks:
            self._own_locks(unit.children[self.target_tag], self._source_locks(unit))

    def _own_locks(self, element: Element, taken: set[str]) -> None:
        """Gives each occurrence of locked text a unit of its own."""
        for name, code in self._locks_in(element).items():
            if name in taken:
                copy, new_name = deepcopy(self._locks[name]), f"{_LOCK}{uuid4()}"
                copy.set("id", new_name)
                code.set("xid", new_name)
                self._locks[new_name] = tree.place_after(self._locks[name], copy)

    def take_notes(self, slot: Slot) -> list[OwnNote]:
        return self._comments.take(slot.target)

    def put_notes(self, slot: Slot, notes: Sequence[OwnNote]) -> None:
        if slot.target is not None:
            self._comments.put(_commented(slot.target), notes)


def _standing(definition: Element) -> Standing:
    if definition.get("locked") == "true":
        return Standing(Stage.LOCKED)
    stage = _CONFIRMATIONS.get(definition.get("conf", ""))
    stage = stage or _PRETRANSLATIONS.get(definition.get("origin", ""), Stage.UNCONFIRMED)
    return Standing(stage, number(definition.get("percent")) if stage is Stage.MATCH else None)


def _spaced(mid: str | None) -> str:
    """A mark's id as its definition spells it: "81_x0020_a", of a split segment, is "81 a"."""
    return (mid or "").replace("_x0020_", " ")


def _commented(target: Element) -> Element:
    """The element that takes a target's comments: its segment mark, if it has one."""
    return next(iter(segment_marks(target)), target)


def _in_mark(sentence: list[InlineToken], mark: Element) -> list[InlineToken]:
    """The sentence inside a segment mark, with the space around it outside."""
    lead, core, trail = trim(sentence)
    start, end = (InlineMarkup(role, mark, wraps=True) for role in (Role.OPEN, Role.CLOSE))
    return [lead, start, *core, end, trail]
