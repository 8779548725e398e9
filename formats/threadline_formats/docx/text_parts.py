"""Every place in a file that holds text, in reading order."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass

from threadline_formats.document import ReadOptions
from threadline_formats.docx.coding import CodedParagraph, encode
from threadline_formats.docx.controls import bound_paragraphs
from threadline_formats.docx.package import Package
from threadline_formats.docx.properties import attribute, beside, child, is_drawing, short
from threadline_formats.docx.scanning import Scanner
from threadline_formats.docx.styles import Style, Styles
from threadline_formats.text.placeholders import protect
from threadline_formats.text.segment import Content, has_words
from threadline_formats.xmlfile import Element

_ATTRIBUTES = {
    **dict.fromkeys(("docPr", "cNvPr"), ("alt text", ("title", "descr"))),
    **dict.fromkeys(("shape", "rect", "roundrect", "oval", "group"), ("alt text", ("alt",))),
    **dict.fromkeys(("tblCaption", "tblDescription"), ("alt text", ("val",))),
    "textpath": ("WordArt", ("string",)),
    "hyperlink": ("link tip", ("tooltip",)),
    "listItem": ("list choice", ("displayText",)),
}
_NOTES = {"footnoteReference": "footnote", "endnoteReference": "endnote", "commentReference": "comment"}
_GRAPHICS = {"chart": "chart", "relIds": "SmartArt"}
_CHART_LABELS = frozenset({"tx", "txData", "strCache", "strLit", "multiLvlStrCache", "strDim"})
_WANTED = [f"{{*}}{name}" for name in ("p", "v", "pt", *_ATTRIBUTES, *_NOTES, *_GRAPHICS)]
# Word fills in a picture's file name or address as its description.
_FILE_NAME = re.compile(r"^(?:[a-z]:\\|\\\\|\w+://|cid:)|\.(?:png|jpe?g|gif|bmp|tiff?|[ew]mf|svg)$", re.I)


@dataclass(frozen=True, slots=True, eq=False)
class TextPart:
    source: Content
    label: str
    part: str
    element: Element
    anchor: Element | None
    """The paragraph of the body that it is, or belongs to."""
    scope: object
    """Places with the same text and scope are copies of one another. None if it can have no copy."""
    coded: CodedParagraph | None = None
    """Of a paragraph."""
    key: str = ""
    """The attribute that holds the text; without one or `coded`, the element itself does."""
    style: Style = Style()  # noqa: RUF009


class _Walk:
    def __init__(self, package: Package, styles: Styles, options: ReadOptions, ours: Collection[str]) -> None:
        self.package, self.styles, self.options, self.ours = package, styles, options, ours
        self.places: list[TextPart] = []
        self.counts: Counter[str] = Counter()
        self.scanners: dict[str, Scanner] = {}
        self.bound: dict[Element, str] = {}
        self.unread_notes = {
            (kind, attribute(note, "id")): (part, note)
            for kind in ("footnote", "endnote", *(["comment"] if options.comments else []))
            for part in package.related(package.main, f"{kind}s")
            for note in package.root(part).iterchildren(f"{{*}}{kind}")
            if kind != "comment" or attribute(note, "id") not in ours
        }

    def numbered(self, kind: str) -> str:
        self.counts[kind] += 1
        return f"{kind}{'' if kind == '¶' else ' '}{self.counts[kind]}"

    def story(
        self, part: str, top: Element, label: str = "", anchor: Element | None = None, scope: object = None
    ) -> None:
        """The body, if there is no `label`; or else one note, header or graphic."""
        if part not in self.scanners:
            root = self.package.root(part)
            self.scanners[part] = Scanner(root, self.styles, self.options.hidden, self.ours)
            self.bound |= bound_paragraphs(root)
        scanner, paragraph_tag = self.scanners[part], beside(top.tag, "p")
        for element in top.iter(*_WANTED):
            if element in scanner.unseen:
                continue
            name = short(element.tag)
            outer = [element, *element.iterancestors(paragraph_tag)][-1]
            at = outer if not label and outer.tag == paragraph_tag else anchor
            # A text box or picture is stored twice in its paragraph, once for old versions of Word.
            within = scope or self.bound.get(element) or (None if outer is element else outer)
            if name == "p":
                style = Style() if is_drawing(element) else self.styles.of(element)
                if coded := encode(scanner.scan(element, style.is_hidden)):
                    own = label or (self.numbered("¶") if outer is element else self.near("text box"))
                    self.places.append(
                        TextPart(coded.source, own, part, element, at, within, coded, "", style)
                    )
            elif name in _NOTES:
                self.note((_NOTES[name], attribute(element, "id")), at)
            elif name in _GRAPHICS:
                self.graphic(part, element, at)
            else:
                for kind, key, text in _strings(name, element):
                    if has_words(source := protect((text,))) and not _FILE_NAME.search(text):
                        self.places.append(
                            TextPart(source, label or self.near(kind), part, element, at, within, key=key)
                        )

    def near(self, kind: str) -> str:
        return f"{kind} at ¶{max(1, self.counts['¶'])}"

    def note(self, key: tuple[str, str], anchor: Element | None) -> None:
        if found := self.unread_notes.pop(key, None):
            self.story(*found, self.numbered(key[0]), anchor)

    def graphic(self, part: str, element: Element, anchor: Element | None) -> None:
        links = self.package.links(part)
        ids = [value for key, value in element.items() if short(key) in ("id", "dm") and value in links]
        if not ids or (first := links[ids[0]].part) in self.scanners:
            return
        # SmartArt is shown from a cached drawing, and drawn anew from its data when it is edited.
        cached = [extension.get("relId") for extension in self.package.root(first).iter("{*}dataModelExt")]
        others = [links[n].part for n in cached if n in links]
        label = self.numbered(_GRAPHICS[short(element.tag)])
        for each in (first, *others, *self.package.related(first, "chartUserShapes")):
            self.story(each, self.package.root(each), label, anchor, label)


def _strings(name: str, element: Element) -> list[tuple[str, str, str]]:
    """An element's texts that are no paragraph: what each is, the attribute that holds it, and the text."""
    if name in _ATTRIBUTES:
        kind, keys = _ATTRIBUTES[name]
        return [(kind, key, text) for key, text in element.items() if short(key) in keys]
    is_label = element.text and not len(element) and _is_chart_label(element)
    return [("chart", "", element.text or "")] if is_label else []


def _is_chart_label(value: Element) -> bool:
    return any(short(outer.tag) in _CHART_LABELS for outer in value.iterancestors())


def find_places(
    package: Package, styles: Styles, options: ReadOptions, ours: Collection[str]
) -> list[TextPart]:
    """Finds all the text to translate. `ours` are the ids of Threadline's own comments."""
    walk = _Walk(package, styles, options, ours)
    walk.story(package.main, package.root(package.main))
    unseen = {(_NOTES.get(short(e.tag)), attribute(e, "id")) for e in walk.scanners[package.main].unseen}
    for key in list(walk.unread_notes):
        if key not in unseen:
            walk.note(key, None)
    for kind in ("header", "footer"):
        for part in sorted(package.related(package.main, kind), key=lambda name: (len(name), name)):
            walk.story(part, package.root(part), walk.numbered(kind))
    # Word shows an empty content control's prompt from here.
    for part in package.related(package.main, "glossaryDocument"):
        for block in package.root(part).iter("{*}docPart"):
            if attribute(child(child(child(block, "docPartPr"), "category"), "gallery")) == "placeholder":
                walk.story(part, block, "prompt of a content control")
    return walk.places
