import pytest

from tests.formats.subtitle_files import ASS, SAMPLES, SRT, TIMES, VTT, ass, saved, srt, ttml
from threadline_formats.document import ReadOptions, read_document
from threadline_formats.errors import FormatError
from threadline_formats.subtitles.convert import convert_subtitles
from threadline_formats.text.segment import plain


def converted(folder, text, source, target):
    output = folder / f"out{target}"
    losses = convert_subtitles(saved(folder, text, source), output, ReadOptions())
    return output.read_text("utf-8"), "\n".join(losses)


@pytest.mark.parametrize("source", SAMPLES)
@pytest.mark.parametrize("target", [*SAMPLES, ".ssa", ".dfxp"])
def test_every_cue_arrives_with_its_text_and_times(tmp_path, source, target):
    converted(tmp_path, SAMPLES[source], source, target)
    document = read_document(tmp_path / f"out{target}")
    assert document.times == TIMES
    assert [plain(segment.source).split() for segment in document.segments] == [
        ["The", "ferry", "leaves", "at", "dawn,", "whatever", "the", "weather."],
        ["-", "Is", "it", "far?", "-", "Two", "long", "hours."],
        ["Bring", "a", "coat."],
    ]


@pytest.mark.parametrize("source", [".srt", ".vtt", ".ass", ".ttml"])
@pytest.mark.parametrize(
    ("target", "bold"),
    [(".srt", "<b>far</b>"), (".ass", r"{\b1}far{\b0}"), (".ttml", '<span tts:fontWeight="bold">far</span>')],
)
def test_emphasis_is_carried_over(tmp_path, source, target, bold):
    assert bold in converted(tmp_path, SAMPLES[source], source, target)[0]


def test_ass_switches_become_tags_that_close(tmp_path):
    text = converted(tmp_path, ass(r"{\fs9\i1}One\Ntwo{\r} three"), ".ass", ".srt")[0]
    assert "<i>One</i>\n<i>two</i> three" in text


def test_alignment_and_speakers_go_where_the_target_has_them(tmp_path):
    assert r"{\an8}The ferry" in converted(tmp_path, ASS, ".ass", ".srt")[0]
    assert "<v Mara>" in converted(tmp_path, ASS, ".ass", ".vtt")[0]
    assert ",Mara & Al," in converted(tmp_path, VTT.replace("Mara", "Mara &amp; Al"), ".vtt", ".ass")[0]


def test_ass_keeps_its_styles_as_ssa(tmp_path):
    text, losses = converted(tmp_path, ASS, ".ass", ".ssa")
    assert "[V4 Styles]" in text
    assert "Georgia" in text
    assert "layers" in losses


@pytest.mark.parametrize(
    ("text", "source", "target", "named"),
    [
        (VTT, ".vtt", ".srt", ["styles", "comments", "cue names", "positions", "speaker names (1 cue)"]),
        (SRT, ".srt", ".sbv", ["italics, bold and underline (2 cues)", "colours"]),
        (ass(r"{\p1}m 0 0", r"{\k9}la{\k9}la"), ".ass", ".vtt", ["drawings", "times of single words"]),
        (srt("a {b} c"), ".srt", ".ass", ["look-alikes"]),
        ("1\n-00:00:01,000 --> 11:00:00,001\nTea\n", ".srt", ".ass", ["before zero", "ten hours", "rounds"]),
        (ttml("<div><p>Tea</p></div>"), ".ttml", ".srt", ["without times"]),
    ],
)
def test_what_is_lost_is_named(tmp_path, text, source, target, named):
    losses = converted(tmp_path, text, source, target)[1]
    assert [name for name in named if name not in losses] == []


def test_plain_cues_lose_nothing(tmp_path):
    assert converted(tmp_path, srt("1 < 2 & 3"), ".srt", ".vtt") == (
        "WEBVTT\n\n00:00:01.000 --> 00:00:01.900\n1 &lt; 2 &amp; 3\n\n",
        "",
    )


def test_only_subtitles_can_be_written(tmp_path):
    with pytest.raises(FormatError, match="not a subtitle format"):
        converted(tmp_path, SRT, ".srt", ".txt")
