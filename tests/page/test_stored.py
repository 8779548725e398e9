"""Jobs as earlier releases left them. Beside each folder is what that release answered for it."""

import json
import re
import shutil
from pathlib import Path

import pytest
from lxml import etree

from benchmarks.simulator import marked
from threadline.cache.folders import data_folder

FORMAT_1 = Path(__file__).parents[1] / "stored" / "page-job-1"
JOB = "jobs/stored"
OPEN, CORRECTED, FOLLOWER = 10, 1, 5


@pytest.fixture
def place(endpoint):
    """Copies a stored job into the data folder, as if the simulator had had this port when it was made."""

    def placed(source):
        folder = shutil.copytree(source, data_folder() / "page" / "stored")
        state = folder / "state.json"
        state.write_text(here(state.read_text("utf-8"), endpoint), "utf-8")
        return folder

    return placed


def here(text, endpoint):
    return re.sub(r"127\.0\.0\.1:\d+", endpoint.url.split("/")[2], text)


def answered(name):
    return (FORMAT_1 / name).read_text("utf-8")


def fields_of(expected, actual):
    """Returns `actual` without the fields that were added after `expected` was recorded."""
    if isinstance(expected, dict):
        return {name: fields_of(value, actual[name]) for name, value in expected.items()}
    return actual


def units(xliff):
    found = etree.fromstring(xliff).iterfind(".//{*}trans-unit")
    return [etree.tostring(unit, method="c14n").decode() for unit in found]


def assert_whole(client):
    expected, review = json.loads(answered("reviewed.review.json")), client.get(f"{JOB}/review").json()
    [expected_file], [file] = expected.pop("files"), review["files"]
    assert fields_of(expected_file, file) == expected_file
    del expected["destination"]  # its port is the test's
    assert fields_of(expected, review) == expected
    download = client.file(JOB, "all")
    assert units(download.content) == units(answered("reviewed.download.xlf").encode())
    assert download.headers["threadline-warnings"] == "[]"


@pytest.mark.parametrize("name", ["terms", "reviewed"])
def test_a_stored_job_keeps_its_choices_totals_and_terms(client, place, endpoint, name):
    place(FORMAT_1 / name)
    expected = json.loads(here(answered(f"{name}.details.json"), endpoint))
    del expected["version"]
    assert fields_of(expected, client.get(JOB).json()) == expected


def test_a_stored_job_is_shown_and_downloaded_as_it_was_left(client, place, endpoint):
    place(FORMAT_1 / "reviewed")
    assert_whole(client)
    assert not endpoint.requests


def test_a_stored_correction_can_be_taken_back_from_its_repeat_too(client, place):
    place(FORMAT_1 / "reviewed")
    client.delete(f"{JOB}/segments/{CORRECTED}").raise_for_status()
    segments = client.segments(JOB)
    assert segments[CORRECTED]["target"][0] == segments[FOLLOWER]["target"][0] == marked("Press ")
    assert [at for at, segment in enumerate(segments) if segment.get("corrected")] == [6, 8]


def test_a_stored_job_resumes_and_changes_only_its_open_segment(client, place):
    place(FORMAT_1 / "reviewed")
    before, spent = client.segments(JOB), client.get(JOB).json()["spent"]["usage"]["requests"]
    details = client.run(JOB)
    assert not details["failure"] and details["spent"]["usage"]["requests"] > spent
    after = client.segments(JOB)
    assert before.pop(OPEN)["outcome"] == "open"
    assert after.pop(OPEN)["target"] == [marked("Keep the receipt for the warranty.")]
    assert after == before


def test_a_job_stored_at_its_terms_goes_on_with_them_and_its_files(client, place, endpoint):
    place(FORMAT_1 / "terms")
    assert client.run(JOB)["stage"] == "review"
    segments = client.segments(JOB)
    assert segments[2]["glossary"] == [["gasket", "Dichtung"], ["impeller", "Laufrad"]]
    assert segments[3]["target"] == ["Schalten Sie die Pumpe aus, bevor Sie das Gehäuse öffnen."]
    assert any("Write for fitters." in request.prompt for request in endpoint.requests)
