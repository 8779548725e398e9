"""An output is replaced only by the same command on the same input, if untouched, and never by less."""

import shutil
from pathlib import Path

import docx
import pytest

from tests.builders import SAMPLES, manual, targets, translated, xliff
from threadline.cache.folders import data_folder

PAIRS = [(f"Open lid {n}.", f"Deckel {n} öffnen.") for n in range(6)]


@pytest.fixture(autouse=True)
def in_own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def bilingual(name, pairs):
    return xliff(Path(name), [translated(*pair) if pair[1] else pair[0] for pair in pairs])


def word(name, paragraphs):
    document = docx.Document()
    for text in paragraphs:
        document.add_paragraph(text)
    document.save(name)


def refused(run, *words, keeping):
    before = Path(keeping).read_bytes()
    done = run(*words)
    return done.exit_code == 2 and "--force" in done.stderr and Path(keeping).read_bytes() == before


def failing_on(word):
    return lambda request, _: "" if word in request.asked else None


def test_a_second_job_does_not_replace_a_memory(cli):
    cli("convert", bilingual("1.xlf", PAIRS[:3]), "master.tmx")
    assert refused(cli, "convert", bilingual("2.xlf", PAIRS[3:]), "master.tmx", keeping="master.tmx")
    assert cli("convert", "2.xlf", "master.tmx", "--force").exit_code == 0


def test_a_memory_takes_corrections_from_its_input_but_loses_no_unit(cli):
    cli("convert", bilingual("job.xlf", PAIRS[:5]), "master.tmx")
    corrected = [(PAIRS[0][0], "Aufmachen."), *PAIRS[1:5]]
    assert cli("convert", bilingual("job.xlf", corrected), "master.tmx").exit_code == 0
    assert "Aufmachen." in Path("master.tmx").read_text("utf-8")
    assert refused(cli, "convert", bilingual("job.xlf", PAIRS[1:]), "master.tmx", keeping="master.tmx")


def test_an_option_does_not_take_units_from_a_conversion(cli):
    draft = translated(*PAIRS[1], 'state="needs-review-translation" state-qualifier="mt-suggestion"')
    cli("convert", xliff(Path("a.xlf"), [translated(*PAIRS[0]), draft]), "a.tmx", "--drafts")
    assert refused(cli, "convert", "a.xlf", "a.tmx", keeping="a.tmx")


def test_a_merged_document_yields_only_to_a_merge_that_is_as_complete(cli, translate):
    word("m.docx", [source for source, _ in PAIRS])
    merge = "convert", "m.xlf", "m.de.docx", "--original", "m.docx"
    bilingual("m.xlf", [(PAIRS[0][0], ""), *PAIRS[1:]])
    assert cli(*merge).exit_code == 1
    assert refused(translate, "m.docx", "--to", "de", keeping="m.de.docx")
    bilingual("m.xlf", [*PAIRS[:5], (PAIRS[5][0], "")])
    assert refused(cli, *merge, keeping="m.de.docx")
    bilingual("m.xlf", PAIRS)
    assert cli(*merge).exit_code == 0


def test_another_input_is_refused_before_anything_is_spent(endpoint, translate):
    translate(xliff(Path("a/m.xlf"), manual(3)), "-o", "out.xlf")
    endpoint.requests.clear()
    assert refused(translate, xliff(Path("b/m.xlf"), manual(4)), "-o", "out.xlf", keeping="out.xlf")
    assert refused(translate, xliff(Path("a/m.xlf"), manual(3, seed=1)), "-o", "out.xlf", keeping="out.xlf")
    assert not endpoint.requests


def test_a_shortened_and_edited_input_replaces_its_result(translate):
    translate(xliff(Path("a.xlf"), manual(10)))
    assert translate(xliff(Path("a.xlf"), [*manual(6), "Rinse the jug."])).exit_code == 0
    assert len(targets(Path("a.de.xlf"))) == 7


def test_a_rerun_that_fails_on_another_segment_goes_beside_the_result(endpoint, translate):
    words = xliff(Path("a.xlf"), ["Open the lid.", "Shut the door.", "Rinse the jug."]), "--passage-size", 1
    endpoint.misbehave = failing_on("Open")
    translate(*words, "--report", "r.html")
    first = Path("a.de.xlf").read_bytes(), Path("r.html").read_bytes()
    endpoint.misbehave = failing_on("Shut")
    for _ in range(2):
        done = translate(*words, "--report", "r.html", "--instructions", "Be terse.")
    assert (Path("a.de.xlf").read_bytes(), Path("r.html").read_bytes()) == first
    assert sorted(map(str, Path().glob("*-*"))) == ["a.de-2.xlf", "r-2.html"]
    assert done.exit_code == 1 and "a.de-2.xlf" in done.stdout and "r-2.html" in done.stdout
    endpoint.misbehave = failing_on("nothing")
    assert translate(*words).exit_code == 0 and all(targets(Path("a.de.xlf")))


def test_a_failed_rerun_leaves_subtitles_and_their_notes(endpoint, translate):
    words = shutil.copy(SAMPLES / "demo.srt", "."), "--to", "fr"
    translate(*words)
    before = {path: path.read_bytes() for path in Path().iterdir()}
    endpoint.misbehave = lambda *_: ""
    assert translate(*words, "--instructions", "Be terse.").exit_code == 1
    assert len(before) == 3 and before == {path: path.read_bytes() for path in before}


def test_an_edited_notes_file_stays(cli, translate):
    words = shutil.copy(SAMPLES / "demo.srt", "."), "--to", "fr"
    assert translate(*words).exit_code == translate(*words).exit_code == 0
    notes = Path("demo.fr.srt.notes.txt")
    notes.write_bytes(notes.read_bytes().replace(b"\n", b" Ask the client.\n", 1))
    assert refused(translate, *words, keeping=notes)
    assert refused(cli, "clean", "demo.fr.srt", "--in-place", keeping=notes)
    Path("demo.fr.srt").unlink()
    assert refused(translate, *words, keeping=notes)


def test_terms_yield_neither_to_an_edit_nor_to_an_empty_sheet(cli, endpoint):
    text = [f"Ask Zorblax about step {n}, and then call Initech." for n in range(6)]
    words = "terms", xliff(Path("a.xlf"), text), "-o", "t.csv", "--model", "m", "--base-url", endpoint.url
    assert cli(*words).exit_code == cli(*words).exit_code == 0
    proposed = Path("t.csv").read_bytes()
    assert "t-2.csv" in cli(*words, "--untranslated").stdout and Path("t.csv").read_bytes() == proposed
    Path("t.csv").write_bytes(proposed + b"lid,Deckel\n")
    assert refused(cli, *words, keeping="t.csv")


def test_a_report_belongs_to_the_paths_that_were_named(translate):
    xliff(Path("docs/a.xlf"), manual(3))
    translate("docs", "--report", "r.html")
    xliff(Path("docs/b.xlf"), manual(3, seed=1))
    assert translate("docs", "--report", "r.html").exit_code == 0
    assert refused(translate, xliff(Path("c.xlf"), manual(3)), "--report", "r.html", keeping="r.html")


def test_an_alignment_does_not_replace_a_converted_memory(cli):
    word("en.docx", [source for source, _ in PAIRS])
    word("de.docx", [target for _, target in PAIRS])
    words = "align", "en.docx", "de.docx", "--from", "en", "--to", "de"
    assert cli(*words).exit_code == cli(*words).exit_code == 0
    cli("convert", bilingual("a.xlf", PAIRS), "a.tmx")
    assert refused(cli, *words, "-o", "a.tmx", keeping="a.tmx")


def test_cleaning_in_place_changes_nothing_about_who_may_replace_a_file(cli, translate):
    output = Path("a.de.xlf")
    translate(xliff(Path("a.xlf"), manual(3)))
    assert cli("clean", output, "--in-place").exit_code == translate("a.xlf").exit_code == 0
    output.write_text(output.read_text("utf-8").replace("ʉ", "e"), "utf-8")
    assert cli("clean", output, "--in-place").exit_code == 0
    assert refused(translate, "a.xlf", keeping=output)


def test_the_record_outlives_the_cache_and_holds_no_text_or_name(cli, translate):
    translate(xliff(Path("merger.xlf"), ["Zorblax buys Initech."]))
    cli("cache", "clear")
    assert translate("merger.xlf").exit_code == 0
    [record] = (path for path in data_folder().rglob("*") if path.is_file())
    assert not any(word in f"{record}{record.read_text()}" for word in ("merger", "Zorblax", Path.cwd().name))
    record.write_text("{")
    assert refused(translate, "merger.xlf", keeping="merger.de.xlf")


@pytest.mark.parametrize("name", ["x.dotx", "x.docm"])
def test_a_document_is_not_written_under_another_word_extension(endpoint, translate, name):
    done = translate(SAMPLES / "manual.docx", "--to", "fr", "-o", name)
    assert done.exit_code == 2 and "can be .docx" in done.stderr
    assert not endpoint.requests and not Path(name).exists()
