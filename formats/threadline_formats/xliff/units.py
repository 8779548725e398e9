"""What all versions and dialects have in common: units, the slots in them, and how far along each is."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

from threadline_formats.document import FLAG_AUTHOR, NOTE_AUTHOR
from threadline_formats.text.segment import Kind
from threadline_formats.xliff import tree
from threadline_formats.xmlfile import XML_SPACE, Element

AUTHORS = (NOTE_AUTHOR, FLAG_AUTHOR)

# XLIFF 1.2's `restype` for each kind, and all the names that tools and filters give it.
RESOURCE_TYPES = {Kind.HEADING: "heading", Kind.ITEM: "listitem", Kind.CELL: "cell", Kind.CONTROL: "button"}
_KIND_NAME = re.compile(
    r"(?:^|[-:_.])(?:(?P<heading>h[1-6]?|heading ?\d?|headline|title)|(?P<item>li|list[-_ ]?item|step|cmd)"
    r"|(?P<cell>t[dh]|(?:table[-_ ]?)?cell)"
    r"|(?P<control>\w*button|btn|menu(?:item)?|popupmenu|checkbox|radio|tab|toolbar))$",
    re.I,
)
_NUMBER = re.compile(r"\d{1,9}(?:\.\d+)?")
_SIZE = "{urn:oasis:names:tc:xliff:sizerestriction:2.0}"


class Stage(StrEnum):
    """What the file says of a target, whatever text that holds."""

    LOCKED = "locked"
    APPROVED = "approved"
    CONFIRMED = "confirmed"
    UNCONFIRMED = "unconfirmed"
    """Not known to be a pre-translation, so taken for a person's."""
    MACHINE = "machine"
    MATCH = "match"
    FUZZY = "fuzzy"
    """A match known to be inexact, even where its value is not given."""
    NEW = "new"


class Standing(NamedTuple):
    stage: Stage
    percent: int | None = None


class OwnNote(NamedTuple):
    """A note or flag written by Threadline."""

    text: str
    is_flag: bool = False

    @property
    def author(self) -> str:
        return FLAG_AUTHOR if self.is_flag else NOTE_AUTHOR


class AltTrans(NamedTuple):
    source: Element | None
    target: Element
    percent: int


class Scope(NamedTuple):
    """What an element takes over from those around it."""

    translates: bool = True
    keeps_space: bool = False
    max_length: int | None = None
    counts_characters: bool = False
    kind: Kind = Kind.TEXT
    notes: tuple[str, ...] = ()


@dataclass(slots=True, eq=False)
class TransUnit:
    element: Element
    scope: Scope
    children: dict[object, Element]
    """The last child with each tag, as read."""
    notes: tuple[str, ...] | None = None
    """Other people's; found once, since a unit may have thousands of segments and a note on each."""


@dataclass(slots=True, eq=False)
class Slot:
    """A source and its target: a unit's own, a pair of segment marks, or those of a 2.x segment."""

    unit: TransUnit
    source: Element
    target: Element | None
    mid: str | None = None
    segment: Element | None = None
    """In 2.x."""
    spans: tuple[tuple[str, bool], ...] = ()
    """In 2.x, the `translate` annotations in force where it starts; empty if the unit has none."""
    is_held: bool = False
    """Such annotations keep all of its words from translation."""


def number(text: str | None, scale: int = 1) -> int | None:
    """The positive figure in a value such as "85%" or "0.85"."""
    found = _NUMBER.match(text) if text else None
    return round(float(found[0]) * scale) or None if found else None


def kind_named(name: str | None) -> Kind | None:
    """Returns the kind of text that a type, an element or a key is named for, if any."""
    found = _KIND_NAME.search(name) if name else None
    return Kind(str(found.lastgroup)) if found else None


def outer_scope(root: Element, file: Element) -> Scope:
    profile = file.find(f"{_SIZE}profiles[@generalProfile='xliff:codepoints']")
    return _within(file, _within(root, Scope(counts_characters=profile is not None)))


def units_in(parent: Element, scope: Scope) -> Iterator[TransUnit]:
    prefix = tree.namespace(parent)
    unit_tags = (prefix + "trans-unit", prefix + "unit")
    for element in parent.iterchildren(*unit_tags, prefix + "group", prefix + "body", prefix + "bin-unit"):
        within = _within(element, scope)
        if element.tag in unit_tags:
            yield TransUnit(element, within, {part.tag: part for part in element})
            continue
        contexts = element.iterchildren(prefix + "context-group")
        names = (each.text for group in contexts for each in group if each.get("context-type") == "element")
        if kind := next(filter(None, map(kind_named, names)), None):
            within = within._replace(kind=kind)
        if notes := foreign_notes(element):
            within = within._replace(notes=within.notes + notes)
        yield from units_in(element, within)


def _within(element: Element, scope: Scope) -> Scope:
    for name, value in element.items():
        if name == "translate":
            scope = scope._replace(translates=value != "no")
        elif name == XML_SPACE:
            scope = scope._replace(keeps_space=value == "preserve")
        elif name == "size-unit":
            scope = scope._replace(counts_characters=value == "char")
        elif name in ("maxwidth", f"{_SIZE}sizeRestriction"):
            scope = scope._replace(max_length=number(value.rpartition(",")[2]))
        elif name in ("restype", "type", "resname", "name") and (kind := kind_named(value)):
            scope = scope._replace(kind=kind)
    return scope


def note_elements(holder: Element) -> list[Element]:
    prefix = tree.namespace(holder)
    return [
        note
        for part in holder.iterchildren(prefix + "note", prefix + "notes")
        for note in part.iter(prefix + "note")
    ]


def note_author(note: Element) -> str | None:
    return note.get("from") or note.get("category")


def foreign_notes(holder: Element) -> tuple[str, ...]:
    """Returns other people's notes, except Angular's `location` notes, which only name a line of code."""
    notes = note_elements(holder)
    return tuple([tree.text_of(note) for note in notes if note_author(note) not in (*AUTHORS, "location")])
