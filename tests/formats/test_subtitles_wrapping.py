import pytest

from tests.formats.subtitle_files import ass, srt, translated
from threadline_formats.subtitles.wrapping import LINE_WIDTH, width
from threadline_formats.text.segment import codes


def lines(folder, target, language="en", source="Two\nlines"):
    return translated(folder, srt(source), target, language=language).strip().split("\n")[2:]


@pytest.mark.parametrize(
    ("language", "expected"),
    [
        ("en", ["Short enough for one line."]),
        ("en", ["We missed the boat.", "There is another one tomorrow."]),
        ("en", ["She left the keys", "on the table in the kitchen."]),
        ("de", ["Ich habe dir doch gesagt,", "dass wir morgen früher losfahren."]),
        ("fr", ["Tu as vu le bateau ce matin ?", "Il était déjà très loin."]),
        ("ko", ["배는 새벽에 출발하니까", "오늘은 일찍 자야 합니다"]),
    ],
)
def test_lines_break_where_a_reader_pauses(tmp_path, language, expected):
    assert lines(tmp_path, " ".join(expected), language) == expected


@pytest.mark.parametrize(
    ("language", "expected"),
    [
        ("zh", ["不管天气怎么样，", "渡轮都会在黎明时分出发。"]),
        ("ja", ["天気がどうであっても", "フェリーは夜明けに出発します"]),
    ],
)
def test_text_without_spaces_breaks_between_phrases(tmp_path, language, expected):
    assert lines(tmp_path, "".join(expected), language) == expected


def test_thai_breaks_between_words(tmp_path):
    words = ["เรือ", "จะ", "ออก", "จาก", "เมือง", "ตอน", "เช้า"] * 3
    upper, lower = lines(tmp_path, "".join(words), "th")
    assert upper + lower == "".join(words)
    assert lower.startswith(tuple(words))
    assert max(width(upper), width(lower)) <= LINE_WIDTH


def test_wrapping_never_invents_a_second_speaker(tmp_path):
    assert not lines(tmp_path, "The ferry was very late - later than ever before")[1].startswith("-")


def test_a_cue_does_not_grow_past_two_lines(tmp_path):
    assert len(lines(tmp_path, "many words " * 12)) == 2


def test_a_long_word_is_not_cut(tmp_path):
    assert lines(tmp_path, "x" * 60) == ["x" * 60]


def test_a_misplaced_dialogue_break_goes_back_to_its_dash(tmp_path):
    def misplace(source):
        return ("- Du thé ? - Non,", *codes(source), "merci.")

    assert lines(tmp_path, misplace, "fr", "- Tea?\n- No, thanks.") == ["- Du thé ?", "- Non, merci."]


def test_breaks_moved_together_leave_no_blank_line(tmp_path):
    def bunch(source):
        return ("One", *codes(source), "two")

    assert lines(tmp_path, bunch, source="- a\n- b\n- c") == ["One", "two"]


def test_ass_is_broken_only_where_the_source_was(tmp_path):
    written = translated(tmp_path, ass("One line", r"Two\Nlines"), "many words " * 6, ".ass")
    assert [line.count(r"\N") for line in written.splitlines()[-2:]] == [0, 1]
