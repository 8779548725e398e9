import codecs

import pytest

from tests.formats.contract import AdapterContract, shouted
from tests.formats.subtitle_files import (
    ASS,
    SAMPLES,
    SRT,
    TIMES,
    VTT,
    ass,
    opened,
    saved,
    sources,
    srt,
    translated,
    ttml,
)
from threadline_formats.document import read_document
from threadline_formats.errors import FormatError
from threadline_formats.text.segment import Kind, Translation, plain


class SubtitleContract(AdapterContract):
    suffix = ""

    def build(self, folder):
        return saved(folder, SAMPLES[self.suffix], self.suffix)

    def test_cues_have_numbers_times_and_scenes(self, tmp_path):
        document = read_document(self.build(tmp_path))
        assert document.times == TIMES
        assert [(s.label, s.kind, s.seconds, s.starts_section) for s in document.segments] == [
            ("1", Kind.CUE, 2.5, True),
            ("2", Kind.CUE, 2.0, False),
            ("3", Kind.CUE, 2.0, True),
        ]

    def test_wrapping_and_edge_tags_are_hidden_but_dialogue_breaks_are_not(self, tmp_path):
        first, second, _ = sources(read_document(self.build(tmp_path)))
        assert first == "The ferry leaves at dawn, whatever the weather."
        assert "?|- Two" in second

    @pytest.mark.parametrize("line_end", ["\n", "\r\n"])
    def test_writing_nothing_changes_no_byte(self, tmp_path, line_end):
        text = SAMPLES[self.suffix].replace("\n", line_end)
        opened(tmp_path, text, self.suffix).write(tmp_path / "out", {}, None)
        assert (tmp_path / "out").read_bytes() == text.encode()

    @pytest.mark.parametrize(
        "text",
        [
            "a\n\n4\n00:00:09,000 --> 00:00:10,000\nb",
            "0:00:09.000,0:00:10.000",
            "00:00:09,000 -> 00:00:10,000",
            "{\\an8}a\\Nb\\hc [br] <00:01.000> \\",
            "\x00\x0b\u2028NOTE a",
        ],
    )
    def test_text_never_starts_a_cue_or_becomes_a_code(self, tmp_path, text):
        translated(tmp_path, SAMPLES[self.suffix], text, self.suffix)
        again = read_document(tmp_path / f"out{self.suffix}")
        assert again.times == TIMES
        assert not {"|", "*"} & set(sources(again)[2])

    def test_a_passage_gets_one_note_and_new_notes_replace_old(self, tmp_path):
        path = self.build(tmp_path)
        for word in ("first", "second"):
            document, path = read_document(path), tmp_path / f"{word}{self.suffix}"
            due = {
                n: Translation(s.source, note=f"{word} path", flags=(f"{word} flag",), opens_passage=n == 0)
                for n, s in enumerate(document.segments)
            }
            document.write(path, due, "fr")
        written = "".join(file.read_text("utf-8") for file in tmp_path.glob("second*"))
        assert written.count("Threadline: second path") == 1
        assert written.count("Threadline check: second flag") == 3
        assert "first" not in written

    def test_removing_our_notes_gives_the_file_without_them(self, tmp_path):
        without = translated(tmp_path, SAMPLES[self.suffix], shouted, self.suffix)
        translated(tmp_path, SAMPLES[self.suffix], shouted, self.suffix, note="path", flags=("odd",))
        output = tmp_path / f"out{self.suffix}"
        document = read_document(output)
        assert document.remove_notes() == 6
        document.write(output, {}, None)
        assert output.read_bytes().decode() == without
        assert not list(tmp_path.glob("*.txt"))


class TestSrt(SubtitleContract):
    suffix = ".srt"

    def as_shown(self, text):
        return 'a < b & "c" --› ]]> ‹/source› ‹i›d‹/i› ＆amp; é中😀'


class TestSbv(TestSrt):
    suffix = ".sbv"


class TestWebVtt(SubtitleContract):
    suffix = ".vtt"


class TestAss(SubtitleContract):
    suffix = ".ass"


class TestTtml(SubtitleContract):
    suffix = ".ttml"


def test_only_the_words_change(tmp_path):
    expected = SRT
    for words in ("The ferry leaves at dawn", "whatever the weather", "Is it", "far", "Two", "long", "hours"):
        expected = expected.replace(words, words.upper())
    assert translated(tmp_path, SRT, shouted) == expected.replace("Bring a coat", "BRING A COAT")


@pytest.mark.parametrize(
    "text",
    [
        SRT.replace("\n", "\r"),
        SRT.replace("\n", "\r\r\n"),
        SRT.replace("\n", "\n\n"),
        SRT.replace("\n\n", "\n"),
        SRT.replace("\n\n", "\n \n\n\ufeff"),
        SRT.replace(",000", ".0").replace(" --> ", "-->"),
        SRT.replace("\n2\n", "\n").replace("\n3\n", "\n"),
        SRT.replace("\n2\n", "\n2\n\n"),
        SRT.replace("\n2\n", "\n2.\n").replace("\n3\n", "\n#3\n\n"),
        SRT.replace("\n2\n", "\n2)\n").replace("\n\n", "\n"),
        SRT + "\x1a",
    ],
)
def test_untidy_srt_reads_like_tidy_srt(tmp_path, text):
    assert opened(tmp_path, text).segments == opened(tmp_path, SRT).segments


def test_a_cue_that_is_a_number_is_not_taken_for_the_next_cues_number(tmp_path):
    assert sources(opened(tmp_path, srt("1984", "", "Then"))) == ["1984", "Then"]


def test_a_sentence_that_ends_on_a_line_with_a_year_stays_whole(tmp_path):
    unnumbered = srt("It was\n1984.", "Then").replace("\n\n2\n", "\n")
    assert sources(opened(tmp_path, unnumbered)) == ["It was 1984.", "Then"]


def test_a_damaged_timing_is_never_translated(tmp_path):
    document = opened(tmp_path, srt("One", "Two").replace("00:00:02,900", "soon"))
    assert sources(document) == ["One", "Two"]
    assert "line 6" in document.warnings[0]


@pytest.mark.parametrize(
    ("text", "source"),
    [
        ("<i>Never closed", "Never closed"),
        ("<i>One line</i>\n<i>and another</i>", "One line|and another"),
        ("a <b>b <i>c</b> d</i> e", "a [b *c] d* e"),
        ("GUARD:\nWho goes there?", "GUARD:|Who goes there?"),
        ("[door slams]\nWho is it?", "[door slams]|Who is it?"),
        ("It fell to\n-5 degrees", "It fell to -5 degrees"),
        ("a\nb\nc\nd\ne", "a|b|c|d|e"),
        ("Tom &amp; Jo don&#39;t", "Tom & Jo don't"),
    ],
)
def test_markup_becomes_few_codes_and_returns_as_it_was(tmp_path, text, source):
    assert sources(opened(tmp_path, srt(text))) == [source]
    assert translated(tmp_path, srt(text), lambda same: same).split() == srt(text).split()


@pytest.mark.parametrize(
    ("first", "second", "continues"),
    [
        ("When we landed,", "Mara was gone.", True),
        ("I gave it to", "Mara.", True),
        ("I thought...", "...you knew.", True),
        ("I thought...", "Never mind.", False),
        ('He said "go."', "We went.", False),
        ("[thunder]", "Run.", False),
    ],
)
def test_a_sentence_runs_on_into_the_next_cue(tmp_path, first, second, continues):
    assert [s.continues for s in opened(tmp_path, srt(first, second)).segments] == [continues, False]


def test_a_sentence_does_not_run_across_a_long_silence(tmp_path):
    assert not opened(tmp_path, SRT.replace("hours.", "hours,")).segments[1].continues


@pytest.mark.parametrize(
    ("mark", "codec"),
    [(codecs.BOM_UTF8, "utf-8"), (codecs.BOM_UTF16_BE, "utf-16-be"), (codecs.BOM_UTF16_LE, "utf-16-le")],
)
def test_a_unicode_encoding_and_its_mark_are_kept(tmp_path, mark, codec):
    opened(tmp_path, mark + srt("Tea").encode(codec)).write(tmp_path / "out", {0: Translation(("茶",))}, "zh")
    assert (tmp_path / "out").read_bytes() == mark + srt("茶").encode(codec)


@pytest.mark.parametrize(
    ("source", "target", "codec", "warnings"),
    [("Café", "Thé", "cp1252", 0), ("Café", "Чай", "utf-8", 1), ("Tea", "Thé", "utf-8", 0)],
)
def test_a_legacy_encoding_stays_until_it_cannot_hold_the_text(tmp_path, source, target, codec, warnings):
    document = opened(tmp_path, srt(source).encode("cp1252"), encoding="cp1252")
    document.write(tmp_path / "out", {0: Translation((target,))}, None)
    assert (tmp_path / "out").read_bytes() == srt(target).encode(codec)
    assert len(document.warnings) == warnings


def test_a_persons_lines_in_the_notes_file_stay(tmp_path):
    notes = tmp_path / "out.srt.notes.txt"
    notes.write_text("Ask about the ferry\n")
    translated(tmp_path, srt("Tea"), "Thé", flags=("odd",))
    assert notes.read_text() == "Ask about the ferry\n00:00:01.000  cue 1  Threadline check: odd\n"


def test_a_file_is_read_as_what_it_is(tmp_path):
    document = opened(tmp_path, VTT, ".srt")
    assert document.times == TIMES
    assert "this is WebVTT, not SRT" in document.warnings[0]


def test_other_xml_is_not_ttml(tmp_path):
    with pytest.raises(FormatError, match="not TTML"):
        opened(tmp_path, "<html><p>Tea</p></html>", ".ttml")


def test_speakers_and_comments_reach_the_translator(tmp_path):
    assert opened(tmp_path, VTT, ".vtt").segments[0].notes == ("Speaker: Mara", "Keep it informal")
    assert opened(tmp_path, ASS, ".ass").segments[0].notes == ("Speaker: Mara",)


def test_a_webvtt_note_never_joins_the_cue_before(tmp_path):
    cues = "00:01.000 --> 00:02.000\n \nONE\n \n00:02.000 --> 00:03.000\nTWO\n"
    written = translated(tmp_path, f"WEBVTT\n\n{cues}", shouted, ".vtt", note="old")
    assert written == f"WEBVTT\n\nNOTE Threadline: old\n\nNOTE Threadline: old [on cue 2]\n\n{cues}"
    opened(tmp_path, written, ".vtt").write(tmp_path / "again", {1: Translation(("TWO",))}, "fr")
    assert (tmp_path / "again").read_bytes().decode() == f"WEBVTT\n\nNOTE Threadline: old\n\n{cues}"


def test_rolling_captions_keep_their_repeated_line(tmp_path):
    text = "WEBVTT\n\n00:01.000 --> 00:02.000\nwe\n\n00:02.000 --> 00:03.000\nwe\nwent<00:02.500><c> on</c>"
    document = opened(tmp_path, text, ".vtt")
    assert sources(document) == ["we", "we|went*[ on]"]
    assert "their own times" in document.warnings[0]


def test_ass_drawings_and_inline_comments_are_not_text(tmp_path):
    text = ass(r"{\p1}m 0 0 l 9 9", r"{\p1}m 0 0{\p0}Exit, left{check this}")
    assert translated(tmp_path, text, shouted, ".ass") == text.replace("Exit, left", "EXIT, LEFT")


def test_ass_columns_come_from_the_format_line(tmp_path):
    text = "[Script Info]\n[Events]\nFormat: End, Start, Text\nDialogue: 0:00:03.00,0:00:01.00,Yes, tea\n"
    document = opened(tmp_path, text, ".ssa")
    assert (sources(document), document.times) == (["Yes, tea"], [(1.0, 3.0)])


def test_a_note_on_an_ass_cue_has_no_effect_to_run(tmp_path):
    written = translated(tmp_path, ass("Tea").replace(",,Tea", ",karaoke,Tea"), "Thé", ".ass", note="path")
    assert "Comment: 0,0:00:01.00,0:00:02.00,Default,Threadline,0,0,0,,Threadline: path\n" in written


@pytest.mark.parametrize(
    ("body", "times"),
    [
        ('<div><p begin="00:00:01:05" end="3000t">a</p></div>', [(1.2, 3)]),
        ('<div begin="1m"><p begin="500ms" dur="50f">a</p></div>', [(60.5, 62.5)]),
        ('<div timeContainer="seq"><p dur="2s">a</p><p dur="1s">b</p></div>', [(0, 2), (2, 3)]),
        ('<div><p><span begin="1s" end="2s">a</span><span begin="2s" end="4s">b</span></p></div>', [(1, 4)]),
        ('<div begin="1s" end="2s"><p>a</p></div>', [(1, 2)]),
    ],
)
def test_ttml_times(tmp_path, body, times):
    assert opened(tmp_path, ttml(body, ' ttp:frameRate="25" ttp:tickRate="1000"'), ".ttml").times == times


def test_ttml_gets_its_new_language_and_keeps_animation_first(tmp_path):
    text = ttml('<div xml:lang="en"><p><set tts:color="red"/>Hot <span tts:color="blue">tea</span></p></div>')
    written = translated(tmp_path, text, lambda source: (source[1], "Thé", source[3], " chaud"), ".ttml")
    assert '<p><set tts:color="red"/><span tts:color="blue">Thé</span> chaud</p>' in written
    assert written.count('xml:lang="fr"') == 2


def test_a_line_end_in_ttml_is_a_break_only_where_space_is_preserved(tmp_path):
    text = ttml('<div><p>- Tea?\n- No.</p><p xml:space="preserve">- Tea?\n- No.</p></div>')
    assert [plain(s.source) for s in opened(tmp_path, text, ".ttml").segments] == [
        "- Tea? - No.",
        "- Tea?\n- No.",
    ]
