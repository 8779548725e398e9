"""A journal of each stored version still serves every segment. No model is at hand, so a miss is an error."""

import json
import shutil
from pathlib import Path

import pytest

from threadline import translate_file, translate_segments
from threadline.cache.folders import cache_folder
from threadline.models.errors import EndpointError

STORED = Path(__file__).parents[1] / "stored"
MODEL = {"model": "openai:stored"}


@pytest.fixture(params=["journal-1", "journal-2"])
def folder(request, tmp_path):
    shutil.copy(STORED / request.param / "journal.sqlite", cache_folder())
    return Path(shutil.copytree(STORED / "journal-1", tmp_path / "moved"))


def expected(name):
    return json.loads((STORED / "journal-1" / "expected.json").read_text("utf-8"))[name]


def rows(results):
    return [[result.text, result.note] for result in results]


def manual(folder):
    references = {"tm": folder / "memory.tmx", "glossary": folder / "glossary.csv"}
    return translate_file(folder / "manual.xlf", passage_size=10, **references, **MODEL).files[0].segments


def test_a_document_opens_whole_with_its_notes_and_again_after_the_migration(folder):
    for _ in range(2):
        assert rows(manual(folder)) == [row[:2] for row in expected("manual.xlf")]


def test_cues_open_whole(folder):
    job = translate_file(folder / "talk.srt", source_language="en", to="fr", formality="informal", **MODEL)
    assert rows(job.files[0].segments) == [row[:2] for row in expected("talk.srt")]


def test_segments_of_no_file_open_whole(folder):
    results = translate_segments(["Open the lid.", "Close it again."], source_language="en", to="de", **MODEL)
    assert rows(results) == [row[:2] for row in expected("segments")]


def test_its_entries_serve_no_other_document(folder):
    other = ["Take out the filter.", "Sign the lease.", "Pay the rent."]
    results = translate_segments(other, source_language="en", to="de", dry_run=True, **MODEL)
    assert [result.text for result in results] == ["", "", ""]
    with pytest.raises(EndpointError, match="needs a key"):
        translate_segments(other[:1], source_language="en", to="de", **MODEL)
