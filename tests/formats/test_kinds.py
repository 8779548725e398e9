"""Adapters say what a segment is: a heading, a list item, a cell under its header, or a control."""

import pytest

from tests.builders import xliff
from tests.formats.docx_builder import p, r, write_docx
from threadline.conversion import convert_file
from threadline_formats.document import read_document
from threadline_formats.text.segment import Kind, plain


def described(path):
    return [(plain(each.source), each.kind, each.caption) for each in read_document(path).segments]


def item(text, number):
    return f'<w:p><w:pPr><w:numPr><w:numId w:val="{number}"/></w:numPr></w:pPr>{r(text)}</w:p>'


def cell(inside, span=1):
    return f'<w:tc><w:tcPr><w:gridSpan w:val="{span}"/></w:tcPr>{inside}</w:tc>'


@pytest.fixture
def manual(tmp_path):
    header = cell(p("Part"), 2) + cell(p("Torque", r(" secret", "<w:vanish/>")))
    row = cell(p("Bolt")) + cell(p("Steel")) + cell(p("High"))
    table = f"<w:tbl><w:tr>{header}</w:tr><w:tr>{row}</w:tr></w:tbl>"
    return write_docx(tmp_path, item("Open the lid", 1) + item("No list here", 0) + table)


def test_word_lists_and_cells(manual):
    found = described(manual)
    assert [kind for _, kind, _ in found] == [Kind.ITEM, Kind.TEXT, *[Kind.CELL] * 5]
    assert [caption for _, _, caption in found[2:]] == ["", "", "Part", "Part", "Torque"]


@pytest.mark.parametrize("version", ["1.2", "2.1"])
def test_kinds_survive_in_a_converted_xliff(manual, tmp_path, version):
    convert_file(
        manual, tmp_path / "m.xlf", source_language="en", target_language="de", xliff_version=version
    )
    assert [row[1] for row in described(tmp_path / "m.xlf")] == [row[1] for row in described(manual)]


@pytest.mark.parametrize(
    ("attributes", "kind", "caption"),
    [
        ('restype="pushbutton" resname="IDC_SAVE"', Kind.CONTROL, "IDC_SAVE"),
        ('resname="file.menu"', Kind.CONTROL, "file.menu"),
        ('restype="x-li"', Kind.ITEM, ""),
        ('restype="x-td"', Kind.CELL, ""),
        ('restype="x-h2"', Kind.HEADING, ""),
        ('resname="stable"', Kind.TEXT, "stable"),
    ],
)
def test_xliff_types_and_keys(tmp_path, attributes, kind, caption):
    path = xliff(tmp_path / "a.xlf", ["Save"])
    path.write_text(path.read_text().replace('id="1"', f'id="1" {attributes}'))
    assert described(path) == [("Save", kind, caption)]
