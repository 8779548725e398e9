import re
import shutil
import zipfile
from io import BytesIO

import pytest
from lxml import etree

from benchmarks.report import open_units, xliff
from benchmarks.simulator import error, marked
from tests.page.client import CODED, LONG, SAMPLES, hold_after, sample
from threadline import housekeeping, translate_file
from threadline.cache.folders import cache_folder, data_folder
from threadline.options import Options
from threadline_formats.text.segment import codes
from threadline_plugin.page.downloads import translated_file
from threadline_plugin.page.job_folder import JobFolder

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


def test_resuming_takes_what_was_typed_as_context_and_does_not_translate_it(serve, endpoint):
    release = hold_after(endpoint, 3)
    with serve(concurrency=1, passage_size=5, retranslate=True) as client:
        job = client.add(("manual.xlf", LONG))
        client.start(job)
        client.wait(job, lambda details: details["activity"]["done"])
        client.post(f"{job}/stop")
        release.set()
        client.wait(job)
        first_open = [segment["outcome"] for segment in client.segments(job)].index("open")
        client.correct(job, first_open, "Von Hand.").raise_for_status()
        client.run(job)
        assert len(endpoint.lines) == 39 and any("Von Hand." in each.prompt for each in endpoint.requests)
        assert written(client, job)[first_open] == "Von Hand."
        assert client.delete(f"{job}/segments/{first_open}").json()["outcome"] == "open"
        client.run(job)
        assert {segment["outcome"] for segment in client.segments(job)} == {"machine"}
        assert len(endpoint.lines) == 40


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


def written(client, job):
    targets = etree.fromstring(client.file(job).content).iterfind(".//{*}trans-unit/{*}target")
    return ["".join(target.itertext()) for target in targets]


def test_repeats_follow_a_correction_with_their_own_codes_until_it_is_taken_back(serve):
    with serve() as client:
        job = client.translated(("manual.xlf", xliff([CODED.replace('"1"', f'"{n}"') for n in (1, 2, 3)])))
        drafts = client.segments(job)
        answer = client.correct(job, 1, CORRECTION).json()
        shown = client.segments(job)
        assert answer == shown[1] | {"others": {"0": shown[0], "2": shown[2]}}
        assert shown[0]["repeats"] == shown[2]["repeats"] == {"position": 1}
    with serve() as client:
        assert client.segments(job) == shown
        text = client.file(job).text
        assert all(f'"translated">Drücken Sie <g id="{n}" ctype="bold">Start</g>' in text for n in (1, 2, 3))
        assert client.delete(f"{job}/segments/1").json()["others"] == {"0": drafts[0], "2": drafts[2]}
        assert client.segments(job) == drafts


def test_repeats_follow_the_latest_correction_and_never_replace_ones_own(client):
    job = client.translated(("manual.xlf", xliff(open_units(["Close the lid."] * 3))))
    client.correct(job, 2, "Deckel zu.")
    client.correct(job, 0, "Deckel schließen.")
    assert written(client, job) == ["Deckel schließen.", "Deckel schließen.", "Deckel zu."]
    client.correct(job, 2, "Zu damit.")
    assert written(client, job) == ["Deckel schließen.", "Zu damit.", "Zu damit."]
    client.delete(f"{job}/segments/2")
    assert written(client, job) == ["Deckel schließen."] * 3


def test_a_translation_that_came_in_the_file_does_not_follow(client):
    unit = '<source>Close the lid.</source><target state="{}">Deckel schließen.</target>'
    units = [*map(unit.format, ("translated", "translated", "final")), *open_units(["Close the lid."])]
    job = client.translated(("manual.xlf", xliff(units)))
    client.correct(job, 0, "Deckel zu.")
    assert written(client, job) == ["Deckel zu.", "Deckel schließen.", "Deckel schließen.", "Deckel zu."]


@pytest.mark.parametrize(
    "document",
    [
        ("a.xlf", xliff(open_units(["Open", "Close the lid.", "Open"]))),
        ("a.srt", "".join(f"{n}\n00:00:0{n},000 --> 00:00:0{n},900\nCome on.\n\n" for n in (1, 2, 3))),
    ],
    ids=["lone word", "cue"],
)
def test_text_whose_meaning_depends_on_its_place_does_not_follow(client, document):
    job = client.translated(document, target="de")
    client.correct(job, 0, "Los")
    assert [segment.get("corrected") for segment in client.segments(job)] == [True, None, None]


def test_a_result_whose_placeholders_are_now_cut_otherwise_still_downloads(tmp_path, model, monkeypatch):
    upload = tmp_path / "a.xlf"
    upload.write_text(xliff(["<source>Size %dx%d now.</source>"]))
    with monkeypatch.context() as earlier:
        earlier.setattr("threadline_formats.text.placeholders._PLACEHOLDER", re.compile(r"%\w+%"))
        [file] = translate_file(upload, **model).files
    assert [code.text for code in codes(file.segments[0].target)] == ["%dx%"]
    made = etree.fromstring(translated_file(upload, file, (), Options(), "flags").data)
    assert made.findtext(".//{*}target") == f"{marked('Size')} %dx%d {marked('now')}."
    assert made.find(".//{*}note") is None


def test_a_result_whose_file_is_now_cut_otherwise_downloads_what_still_fits(tmp_path, model):
    upload, cue = tmp_path / "a.srt", "{0}\n00:00:0{0},000 --> 00:00:0{0},900\n{1}\n\n".format
    upload.write_text(cue(1, "Hello you") + cue(2, "Bye"))
    [file] = translate_file(upload, to="de", **model).files
    upload.write_text(cue(1, "Wait") + cue(2, "Hello") + cue(3, "Bye"))
    made = translated_file(upload, file, (), Options(), "none")
    assert made.data.decode().replace("\r", "") == cue(1, "Wait") + cue(2, "Hello") + cue(3, marked("Bye"))
    assert "2 segments: 1, 2" in made.warnings[0] and marked("Hello you") in made.warnings[1]


def test_a_stopped_job_resumes_though_its_file_now_has_fewer_segments(serve, endpoint):
    cue = "{0}\n00:00:0{0},000 --> 00:00:0{0},900\n{1}\n\n".format
    rest = "".join(cue(n, f"Take door {n}.") for n in range(2, 9))
    release = hold_after(endpoint, 2)
    with serve(concurrency=1, passage_size=1) as client:
        job = client.add(("a.srt", cue(1, "2.") + rest), target="de")
        client.start(job)
        client.wait(job, lambda details: details["activity"]["done"])
        client.post(f"{job}/stop")
        release.set()
        client.wait(job)
        assert client.segments(job)[-1]["outcome"] == "open"
        [upload] = data_folder().glob("page/*/upload-*")
        upload.write_text(cue(1, "") + rest)
        assert not client.run(job)["failure"]
        assert client.file(job).text.replace("\r", "") == cue(1, "") + rest.replace(
            "Take door", marked("Take door")
        )


def test_a_job_opens_under_a_server_whose_glossary_is_for_other_languages(serve):
    with serve() as client:
        job = client.translated()
        client.correct(job, 0, CORRECTION)
    with serve(glossaries=[SAMPLES / "glossary.csv"]) as client:
        assert "warten Sie 30" in client.file(job).text


def test_dropping_an_estimate_keeps_what_another_job_paid_for(client):
    client.translated()
    client.delete(client.add())
    assert client.upload().json()["estimate"]["usage"]["requests"] == 0


def test_half_an_emoji_does_not_stop_a_correction(client):
    job, headers = client.translated(), {"content-type": "application/json"}
    client.put(f"{job}/segments/1", content=r'{"line": "Gut\ud83d"}', headers=headers).raise_for_status()
    assert written(client, job)[1].startswith("Gut")


def test_a_correction_does_not_read_the_result_again_after_another_job(client, monkeypatch):
    job = client.translated()
    client.segments(job)
    client.translated()
    monkeypatch.delattr(JobFolder, "result")
    assert client.correct(job, 0, CORRECTION).is_success


def test_removing_a_job_keeps_the_translations_that_its_twin_uses(client, endpoint):
    first, twin = client.translated(), client.add()
    paid = len(endpoint.requests)
    client.delete(first).raise_for_status()
    assert client.run(twin)["stage"] == "review" and len(endpoint.requests) == paid
    client.delete(twin).raise_for_status()
    assert not housekeeping.contents().journal


def test_removing_a_job_keeps_what_the_command_paid_for(client, translate, endpoint, tmp_path):
    (tmp_path / "manual.xlf").write_bytes(sample("manual.xlf")[1])
    translate(tmp_path / "manual.xlf")
    paid = len(endpoint.requests)
    client.delete(client.translated(sample("manual.xlf"))).raise_for_status()
    assert translate(tmp_path / "manual.xlf").exit_code == 0 and len(endpoint.requests) == paid
