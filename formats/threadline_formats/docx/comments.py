"""Threadline's notes, as Word comments."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from typing import NamedTuple

from lxml import etree

from threadline_formats.document import FLAG_AUTHOR, NOTE_AUTHOR
from threadline_formats.docx.package import Package
from threadline_formats.docx.properties import attribute, beside, child, make, remove, short, unused_id
from threadline_formats.xmlfile import XML_SPACE, Element, legal_text

_INITIALS = {NOTE_AUTHOR: "TL", FLAG_AUTHOR: "TL!"}
_MARKS = ("{*}commentRangeStart", "{*}commentRangeEnd", "{*}commentReference")
_OUR_PART = "This part was added by Threadline"
# Parts in which Word keeps more about each comment, once it has saved the file.
_SIDE_PARTS = ("commentsExtended", "commentsIds", "commentsExtensible")
_PLAIN_CONTROLS = frozenset(
    {"text", "dataBinding", "date", "dropDownList", "comboBox", "picture", "checkbox"}
)


class Comment(NamedTuple):
    paragraph: Element
    author: str
    text: str


def our_comments(package: Package) -> dict[str, Element]:
    """Returns Threadline's own comments, by id."""
    return {
        attribute(comment, "id"): comment
        for part in package.related(package.main, "comments")
        for comment in package.root(part).iterchildren("{*}comment")
        if attribute(comment, "author") in _INITIALS
    }


def comments_in(paragraph: Element) -> set[str]:
    return {attribute(mark, "id") for mark in paragraph.iter("{*}commentReference")}


def anchors(body: Element) -> dict[Element | None, Element]:
    """Returns for each paragraph the nearest that can take a comment, and for None the first."""
    found: dict[Element | None, Element] = {}
    waiting: list[Element | None] = [None]
    last = None
    for paragraph in body.iter(beside(body.tag, "p")):
        waiting.append(paragraph)
        if _takes_comments(paragraph):
            found.update(dict.fromkeys(waiting, last := paragraph))
            waiting.clear()
    return {} if last is None else found | dict.fromkeys(waiting, last)


def _takes_comments(paragraph: Element) -> bool:
    """Whether a paragraph can hold a comment. Word allows none in a text box or a plain-text control.

    LibreOffice shows any other control as blank if its first paragraph has one.
    """
    return not any(
        short(outer.tag) == "p"
        or next(outer.iter("{*}p")) is paragraph
        or any(short(e.tag) in _PLAIN_CONTROLS for e in outer.iterfind("{*}sdtPr/*"))
        for outer in paragraph.iterancestors("{*}sdt", "{*}p")
    )


def add_comments(package: Package, notes: Sequence[Comment]) -> None:
    if not notes:
        return
    body = package.edit(package.main)
    empty = f'<w:comments xmlns:w="{etree.QName(body).namespace}"><!--{_OUR_PART}--></w:comments>'
    root = package.edit(
        next(iter(package.related(package.main, "comments")), "") or package.add("comments", empty)
    )
    # LibreOffice shows no footnotes if a comment has the id of one.
    first = unused_id(body, root, *map(package.root, package.related(package.main, "footnotes", "endnotes")))
    for number, (paragraph, author, text) in enumerate(notes, first):
        root.append(
            comment := make(root, "comment", id=str(number), author=author, initials=_INITIALS[author])
        )
        line = etree.SubElement(comment, beside(root.tag, "p"))
        line.extend([_run(make(root, "annotationRef")), _run(words := make(root, "t"))])
        words.text = legal_text(text)
        words.set(XML_SPACE, "preserve")
        _anchor(paragraph, str(number))


def _run(inner: Element) -> Element:
    run = make(inner, "r")
    run.append(inner)
    return run


def _anchor(paragraph: Element, number: str) -> None:
    start = make(paragraph, "commentRangeStart", id=number)
    paragraph.insert(int(child(paragraph, "pPr") is not None), start)
    # After a final page break, the reference would start a line on the next page.
    last = next(e for e in reversed(paragraph) if child(e, "br") is None or child(e, "t") is not None)
    last.addnext(end := make(paragraph, "commentRangeEnd", id=number))
    end.addnext(_run(make(paragraph, "commentReference", id=number)))


def remove_comments(package: Package, ids: Collection[str]) -> None:
    """Removes comments. Replies to them stay, as comments of their own."""
    if not ids:
        return
    for story in (package.main, *package.related(package.main, "footnotes", "endnotes")):
        for mark in [mark for mark in package.root(story).iter(*_MARKS) if attribute(mark, "id") in ids]:
            package.edit(story)
            run = mark.getparent()
            remove(mark)
            if run is not None and short(run.tag) == "r" and all(short(e.tag) == "rPr" for e in run):
                remove(run)
    comments = [comment for number, comment in our_comments(package).items() if number in ids]
    _forget(package, {_keys(p).get("paraId", "") for comment in comments for p in comment.iter("{*}p")})
    for comment in comments:
        remove(comment)
    for part in package.related(package.main, "comments"):
        package.edit(part)


def drop_empty_part(package: Package) -> None:
    for part in package.related(package.main, "comments"):
        if [element.text for element in package.root(part)] == [_OUR_PART]:
            package.drop("comments", part)


def _forget(package: Package, gone: set[str]) -> None:
    gone.discard("")
    for part in (part for kind in _SIDE_PARTS for part in package.related(package.main, kind)):
        for entry in list(package.edit(part).iterchildren("*")):
            keys = _keys(entry)
            own = {keys[name] for name in ("paraId", "durableId") if name in keys}
            if own & gone:
                gone |= own
                remove(entry)
            elif keys.get("paraIdParent") in gone:
                del entry.attrib[beside(entry.tag, "paraIdParent")]


def _keys(element: Element) -> dict[str, str]:
    return {short(key): value for key, value in element.items()}
