import subprocess
import sys

import pytest

from threadline.checks.checks import Checker, inconsistencies
from threadline.memory.glossary import Glossary
from threadline_formats.terms import Term
from threadline_formats.text.segment import Code, Kind, Role, Segment

OPEN, CLOSE = Code(1, Role.OPEN, "bold"), Code(1, Role.CLOSE, "bold")
NAME = Code(2, kind="placeholder", text="%s")
SENTENCE = "Close the valve before you remove the cover."


def findings(source, target, language="de", glossary=None, **details):
    source, target = ((text,) if isinstance(text, str) else text for text in (source, target))
    return Checker("en", language, glossary).check(Segment(source, **details), target)


def raised(*args, **details):
    return [finding.check for finding in findings(*args, **details)]


def raised_in_any_script(source, target):
    return [check for check in raised(source, target) if check != "script"]


def test_codes_may_move():
    assert raised((OPEN, "Open", CLOSE, " ", NAME), (NAME, " ", OPEN, "öffnen", CLOSE)) == []


@pytest.mark.parametrize(
    ("target", "message"),
    [
        ((OPEN, "Öffnen", CLOSE), "missing from the translation: %s"),
        (("Öffnen", NAME), "missing from the translation: bold 1"),
        ((OPEN, "Öffnen", CLOSE, NAME, NAME), "not in the source: %s"),
        ((CLOSE, "Öffnen", OPEN, NAME), "codes are in an order that the file cannot hold"),
    ],
)
def test_a_fault_in_the_codes_is_named(target, message):
    assert [f.message for f in findings((OPEN, "Open", CLOSE, " ", NAME), target)] == [message]


@pytest.mark.parametrize(
    ("source", "target"),
    [
        ("1.5 bar", "1,5 Bar"),
        ("1,250.75 euros", "1.250,75 Euro"),
        ("12,500 parts", "12\u202f500 pièces"),
        ("12,500 parts", "12500 Teile"),
        ("1,250,000 rupees", "12,50,000 रुपये"),
        ("room 245", "غرفة ٢٤٥"),
        ("room 245", "２４５号室"),
        ("3 screws", "drei Schrauben"),
        ("twenty-five screws", "25 Schrauben"),
        ("1.5 million people", "150万人"),
        ("on 5 March 2021", "2021年3月5日"),
        ("on 03/05/2021", "am 5.3.2021"),
        ("at 11:50pm", "à 23h50"),
        ("at 10:30", "um 10.30 Uhr"),
        ("in the 1970s", "dans les années 70"),
        ("from 14 to 27", "bis 27, ab 14"),
    ],
)
def test_figures_agree_however_they_are_written(source, target):
    assert raised_in_any_script(source, target) == []


@pytest.mark.parametrize(
    ("source", "target"),
    [
        ("1.5 bar", "15 Bar"),
        ("1.5 bar", "5,1 Bar"),
        ("0.05 mm", "0,5 mm"),
        ("1,000 turns", "100 Umdrehungen"),
        ("3 screws", "8 Schrauben"),
        ("room 245", "غرفة ٢٥٤"),
        ("Tighten to 45 Nm", "Festziehen"),
        ("version 2.4.1", "Version 2.4.7"),
    ],
)
def test_a_changed_or_lost_figure_is_flagged(source, target):
    assert raised_in_any_script(source, target) == ["figures"]


def test_a_figure_may_move_to_the_next_cue_of_its_sentence():
    assert raised("We saw 45", "Wir haben", continues=True) == []


def test_the_glossary_is_consulted():
    glossary = Glossary([Term("valve", ("Ventil",))], "en", "de")
    assert raised(SENTENCE, "Schließen Sie zuerst das Ventil.", glossary=glossary) == []
    assert raised(SENTENCE, "Schließen Sie zuerst die Klappe.", glossary=glossary) == ["glossary"]


def test_an_unchanged_sentence_is_flagged_but_not_a_name():
    assert raised(SENTENCE, SENTENCE) == ["untranslated"]
    assert raised("Acme Pump Studio Pro", "Acme Pump Studio Pro") == []


def test_a_sentence_may_stay_in_another_region_of_its_language():
    assert raised(SENTENCE, SENTENCE, "en-GB") == []
    assert raised(SENTENCE, SENTENCE, languages=("en-US", "en-GB")) == []


def test_an_empty_translation_is_flagged():
    assert raised("Stop", ()) == ["untranslated"]


def test_a_length_limit_is_exact():
    assert raised("Save", "Speichern", max_length=9) == []
    assert [f.message for f in findings("Save", "Speichern", max_length=8)] == [
        "9 characters, over the limit of 8"
    ]


def test_length_is_judged_by_script():
    assert raised(SENTENCE, "拆盖前关闭阀门。", "zh") == []
    assert raised(SENTENCE, "Ventil") == ["length"]
    assert raised("Stop", "Gern! Hier ist die Übersetzung, um die Sie gebeten haben: Halt") == ["length"]


@pytest.mark.parametrize(
    ("target", "language", "expected"),
    [
        ("Wir müssen sofort los.", "de", []),
        ("Wir müssen jetzt wirklich sofort los.", "de", ["reading-speed"]),
        ("我们得走了", "zh", []),
        ("我们现在真的必须马上离开这里了", "zh", ["reading-speed"]),
        ("ที่นี่ที่นั่นที่โน้นนี้นั้นนี่", "th", []),
    ],
)
def test_reading_speed_has_a_limit_for_each_script(target, language, expected):
    assert raised("We have to go now.", target, language, seconds=1.0) == expected


@pytest.mark.parametrize(
    ("source", "target", "expected"),
    [
        ("See https://example.org/help.", "请参阅https://example.org/help。", []),
        ("See https://example.org/help.", "Siehe (https://example.org/help)!", []),
        ("See https://example.org/help.", "Siehe https://example.org/hilfe.", ["address"]),
        ("Write to help@example.org", "An hilfe@example.org schreiben", ["address"]),
        ("Call reset() first.", "Zuerst: reset().", []),
        ("Call reset() first.", "Zuerst leeren() aufrufen.", ["command"]),
        ("Add --force to it.", "Fügen Sie „--force“ hinzu.", []),
        ("Add --force to it.", "Fügen Sie --erzwingen hinzu.", ["command"]),
    ],
)
def test_addresses_and_commands_stay_as_they_are(source, target, expected):
    assert raised_in_any_script(source, target) == expected


def test_ordinary_text_does_not_import_the_toolkit():
    script = (
        "import sys; from threadline.checks.checks import Checker, Segment;"
        "Checker('en', 'de').check(Segment(('Hello',)), ('Hallo',));"
        "assert 'translate.filters.checks' not in sys.modules"
    )
    assert subprocess.run([sys.executable, "-c", script], check=False).returncode == 0


def test_a_repeat_that_differs_from_the_first_translation_is_flagged():
    pairs = [
        (Segment((SENTENCE,), label=label), (target,))
        for label, target in [("7", "Ventil zu."), ("8", "Ventil  zu."), ("9", "Klappe zu.")]
    ]
    found = inconsistencies(pairs)
    assert list(found) == [2]
    assert "segment 7" in found[2].message


@pytest.mark.parametrize("segment", [Segment(("Open",)), Segment((SENTENCE,), kind=Kind.CUE)])
def test_cues_and_short_strings_may_differ(segment):
    assert inconsistencies([(segment, ("Öffnen",)), (segment, ("Offen",))]) == {}
