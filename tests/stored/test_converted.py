"""XLIFF files and a review table that release 0.2.0 made, edited since. They must always merge whole."""

import shutil
from pathlib import Path

import pytest

from tests.formats.docx_builder import shown, sources
from threadline.conversion import convert_file
from threadline_formats.document import read_document
from threadline_formats.text.segment import plain

MANUAL = [
    "Pflege der Pumpe",
    "Drücken Sie zuerst <bold>Stopp</bold>. Dr. Lee öffnet den <link>Deckel</link>, z. B. mit einem"
    " Schlüssel.<note/> Auf <placeholder/> wartet man <placeholder/> Minuten.",
    "Schlüssel kosten extra. Fragen Sie danach.",
    "<bold>Hinweis. </bold>Der Tank ist heiß!<tab/>Ist er leer?  Dann weiter.",
    "Öffnen",
    "Offen",
    "<bold>Leeren. Spülen.</bold> Trocknen (siehe Abb. 2). Fertig.",
]
FILM = """1
00:00:00,000 --> 00:00:03,000
- Wer da?
- <i>Ich</i> bin es.

2
00:00:04,000 --> 00:00:07,000
Herein. Die Tür ist offen,

3
00:00:08,000 --> 00:00:11,000
wie immer. Setz dich.

"""


@pytest.fixture
def stored(tmp_path):
    return shutil.copytree(Path(__file__).with_name("converted"), tmp_path / "stored")


def converted(source, name):
    report = convert_file(source, source.with_name(name))
    assert (list(report.warnings), list(report.problems)) == ([], [])
    return report.output


@pytest.mark.parametrize("name", ["convert-1.2", "convert-2.1", "translate-1.2", "translate-2.1"])
def test_an_xliff_made_from_a_docx_merges(stored, name):
    merged = converted(stored / f"{name}.xlf", "out.docx")
    assert sources(merged) == MANUAL
    assert plain(read_document(merged).segments[1].source).endswith("Auf {name} wartet man %d Minuten.")


@pytest.mark.parametrize("name", ["film-1.2", "film-2.1"])
def test_an_xliff_made_from_subtitles_merges(stored, name):
    assert converted(stored / f"{name}.xlf", "out.srt").read_text("utf-8") == FILM


def test_a_review_table_goes_back_and_on_into_the_docx(stored):
    reviewed = converted(stored / "review.docx", "reviewed.xlf")
    assert shown(read_document(reviewed).segments[1].target) == "Zuerst <bold>Halt</bold> drücken."
    merged = converted(reviewed, "out.docx")
    assert sources(merged) == [
        MANUAL[0],
        "Zuerst <bold>Halt</bold> drücken. Dr. Lee öffnet den <link>Deckel</link>, z. B. mit einem"
        " Schlüssel.<note/> Warten Sie <placeholder/> Minuten auf <placeholder/>.",
        *MANUAL[2:5],
        "Geöffnet",
        MANUAL[6],
    ]
    assert plain(read_document(merged).segments[1].source).endswith("Warten Sie %d Minuten auf {name}.")
