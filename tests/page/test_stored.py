"""Jobs as earlier releases left them. Beside each folder is what that release answered for it."""

import itertools
import json
import os
import re
import shutil
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from lxml import etree

from benchmarks.simulator import marked
from threadline.cache.folders import data_folder
from threadline_plugin.page.job_folder import JobFolder

FORMAT_1 = Path(__file__).parents[1] / "stored" / "page-job-1"
FORMAT_2 = FORMAT_1.with_name("page-job-2")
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


@pytest.mark.parametrize("stored", [FORMAT_1, FORMAT_2], ids=["1", "2"])
def test_a_stored_job_is_shown_and_downloaded_as_it_was_left(client, place, endpoint, stored):
    place(stored / "reviewed")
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


def records(folder):
    return {path.name: json.loads(path.read_bytes()) for path in folder.glob("*.json")}


def test_format_1_migrates_to_the_pinned_format_2_and_keeps_its_last_use(tmp_path):
    folder = JobFolder(shutil.copytree(FORMAT_1 / "reviewed", tmp_path / "job"))
    os.utime(folder.state_file, (1_000_000, 1_000_000))
    with ThreadPoolExecutor(4) as pool:
        assert set(pool.map(lambda _: folder.state().version, range(4))) == {2}
    assert records(folder.path) == records(FORMAT_2 / "reviewed")
    assert folder.state_file.stat().st_mtime == 1_000_000


def test_format_2_is_written_back_from_the_engines_types_unchanged(tmp_path):
    folder = JobFolder(shutil.copytree(FORMAT_2 / "reviewed", tmp_path / "job"))
    result = folder.result()
    folder.save_result(result.files[0], result.stopped)
    folder.save_state(folder.state())
    folder.save_corrections(folder.corrections())
    assert records(folder.path) == records(FORMAT_2 / "reviewed")


def test_stored_corrections_depend_on_neither_the_prompts_tags_nor_the_rule_for_repeats(
    client, place, monkeypatch
):
    monkeypatch.setattr("threadline.segments.wire.tags_of", lambda source: {})
    monkeypatch.setattr("threadline_plugin.page.corrections.repeat_keys", None)
    place(FORMAT_1 / "reviewed")
    assert units(client.file(JOB, "all").content) == units(answered("reviewed.download.xlf").encode())


def test_a_repeat_that_followed_under_an_earlier_rule_goes_on_following(client, place, monkeypatch):
    monkeypatch.setattr("threadline_plugin.page.corrections.repeat_keys", lambda each, _: range(len(each)))
    place(FORMAT_1 / "reviewed")
    answer = client.correct(JOB, CORRECTED, "<b1>Start</b1> drücken, 30 Sekunden warten.").json()
    assert answer["others"][str(FOLLOWER)]["target"] == answer["target"]


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        (" <B1 >Start</b1>\n&amp;lt; ", ["open", "Start", "close", " &lt;"]),
        ("&lt;b1&gt; <b1>1 < 2</b1>", ["<b1> ", "open", "1 < 2", "close"]),
    ],
)
def test_every_spelling_that_format_1_saved_keeps_its_meaning(place, line, expected):
    folder = place(FORMAT_1 / "reviewed")
    (folder / "corrections.json").write_text(json.dumps({CORRECTED: line}))
    corrections = JobFolder(folder).corrections()
    assert list(corrections) == [CORRECTED, FOLLOWER]
    for correction in corrections.values():
        assert [part if isinstance(part, str) else part[1] for part in correction.target] == expected


# Ends the process, with no cleaning up, just before its nth change to the folder.
KILLED = """
import itertools, os, pathlib, sys
from threadline_plugin.page.job_folder import JobFolder

folder, changes = pathlib.Path(sys.argv[1]), itertools.count(1)
def kill(event, arguments):
    if event in ("os.link", "os.rename", "os.remove") and str(folder) in str(arguments):
        if os.path.exists(arguments[0]) and next(changes) == int(sys.argv[2]):
            os._exit(9)
sys.addaudithook(kill)
JobFolder(folder).state()
"""


def test_a_migration_killed_at_any_step_loses_nothing(client, place):
    versions_left = set()
    for change in itertools.count(1):
        folder = place(FORMAT_1 / "reviewed")
        status = subprocess.run([sys.executable, "-c", KILLED, folder, str(change)], check=False).returncode
        if status != 9:
            break
        versions_left.add(records(folder)["state.json"]["version"])
        assert_whole(client)
        client.delete(JOB).raise_for_status()
    assert status == 0 and versions_left == {1, 2}


def test_a_job_that_cannot_be_migrated_is_left_as_it_is(client, place):
    folder = place(FORMAT_1 / "reviewed")
    (folder / "spreading.json").write_text("[1,")
    before = {path: path.read_bytes() for path in folder.iterdir()}
    assert "damaged" in client.get(JOB).json()["error"]
    assert {path: path.read_bytes() for path in before} == before


def test_a_job_from_a_later_version_is_listed_refused_and_kept_until_it_is_removed(client, place):
    folder = place(FORMAT_2 / "reviewed")
    (folder / "state.json").write_text('{"version": 3, "steps": []}')
    os.utime(folder / "state.json", (time.time() - 99 * 86_400,) * 2)
    before = records(folder)
    [listed] = client.get("jobs").json()
    answers = client.get(JOB), client.get(f"{JOB}/review"), client.start(JOB), client.correct(JOB, 0, "Pumpe")
    assert {answer.json()["error"] for answer in answers} == {listed["refusal"]}
    assert "later Threadline" in listed["refusal"] and records(folder) == before
    client.delete(JOB).raise_for_status()
    assert not folder.exists()


@pytest.mark.browser
def test_the_list_of_jobs_explains_a_later_version_and_can_remove_it(client, place, tab):
    folder = place(FORMAT_2 / "reviewed")
    (folder / "state.json").write_text('{"version": 3}')
    tab.goto(client.server.page)
    assert "later Threadline" in tab.inner_text(".jobs li")
    tab.on("dialog", lambda dialog: dialog.accept())
    tab.get_by_role("button", name="Remove").click()
    tab.wait_for_selector(".jobs", state="detached")
    assert not folder.exists()


@pytest.mark.parametrize("asked", [False, True])
def test_a_downloaded_report_quotes_the_memory_only_when_asked(serve, place, asked):
    place(FORMAT_2 / "reviewed")
    with serve(report_matches=asked) as client:
        assert ("sechs Schrauben" in client.get(f"{JOB}/report").text) == asked
