"""XML that is parsed safely, edited in place, and written back as it was spelled."""

from __future__ import annotations

import codecs
import re
from typing import Any

from lxml import etree

from threadline_formats.errors import FormatError
from threadline_formats.files import refuse_binary

Element = etree._Element

XML_LANG = "{http://www.w3.org/XML/1998/namespace}lang"
XML_SPACE = "{http://www.w3.org/XML/1998/namespace}space"
MAX_DEPTH = 200

_ILLEGAL = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_MARKS = {codecs.BOM_UTF8: "utf-8", codecs.BOM_UTF16_LE: "utf-16-le", codecs.BOM_UTF16_BE: "utf-16-be"}
_DECLARATION = re.compile(r"<\?xml\s[^>]*\?>\s*")
_TOO_DEEP = etree.XPath(f"boolean({'/*' * (MAX_DEPTH + 1)})")


def local_name(element: Element) -> str:
    """Returns the tag without its namespace; empty for comments, instructions and entities."""
    tag = element.tag
    return tag.rpartition("}")[2] if isinstance(tag, str) else ""


def legal_text(text: str) -> str:
    """Returns the text without the characters that XML cannot hold."""
    return _ILLEGAL.sub("", text)


def ill_formed(name: str, error: etree.XMLSyntaxError) -> FormatError:
    cause = re.sub(r",? line \d+, column \d+.*", "", error.msg or "", flags=re.S).strip()
    if "depth" in cause:
        return _too_deep(name)
    return FormatError(
        f"{name}, line {error.lineno}: not well-formed XML ({cause}). Mend that line, or export it again"
    )


def _too_deep(name: str) -> FormatError:
    return FormatError(f"{name}: elements nest deeper than the limit of {MAX_DEPTH}")


class _NothingOutside(etree.Resolver):
    """A parser that tolerates odd `xml:id` values also asks for the DTD. It gets an empty one."""

    def resolve(self, system_url: str | None, public_id: str | None, context: object) -> Any:
        return self.resolve_string(" ", context)


class XmlFile:
    """No entity is expanded and no DTD is fetched. Encoding, byte-order mark and line ends are kept."""

    def __init__(self, data: bytes, name: str) -> None:
        if not data.strip():
            raise FormatError(f"{name}: the file is empty")
        refuse_binary(data, name)
        parser = etree.XMLParser(
            resolve_entities=False, no_network=True, huge_tree=True, strip_cdata=False, collect_ids=False
        )
        parser.resolvers.add(_NothingOutside())
        try:
            self.root = etree.fromstring(data, parser)
        except etree.XMLSyntaxError as error:
            raise ill_formed(name, error) from error
        if _TOO_DEEP(self.root):
            raise _too_deep(name)
        tree = self.root.getroottree()
        # An attribute's entities are expanded whatever the parser is told, so none may be declared.
        if tree.docinfo.internalDTD is not None and tree.docinfo.internalDTD.entities():
            raise FormatError(f"{name}: declares XML entities, which Threadline never expands. Remove them")
        self.name = name
        self._mark = next((mark for mark in _MARKS if data.startswith(mark)), b"")
        self._encoding = _MARKS.get(self._mark) or tree.docinfo.encoding or "utf-8"
        if not self._mark and b"\0" in data[:2]:
            self._encoding = "utf-16-le" if data[0] else "utf-16-be"
        try:
            head = data[len(self._mark) : 8192].decode(self._encoding, "ignore")
        except LookupError as error:
            raise FormatError(
                f"{name}: the encoding {self._encoding} cannot be written. Use UTF-8"
            ) from error
        declaration = _DECLARATION.match(head)
        self._declaration = declaration[0] if declaration else ""
        self._line_end = "\r\n" if "\r\n" in head else "\n"

    def to_bytes(self) -> bytes:
        if self._encoding.lower() == "utf-8":  # a large file is then never held as text
            data = etree.tostring(self.root.getroottree(), encoding="utf-8")
            return self._mark + self._declaration.encode() + data.replace(b"\n", self._line_end.encode())
        body = etree.tostring(self.root.getroottree(), encoding="unicode")
        text = self._declaration + body.replace("\n", self._line_end)
        return self._mark + text.encode(self._encoding, "xmlcharrefreplace")
