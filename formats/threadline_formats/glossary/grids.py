"""The cells of a delimited text file or a workbook, without the empty rows."""

from __future__ import annotations

import csv
import re
import warnings
from collections.abc import Iterable
from io import BytesIO, StringIO
from itertools import islice

from threadline_formats.errors import FormatError
from threadline_formats.files import Archive, decode
from threadline_formats.glossary.headers import read_header

Grid = list[list[str]]

HEADER_WITHIN_ROWS = 20
_SEPARATORS = "\t;,|"
_EXCELS_HINT = re.compile(r'"?sep=(.)"?[;,\t]*\r?\n', re.I)
_MOST_COLUMNS = 1000


def text_grid(data: bytes, name: str, encoding: str | None) -> Grid:
    text = decode(data, name, encoding)[0].lstrip("\ufeff").rstrip("\x1a\0")
    if text.lstrip().startswith("<?xml"):
        raise FormatError(f"{name}: this is XML, not a table. If it is TBX or MultiTerm XML, name it .xml")
    if hint := _EXCELS_HINT.match(text):
        separator, text = hint[1], "\n" + text[hint.end() :]
    else:
        separator = max(_SEPARATORS, key=lambda candidate: _promise(text[:50_000], candidate))
    lines = StringIO(text, newline="")
    rows = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
    grid: Grid = []
    line = 1
    try:
        for row in rows:
            grid.append(row)
            line = rows.line_num + 1
    except csv.Error as error:
        if separator != "\t":
            raise FormatError(
                f'{name}, line {line}: a quotation mark is out of place. Put the whole cell in "marks",'
                " and double each one inside it"
            ) from error
        # OmegaT quotes nothing, so there a quotation mark is text.
        grid = [row.split("\t") for row in re.split(r"[\r\n]+", text)]
    return _filled(grid)


def workbook_grids(data: bytes, name: str) -> list[Grid]:
    """A grid for each visible sheet. A formula gives the value that was last shown."""
    import openpyxl

    Archive(data, name)  # for its limits, and its words for a file that is no workbook
    try:
        with warnings.catch_warnings(action="ignore"):  # about styles and extensions that are not needed
            workbook = openpyxl.load_workbook(BytesIO(data), read_only=True, data_only=True)
            sheets = [sheet for sheet in workbook.worksheets if sheet.sheet_state == "visible"]
            for sheet in sheets:
                sheet.reset_dimensions()  # some programs write wrong ones
            return [_filled(sheet.iter_rows(values_only=True)) for sheet in sheets]
    except Exception as error:  # openpyxl lets through whatever its parsers raise
        raise FormatError(f"{name}: cannot be read as an Excel workbook. Save it again as .xlsx") from error


def _promise(sample: str, separator: str) -> tuple[bool, int]:
    """Whether the separator gives a header, and how many rows it splits."""
    rows = csv.reader(StringIO(sample, newline=""), delimiter=separator, skipinitialspace=True)
    grid = _filled(islice(rows, 200))
    split = [row for row in grid if sum(map(bool, row)) > 1]
    return any(map(read_header, split[:3])), len(split) * (4 if separator == "\t" else 1)


def _filled(rows: Iterable[Iterable[object]]) -> Grid:
    texts = (
        ["" if cell is None else str(cell).strip() for cell in islice(row, _MOST_COLUMNS)] for row in rows
    )
    return [row for row in texts if any(row)]
