"""From a paragraph's XML to nodes. Nothing is changed, so a paragraph that is not written stays as it was."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable

from threadline_formats.docx import fields
from threadline_formats.docx.inlines import (
    LOOSE_END,
    LOOSE_START,
    Atom,
    Container,
    Inline,
    KeptElement,
    Text,
    is_worded,
    reading,
)
from threadline_formats.docx.properties import attribute, child, short
from threadline_formats.docx.run_format import RunFormats
from threadline_formats.docx.styles import Styles
from threadline_formats.xmlfile import Element

NO_BREAK_HYPHEN = "\u2011"

# What describes the old wording only, and the paragraph's own properties, which stay where they are.
_PASSED_OVER = frozenset({"pPr", "proofErr", "lastRenderedPageBreak", "softHyphen", "smartTagPr"})
SETTINGS = frozenset({"customXmlPr", "fldData"})
"""What a holder has beside its text."""
_HOLDERS = {
    "hyperlink": "link", "moveTo": "insertion", "sdt": "control", "customXml": "control",
    "fldSimple": "field", "ruby": "ruby", "dir": "direction", "bdo": "direction",
}  # fmt: skip
_INNER = {"sdt": "sdtContent", "ruby": "rubyBase"}
_UNWORDED_CONTROLS = frozenset({"date", "checkbox", "picture", "citation", "equation"})
_VISIBLE = {
    "tab": ("tab", "\t"), "ptab": ("tab", "\t"), "br": ("break", "\n"), "cr": ("break", "\n"),
    "footnoteReference": ("note", ""), "endnoteReference": ("note", ""), "sym": ("symbol", ""),
    "drawing": ("image", ""), "pict": ("image", ""), "AlternateContent": ("image", ""),
    "object": ("object", ""), "oMath": ("formula", ""), "oMathPara": ("formula", ""),
    "fld": ("field", ""), "pgNum": ("field", ""),
}  # fmt: skip
_SILENT = {
    "del": "deletion", "moveFrom": "deletion", "bookmarkStart": "bookmark", "bookmarkEnd": "bookmark",
    "commentRangeStart": "comment", "commentRangeEnd": "comment", "commentReference": "comment",
}  # fmt: skip
_LONGEST_NOTE_MARK = 10
_WORDS_OWN_BOOKMARK = re.compile(r"_GoBack|_Hl[kt]\d+|OLE_LINK\d+")


class Scanner:
    """Reads the paragraphs of one part."""

    def __init__(self, root: Element, styles: Styles, with_hidden: bool, our_notes: Collection[str]) -> None:
        self._run_formats = RunFormats(root, styles)
        self._with_hidden = with_hidden
        bookmarks = (
            b for b in root.iter("{*}bookmarkStart") if _WORDS_OWN_BOOKMARK.match(attribute(b, "name"))
        )
        self._loose = {"comment": our_notes, "bookmark": {attribute(b, "id") for b in bookmarks}}
        self.unseen: set[Element] = set()
        """All that is inside the deleted and hidden runs read so far."""

    def scan(self, container: Iterable[Element], is_hidden: bool) -> list[Inline]:
        nodes: list[Inline] = []
        self._add_children(nodes, container, is_hidden)
        has_fields = any(isinstance(node, Atom) and node.kind in fields.MARKS for node in nodes)
        return fields.gather(nodes) if has_fields else nodes

    def _add_children(self, nodes: list[Inline], container: Iterable[Element], is_hidden: bool) -> None:
        insertions: list[Element] = []
        for element in container:
            name = short(element.tag)
            if name in _PASSED_OVER or name in SETTINGS:
                continue
            # Word starts a new insertion, even inside a word, whenever its author types again.
            if insertions and (name != "ins" or _author(element) != _author(insertions[0])):
                nodes.append(self._insertion(insertions, is_hidden))
                insertions = []
            if name == "r":
                self._add_run(nodes, element, is_hidden)
            elif name == "ins":
                insertions.append(element)
            elif name == "smartTag":  # Word itself has dropped these on opening since 2010
                self._add_children(nodes, element, is_hidden)
            else:
                nodes.append(self._node(name, element, KeptElement(element), is_hidden))
        if insertions:
            nodes.append(self._insertion(insertions, is_hidden))

    def _insertion(self, elements: list[Element], is_hidden: bool) -> Inline:
        children = self.scan([inner for element in elements for inner in element], is_hidden)
        if any(map(is_worded, children)):
            return Container("insertion", children, (KeptElement(elements[0]),), elements[0])
        return _unworded("insertion", [KeptElement(element) for element in elements], children)

    def _add_run(self, nodes: list[Inline], run: Element, is_hidden: bool) -> None:
        run_format, items = self._run_formats.plain, []
        for element in run:
            name = short(element.tag)
            if name == "rPr":
                run_format = self._run_formats.of(element)
            elif name not in _PASSED_OVER:
                items.append((name, element))
        is_hidden = not self._with_hidden and (
            is_hidden if run_format.is_hidden is None else run_format.is_hidden
        )
        for name, element in items:
            if name in ("t", "noBreakHyphen") and not is_hidden:
                text = element.text if name == "t" else NO_BREAK_HYPHEN
                if text and nodes and len(text) <= _LONGEST_NOTE_MARK and _awaits_its_mark(nodes[-1]):
                    nodes[-1] = Atom("note", (nodes[-1], Text(text, run_format)))
                elif text:
                    nodes.append(Text(text.replace("\n", " "), run_format))
                continue
            piece = KeptElement(run) if len(items) == 1 else KeptElement(element, run_format)
            if name == "fldChar":
                nodes.append(fields.mark(attribute(element, "fldCharType"), piece))
            elif name in ("instrText", "delInstrText"):
                nodes.append(fields.mark(fields.INSTRUCTION, piece))
            elif is_hidden:
                self.unseen.update(element.iter())
                nodes.append(Atom("hidden", (piece,), is_silent=True))
            else:
                nodes.append(self._node(name, element, piece, is_hidden))

    def _node(self, name: str, element: Element, piece: KeptElement, is_hidden: bool) -> Inline:
        if name in _HOLDERS:
            return self._holder(name, element, piece, is_hidden)
        if name in _VISIBLE:
            kind, text = _VISIBLE[name]
            return Atom(kind, (piece,), text, is_silent=kind == "image" and _floats(element))
        kind = _SILENT.get(name, "mark")
        if kind == "deletion":
            self.unseen.update(element.iter())
        elif name and attribute(element, "id") in self._loose.get(kind, ()):
            kind = LOOSE_START if name.endswith("Start") else LOOSE_END
        return Atom(kind, (piece,), is_silent=True, is_fixed=kind == "deletion" and _cuts_a_field(element))

    def _holder(self, name: str, element: Element, piece: KeptElement, is_hidden: bool) -> Inline:
        inner = child(element, _INNER[name]) if name in _INNER else element
        children = [] if inner is None else self.scan(inner, is_hidden)
        container: Container | None = None
        if name == "fldSimple":
            container = fields.field(attribute(element, "instr"), children, (piece,))
        elif any(map(is_worded, children)) and not (name == "sdt" and _is_unworded_control(element)):
            container = Container(_HOLDERS[name], children, (piece,))
        return container._replace(inner=inner) if container else _unworded(_HOLDERS[name], [piece], children)


def _unworded(kind: str, pieces: list[KeptElement], children: list[Inline]) -> Atom:
    atoms = [node for node in children if isinstance(node, Atom)]
    is_silent = kind != "field" and sum(atom.is_silent for atom in atoms) == len(children)
    return Atom(kind, pieces, reading(children), is_silent, any(atom.is_fixed for atom in atoms))


def _author(change: Element) -> str:
    return attribute(change, "author")


def _is_unworded_control(control: Element) -> bool:
    settings = {short(setting.tag) for setting in control.iterfind("{*}sdtPr/*")}
    return bool(settings & _UNWORDED_CONTROLS) and "showingPlcHdr" not in settings


def _awaits_its_mark(node: Inline) -> bool:
    """Whether a note reference has a mark of its own, such as *, which is the text after it."""
    if not (
        isinstance(node, Atom) and node.kind == "note" and isinstance(piece := node.parts[0], KeptElement)
    ):
        return False
    return any(attribute(e, "customMarkFollows") in ("1", "true") for e in piece.element.iter("*"))


def _floats(drawing: Element) -> bool:
    shape = next(drawing.iter("{*}anchor", "{*}inline", "{*}shape", "{*}rect", "{*}group", "{*}line"), None)
    return shape is not None and (short(shape.tag) == "anchor" or "absolute" in shape.get("style", ""))


def _cuts_a_field(element: Element) -> bool:
    """Whether the content holds only some marks of a field, as tracked changes often do."""
    marks = [attribute(mark, "fldCharType") for mark in element.iter("{*}fldChar")]
    if not marks:
        return next(element.iter("{*}instrText", "{*}delInstrText"), None) is not None
    return marks[0] != fields.BEGIN or marks.count(fields.BEGIN) != marks.count(fields.END)
