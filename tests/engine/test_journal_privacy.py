"""A journal entry serves its own document, its later versions and its job, and nothing else."""

import sqlite3

import pytest

from benchmarks.simulator import error, marked
from tests.builders import manual, targets, tmx, translated, xliff
from threadline import Segment, ThreadlineError, translate_file, translate_segments
from threadline.cache.folders import cache_folder
from threadline_formats.text.segment import Kind

GERMAN = {"source_language": "en", "to": "de"}
TEXT = manual(10)
OTHER = [f"The tenant pays {n} crowns in month {n}." for n in range(1, 11)]


def paid_for(endpoint, model, path, text, **options):
    endpoint.requests.clear()
    translate_file(xliff(path, text), force=True, **model, **options)
    return sorted(endpoint.lines)


@pytest.mark.parametrize("second", ["b/lease.xlf", "a/lease.xlf", "a/merger.xlf"])
def test_another_document_does_not_get_a_shared_sentence_even_under_the_same_name(
    tmp_path, endpoint, model, second
):
    paid_for(endpoint, model, tmp_path / "a/merger.xlf", TEXT)
    assert TEXT[0] in paid_for(endpoint, model, tmp_path / second, [*OTHER, TEXT[0]])
    assert paid_for(endpoint, model, tmp_path / "a/merger.xlf", TEXT) == []


@pytest.mark.parametrize("second", ["a/manual.xlf", "a/manual-v2.xlf"])
def test_a_later_version_pays_for_what_changed_also_when_renamed(tmp_path, endpoint, model, second):
    paid_for(endpoint, model, tmp_path / "a/manual.xlf", TEXT)
    assert paid_for(endpoint, model, tmp_path / second, [*TEXT[:7], *OTHER[:3]]) == OTHER[:3]


def test_in_another_folder_a_file_from_the_same_template_is_no_version_but_a_moved_one_is(
    tmp_path, endpoint, model
):
    paid_for(endpoint, model, tmp_path / "a/contract.xlf", TEXT)
    assert len(paid_for(endpoint, model, tmp_path / "b/contract.xlf", [*TEXT[:7], *OTHER[:3]])) == 10
    (tmp_path / "a/contract.xlf").unlink()
    assert paid_for(endpoint, model, tmp_path / "c/contract.xlf", [*TEXT[3:], *OTHER[7:9]]) == OTHER[7:9]


def test_calls_with_no_file_are_told_apart_by_their_text(endpoint, model):
    translate_segments(TEXT, **GERMAN, **model)
    endpoint.requests.clear()
    translate_segments(TEXT[:1], **GERMAN, **model)
    assert endpoint.lines == TEXT[:1]


def test_clearing_a_folder_clears_all_in_it_and_nothing_else(tmp_path, cli, model):
    memory = tmx(
        xliff(tmp_path / "client/deep/a.xlf", ["Zebras graze."]).with_name("m.tmx"),
        [("Llamas spit.", "Lamas.")],
    )
    translate_file(
        [tmp_path / "client", xliff(tmp_path / "client2/b.xlf", ["Otters swim."])], tm=memory, **model
    )
    assert cli("cache", "clear", tmp_path / "client").exit_code == 0
    held = b"".join(file.read_bytes() for file in cache_folder().rglob("*") if file.is_file())
    assert [word in held for word in (b"Zebras", b"Llamas", b"Otters")] == [False, False, True]


def test_a_term_is_recorded_once_however_many_documents_hold_it(tmp_path, model):
    files = [xliff(tmp_path / f"{n}.xlf", manual(60)[2 * n : 2 * n + 2]) for n in range(30)]
    translate_file(files, **model)
    db = sqlite3.connect(cache_folder() / "journal.sqlite")
    assert db.execute(
        "SELECT count(*) FROM records WHERE value = ?", (f'"gasket\\u{ord("ʉ"):04x}"',)
    ).fetchone() == (1,)


def test_retranslating_asks_again_each_time_but_resumes_when_interrupted(tmp_path, endpoint, translate):
    text, options = manual(40), ("--concurrency", 1, "--passage-size", 10, "--method", "window")
    path = xliff(tmp_path / "a.xlf", text)
    translate(path, *options)
    endpoint.requests.clear()
    endpoint.misbehave = lambda request, reply: (
        error(429, "insufficient_quota") if request.number > 2 else reply.replace("the", "thee")
    )
    assert translate(path, *options, "--retranslate").exit_code == 1
    endpoint.misbehave, endpoint.requests = lambda *_: None, []
    assert translate(path, *options, "--retranslate").exit_code == 0
    assert endpoint.lines == text[20:]
    endpoint.requests.clear()
    translate(path, *options, "--retranslate")
    assert endpoint.lines == text
    endpoint.requests.clear()
    translate(path, *options)
    assert (endpoint.lines, targets(tmp_path / "a.de.xlf")) == ([], list(map(marked, text)))


@pytest.mark.parametrize("damage", ["{", "[]", "7", '{"target": 3}', '{"target": [9]}', b"\xff\x00"])
def test_a_damaged_entry_is_translated_again(endpoint, model, damage):
    first = translate_segments(TEXT, **GERMAN, **model)
    with sqlite3.connect(cache_folder() / "journal.sqlite") as db:
        db.execute("UPDATE records SET value = ?", (damage,))
    assert translate_segments(TEXT, **GERMAN, **model) == first


@pytest.mark.parametrize(
    "change", [{"paper": True}, {"paths": 2}, {"seed": 1}, {"context_size": 2}, {"examples": "none"}]
)
def test_another_method_setting_translates_again(endpoint, model, change):
    translate_segments(TEXT[:2], **GERMAN, **model)
    endpoint.requests.clear()
    translate_segments(TEXT[:2], **GERMAN, **model, **change)
    assert set(endpoint.lines) == set(TEXT[:2])


def test_a_method_that_retrieves_translates_again_when_the_memory_changes(tmp_path, endpoint, model):
    units = [("Bees hum.", "Bienen summen."), ("Cats purr.", "Katzen schnurren.")]
    for pairs in (units[:1], units):
        translate_segments(TEXT[:1], method="random", tm=tmx(tmp_path / "m.tmx", pairs), **GERMAN, **model)
    assert endpoint.lines == TEXT[:1] * 2


def test_a_cue_is_translated_again_beside_a_changed_one(endpoint, model):
    for last in ("to the river.", "with the flu."):
        cues = ["Good evening all.", "Here is my story.", "We went down", last]
        endpoint.requests.clear()
        translate_segments([Segment((cue,), kind=Kind.CUE) for cue in cues], **GERMAN, **model)
    assert endpoint.lines == cues[2:]


@pytest.mark.parametrize("option", ["tm", "glossary", "style_guide", "previous", "folder", "link"])
def test_a_local_only_projects_references_never_reach_a_remote_model(tmp_path, endpoint, option):
    secret = xliff(tmp_path / "all/secret/old.xlf", [translated("Open the lid.", "Deckel auf.")]).parent
    (secret / "threadline.toml").write_text("local-only = true")
    (secret / "g.csv").write_text("en,de\nlid,Deckel\n")
    (secret / "style.txt").write_text("Write for Acme.")
    (secret / "link.tmx").symlink_to(tmx(tmp_path / "out.tmx", [("Open it.", "Auf.")]))
    given = {
        "tm": {"tm": tmx(secret / "m.tmx", [("Open the door.", "Tür auf.")])},
        "glossary": {"glossary": secret / "g.csv"},
        "style_guide": {"style_guide": secret / "style.txt"},
        "previous": {"previous": secret / "old.xlf"},
        "folder": {"tm": tmp_path / "all"},
        "link": {"tm": secret / "link.tmx"},
    }[option]
    with pytest.raises(ThreadlineError, match="local-only"):
        translate_file(
            xliff(tmp_path / "open/a.xlf", TEXT), model="ollama:big-cloud", base_url=endpoint.url, **given
        )
    assert not endpoint.lines
