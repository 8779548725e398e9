"""What a version or dialect of XLIFF must supply, with the behaviour that most of them share."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence

from threadline_formats.document import FLAG_AUTHOR
from threadline_formats.text.segment import Kind, Origin
from threadline_formats.xliff import inline, tree
from threadline_formats.xliff.tokens import InlineToken
from threadline_formats.xliff.units import (
    AUTHORS,
    AltTrans,
    OwnNote,
    Slot,
    Standing,
    TransUnit,
    foreign_notes,
    note_author,
    note_elements,
)
from threadline_formats.xmlfile import XML_LANG, XML_SPACE, Element

Provenance = tuple[Origin, int | None]
"""Where a written target came from, and its match value."""


class Dialect(ABC):
    language_attributes: tuple[str, str]
    is_prepared = False
    """A CAT tool has filtered the text: all its space matters, and what looks like HTML is not."""
    notes_each_slot = False
    """Otherwise a unit's slots share its notes."""
    escape: Callable[[str], str] | None = None

    def __init__(self, root: Element) -> None:
        self.root = root
        self.prefix = tree.namespace(root)
        self.warnings: list[str] = []
        self._note_tags = {self.prefix + "note", self.prefix + "notes"}

    # Reading

    @abstractmethod
    def language_holder(self, file: Element) -> Element: ...

    @abstractmethod
    def slots(self, unit: TransUnit) -> list[Slot]: ...

    @abstractmethod
    def standing(self, slot: Slot) -> Standing: ...

    @abstractmethod
    def matches(self, slot: Slot, language: str | None) -> Iterable[AltTrans]: ...

    def tokens(self, slot: Slot, element: Element) -> list[InlineToken]:
        return inline.flatten(element, lambda code: self.native(slot, code))

    def native(self, slot: Slot, code: Element) -> str:
        return ""

    def label(self, slot: Slot, position: int) -> str | None:
        """The segment's number in the tool, where the tool numbers them."""
        return None

    def kind(self, slot: Slot) -> Kind:
        return slot.unit.scope.kind

    def max_length(self, unit: TransUnit) -> int | None:
        return unit.scope.max_length if unit.scope.counts_characters else None

    def notes(self, slot: Slot) -> tuple[str, ...]:
        unit = slot.unit
        if unit.notes is None:
            unit.notes = () if self._note_tags.isdisjoint(unit.children) else foreign_notes(unit.element)
        return unit.scope.notes + unit.notes

    # Writing

    @abstractmethod
    def open_targets(self, slots: Sequence[Slot], due: Sequence[Slot], language: str | None) -> None:
        """Gives a target to each slot that is due, among all the `slots` of one unit."""

    @abstractmethod
    def targets(self, unit: TransUnit) -> list[Element]:
        """The elements that together hold the unit's translation, in reading order."""

    @abstractmethod
    def keep_on_record(self, slot: Slot, percent: int | None, is_previous: bool) -> bool:
        """Stores the present target as an alternative. False if the dialect has no place for one."""

    @abstractmethod
    def mark(self, slots: Sequence[Slot], outcomes: Mapping[Slot, Provenance]) -> None:
        """Sets the status of what was written, among all the `slots` of one unit."""

    @abstractmethod
    def put_notes(self, slot: Slot, notes: Sequence[OwnNote]) -> None: ...

    def fill(self, slot: Slot, target: Element, tokens: list[InlineToken], as_cdata: bool) -> None:
        inline.fill(target, tokens, as_cdata)

    def take_notes(self, slot: Slot) -> list[OwnNote]:
        """Removes our notes, and gives them."""
        if self._note_tags.isdisjoint(slot.unit.children):
            return []
        ours = [note for note in note_elements(slot.unit.element) if note_author(note) in AUTHORS]
        for note in ours:
            holder = note.getparent()
            tree.remove(note)
            if holder is not None and holder is not slot.unit.element and holder.find("*") is None:
                tree.remove(holder)
        return [OwnNote(tree.text_of(note), note_author(note) == FLAG_AUTHOR) for note in ours]

    def new_target(self, source: Element, after: Element, language: str | None) -> Element:
        target = tree.place_after(after, after.makeelement(self.prefix + "target"))
        if language and source.get(XML_LANG):
            target.set(XML_LANG, language)
        if space := source.get(XML_SPACE):
            target.set(XML_SPACE, space)
        return target
