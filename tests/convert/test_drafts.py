"""What `translate -o` writes as XLIFF or TMX for a document."""

import pytest

from tests.builders import tmx
from tests.convert.files import pairs, statuses, write_docx
from threadline_formats.document import read_document

PAIR = ("--from", "en", "--to", "de")


@pytest.mark.parametrize(("version", "value"), [("1.2", 'match-quality="100%"'), ("2.1", 'similarity="100"')])
def test_an_exact_match_keeps_its_value(tmp_path, translate, version, value):
    manual = write_docx(tmp_path / "a.docx", "Close the lid. Wait a while.")
    memory, draft = tmx(tmp_path / "m.tmx", [("Close the lid.", "Deckel zu.")]), tmp_path / "a.xlf"
    assert translate(manual, "-o", draft, "--tm", memory, "--xliff-version", version, *PAIR).exit_code == 0
    assert (pairs(draft)[0][1], statuses(draft)) == ("Deckel zu.", ["draft", "draft"])
    assert [each.percent for each in read_document(draft).segments] == [100, None]
    assert draft.read_text("utf-8").count(value) == 1


@pytest.mark.parametrize("suffix", [".xlf", ".tmx"])
def test_the_speaker_goes_along_and_no_comment_does(tmp_path, translate, suffix):
    film, draft = tmp_path / "film.vtt", tmp_path / f"film{suffix}"
    film.write_text("WEBVTT\n\nNOTE Speaker: is badly paid\n\n00:01.000 --> 00:04.000\n<v Mara>Come in.\n")
    assert translate(film, "-o", draft, *PAIR).exit_code == 0
    assert [each.notes for each in read_document(draft).segments] == [("Speaker: Mara",)]
