import shutil
import zipfile
from io import BytesIO

import pytest
from lxml import etree

from benchmarks.report import xliff
from benchmarks.simulator import error, marked
from tests.page.client import LONG, hold_after, sample
from threadline.cache import cache_folder, data_folder

CORRECTION = "Drücken Sie <b1>Start</b1> &amp; warten Sie 30 Sekunden."


def test_the_estimate_names_the_destination_and_sends_nothing(client, endpoint):
    files = {"memory": sample("memory.tmx"), "glossary": sample("glossary.csv")}
    job = client.upload(sample("manual.docx"), files, target="French").json()
    assert [language["name"] for language in job["languages"]] == ["English", "French"]
    assert job["references"] == ["memory.tmx", "glossary.csv"]
    assert job["estimate"]["bands"]["exact"]["segments"] and job["estimate"]["usage"]["requests"]
    assert "a server on this machine" in job["destination"] and job["is_local"]
    assert not endpoint.requests


@pytest.mark.parametrize("name", ["manual.docx", "manual.xlf"])
def test_a_download_is_what_the_command_writes(client, translate, tmp_path, name):
    (tmp_path / name).write_bytes(sample(name)[1])
    job = client.translated(sample(name), target="fr")
    assert translate(tmp_path / name, "--to", "fr", "--notes", "none").exit_code == 0
    written = tmp_path / name.replace(".", ".fr.")
    client.file(job, "all")
    download = client.file(job)
    assert download.content == written.read_bytes()
    assert download.headers["content-disposition"].endswith(written.name)


def test_notes_are_in_a_download_only_when_asked_for(client):
    job = client.translated()
    assert "<note" in client.file(job, "all").text
    assert "<note" not in client.file(job, "none").text


def test_subtitle_notes_come_in_a_zip_with_the_subtitles(client):
    job = client.translated(sample("demo.srt"), target="fr")
    names = zipfile.ZipFile(BytesIO(client.file(job, "all").content)).namelist()
    assert names == ["demo.fr.srt", "demo.fr.srt.notes.txt"]
    assert "-->" in client.file(job).text


def test_approved_terms_reach_the_model_and_are_checked(client, endpoint):
    job = client.add(("manual.xlf", LONG))
    terms = client.run(job, "terms")["terms"]
    assert all(term["target"] == marked(term["source"]) for term in terms)
    edited = [term | {"target": "Dichtung", "is_approved": term["source"] == "gasket"} for term in terms]
    client.put(f"{job}/terms", json=edited).raise_for_status()
    assert client.run(job)["terms"] == edited
    assert any("Dichtung" in request.prompt for request in endpoint.requests)
    flags = {flag for segment in client.segments(job) for flag in segment.get("flags", ())}
    assert flags == {'Glossary: "gasket" should be "Dichtung"'}
    assert client.put(f"{job}/terms", json=terms).status_code == 400


@pytest.mark.parametrize("keep_days", [30, 0])
def test_a_stopped_job_resumes_without_paying_twice(serve, endpoint, keep_days):
    release = hold_after(endpoint, 3)
    with serve(concurrency=1, passage_size=5, keep_days=keep_days) as client:
        job = client.add(("manual.xlf", LONG))
        client.start(job)
        client.wait(job, lambda details: details["activity"]["done"])
        assert "at work" in client.start(job).json()["error"]
        assert "at work" in client.delete(job).json()["error"]
        client.post(f"{job}/stop")
        release.set()
        client.wait(job)
        assert {segment["outcome"] for segment in client.segments(job)} == {"machine", "open"}
        client.run(job)
        assert {segment["outcome"] for segment in client.segments(job)} == {"machine"}
        assert len(endpoint.lines) == 40
        assert client.get(f"{job}/review").json()["figures"]["usage"]["requests"] == len(endpoint.requests)


def test_a_restart_keeps_translations_and_corrections_even_without_the_journal(serve, endpoint):
    with serve() as client:
        job = client.translated()
        client.correct(job, 0, CORRECTION).raise_for_status()
        before, paid = client.segments(job), len(endpoint.requests)
    for journal in cache_folder().glob("journal.sqlite*"):
        journal.unlink()
    with serve(method="window") as client:
        assert [f"jobs/{each['id']}" for each in client.get("jobs").json()] == [job]
        assert client.segments(job) == before
        assert "warten Sie 30" in client.file(job).text
    assert len(endpoint.requests) == paid


def test_a_job_cut_off_by_a_crash_goes_on_from_the_journal(serve, endpoint, tmp_path):
    release = hold_after(endpoint, 3)
    with serve(concurrency=1, passage_size=5) as client:
        job = client.add(("manual.xlf", LONG))
        client.start(job)
        client.wait(job, lambda details: details["activity"]["done"])
        shutil.copytree(data_folder() / "page", tmp_path / "as-a-crash-leaves-it")
        client.post(f"{job}/stop")
        release.set()
    shutil.rmtree(data_folder() / "page")
    shutil.move(tmp_path / "as-a-crash-leaves-it", data_folder() / "page")
    with serve(concurrency=1, passage_size=5) as client:
        assert client.get(job).json()["stage"] == "begun"
        assert client.run(job)["stage"] == "review"
    assert len(endpoint.lines) == 40


def test_a_refused_key_is_shown_and_the_job_can_be_tried_again(client, endpoint):
    endpoint.misbehave = lambda request, reply: error(401, "invalid_api_key")
    job = client.add()
    details = client.run(job)
    assert details["stage"] == "estimate" and details["failure"].endswith("Check the key")
    endpoint.misbehave = lambda request, reply: None
    details = client.run(job)
    assert details["stage"] == "review" and not details["failure"]


def test_a_correction_is_written_as_a_persons_with_its_codes(client):
    job = client.translated()
    assert client.correct(job, 0, CORRECTION).json()["corrected"]
    text = client.file(job).text
    assert 'state="translated">Drücken Sie <g id="1" ctype="bold">Start</g> &amp; warten' in text
    assert text.count('state="translated"') == 1
    assert "warten Sie 30" in client.get(f"{job}/report").text


def test_a_correction_is_checked_again_and_can_be_taken_back(client):
    job = client.translated()
    draft = client.segments(job)[0]
    [flag] = client.correct(job, 0, CORRECTION.replace("30", "20")).json()["flags"]
    assert "30" in flag and flag in client.file(job, "flags").text
    assert client.delete(f"{job}/segments/0").json() == draft == client.segments(job)[0]


@pytest.mark.parametrize(
    ("position", "line", "why"),
    [
        (0, "Drücken Sie Start.", "each code"),
        (0, "Drücken Sie </b1>Start<b1>.", "each code"),
        (0, "<b1>Start</b1> <b1>Start</b1>", "each code"),
        (0, "<b1>Start</b1> <i2>jetzt</i2>", "each code"),
        (1, "  ", "empty"),
        (-1, "Text", "no such segment"),
    ],
)
def test_a_correction_that_the_file_cannot_hold_is_refused(client, position, line, why):
    job = client.translated()
    before = client.segments(job)
    assert why in client.correct(job, position, line).json()["error"]
    assert client.segments(job) == before


def test_an_existing_translation_can_be_corrected_unless_it_is_approved(client):
    unit = '<source>Close the lid.</source><target state="{}">Deckel schließen.</target>'
    job = client.translated(("done.xlf", xliff([unit.format("final"), unit.format("translated")])))
    assert "locked or approved" in client.correct(job, 0, "Deckel zu.").json()["error"]
    client.correct(job, 1, "Deckel zu.").raise_for_status()
    targets = etree.fromstring(client.file(job).content).iterfind(".//{*}trans-unit/{*}target")
    assert [target.text for target in targets] == ["Deckel schließen.", "Deckel zu."]
