"""Trados keeps comments in `doc-info`, and points to them from marks around the text."""

from __future__ import annotations

from collections.abc import Sequence
from datetime import UTC, datetime
from functools import cached_property
from uuid import uuid4

from threadline_formats.document import FLAG_AUTHOR
from threadline_formats.xliff import tree
from threadline_formats.xliff.units import AUTHORS, OwnNote
from threadline_formats.xmlfile import Element

SDL = "http://sdl.com/FileTypes/SdlXliff/1.0"

_REFERENCE = f"{{{SDL}}}cid"


def comment_marks(element: Element | None) -> list[Element]:
    if element is None or not len(element):
        return []
    return [mark for mark in element.iterdescendants("{*}mrk") if mark.get("mtype") == "x-sdl-comment"]


def attach(target: Element, mark: dict[str, str]) -> None:
    tree.wrap_content(target, "mrk", mark)


class Comments:
    def __init__(self, root: Element) -> None:
        self._root = root
        self._definitions = {d.get("id"): d for d in root.iterfind("{*}doc-info/{*}cmt-defs/{*}cmt-def")}
        self._now = datetime.now(UTC).isoformat(timespec="seconds")

    def foreign(self, unit: Element, *sides: Element | None) -> list[str]:
        if not self._definitions:
            return []
        ids = [reference.get("id") for reference in unit.iterchildren(f"{{{SDL}}}cmt")]
        ids += [mark.get(_REFERENCE) for side in sides for mark in comment_marks(side)]
        return [tree.text_of(c) for key in ids for c in self._thread(key) if c.get("user") not in AUTHORS]

    def take(self, target: Element | None) -> list[OwnNote]:
        """Removes and returns our comments. A reply that somebody added stays, and so does its mark."""
        notes = []
        for mark in comment_marks(target):
            key = mark.get(_REFERENCE)
            ours = [comment for comment in self._thread(key) if comment.get("user") in AUTHORS]
            for comment in ours:
                notes.append(OwnNote(tree.text_of(comment), comment.get("user") == FLAG_AUTHOR))
                tree.remove(comment)
            if ours and not self._thread(key):
                tree.unwrap(mark)
                self._drop(self._definitions.pop(key))
        return notes

    def put(self, target: Element, notes: Sequence[OwnNote]) -> None:
        key = str(uuid4())
        thread = tree.child(tree.child(self._holder, "cmt-def", {"id": key}), "Comments")
        for note in notes:
            severity = "Medium" if note.is_flag else "Low"
            attributes = {"severity": severity, "user": note.author, "date": self._now, "version": "1.0"}
            tree.child(thread, "Comment", attributes, note.text)
        attach(target, {"mtype": "x-sdl-comment", _REFERENCE: key})

    def _thread(self, key: str | None) -> list[Element]:
        return list(self._definitions[key].iter("{*}Comment")) if key in self._definitions else []

    def _drop(self, element: Element) -> None:
        """Removes a comment, with the containers that it leaves empty."""
        parent = element.getparent()
        tree.remove(element)
        if parent is not None and parent is not self._root and next(iter(parent), None) is None:
            vars(self).pop("_holder", None)
            self._drop(parent)

    @cached_property
    def _holder(self) -> Element:
        information = self._root.find("{*}doc-info")
        if information is None:
            # Declared as an attribute, or lxml would write sdl:doc-info where Trados writes doc-info.
            information = tree.place_before(self._root[0], self._root.makeelement("doc-info", xmlns=SDL))
        holder = information.find("{*}cmt-defs")
        if holder is None:
            holder = tree.child(information, "cmt-defs")
            if (later := information.find("{*}cmt-meta-defs")) is not None:
                tree.place_before(later, holder)
        return holder
