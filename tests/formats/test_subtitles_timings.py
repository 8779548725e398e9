"""A cue with a broken timing is refused, and dialogue about times is not."""

import pytest

from threadline_formats.document import ReadOptions, read_document
from threadline_formats.errors import FormatError
from threadline_formats.text.segment import plain

SRT = "1\n00:00:01,000 --> 00:00:02,000\nOne.\n\n2\n00:00:03,000{}00:00:04,000\nTwo.\n"
VTT = "WEBVTT\n\n00:01.000 --> 00:02.000\nOne.\n\nsecond\n00:03.000{}00:04.000 line:10%\nTwo.\n"
SBV = "0:00:01.000,0:00:02.000\nOne.\n\n0:00:03.000{}0:00:04.000\nTwo.\n"
ASS = "[Script Info]\n[Events]\nDialogue: 0,0:00:03.00{}0:00:04.00,Default,,0,0,0,,Well, two.\n"


def read(folder, suffix, text):
    (path := folder / f"a.{suffix}").write_text(text, encoding="utf-8")
    return [plain(segment.source) for segment in read_document(path, ReadOptions()).segments]


@pytest.mark.parametrize("sign", [" ", "", " -- ", " → ", " —> ", " > ", " --&gt; ", " to ", " <-- "])
@pytest.mark.parametrize(
    ("suffix", "text", "line"),
    [("srt", SRT, 6), ("vtt", VTT, 7), ("sbv", SBV, 4), ("ass", ASS, 3), ("ssa", ASS, 3)],
)
def test_a_broken_timing_is_refused_by_line(tmp_path, suffix, text, line, sign):
    with pytest.raises(FormatError, match=rf"a\.{suffix}, line {line}:"):
        read(tmp_path, suffix, text.format(sign))


@pytest.mark.parametrize(
    ("text", "line"),
    [
        ("1\n00:00:01,000 00:00:02,000 One.\n", 2),
        ("1\n00:00:01,000 00:00:02,000\nOne.\n", 2),
        ("1\n00:00:01,000 --> 00:00:02,000\nOne.\n00:00:03,000 00:00:04,000\nTwo.\n", 4),
        ("1\n00:00:01 --> 00:00:02\nOne.\n\n2\n00:00:03 00:00:04\nTwo.\n", 6),
    ],
)
def test_so_is_one_in_the_first_cue_or_an_untidy_file(tmp_path, text, line):
    with pytest.raises(FormatError, match=f"line {line}:"):
        read(tmp_path, "srt", text)


@pytest.mark.parametrize(
    "words",
    [
        "Open\n10:30 - 11:45",
        "Laps:\n1:23.456 - 1:24.789",
        "00:01:02,000 - 00:01:05,000\nis the gap.",
        "Look at\n00:01:02,000 - 00:01:05,000 on the tape.",
    ],
)
@pytest.mark.parametrize(
    ("suffix", "text", "sign"), [("srt", SRT, " --> "), ("vtt", VTT, " --> "), ("sbv", SBV, ",")]
)
def test_dialogue_may_mention_two_times(tmp_path, suffix, text, sign, words):
    first, second = read(tmp_path, suffix, text.format(sign).replace("One.", words))
    assert (first.split(), second) == (words.split(), "Two.")


def test_so_may_a_comment(tmp_path):
    text = VTT.format(" --> ") + "\nNOTE cut\n00:00:05.000 - 00:00:06.000\n"
    assert read(tmp_path, "vtt", text) == ["One.", "Two."]
