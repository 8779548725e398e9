"""An XLIFF merges whatever later becomes of the rules for cutting sentences."""

import shutil
from pathlib import Path

import pytest

from tests.convert.files import edit, fill, paragraphs, write_docx
from tests.formats.docx_builder import sources
from tests.stored.test_converted import MANUAL
from threadline.conversion import convert_file
from threadline_formats.convert import places
from threadline_formats.errors import FormatError

GERMAN = ('Drücken Sie <g id="1">Start</g>.', 'Warten Sie <x id="2"/> Tage.', "Fertig.")
MERGED = ["Drücken Sie *Start*. Warten Sie %d Tage.", "Fertig."]


@pytest.fixture
def xliff(tmp_path):
    manual = write_docx(tmp_path / "manual.docx", "Press *Start*. Wait %d days.", "All done.")
    made = convert_file(manual, tmp_path / "manual.xlf", source_language="en", target_language="de").output
    fill(made, *GERMAN)
    return made


@pytest.fixture
def change_the_rules(monkeypatch):
    return lambda: monkeypatch.setattr(places, "split_sentences", lambda text, language: [text])


def merged(xliff):
    report = convert_file(xliff, xliff.with_name("out.docx"))
    assert not report.problems
    return report.output


def test_the_note_records_the_version_and_each_units_place(xliff):
    assert " version:2 1:15 1:28 2:9</note>" in xliff.read_text("utf-8")


@pytest.mark.parametrize("version", ["1.2", "2.1"])
def test_the_record_is_enough_after_a_tool_changed_all_else(xliff, change_the_rules, version):
    edit(xliff, "</?group[^>]*>", "")
    edit(xliff, r" (\d+:\d+)", r"\n    \1")
    edit(xliff, r'trans-unit id="(\d)"', r'trans-unit id="u\1"')
    saved = convert_file(xliff, xliff.with_stem("saved"), xliff_version=version).output
    change_the_rules()
    assert paragraphs(merged(saved)) == MERGED


@pytest.mark.parametrize("name", ["convert-1.2", "translate-2.1"])
def test_a_file_without_a_version_does_not_depend_on_the_rules_either(tmp_path, change_the_rules, name):
    stored = shutil.copytree(Path(__file__).parents[1] / "stored" / "converted", tmp_path / "stored")
    change_the_rules()
    assert sources(merged(stored / f"{name}.xlf")) == MANUAL


@pytest.mark.parametrize(
    "record", ["1:15", "1:9 1:28 2:9", "1:15 1:99 2:9", "1:28 1:15 2:9", "1:15 1:28 7:9"]
)
def test_places_that_do_not_fit_the_document_are_not_used(xliff, record):
    edit(xliff, "1:15 1:28 2:9", record)
    assert paragraphs(merged(xliff)) == MERGED


def test_a_file_of_a_later_version_is_refused(xliff):
    edit(xliff, "version:2", "version:3")
    with pytest.raises(FormatError, match="newer Threadline"):
        merged(xliff)
