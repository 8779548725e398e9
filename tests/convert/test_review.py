from copy import deepcopy

import docx
import pytest
from docx.oxml import OxmlElement

from tests.convert.files import edit, pairs, statuses, write_xliff

DRAFT = '<target state="needs-review-translation" state-qualifier="mt-suggestion">'
UNITS = f"""
<trans-unit id="a"><source>Press <g id="1">Start</g>.</source>
  {DRAFT}Presse <g id="1">Start</g>.</target></trans-unit>
<trans-unit id="b"><source>Wait.</source>{DRAFT}Warte.</target></trans-unit>
<trans-unit id="c" translate="no"><source>Brand</source><target>Marke</target></trans-unit>"""


@pytest.fixture
def units():
    return UNITS


@pytest.fixture
def xliff(tmp_path, units):
    return write_xliff(tmp_path / "app.xlf", units)


@pytest.fixture
def table(cli, xliff):
    assert cli("convert", xliff, xliff.with_suffix(".docx"), "--review").exit_code == 0
    return docx.Document(xliff.with_suffix(".docx"))


@pytest.fixture
def send_back(cli, table, tmp_path):
    def run():
        table.save(tmp_path / "returned.docx")
        result = cli("convert", tmp_path / "returned.docx", tmp_path / "out.xlf")
        return result, [target for _, target in pairs(tmp_path / "out.xlf")]

    return run


def cell(table, row):
    return table.tables[0].cell(row, 1)


def test_an_untouched_table_changes_nothing(table, send_back, xliff):
    assert len(table.tables[0].columns) == 2 and cell(table, 1).text == "Presse ⟦1⟧Start⟦/1⟧."
    assert send_back()[0].exit_code == 0 and xliff.with_stem("out").read_bytes() == xliff.read_bytes()


def test_an_edit_becomes_a_persons_translation(table, send_back, xliff):
    cell(table, 1).text = "⟦1⟧Start⟦/1⟧ drücken."
    assert send_back()[0].exit_code == 0
    assert '<g id="1">Start</g> drücken.' in xliff.with_stem("out").read_text(encoding="utf-8")
    assert statuses(xliff.with_stem("out"))[:2] == ["translated", "draft"]


def test_tracked_changes_count_and_comments_are_passed_on(table, send_back):
    paragraph = cell(table, 2).paragraphs[0]
    runs = {"w:del": paragraph.runs[0], "w:ins": paragraph.add_run("Warten")}
    table.add_comment(paragraph.add_run(" Sie."), "Be formal")
    for name, run in runs.items():
        run._r.addprevious(change := OxmlElement(name))
        change.append(run._r)
    result, targets = send_back()
    assert targets[1] == "Warten Sie." and "Segment b has a comment: Be formal" in result.stderr


def test_moved_rows_do_not_shift_translations(table, send_back):
    cell(table, 2).text = "Warten Sie."
    first = table.tables[0].rows[1]._tr
    first.getparent().append(deepcopy(first))
    first.getparent().remove(first)
    assert send_back()[1] == ["Presse Start.", "Warten Sie.", "Marke"]


def test_lost_tags_emptied_cells_and_locks_are_named(table, send_back):
    for row, text in enumerate(["Start drücken.", "", "Neue Marke"], 1):
        cell(table, row).text = text
    result, targets = send_back()
    assert result.exit_code == 1 and targets == ["Start drücken.", "Warte.", "Marke"]
    assert all(said in result.stderr for said in ("a: missing tags", "b was emptied", "left out: Neue Marke"))


def test_the_translators_later_work_survives_an_untouched_row(table, send_back, xliff):
    edit(xliff, "Warte", "Bitte warten")
    assert send_back()[1][1] == "Bitte warten."


def test_edits_count_without_the_header_row_and_with_text_above_the_title(table, send_back):
    cell(table, 1).text = "⟦1⟧Start⟦/1⟧ drücken."
    table.tables[0]._tbl.remove(table.tables[0].rows[0]._tr)
    table.paragraphs[0].insert_paragraph_before("Checked on Monday")
    assert send_back()[1] == ["Start drücken.", "Warte.", "Marke"]


SPACED = (
    '<trans-unit id="a" xml:space="preserve"><source> Name: </source><target> Nam: </target></trans-unit>'
)
EQUAL = "".join(f'<trans-unit id="{n}"><source>Open</source><target>Auf</target></trans-unit>' for n in "ab")


@pytest.mark.parametrize("units", [SPACED])
def test_spaces_at_the_ends_survive_an_edit(table, send_back):
    cell(table, 1).text = "Name:"
    assert send_back()[1] == [" Name: "]


@pytest.mark.parametrize("units", [EQUAL])
def test_an_edit_stays_on_its_segment_when_the_xliff_has_gained_one(table, send_back, xliff):
    cell(table, 1).text = "Öffnen"
    edit(xliff, "<body>", '<body><trans-unit id="new"><source>New</source></trans-unit>')
    assert send_back()[1] == ["", "Öffnen", "Auf"]
