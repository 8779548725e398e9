"""What the converter needs from the XLIFF adapter beyond the `Document` protocol."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

from threadline_formats.bitext import Native, Natives
from threadline_formats.document import ReadOptions
from threadline_formats.files import read_bytes
from threadline_formats.text.segment import Code
from threadline_formats.xliff import reading
from threadline_formats.xliff.dialect import Dialect
from threadline_formats.xliff.document import XliffDocument, is_same_language
from threadline_formats.xliff.tokens import InlineMarkup
from threadline_formats.xliff.units import Stage
from threadline_formats.xmlfile import Element


class FileView(NamedTuple):
    element: Element
    source_language: str | None
    target_language: str | None


class XliffTree(XliffDocument):
    """The files and their dialect, without the cost of reading segments."""

    def __init__(self, path: Path) -> None:
        super().__init__(read_bytes(path), path.name, ReadOptions())

    def _read(self, parts: list[reading.FileElement]) -> None:
        self.dialect: Dialect = self._dialect
        self.files = [
            FileView(part.element, *(part.pair or (self.source_language, part.language))) for part in parts
        ]


class XliffSegments(XliffDocument):
    """A document that also tells what its codes stand for, and which segments are locked."""

    def __init__(self, path: Path, options: ReadOptions) -> None:
        super().__init__(read_bytes(path), path.name, options)
        if is_same_language(self.source_language, self.target_language):
            self.target_language = None

    def originals(self) -> list[str]:
        return [file.get("original", "") for file in self._dialect.root.iterchildren("{*}file")]

    def natives(self) -> Iterator[Natives]:
        return (natives_of(coded.markup) for entry in self._entries for coded in entry.sources)

    def locks(self) -> Iterator[bool]:
        for entry in self._entries:
            yield from [self._dialect.standing(entry.slot).stage is Stage.LOCKED] * len(entry.segments)


def natives_of(markup: Mapping[Code, InlineMarkup]) -> Natives:
    return {code: _native(each) for code, each in markup.items()}


def _native(markup: InlineMarkup) -> Native:
    element = markup.element
    if element is None:
        return Native(data=markup.native)
    name = element.get("startRef") or element.get("id", "")
    shown = element.get("equiv-text") or element.get("disp") or element.get("dispStart", "")
    if markup.wraps or not len(element):
        return Native(name, "" if markup.native == shown and not element.text else markup.native, shown)
    return Native(name, "".join(element.itertext()), shown)
