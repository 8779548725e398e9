"""A slow or limiting service is announced, and a stop does not wait for it."""

import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from benchmarks.simulator import error, marked
from tests.builders import manual
from threadline import Segment
from threadline.cache.folders import cache_folder
from threadline.cache.store import Store
from threadline.events import Waiting, ignore
from threadline.job.engine import Engine
from threadline.models import waiting
from threadline.models.errors import CancelledError, OutOfCreditError
from threadline.options import Options
from threadline.segments.nodes import SourceDocument
from threadline.usage import Usage

TEXT = manual(30)
# Only a failing test waits this long.
PATIENCE_S = 20


def until(condition):
    deadline = time.monotonic() + PATIENCE_S
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


@pytest.fixture
def release(endpoint):
    """Every request hangs until this is set."""
    event = threading.Event()
    endpoint.misbehave = lambda *_: event.wait() and None
    yield event
    event.set()


@pytest.fixture
def start(release):
    """Runs a function on another thread."""
    with ThreadPoolExecutor() as pool:
        yield pool.submit
        release.set()


def engine_for(model, emit=ignore, slots=30):
    return Engine(Options(method="sentence", paper=True, concurrency=slots, **model), emit)


def job_of(engine):
    return engine.job([SourceDocument([Segment((line,)) for line in TEXT])], "en", "de")


def drafts(model):
    """Returns the translations that the journal holds."""
    with engine_for(model) as engine:
        return [result.text for result in job_of(engine).results() if result.text]


def waits(events):
    return [event.message for event in events if isinstance(event, Waiting)]


def test_a_stall_of_thirty_requests_is_announced_once(monkeypatch, model, release, start):
    assert waiting.SILENCE_S * 1.1 < 30
    monkeypatch.setattr(waiting, "SILENCE_S", 0.1)
    events = []
    with engine_for(model, events.append) as engine:
        running = start(job_of(engine).run)
        until(lambda: waits(events))
        time.sleep(0.3)
        release.set()
        running.result(PATIENCE_S)
    [message] = waits(events)
    assert "can take minutes" in message


@pytest.mark.parametrize(("status", "said"), [(429, "limiting the rate"), (503, "status 503")])
def test_a_long_pause_is_announced_once_and_can_be_stopped(endpoint, model, start, status, said):
    endpoint.misbehave = lambda *_: error(status, "busy", retry_after="300")
    events, stop = [], threading.Event()
    with engine_for(model, events.append) as engine:
        running = start(job_of(engine).run, stop=stop)
        until(lambda: waits(events))
        stop.set()
        assert isinstance(running.exception(PATIENCE_S), CancelledError)
    [message] = waits(events)
    assert said in message


def test_a_service_that_answers_is_not_announced(model):
    events = []
    with engine_for(model, events.append) as engine:
        job_of(engine).run()
    assert not waits(events)


def test_a_stop_ends_a_request_that_hangs(endpoint, model, start):
    stop, messages = threading.Event(), [{"role": "user", "content": "[1] Lid"}]
    with engine_for(model) as engine:
        asking = start(engine.model.ask, messages, 5, Usage(), stop)
        until(lambda: endpoint.requests)
        stop.set()
        assert isinstance(asking.exception(PATIENCE_S), CancelledError)


def stop_with_four_under_way(engine, endpoint, start):
    stop = threading.Event()
    running = start(job_of(engine).run, stop=stop)
    until(lambda: len(endpoint.requests) == 4)
    stop.set()
    assert isinstance(running.exception(PATIENCE_S), CancelledError)


def test_replies_after_a_stop_reach_the_journal_of_an_open_engine(endpoint, model, release, start):
    with engine_for(model, slots=4) as engine:
        stop_with_four_under_way(engine, endpoint, start)
        release.set()
        until(lambda: len(drafts(model)) == 4)
    assert len(endpoint.requests) == 4


@pytest.mark.filterwarnings("error::pytest.PytestUnhandledThreadExceptionWarning")
def test_replies_after_the_engine_closed_are_dropped_quietly(endpoint, model, release, start):
    before = set(threading.enumerate())
    with engine_for(model, slots=4) as engine:
        stop_with_four_under_way(engine, endpoint, start)
    release.set()
    until(lambda: not any(thread.daemon for thread in set(threading.enumerate()) - before))
    store = Store(cache_folder())
    assert not store.holdings()
    store.close()


@pytest.mark.parametrize("is_stopped", [False, True])
def test_after_an_error_requests_finish_unless_the_job_is_stopped(
    endpoint, model, release, start, is_stopped
):
    def fail_the_fourth(request, _):
        return error(429, "insufficient_quota") if request.number == 4 else release.wait() and None

    endpoint.misbehave, stop = fail_the_fourth, threading.Event()
    with engine_for(model, slots=4) as engine:
        running = start(job_of(engine).run, stop=stop)
        until(lambda: len(endpoint.requests) == 4)
        with pytest.raises(TimeoutError):
            running.exception(1)
        (stop if is_stopped else release).set()
        assert isinstance(running.exception(PATIENCE_S), OutOfCreditError)
    kept = drafts(model)
    assert len(endpoint.requests) == 4 and len(kept) == (0 if is_stopped else 3)
    assert set(kept) <= set(map(marked, TEXT))


def test_a_stop_ends_planning_that_waits_for_an_embedder(endpoint, model, release, start):
    stop, asked, answer = threading.Event(), threading.Event(), endpoint.answer

    def hang_on_embeddings(path, headers, body):
        if path.endswith("/embeddings"):
            asked.set()
            release.wait()
        return answer(path, headers, body)

    endpoint.answer = hang_on_embeddings
    with Engine(Options(embedder="e", embedder_url=endpoint.url, passage_size=4, **model)) as engine:
        running = start(job_of(engine).run, stop=stop)
        assert asked.wait(PATIENCE_S)
        stop.set()
        assert isinstance(running.exception(PATIENCE_S), CancelledError)
