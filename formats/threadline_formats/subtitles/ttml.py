"""TTML and DFXP. A cue is a `p`, whose own elements are put back around the new words."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from lxml import etree

from threadline_formats.errors import FormatError
from threadline_formats.files import atomic_write
from threadline_formats.subtitles.cues import BREAK, OUR_NOTE, Cue, CueMarkup, CueToken
from threadline_formats.subtitles.ttml_times import attributes, intervals
from threadline_formats.text.segment import Role, join_strings
from threadline_formats.xmlfile import XML_LANG, XML_SPACE, Element, XmlFile, local_name

LOOKS = {
    "italic": ("fontStyle", "italic"),
    "bold": ("fontWeight", "bold"),
    "underline": ("textDecoration", "underline"),
}
_TIMING = {"begin", "end", "dur"}
_EXTRAS = {"style": "styles", "region": "regions", "metadata": "metadata"}
_OUR_COMMENT = re.compile(f" {OUR_NOTE}")


class TtmlTrack:
    def __init__(self, data: bytes, name: str) -> None:
        self._file = XmlFile(data, name)
        root = self._file.root
        if local_name(root) != "tt":
            raise FormatError(f"{name}: not TTML: its root element is <{local_name(root)}>, not <tt>")
        self.format = "TTML"
        self.language = root.get(XML_LANG) or None
        self.warnings: list[str] = []
        self.extras = [extra for tag, extra in _EXTRAS.items() if root.find(f".//{{*}}{tag}") is not None]
        self._styles = {found.get("id"): found for found in map(attributes, root.iter("{*}style"))}
        times = intervals(root)
        self._paragraphs = [
            p for p in root.iter("{*}p") if p in times and next(p.iterancestors("{*}p"), None) is None
        ]
        self.cues = [
            Cue(
                str(number),
                times[p].start,
                times[p].end or times[p].start,
                tuple(join_strings(self._tokens(p))),
            )
            for number, p in enumerate(self._paragraphs, 1)
        ]
        self._written: list[Element] = []
        if root.find(".//{*}image") is not None:
            self.extras.append("pictures")
            self.warnings.append(f"{name}: text in pictures is not translated")

    def _tokens(self, element: Element) -> Iterator[CueToken]:
        yield from _text(element.text, element)
        preamble = _preamble(element)
        for child in element:
            if local_name(child) == "span":
                own = attributes(child)
                look = repr(sorted((key, own[key]) for key in own.keys() - _TIMING - {"id"}))
                yield CueMarkup(look, Role.OPEN, self._kind(own), node=child)
                yield from self._tokens(child)
                yield CueMarkup(look, Role.CLOSE, self._kind(own), node=child)
            elif local_name(child) == "br":
                is_bare = not child.attrib and not len(child)
                yield BREAK if is_bare else CueMarkup("", kind="break", text="\n", node=child)
            elif child not in preamble:
                yield CueMarkup("", kind="style", node=child)
            yield from _text(child.tail, element)

    def _kind(self, own: dict[str, str]) -> str:
        named = (self._styles.get(name, {}) for name in own.get("style", "").split())
        look = {key: value for style in (*named, own) for key, value in style.items()}
        if _TIMING & own.keys():
            return "timing"
        kinds = (kind for kind, (key, value) in LOOKS.items() if look.get(key) == value)
        return "ruby" if "ruby" in look else next(kinds, "style")

    def replace(self, position: int, tokens: Sequence[CueToken], notes: Sequence[str]) -> None:
        paragraph = self._paragraphs[position]
        _fill(paragraph, tokens)
        self._written.append(paragraph)
        while (before := paragraph.getprevious()) is not None and _is_our_note(before):
            _remove_note(before)
        parent = paragraph.getparent()
        indent = before.tail if before is not None else parent.text if parent is not None else None
        for note in notes:
            comment = etree.Comment(f" {re.sub('-(?=-)', '‐', note)} ")
            paragraph.addprevious(comment)
            comment.tail = indent if indent and indent.isspace() else None

    def remove_notes(self) -> int:
        ours = list(filter(_is_our_note, self._file.root.iter(etree.Comment)))
        for comment in ours:
            _remove_note(comment)
        return len(ours)

    def save(self, output: Path, language: str | None) -> None:
        if language:
            self._file.root.set(XML_LANG, language)
            for paragraph in self._written:
                for element in (*paragraph.iterancestors(), *paragraph.iter("{*}p", "{*}span")):
                    if element.get(XML_LANG):
                        element.set(XML_LANG, language)
        with atomic_write(output) as file:
            file.write(self._file.to_bytes())


def _text(text: str | None, holder: Element) -> Iterator[CueToken]:
    if not text or "\n" not in text:
        yield text or ""
        return
    declared = (element.get(XML_SPACE) for element in (holder, *holder.iterancestors()))
    is_preserved = next(filter(None, declared), None) == "preserve"
    first, *others = text.split("\n")
    yield first
    for line in others:
        yield from (BREAK if is_preserved else " ", line)


def _preamble(element: Element) -> list[Element]:
    """Returns the metadata and animation, which the schema wants ahead of any text."""
    found = []
    text = element.text
    for child in element:
        if (text or "").strip() or local_name(child) in ("span", "br"):
            break
        found.append(child)
        text = child.tail
    return found


def _fill(paragraph: Element, tokens: Sequence[CueToken]) -> None:
    holders = [paragraph, *(t.node for t in tokens if isinstance(t, CueMarkup) and t.role is Role.OPEN)]
    for holder in holders:
        if holder is not None:
            preamble = _preamble(holder)
            holder.text = None
            for child in list(holder):
                child.tail = None
                if child not in preamble:
                    holder.remove(child)
    inside = [paragraph]
    for token in join_strings(tokens):
        if isinstance(token, str) and len(inside[-1]):
            inside[-1][-1].tail = token
        elif isinstance(token, str):
            inside[-1].text = token
        elif token.node is None:
            etree.SubElement(inside[-1], etree.QName(etree.QName(paragraph).namespace, "br"))
        elif token.role is Role.CLOSE:
            inside.pop()
        else:
            inside[-1].append(token.node)
            if token.role is Role.OPEN:
                inside.append(token.node)


def _is_our_note(node: Element) -> bool:
    return isinstance(node, etree._Comment) and bool(_OUR_COMMENT.match(node.text or ""))


def _remove_note(comment: Element) -> None:
    parent, before = comment.getparent(), comment.getprevious()
    if parent is None:
        return
    # lxml removes the text that follows a node along with it.
    kept = comment.tail if comment.tail and not comment.tail.isspace() else ""
    if kept and before is None:
        parent.text = (parent.text or "") + kept
    elif kept and before is not None:
        before.tail = (before.tail or "") + kept
    parent.remove(comment)
