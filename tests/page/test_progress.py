"""What the page says while a job waits, and when it is stopped."""

import threading

import pytest

from benchmarks.simulator import error
from tests.page.client import LONG
from threadline_formats.errors import Remedy, ThreadlineError
from threadline_plugin.page.schema import StoredUpload
from threadline_plugin.page.wording import explained


@pytest.fixture
def limited(serve, endpoint):
    """A job at work that meets a rate limit. Its first reply, then the rest, wait for the two events."""
    first, rest = threading.Event(), threading.Event()

    def answer(request, reply):
        if request.number == 1:
            return error(429, "rate_limit_exceeded", retry_after_ms="50")
        (first if request.number == 2 else rest).wait(20)
        return None

    endpoint.misbehave = answer
    with serve(concurrency=1, passage_size=5, method="sentence") as client:
        job = client.add(("manual.xlf", LONG))
        client.start(job).raise_for_status()
        yield client, job, first
        first.set()
        rest.set()


def test_a_rate_limit_is_shown_until_progress_resumes(limited):
    client, job, first = limited
    waiting = client.wait(job, lambda details: details["activity"]["delay"])["activity"]
    assert "rate" in waiting["delay"] and not waiting["done"]
    first.set()
    working = client.wait(job, lambda details: details["activity"]["done"])["activity"]
    assert not working["delay"] and not working["said"]


def test_a_stop_shows_in_the_next_answer_and_needs_no_reply_from_the_model(limited):
    client, job, _ = limited
    client.wait(job, lambda details: details["activity"]["delay"])
    client.post(f"{job}/stop").raise_for_status()
    activity = client.get(f"{job}/progress").json()["activity"]
    assert not activity or (activity["is_stopping"] and not activity["delay"])
    assert not client.wait(job)["failure"]
    assert {segment["outcome"] for segment in client.segments(job)} == {"open"}


def test_a_remedy_is_put_in_the_pages_words_whatever_the_cause_says(tmp_path):
    uploads = [StoredUpload("document", "Film.srt", "upload-0.srt")]
    refusal = ThreadlineError(f"{tmp_path / 'upload-0.srt'} holds 'Leave out --to'", Remedy.NAME_ENCODING)
    assert explained(refusal, tmp_path, uploads) == "Film.srt holds 'Leave out --to'. Save it as UTF-8"


@pytest.mark.browser
def test_the_page_shows_a_wait_and_a_stop_at_once(limited, tab):
    client, _, first = limited
    tab.goto(client.server.page)
    tab.get_by_role("link", name="manual.xlf").click()
    assert "rate" in tab.inner_text(".working .notice:not(:empty)")
    first.set()
    tab.wait_for_selector(".working .notice", state="hidden")
    held = []
    tab.route("**/stop", lambda route: held.append(route))
    tab.get_by_role("button", name="Stop").click()
    assert tab.inner_text(".count") == "Stopping…" and tab.get_by_role("button", name="Stop").is_disabled()
    while not held:
        tab.wait_for_timeout(20)
    held[0].continue_()
    tab.wait_for_selector(".filter.open")
