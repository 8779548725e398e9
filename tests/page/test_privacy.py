import os
import subprocess
import sys
import time
from dataclasses import replace
from types import SimpleNamespace

import pytest

from benchmarks.simulator import Simulator
from tests.page.client import SMALL, Client, sample
from threadline.cache.folders import cache_folder, data_folder
from threadline.models.providers import PROVIDERS
from threadline_plugin.page import job_store


def kept_files(*names):
    folders = [(data_folder() if name == "page" else cache_folder()) / name for name in names]
    return [path for folder in folders for path in folder.rglob("*") if path.is_file()]


@pytest.fixture
def hosted(monkeypatch):
    """A second simulator that stands where OpenAI does."""
    with Simulator() as simulator:
        monkeypatch.setitem(PROVIDERS, "openai", replace(PROVIDERS["openai"], url=simulator.url))
        yield simulator


def test_the_page_is_public_but_its_jobs_need_the_token(client):
    job = client.translated()
    del client.headers["Authorization"]
    assert {client.get(path).status_code for path in ("jobs", f"{job}/review", f"{job}/report")} == {401}
    for path in ("/", "/page/assets/page.js", "/page/assets/page.css"):
        response = client.get(client.server.url + path).raise_for_status()
        assert response.headers["content-security-policy"].startswith("default-src 'none'")
    assert client.get(f"{client.server.url}/page/assets/routes.py").status_code == 404


@pytest.mark.parametrize("name", ["../../../Übung.xlf", "C:\\Users\\Übung.xlf"])
def test_an_uploads_name_is_never_a_path(client, own_cache_and_config, name):
    job = client.translated((name, SMALL))
    assert client.get(job).json()["name"] == "Übung.xlf"
    assert client.file(job).headers["content-disposition"].endswith("''%C3%9Cbung.de.xlf")
    assert not list(own_cache_and_config.parent.rglob("*bung*"))
    assert (data_folder() / "page").stat().st_mode & 0o077 == 0


@pytest.mark.parametrize(
    ("document", "choices", "message"),
    [
        (("offer.pdf", "%PDF-"), {}, "offer.pdf is not a kind of document"),
        (("offer.docx", "PK"), {"target": "de"}, "offer.docx: the zip archive is cut short"),
        (("offer.xlf", SMALL), {"target": "fr"}, "Leave the target language empty"),
        (("a.srt", "1\n00:00:01,000 --> 00:00:02,000\nHello\n"), {}, "Choose a target language"),
        (("offer.xlf", SMALL), {"provider": "openai"}, "type the model's name"),
    ],
)
def test_a_bad_job_is_explained_and_leaves_nothing(client, document, choices, message):
    assert message in client.upload(document, **choices).json()["error"]
    assert not list((data_folder() / "page").iterdir())


def test_local_only_offers_and_accepts_no_hosted_model(serve):
    with serve(local_only=True) as client:
        assert [each["id"] for each in client.get("offer").json()["providers"]] == [
            "server",
            "local",
            "ollama",
        ]
        assert "local-only" in client.upload(provider="openai", model="large").json()["error"]


def test_a_pasted_key_goes_to_its_provider_alone_and_is_not_stored(serve, hosted, endpoint):
    with serve(api_key="key-of-the-server") as client:
        job = client.add(provider="openai", model="large")
        assert client.get(job).json()["missing_key"] == "OPENAI_API_KEY"
        assert "set OPENAI_API_KEY" in client.start(job).json()["error"]
        assert client.run(job, key="key-pasted")["stage"] == "review"
        assert not any(b"key-pasted" in path.read_bytes() for path in kept_files("."))
    assert {request.headers["authorization"] for request in hosted.requests} == {"Bearer key-pasted"}
    assert not endpoint.requests


def test_text_goes_only_where_the_estimate_said(serve, hosted):
    with serve() as client:
        job = client.add()
    with serve(base_url=hosted.url) as client:
        assert "another model" in client.run(job)["failure"]
    assert not hosted.requests


def test_a_full_page_refuses_a_job_and_drops_none(client, monkeypatch):
    monkeypatch.setattr(job_store, "MOST_JOBS", 2)
    first, _ = client.add(), client.add()
    assert "Remove one" in client.upload().json()["error"]
    client.delete(first).raise_for_status()
    assert client.get(first).status_code == 404
    assert client.upload().is_success


def test_an_unused_job_expires_with_its_memorys_index(serve):
    with serve(keep_days=2) as client:
        client.add(sample("manual.xlf"), {"memory": sample("memory.tmx")})
        assert list(cache_folder().glob("memories/*/facts.json"))
        for path in kept_files("page"):
            os.utime(path, (time.time() - 3 * 86_400,) * 2)
        recent = client.add()
        assert [f"jobs/{each['id']}" for each in client.get("jobs").json()] == [recent]
    assert [path.name for path in (data_folder() / "page").iterdir()] == [recent.removeprefix("jobs/")]
    assert {path.suffix for path in kept_files("memories")} <= {".lock"}


def test_with_no_days_to_keep_a_job_ends_with_the_server(serve):
    with serve(keep_days=0) as client:
        client.translated()
        assert len(client.get("jobs").json()) == 1
    assert not kept_files("page")


def test_the_page_goes_on_after_the_cache_is_cleared(client, cli):
    job = client.translated()
    assert cli("cache", "clear").exit_code == 0
    assert client.get(f"{job}/review").is_success
    assert client.segments(client.translated())


def test_corrections_outlive_expiry_and_the_cache(serve, cli):
    with serve(keep_days=0) as client:
        job = client.translated()
        corrected = client.correct(job, 1, "Ma propre version").json()
    cli("cache", "clear")
    with serve(keep_days=0) as client:
        assert client.segments(job)[1] == corrected and "Ma propre version" in str(corrected)


def age(days):
    for path in (data_folder() / "page").rglob("*"):
        os.utime(path, (time.time() - days * 86_400,) * 2)


def test_corrections_that_cannot_be_read_do_not_expire(client):
    job = client.translated()
    corrections = data_folder() / "page" / job.removeprefix("jobs/") / "corrections-2.json"
    corrections.write_text('{"1": "Ma propre version"')
    age(31)
    client.get("jobs")
    assert corrections.exists()


def test_an_upload_that_was_cut_off_goes_after_a_day(client):
    job = client.add()
    (data_folder() / "page" / job.removeprefix("jobs/") / "state.json").unlink()
    age(1.1)
    assert client.get("jobs").json() == kept_files("page") == []


def test_the_command_puts_its_jobs_away_before_it_ends(endpoint):
    command = [sys.executable, "-m", "threadline_cli", "serve", "--port", "0"]
    command += ["--model", "simulated", "--base-url", endpoint.url]
    environment = os.environ | {"THREADLINE_KEEP_DAYS": "0"}
    with subprocess.Popen(command, env=environment, stderr=subprocess.PIPE, text=True) as process:
        try:
            url, token = process.stderr.readline().split()[-1].split("/#token=")
            with Client(SimpleNamespace(url=url, token=token)) as client:
                client.add()
            assert kept_files("page")
        finally:
            process.terminate()
            process.wait(20)
    assert not kept_files("page")
