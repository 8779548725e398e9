"""Nothing is paid for twice, and nothing stale is served."""

import os
import sqlite3
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from benchmarks.simulator import error, marked
from tests.builders import manual, targets, tmx, xliff
from threadline import translate_file, translate_segments
from threadline.cache.folders import cache_folder
from threadline.cache.store import Store
from threadline.job.engine import Engine
from threadline.job.references import References
from threadline.options import Options
from threadline.results import Outcome
from threadline.segments.nodes import SourceDocument
from threadline_formats.text.segment import Segment

GERMAN = {"source_language": "en", "to": "de"}


def test_the_same_job_again_is_free_and_has_the_same_notes(endpoint, model):
    first = translate_segments(manual(80), **GERMAN, **model)
    endpoint.requests.clear()
    assert translate_segments(manual(80), **GERMAN, **model) == first
    assert not endpoint.requests


def test_a_draft_that_a_correction_drops_is_not_resumed(model):
    text = [Segment((line,)) for line in ("Lock the portafilter in.", "Wait.", "Rinse the portafilter well.")]

    def live(engine):
        return engine.live_job(SourceDocument(text), "en", "de", References(), engine.options)

    with Engine(Options(**model)) as engine:
        job = live(engine)
        job.run()
        assert job.confirm(0, (job.result(0).text.replace(marked("portafilter"), "Siebträger"),)) == [2]
        again = live(engine)
        assert [again.result(position).outcome for position in (1, 2)] == [Outcome.MACHINE, Outcome.OPEN]


def test_entries_recorded_by_many_threads_are_all_on_disk_without_closing(tmp_path):
    journal, keys = Store(tmp_path), [str(number) for number in range(400)]
    files = [journal.named(name) for name in "abc"]
    with ThreadPoolExecutor(16) as pool:
        list(pool.map(lambda key: journal.record({key: [key, "\ud800é"]}, files[int(key) % 3]), keys))
    reader = Store(tmp_path)
    assert sorted(holding.entries for holding in reader.holdings()) == [133, 133, 134]
    assert reader.recall(keys, files) == {key: [key, "\ud800é"] for key in keys}
    journal.close()
    reader.close()


def test_an_empty_account_leaves_a_usable_file_and_the_rerun_pays_for_the_rest(tmp_path, endpoint, translate):
    text = manual(100)
    path = xliff(tmp_path / "a.xlf", text)
    endpoint.misbehave = lambda request, _: error(429, "insufficient_quota") if request.number > 3 else None
    stopped = translate(path, "--concurrency", 1)
    missing = [
        source for source, target in zip(text, targets(tmp_path / "a.de.xlf"), strict=True) if not target
    ]
    assert stopped.exit_code == 1 and "out of credit" in stopped.stderr and 0 < len(missing) < 100
    endpoint.misbehave, endpoint.requests = lambda *_: None, []
    assert translate(path, "--concurrency", 1).exit_code == 0
    assert endpoint.lines == missing and targets(tmp_path / "a.de.xlf") == [marked(each) for each in text]


@pytest.mark.skipif(os.name == "nt", reason="sends POSIX signals")
@pytest.mark.parametrize("signal", [2, 9])
def test_an_interrupted_or_killed_job_keeps_every_accepted_reply(tmp_path, endpoint, translate, signal):
    path = xliff(tmp_path / "a.xlf", manual(100))
    endpoint.misbehave = lambda request, _: time.sleep(20) if request.number == 4 else None
    start = "import signal; signal.signal(2, signal.default_int_handler); import threadline_cli.__main__"
    words = ["translate", path, "--model", "simulated", "--base-url", endpoint.url, "--concurrency", "1"]
    with subprocess.Popen([sys.executable, "-c", start, *words], stderr=subprocess.PIPE, text=True) as job:
        while len(endpoint.requests) < 4 and job.poll() is None:
            time.sleep(0.02)
        job.send_signal(signal)
        assert "Traceback" not in job.stderr.read()
    assert sorted(file.name for file in tmp_path.iterdir()) == ["a.xlf"]
    unanswered = endpoint.requests[3].asked.count("\n") + 1
    assert translate(path, "--concurrency", 1).exit_code == 0
    assert len(endpoint.lines) == 100 + unanswered


def test_an_inserted_paragraph_costs_only_itself_and_notes_follow_the_shift(endpoint, model):
    text = manual(80)
    before = translate_segments(text, **GERMAN, **model)
    endpoint.requests.clear()
    after = translate_segments(["A new gasket comes with it.", *text], **GERMAN, **model)
    assert endpoint.lines == ["A new gasket comes with it."]
    assert [k.position for k in after[-1].trace.context] == [k.position + 1 for k in before[-1].trace.context]


@pytest.mark.parametrize(
    "change",
    [
        {"model": "other"},
        {"instructions": "Be terse."},
        {"formality": "informal"},
        {"to": "fr"},
        {"method": "window"},
    ],
)
def test_another_setting_translates_everything_again(endpoint, model, change):
    for extra in ({}, change):
        translate_segments(manual(5), **GERMAN | model | extra)
    assert endpoint.lines == manual(5) * 2


def test_a_changed_glossary_or_memory_redoes_only_the_segments_that_it_touches(tmp_path, endpoint, model):
    text = ["Empty the drip tray today.", "Rinse the filter with cold water.", "Nobody may open this door."]
    glossary = tmp_path / "g.csv"
    for term, match in [("Schale", "Spülen."), ("Wanne", "Spülen."), ("Wanne", "Abspülen.")]:
        glossary.write_text(f"en,de\ndrip tray,{term}\n")
        memory = tmx(tmp_path / "m.tmx", [("Rinse the filter with warm water.", match)])
        translate_segments(text, glossary=glossary, tm=memory, **GERMAN, **model)
    assert endpoint.lines == [*text, text[0], text[1]]


def test_entries_expire(endpoint, model):
    for _ in range(2):
        translate_segments(["Open the lid."], keep_days=1e-9, **GERMAN, **model)
    assert len(endpoint.requests) == 2


def test_the_cache_is_private_and_is_cleared_for_one_document_or_all(tmp_path, cli, model):
    def held():
        return b"".join(file.read_bytes() for file in cache_folder().rglob("*") if file.is_file())

    one, other = (
        xliff(tmp_path / "one.xlf", ["Zebras graze here."]),
        xliff(tmp_path / "other.xlf", ["Otters swim."]),
    )
    translate_file([one, other], tm=tmx(tmp_path / "m.tmx", [("Llamas spit.", "Lamas spucken.")]), **model)
    assert os.name == "nt" or cache_folder().stat().st_mode & 0o077 == 0
    assert "one.xlf" in cli("cache").stdout and b"Zebras" in held()
    cli("cache", "clear", one)
    assert b"Zebras" not in held() and b"Otters" in held()
    cli("cache", "clear")
    assert b"Otters" not in held() and "Nothing is kept" in cli("cache", "show").stdout


def test_a_damaged_or_later_journal_is_named(tmp_path, translate):
    path, journal = xliff(tmp_path / "a.xlf", ["Open the lid."]), cache_folder() / "journal.sqlite"
    journal.write_text("This is not a database. " * 20)
    assert "delete that file" in translate(path).stderr
    journal.unlink()
    sqlite3.connect(journal).execute("PRAGMA user_version = 99").connection.close()
    assert "later Threadline" in translate(path).stderr


def test_terms_that_failed_are_asked_again(endpoint, model):
    endpoint.misbehave = lambda request, _: "Sorry." if request.is_for_terms else None
    translate_segments(manual(60), **GERMAN, **model)
    endpoint.misbehave = lambda *_: None
    assert translate_segments([*manual(60), "One more gasket is due."], **GERMAN, **model)[-1].trace.hints


def test_a_rerun_with_only_refused_segments_left_still_gives_the_rest(endpoint, model):
    text = [*manual(10), *(f"Forbidden line number {n}." for n in range(100, 135))]
    endpoint.misbehave = lambda request, _: (
        error(400, "content_filter") if "Forbidden" in request.asked else None
    )
    for _ in range(2):
        results = translate_segments(
            text, concurrency=1, method="sentence", passage_size=10, **GERMAN, **model
        )
        assert sum(bool(result.text) for result in results) == 10
