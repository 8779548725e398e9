"""The command's promises: outputs, exit codes, messages and figures."""

import json
import os
import shutil
import socket
import sys
from pathlib import Path

import pytest

from benchmarks.simulator import error, marked
from tests.builders import SAMPLES, manual, targets, translated, xliff
from threadline_formats.document import read_document
from threadline_formats.text.segment import Status, plain


@pytest.fixture
def document(tmp_path):
    return xliff(tmp_path / "a.xlf", manual(30))


def test_the_sample_comes_back_as_a_draft_with_notes_and_the_persons_translation(tmp_path, translate):
    output = tmp_path / "out.xlf"
    done = translate(
        SAMPLES / "manual.xlf", "-o", output, "--tm", SAMPLES / "memory.tmx", "--passage-size", 1
    )
    segments = read_document(output).segments
    assert done.exit_code == 0 and all(segment.target for segment in segments)
    assert [segment.status for segment in segments] == [Status.TRANSLATED] + [Status.DRAFT] * 19
    assert targets(output)[:2] == ["Machine à espresso Rill R2", "Sécurité"]
    assert "Context path: " in output.read_text("utf-8")


@pytest.mark.parametrize(("notes", "has_path", "has_flag"), [("all", 1, 1), ("flags", 0, 1), ("none", 0, 0)])
def test_notes_can_be_left_out(tmp_path, endpoint, translate, notes, has_path, has_flag):
    endpoint.misbehave = lambda request, reply: reply.replace("137", "731")
    translate(xliff(tmp_path / "a.xlf", ["Wait 137 minutes."]), "--notes", notes)
    written = (tmp_path / "a.de.xlf").read_text("utf-8")
    assert ("No earlier context" in written, "Threadline check" in written) == (has_path, has_flag)


def test_retranslate_redoes_translations_but_not_approved_ones(tmp_path, translate):
    units = [translated("Open the lid.", "Auf."), translated("Shut the lid.", "Zu.", 'state="final"')]
    translate(xliff(tmp_path / "a.xlf", units), "--retranslate")
    assert targets(tmp_path / "a.de.xlf") == [marked("Open the lid."), "Zu."]


def test_a_failed_segment_is_named_and_left_empty(tmp_path, endpoint, translate):
    endpoint.misbehave = lambda request, _: "No." if "Shut" in request.asked else None
    done = translate(xliff(tmp_path / "a.xlf", ["Open the lid.", "Shut the lid."]))
    assert done.exit_code == 1 and done.stderr.strip().endswith(": 2")
    assert targets(tmp_path / "a.de.xlf") == [marked("Open the lid."), ""]


def test_only_our_own_untouched_output_is_overwritten(tmp_path, document, translate):
    output = tmp_path / "a.de.xlf"
    assert translate(document).exit_code == translate(document).exit_code == 0
    edited = output.read_text("utf-8").replace("ʉ", "")
    output.write_text(edited, "utf-8")
    assert "--force" in translate(document).stderr and output.read_text("utf-8") == edited
    assert translate(document, "--force").exit_code == 0
    assert "never overwritten" in translate(document, "-o", document, "--force").stderr


def test_a_result_is_saved_beside_an_output_that_another_program_holds(
    tmp_path, document, translate, monkeypatch
):
    output, replace = tmp_path / "a.de.xlf", Path.replace

    def as_on_windows(path, target):
        if target == output:
            raise PermissionError
        return replace(path, target)

    translate(document)
    monkeypatch.setattr(Path, "replace", as_on_windows)
    done = translate(document)
    [saved] = tmp_path.glob("a.de-*.xlf")
    assert saved.name in done.stderr and all(targets(saved))


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["--to", "dee"], "'dee' is not a language code"),
        (["--to", "German"], "Did you mean de"),
        (["--to", "fr"], "into de, not fr"),
        (["--tm", "missing.tmx"], "missing.tmx"),
        (["--glossary", "missing.csv"], "missing.csv"),
        (["--concurrency", "0"], "at least 1"),
        (["--price", "cheap"], "not a valid value for price"),
        (["--weights", "1,2"], "three numbers"),
    ],
)
def test_bad_options_get_one_message_and_nothing_is_sent(
    tmp_path, document, endpoint, translate, words, message
):
    done = translate(document, *words)
    assert done.exit_code == 2 and message in done.stderr and done.stderr.count("\n") == 1
    assert not endpoint.requests and list(tmp_path.iterdir()) == [document]


def test_one_bad_input_stops_the_job_before_anything_is_spent(tmp_path, document, endpoint, translate):
    bad = xliff(tmp_path / "bad.xlf", ["Fine.", "Fish & chips"])
    done = translate(document, bad)
    assert done.exit_code == 2 and "bad.xlf, line 4" in done.stderr and not endpoint.requests


def test_an_unreachable_server_is_named(tmp_path, document, cli):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        host = f"127.0.0.1:{unused.getsockname()[1]}"
        done = cli("translate", document, "--model", "m", "--base-url", f"http://{host}/v1")
    assert done.exit_code == 2 and f"Cannot reach {host}" in done.stderr
    assert list(tmp_path.iterdir()) == [document]


def test_an_odd_language_code_in_a_file_is_read_with_a_warning(tmp_path, endpoint, translate):
    done = translate(xliff(tmp_path / "a.xlf", ["Open the lid."], target="ua"))
    assert "'ua' is odd" in done.stderr and "into Ukrainian" in endpoint.requests[0].prompt


def test_a_dry_run_spends_nothing_and_is_close_to_the_real_job(tmp_path, endpoint, translate):
    path = xliff(tmp_path / "a.xlf", manual(300) + manual(10))
    estimate = json.loads(translate(path, "--dry-run", "--json", "--price", "1,4").stdout)
    assert not endpoint.requests and list(tmp_path.iterdir()) == [path]
    spent = json.loads(translate(path, "--json", "--price", "1,4").stdout)
    assert estimate["bands"] == spent["bands"] and spent["bands"]["repeats"]["segments"] == 10
    assert estimate["requests"] == spent["requests"] == len(endpoint.requests)
    assert spent["cost"] == pytest.approx((endpoint.prompt_tokens + 4 * endpoint.output_tokens) / 1e6)
    assert estimate["cost"] == pytest.approx(spent["cost"], rel=0.3)


def test_a_folder_in_two_languages_shares_repeats_and_keeps_each_style(tmp_path, endpoint, translate):
    for name in ("docs/a.xlf", "docs/deep/b.xlf"):
        xliff(
            tmp_path / name, ["Keep this page for later use.", f"This one is {name}, you see."], target=None
        )
    (tmp_path / "fr.txt").write_text("Prefer the infinitive.", "utf-16")
    words = [
        tmp_path / "docs",
        "--to",
        "de,fr",
        "--formality",
        "de=informal",
        "--style-guide",
        f"fr={tmp_path}/fr.txt",
    ]
    assert translate(*words).exit_code == translate(*words).exit_code == 0
    names = sorted(file.name for file in (tmp_path / "docs").rglob("*.*.xlf"))
    assert names == ["a.de.xlf", "a.fr.xlf", "b.de.xlf", "b.fr.xlf"]
    assert endpoint.lines.count("Keep this page for later use.") == 2
    german, french = (request.prompt for request in endpoint.requests)
    assert "(du)" in german and "infinitive" not in german and "infinitive" in french
    assert (
        translate(*words, "-o", tmp_path / "out").exit_code == 0 and (tmp_path / "out/deep/b.fr.xlf").exists()
    )


def test_a_revision_keeps_corrections_repairs_changes_and_lists_them(tmp_path, endpoint, translate):
    reviewed = [
        ("Open the lid.", "Deckel auf."),
        ("Rinse it with warm water.", "Warm spülen."),
        ("Sing.", "Singen."),
    ]
    old = xliff(tmp_path / "v1.xlf", [translated(*pair) for pair in reviewed])
    new = xliff(tmp_path / "v2.xlf", ["Open the lid.", "Rinse it with cold water.", "Plug in the cable."])
    changes = json.loads(translate(new, "--previous", old, "--json").stdout)["files"][0]["changes"]
    first = read_document(tmp_path / "v2.de.xlf").segments[0]
    assert (plain(first.target), first.status) == ("Deckel auf.", Status.TRANSLATED)
    assert "Warm spülen." in next(r.prompt for r in endpoint.requests if "cold water" in r.asked)
    assert [(change["old"], change["new"]) for change in changes] == [
        ("Rinse it with warm water.", "Rinse it with cold water."),
        ("", "Plug in the cable."),
        ("Sing.", ""),
    ]


@pytest.mark.parametrize("name", ["manual.xlf", "manual.docx", "demo.srt"])
def test_clean_takes_our_notes_out_of_any_format(tmp_path, cli, translate, name):
    source = Path(shutil.copy(SAMPLES / name, tmp_path))
    translate(source, "--to", "fr")
    output = source.with_stem(f"{source.stem}.fr")
    assert cli("clean", output).exit_code == 0
    cleaned = read_document(output.with_stem(f"{output.stem}.clean"))
    assert read_document(output).remove_notes() > 0 == cleaned.remove_notes()
    assert list(cleaned.segments) == list(read_document(output).segments)
    assert cli("clean", output, "--in-place").exit_code == 0 == read_document(output).remove_notes()


def test_a_job_that_stops_early_does_not_replace_a_finished_translation(
    tmp_path, document, endpoint, translate
):
    translate(document)
    endpoint.misbehave = lambda *_: error(402, "payment_required")
    done = translate(document, "--instructions", "Be terse.")
    assert done.exit_code == 1 and "a.de-2.xlf" in done.stderr and all(targets(tmp_path / "a.de.xlf"))


def test_an_output_that_is_saved_during_the_job_is_kept(tmp_path, document, endpoint, translate):
    output = tmp_path / "a.de.xlf"
    endpoint.misbehave = lambda *_: output.write_text("Someone's work") and None
    assert translate(document).exit_code == 0
    assert output.read_text() == "Someone's work" and all(targets(tmp_path / "a.de-2.xlf"))


def test_a_cleaned_copy_of_a_persons_edits_is_not_overwritten(tmp_path, document, cli, translate):
    translate(document)
    edited = tmp_path / "a.de.xlf"
    edited.write_text(edited.read_text("utf-8").replace("ʉ", "e"), "utf-8")
    cli("clean", edited, "-o", tmp_path / "final/a.de.xlf")
    assert "--force" in translate(document, "-o", tmp_path / "final").stderr


def test_a_folder_job_names_what_it_leaves_out(tmp_path, translate):
    for name in ("guide.xlf", "guide.new.xlf", "guide.it.xlf"):
        xliff(tmp_path / name, ["Open the lid."])
    assert "earlier translations: guide.it.xlf\n" in translate(tmp_path).stderr
    assert (tmp_path / "guide.new.de.xlf").exists()


def test_subtitles_in_a_job_leave_a_manuals_form_of_address_alone(tmp_path, endpoint, translate):
    translate(
        SAMPLES / "manual.docx", SAMPLES / "demo.srt", "--to", "fr", "--passage-size", 1, "-o", tmp_path
    )
    assert {
        ("subtitles" in r.prompt, "Use vous" in r.prompt) for r in endpoint.requests if not r.is_for_terms
    } == {
        (True, False),
        (False, True),
    }


@pytest.mark.skipif(sys.platform != "linux", reason="other systems have no such names")
def test_a_file_name_that_is_not_unicode(tmp_path, cli, translate):
    path = xliff(tmp_path / os.fsdecode(b"caf\xe9.xlf"), ["Open the lid."])
    assert translate(path).exit_code == 0 and "Removed 1 " in cli("cache", "clear", path).stdout


def test_a_file_in_place_of_the_command_gets_a_hint(tmp_path, cli):
    result = cli(xliff(tmp_path / "a.xlf", ["Open the lid."]), "--to", "de")
    assert (result.exit_code, "threadline translate " in result.stderr) == (2, True)


def test_the_summary_names_the_report_and_says_when_nothing_was_open(tmp_path, cli, endpoint):
    words = "--model", "m", "--base-url", endpoint.url, "--report", tmp_path / "r.html"
    first = cli("translate", xliff(tmp_path / "a.xlf", ["Open the lid."]), *words).stdout
    assert ("r.html" in first, "Nothing was open" in first) == (True, False)
    assert "Nothing was open" in cli("translate", tmp_path / "a.de.xlf", *words, "--force").stdout
