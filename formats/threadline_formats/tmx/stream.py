"""A TMX file of any size, as runs of whole units.

The text is cut between units before it is parsed. So one broken unit costs only itself, and a writer
can copy all that it does not change.
"""

from __future__ import annotations

import codecs
import re
from collections.abc import Iterator
from typing import BinaryIO

from lxml import etree

from threadline_formats.errors import FormatError
from threadline_formats.files import refuse_binary
from threadline_formats.xmlfile import Element, XmlFile, local_name

MAX_UNIT_CHARACTERS = 16 * 2**20
_BLOCK_BYTES = 2**17

_NO_MARKUP = r"<!--.*?(?:-->|\Z)|<!\[CDATA\[.*?(?:\]\]>|\Z)|<\?.*?(?:\?>|\Z)"
_ATTRIBUTES = r"""(?:\s(?:[^<>"']|"[^<"]*"|'[^<']*')*+|/)?"""
_UNIT_TAG = re.compile(rf"{_NO_MARKUP}|<(?P<slash>/?)(?:[\w.-]+:)?tu{_ATTRIBUTES}>", re.S)
_BODY_TAG = re.compile(rf"{_NO_MARKUP}|<(?P<name>(?:[\w.-]+:)?body){_ATTRIBUTES}>", re.S)
_DECLARED = re.compile(rb"""<\?xml[^>]*encoding\s*=\s*["'](?!(?i:utf-?16|unicode))([\w.-]+)""")
_STARTS = {
    codecs.BOM_UTF8: "utf-8",
    codecs.BOM_UTF16_LE: "utf-16-le",
    codecs.BOM_UTF16_BE: "utf-16-be",
    b"<\0": "utf-16-le",
    b"\0<": "utf-16-be",
}
_PREAMBLE = re.compile(r"\A\ufeff?\s*(?:<\?xml\s[^>]*>)?")

# A byte that cannot be decoded becomes a character that XML forbids, and so breaks just its own unit.
codecs.register_error("threadline-ill-formed", lambda error: ("\x01", getattr(error, "end", 0)))


class TmxStream:
    """Reads a TMX file in stretches: `head`, then `runs()`, then `tail` are its whole text."""

    def __init__(self, file: BinaryIO, name: str) -> None:
        self.name, self._file = name, file
        start = file.read(1024)
        file.seek(0)
        refuse_binary(start, name)
        self.encoding = _encoding(start, name)
        self._decoder = codecs.getincrementaldecoder(self.encoding)("threadline-ill-formed")
        self._parser = etree.XMLParser(resolve_entities=False, no_network=True, strip_cdata=False)
        self.tail = ""
        while not (body := next((tag for tag in _BODY_TAG.finditer(self.tail) if tag["name"]), None)):
            if not self._read_more():
                self._parse_frame(self.tail)
                raise FormatError(f"{name}: the TMX file has no <body>")
        self.head, self.tail = self.tail[: body.end()], self.tail[body.end() :]
        self.line_end = "\r\n" if "\r\n" in self.head else "\n"
        prefix = body["name"].removesuffix("body")
        ending = "" if body[0].endswith("/>") else f"</{prefix}body>"
        if not (root_tag := re.search(r"<((?:[\w.-]+:)?tmx)[\s>]", self.head)):
            raise self._not_tmx()
        root = self._parse_frame(f"{self.head}{ending}</{root_tag[1]}>")
        header = root.find("{*}header")
        self.header = {} if header is None else dict(header.items())
        self.has_text_tags = "omegat" in self.header.get("creationtool", "").lower()
        self._unit_end = f"</{prefix}tu>"
        wrapper = etree.Element("run", nsmap=root[-1].nsmap)
        self._run_start = etree.tostring(wrapper, encoding="unicode").removesuffix("/>") + ">"

    @property
    def source_language(self) -> str | None:
        declared = self.header.get("srclang", "").strip()
        return None if declared.lower() in ("", "*all*") else declared

    def runs(self) -> Iterator[str]:
        """Stretches of the body, each ending with a unit."""
        while True:
            has_more = self._read_more()
            found = self.tail.rfind(self._unit_end)
            if has_more and found >= 0 and "<!" not in self.tail and "<?" not in self.tail:
                cut = found + len(self._unit_end)
            else:
                cut = max((end for _, end in unit_spans(self.tail)), default=0)
            if cut:
                run, self.tail = self.tail[:cut], self.tail[cut:]
                yield run
            if not has_more:
                return

    def parse(self, run: str) -> Element:
        """An element that holds the run. Raises XMLSyntaxError, with a line counted from the run's start."""
        return etree.fromstring(f"{self._run_start}{run}</run>".encode(), self._parser)

    def spell(self, run: Element) -> str:
        """The reverse of `parse`."""
        text = etree.tostring(run, encoding="unicode")
        return text[text.index(">") + 1 : -len("</run>")].replace("\n", self.line_end)

    def check_tail(self, skipped_lines: int = 0) -> None:
        """Raises FormatError unless the file ends as it should. Call it after `runs`."""
        self._parse_frame(self.head + "\n" * skipped_lines + self.tail)

    def _read_more(self) -> bool:
        if len(self.tail) > MAX_UNIT_CHARACTERS:
            raise FormatError(
                f"{self.name}: no TMX unit ends within {MAX_UNIT_CHARACTERS >> 20} million characters,"
                " which is the limit. Export the file again"
            )
        data = self._file.read(max(_BLOCK_BYTES, len(self.tail)))
        self.tail += self._decoder.decode(data, final=not data)
        return bool(data)

    def _parse_frame(self, text: str) -> Element:
        root = XmlFile(_PREAMBLE.sub("", text).encode(), self.name).root
        if local_name(root) != "tmx":
            raise self._not_tmx()
        return root

    def _not_tmx(self) -> FormatError:
        return FormatError(f"{self.name}: this is not a TMX file: it does not start with <tmx>")


def unit_spans(text: str) -> Iterator[tuple[int, int]]:
    """Where each unit starts and ends. One that is never closed ends where the next one starts."""
    start = None
    for tag in _UNIT_TAG.finditer(text):
        if tag["slash"] == "":
            if start is not None:
                yield start, tag.start()
            start = tag.start()
            if tag[0].endswith("/>"):
                yield tag.span()
                start = None
        elif tag["slash"] and start is not None:
            yield start, tag.end()
            start = None


def _encoding(start: bytes, name: str) -> str:
    marked = next((encoding for mark, encoding in _STARTS.items() if start.startswith(mark)), None)
    declared = _DECLARED.match(start)
    encoding = marked or (declared[1].decode() if declared else "utf-8")
    try:
        "<".encode(encoding)
    except LookupError as error:
        raise FormatError(f"{name}: the encoding {encoding} is not known. Export it as UTF-8") from error
    return encoding
