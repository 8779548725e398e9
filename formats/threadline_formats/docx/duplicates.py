"""Text that repeats another place, and takes its translation: second copies and entries of contents."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass

from threadline_formats.docx.properties import attribute
from threadline_formats.docx.text_parts import TextPart
from threadline_formats.text.segment import Code, Content, codes, content, has_words, plain

_CONTENTS_BOOKMARK = re.compile(r"_Toc\w+|__RefHeading\w+")


@dataclass(frozen=True, slots=True)
class Duplicate:
    place: TextPart
    leader: TextPart
    prefix: Content | None = None
    """What an entry has before its heading's plain text; None if it has the leader's codes instead."""

    @property
    def own_source(self) -> Content:
        """What still needs translating: the "Chapter 2" that stands before a tab and the heading."""
        return self.prefix[:-1] if self.prefix and has_words(self.prefix) else ()

    def target(self, leading: Content | None, own: Content | None) -> Content | None:
        """The duplicate's translation, from those of the leader and of `own_source`, if any."""
        if self.prefix and self.own_source and (leading or own):
            title = _one_line(leading or self.leader.source)
            return content((*(own or self.own_source), self.prefix[-1], title))
        if leading is None:
            return None
        if self.prefix is not None:
            return content((*self.prefix, _one_line(leading)))
        twins = dict(zip(codes(self.leader.source), codes(self.place.source), strict=True))
        return tuple(part if isinstance(part, str) else twins[part] for part in leading)


def find_duplicates(places: Sequence[TextPart]) -> list[Duplicate]:
    """The places that repeat another's text. Each comes after any duplicate that it repeats."""
    firsts: dict[object, TextPart] = {}
    copies = [
        Duplicate(place, first)
        for place in places
        if place.scope is not None
        and (first := firsts.setdefault((place.scope, _shape(place.source)), place)) is not place
    ]
    copied = {duplicate.place for duplicate in copies}
    return [*_entries([place for place in places if place.coded and place not in copied]), *copies]


def _entries(paragraphs: Sequence[TextPart]) -> list[Duplicate]:
    entries = [place for place in paragraphs if place.style.is_contents]
    if not entries:
        return []
    others = [place for place in paragraphs if not place.style.is_contents]
    titled = {_one_line(place.source): place for place in reversed(others) if place.style.is_heading}
    marked = {
        attribute(bookmark, "name"): place
        for place in others
        for bookmark in place.element.iter("{*}bookmarkStart")
    }
    found = []
    for entry in entries:
        links = [attribute(link, "anchor") for link in entry.element.iter("{*}hyperlink")]
        instructions = "".join(text.text or "" for text in entry.element.iter("{*}instrText"))
        headings = [marked.get(name) for name in (*links, *_CONTENTS_BOOKMARK.findall(instructions))]
        headings += [titled.get(_one_line(text)) for text in (entry.source, entry.source[-1:])]
        found += [duplicate for heading in headings if heading and (duplicate := _entry(entry, heading))][:1]
    return found


def _entry(entry: TextPart, heading: TextPart) -> Duplicate | None:
    """A contents entry as a duplicate of its heading; None if it is out of date or was edited."""
    if _shape(entry.source) == _shape(heading.source):
        return Duplicate(entry, heading)
    title, last = _one_line(heading.source), _one_line(entry.source[-1:])
    if not isinstance(entry.source[-1], str) or not last.endswith(title):
        return None
    prefix = content((*entry.source[:-1], last.removesuffix(title)))
    follows_tab = bool(prefix) and isinstance(prefix[-1], Code) and prefix[-1].kind == "tab"
    return Duplicate(entry, heading, prefix) if follows_tab or not has_words(prefix) else None


def _shape(text: Content) -> tuple[object, ...]:
    return tuple(part if isinstance(part, str) else (part.id, part.role, part.text) for part in text)


def _one_line(text: Content) -> str:
    return re.sub(r"[ \t\n]+", " ", plain(text)).strip()
