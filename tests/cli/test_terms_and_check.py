import json

import pytest

from benchmarks.simulator import marked
from tests.builders import SAMPLES, translated, xliff
from threadline.memory.glossary import Glossary

TEXT = [
    "Empty the drip tray before you call Vantera.",
    "The drip tray is under the solenoid.",
    "Ask Vantera for a new drip tray.",
    "People often forget the solenoid, and people are right.",
]


@pytest.mark.parametrize("suffix", [".csv", ".tbx"])
def test_terms_are_exported_and_come_back_as_a_glossary(tmp_path, cli, endpoint, translate, suffix):
    path, sheet = xliff(tmp_path / "a.xlf", TEXT), tmp_path / f"terms{suffix}"
    assert cli("terms", path, "-o", sheet, "--model", "m", "--base-url", endpoint.url).exit_code == 0
    found = {term.source: term.targets for term in Glossary.open([sheet], "en", "de").find(" ".join(TEXT))}
    assert found == {term: (marked(term),) for term in ("drip tray", "Vantera", "solenoid")}
    sheet.write_bytes(sheet.read_bytes().replace(marked("drip tray").encode(), b"Abtropfschale"))
    translate(path, "--glossary", sheet)
    assert "drip tray = Abtropfschale" in endpoint.requests[-1].prompt


def test_terms_are_found_in_chinese_without_a_model(tmp_path, cli):
    path = xliff(tmp_path / "a.xlf", ["请清洗锅炉。", "我们的锅炉很热。", "我们每天检查锅炉。"])
    assert cli("terms", path, "--from", "zh", "--untranslated").exit_code == 0
    sheet = (tmp_path / "a.terms.de.csv").read_text("utf-8-sig").splitlines()
    assert [row.split(",")[0] for row in sheet[1:]] == ["锅炉"]


def test_terms_of_a_file_that_names_no_language_come_with_a_warning(tmp_path, cli):
    result = cli("terms", SAMPLES / "manual.docx", "--to", "fr", "--untranslated", "-o", tmp_path / "t.csv")
    assert (result.exit_code, "taken to be in English" in result.stderr) == (0, True)
    assert "\ndrip tray," in (tmp_path / "t.csv").read_text("utf-8-sig")


def test_check_lists_findings_and_exits_with_1(tmp_path, cli):
    units = [
        translated("Add 1.5 litres.", "1,5 Liter zugeben."),
        translated("Wait 137 minutes.", "731 Minuten warten."),
        translated('Press <g id="1">Start</g>.', "Start drücken."),
        translated("Empty the drip tray every day.", "Leeren Sie täglich die Abtropfschale."),
        translated("Empty the drip tray every day.", "Leeren Sie täglich die Wanne."),
        "Nobody translated this.",
    ]
    glossary = tmp_path / "g.csv"
    glossary.write_text("en,de\ndrip tray,Abtropfschale\n")
    done = cli("check", xliff(tmp_path / "a.xlf", units), "--glossary", glossary, "--json")
    found = {(finding["segment"], finding["check"]) for finding in json.loads(done.stdout)["findings"]}
    assert found == {
        ("2", "figures"),
        ("3", "codes"),
        ("5", "glossary"),
        ("5", "inconsistent"),
        ("6", "untranslated"),
    }
    assert done.exit_code == 1
    sound = cli("check", xliff(tmp_path / "b.xlf", units[:1]))
    assert (sound.exit_code, sound.stdout) == (0, "0 of 1 segments flagged.\n")


def test_a_file_in_one_language_is_checked_beside_its_original(tmp_path, cli):
    cue = "1\n00:00:01,000 --> 00:00:02,000\n{}\n"
    (tmp_path / "en.srt").write_text(cue.format("Wait 137 minutes."))
    (tmp_path / "de.srt").write_text(cue.format("Bitte warten Sie nun noch 731 Minuten."))
    alone = cli("check", tmp_path / "de.srt", "--to", "de").stdout
    assert "reading-speed" in alone and "figures" not in alone and "untranslated" not in alone
    assert (
        "figures" in cli("check", tmp_path / "de.srt", "--to", "de", "--original", tmp_path / "en.srt").stdout
    )
    assert "--original" in cli("check", SAMPLES / "manual.docx", "--to", "fr").stderr
