import random
import re

import pytest

from tests.convert.files import write_docx, write_srt
from threadline.conversion import align_files
from threadline_formats.errors import ThreadlineError
from threadline_formats.text.segment import is_legal, plain
from threadline_formats.tmx.memories import read_units

ENGLISH = [
    "Press *Start* to begin. The pump then runs for 15 minutes at 1,200 rpm.",
    "This paragraph about the warranty, which lasts 24 months, was never translated by anyone at all.",
    "Is the lamp red? Replace filter F7 before you go on with the cleaning programme.",
]
GERMAN = [
    "Drücken Sie zuerst *Start*. Die Pumpe läuft dann 15 Minuten lang mit 1.200 U/min.",
    "Ist die Lampe rot? Tauschen Sie Filter F7 aus, bevor Sie mit dem Reinigungsprogramm fortfahren.",
]
LANGUAGES = {"source_language": "en", "target_language": "de"}


def aligned(source, target, to="de"):
    output = align_files(source, target, source_language="en", target_language=to).output
    return [(plain(unit.source), plain(unit.target)) for unit in read_units(output, "en", to)]


def invented(count, seed):
    """Sentences in a made-up language, and word for word in ideographs: the two share no token."""
    chance = random.Random(seed)
    words = {"".join(chance.choices("abcdefgh", k=5)): chr(0x4E00 + 7 * n) for n in range(150)}
    sentences = [chance.choices(list(words), k=chance.randint(4, 16)) for _ in range(count)]
    return [(" ".join(each).capitalize() + ".", "".join(map(words.get, each)) + "。") for each in sentences]


def test_pairs_keep_their_codes_and_are_only_examples(tmp_path, cli):
    source, target = write_docx(tmp_path / "en.docx", *ENGLISH), write_docx(tmp_path / "de.docx", *GERMAN)
    result = cli("align", source, target, "-o", memory := tmp_path / "old.tmx")
    units = list(read_units(memory, "en", "de"))
    assert result.exit_code == 0 and "1 of 5 source sentences" in result.stdout
    assert " ".join(plain(unit.target) for unit in units) == " ".join(GERMAN).replace("*", "")
    assert "warranty" not in memory.read_text(encoding="utf-8")
    assert len(units[0].source) == 5 and is_legal(units[0].source, units[0].target)
    assert not any(unit.is_reviewed for unit in units)
    confidences = re.findall(r'confidence">(\d+)<', memory.read_text(encoding="utf-8"))
    assert len(confidences) == 4 and min(map(int, confidences)) >= 90


def test_a_missing_chapter_shifts_nothing(tmp_path):
    true = invented(400, seed=1)
    kept = true[:100] + true[250:]
    source = write_docx(tmp_path / "a.docx", *(one for one, _ in true))
    found = aligned(source, write_docx(tmp_path / "b.docx", *(other for _, other in kept)), "zh")
    assert set(found) <= set(kept) and len(found) >= 245


def test_unrelated_documents_give_next_to_nothing_and_a_warning(tmp_path):
    source = write_docx(tmp_path / "a.docx", *(one for one, _ in invented(150, seed=1)))
    target = write_docx(tmp_path / "b.docx", *(other for _, other in invented(150, seed=2)))
    report = align_files(source, target, source_language="en", target_language="zh")
    assert report.segments <= 5 and "Check that b.docx translates" in report.warnings[0]


def test_subtitles_pair_whole_sentences_despite_a_delay(tmp_path):
    true = invented(60, seed=3)
    halves = [half for one, _ in true for half in one.split(" ", 1)]
    source = write_srt(tmp_path / "a.srt", halves, step=2)
    target = write_srt(tmp_path / "b.srt", [other for _, other in true[5:]], start=20 + 7.5)
    assert aligned(source, target, "zh") == true[5:]


def test_text_that_was_left_untranslated_is_withheld(tmp_path):
    source = write_docx(tmp_path / "en.docx", *ENGLISH)
    found = aligned(source, write_docx(tmp_path / "de.docx", GERMAN[0], ENGLISH[1], GERMAN[1]))
    assert len(found) == 4 and all(one != other for one, other in found)


@pytest.mark.parametrize(
    ("target", "output", "options", "said"),
    [
        ("de.docx", "old.xlf", LANGUAGES, ".tmx"),
        ("de.pdf", "old.tmx", LANGUAGES, "not a kind of file"),
        ("de.xlf", "old.tmx", LANGUAGES, "in one language"),
        ("en.docx", "old.tmx", {}, "--from and --to"),
        ("de.docx", "old.tmx", {"min_confidence": 20}, "51 to 100"),
    ],
)
def test_bad_usage_is_explained(tmp_path, target, output, options, said):
    write_docx(tmp_path / "de.docx", *GERMAN)
    with pytest.raises(ThreadlineError, match=said):
        align_files(
            write_docx(tmp_path / "en.docx", *ENGLISH), tmp_path / target, tmp_path / output, **options
        )
