"""Which column header a paragraph in a table stands under."""

from __future__ import annotations

from collections.abc import Iterator, Mapping

from threadline_formats.docx.properties import attribute, child, short
from threadline_formats.text.segment import Content, plain
from threadline_formats.xmlfile import Element


class ColumnHeaders:
    """Takes a table's first row for its headers. Each table is read once."""

    def __init__(self, visible: Mapping[Element, Content]) -> None:
        """Takes each paragraph's text, without what is hidden or deleted."""
        self._visible = visible
        self._of_cell: dict[Element, str] = {}
        self._tables: set[Element] = set()

    def above(self, paragraph: Element) -> str | None:
        """Returns the header's text, which is empty in the first row; None outside a table."""
        cell = paragraph.getparent()
        if cell is None or short(cell.tag) != "tc":
            return None
        if (table := next(cell.iterancestors("{*}tbl"), cell)) not in self._tables:
            self._tables.add(table)
            self._read(table)
        return self._of_cell.get(cell, "")

    def _text(self, cell: Element) -> str:
        return " ".join(word for part in cell for word in plain(self._visible.get(part, ())).split())

    def _read(self, table: Element) -> None:
        headers: list[tuple[range, str]] | None = None
        for row in table.iterchildren("{*}tr"):
            if headers is None:
                headers = [(columns, self._text(cell)) for cell, columns in _cells(row)]
            else:
                for cell, columns in _cells(row):
                    self._of_cell[cell] = next(
                        (text for spanned, text in headers if columns.start in spanned), ""
                    )


def _cells(row: Element) -> Iterator[tuple[Element, range]]:
    start = _number(child(child(row, "trPr"), "gridBefore"), 0)
    for cell in row.iterchildren("{*}tc"):
        columns = range(start, start + _number(child(child(cell, "tcPr"), "gridSpan"), 1))
        start = columns.stop
        yield cell, columns


def _number(element: Element | None, usual: int) -> int:
    value = attribute(element)
    return int(value) if value.isdecimal() and len(value) < 4 else usual
