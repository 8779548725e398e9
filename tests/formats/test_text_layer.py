"""Codes, scripts and sentences: what every format and the engine share."""

import pytest

from threadline_formats.text import scripts
from threadline_formats.text.codes import (
    Overlap,
    code_spans,
    match_codes,
    pair_tags,
    recode,
    separate_ids,
    trim,
    trim_breaks,
)
from threadline_formats.text.segment import Code, Role, codes, content, is_legal, plain
from threadline_formats.text.sentences import cut_sentence, join_sentences, split_sentences

BREAK = Code(9, kind="break", text="\n")
THAI = "กรุณาปิดเครื่องก่อนเปิดฝาครอบด้านหลัง"


def pair(number, kind=""):
    return Code(number, Role.OPEN, kind), Code(number, Role.CLOSE, kind)


def tags(spelled):
    return [(Role.CLOSE if tag[0] == "/" else Role.OPEN, tag[-1]) for tag in spelled.split()]


@pytest.mark.parametrize(
    ("spelled", "first_closed", "last_opened"),
    [
        ("a b /b /a", {0: 3, 1: 2}, {0: 3, 1: 2}),
        ("a a /a /a", {0: 3, 1: 2}, {0: 3, 1: 2}),
        ("a b /a /b", {0: 2}, {1: 3}),
        ("a b /a", {0: 2}, {0: 2}),
        ("/a a", {}, {}),
    ],
)
def test_tags_pair_by_the_overlap_policy(spelled, first_closed, last_opened):
    assert pair_tags(tags(spelled)) == first_closed
    assert pair_tags(tags(spelled), Overlap.LAST_OPENED) == last_opened


def test_a_container_wins_an_overlap():
    assert pair_tags(tags("a b /a /b"), Overlap.LAST_OPENED, containers={2}) == {0: 2}


def test_matched_codes_take_their_closing_ends_along():
    (bold, end_bold), (link, end_link), (own, end_own) = pair(1, "bold"), pair(2, "link"), pair(7, "link")
    theirs = (bold, "Read", end_bold, BREAK, link, "this", end_link)
    ours = ("Read ", own, "this", end_own)
    mapping = match_codes(code_spans(theirs), code_spans(ours), [lambda span: (span.start, span.end)])
    assert recode(theirs, mapping) == ours


def test_a_translation_gets_the_same_separate_ids_as_its_source():
    one, two = Code(1), Code(2)
    sources = separate_ids([("a", one, two), ("b", one)])
    targets = separate_ids([(one, "x"), (one, "y")])
    assert len({code.id for text in sources for code in codes(text)}) == 3
    assert [codes(text)[0] for text in targets] == [codes(text)[0] for text in sources]


def test_trimming():
    assert trim((" a ", BREAK, "  ")) == (" ", ("a ", BREAK), "  ")
    assert trim(("  ",)) == ("  ", (), "")
    assert trim(()) == ("", (), "")
    assert trim_breaks((" a ", BREAK, "  ")) == ((" ",), ("a",), (" ", BREAK, "  "))


def test_scripts():
    assert all(map(scripts.is_unspaced, ["漢", "か", "ｶ", "𠮷", "ก", "ກ", "ក", "က", "ཀ", "USB端子"]))
    assert not any(map(scripts.is_unspaced, ["", "a", "я", "한", "क"]))
    assert scripts.count_wide("a漢か한。ก") == 3
    assert scripts.width("e\u0301漢。") == 5


@pytest.mark.parametrize(
    ("language", "gap", "wanted"),
    [
        *((language, " ", "") for language in ("zh-CN", "zh-Hant", "ja", "yue")),
        *((language, "", " ") for language in ("en", "ko", "th", "zh-Latn", None)),
        ("de", "  ", "  "),
        ("de", "\u3000", " "),
    ],
)
def test_spaces_between_sentences_follow_the_target_language(language, gap, wanted):
    assert join_sentences([(f" A.{gap}",), ("B. ",)], language) == (f" A.{wanted}B. ",)


def test_no_space_is_added_after_a_break_or_a_space_inside_tags():
    start, end = pair(1)
    pieces = [(start, "Note. ", end), ("A.", BREAK), ("B.",)]
    assert plain(join_sentences(pieces, "de")) == "Note. A.\nB."


@pytest.mark.parametrize(
    "clause",
    [
        f"{THAI} ",
        "ກະລຸນາປິດເຄື່ອງກ່ອນ ",
        "សូមបិទម៉ាស៊ីនជាមុនសិន។ ",
        "စက်ကို အရင် ပိတ်ပါ။ ",
        "and so it went on, ",
        "然后打开盖子，",
    ],
)
def test_an_overlong_sentence_is_cut_at_its_pauses(clause):
    pieces = cut_sentence((clause * 60,), 200)
    assert "".join(map(plain, pieces)) == clause * 60
    assert all(60 < len(plain(piece)) <= 200 for piece in pieces)
    assert {plain(piece).replace(clause, "") for piece in pieces} == {""}


def test_text_with_no_pause_is_cut_between_words():
    assert split_sentences(("ภาษา" * 200,), "th") == [("ภาษา" * 200,)]
    pieces = cut_sentence(("ภาษา" * 200,), 90)
    assert max(len(plain(piece)) for piece in pieces) <= 90
    assert {plain(piece).replace("ภาษา", "") for piece in pieces} == {""}


def test_cutting_keeps_pairs_words_and_short_text_whole():
    start, end = pair(1)
    text = content([f"{THAI} " * 3, start, f"{THAI} " * 9, end, f"{THAI} " * 9])
    pieces = cut_sentence(text, 150)
    assert content(part for piece in pieces for part in piece) == text
    assert [codes(piece) for piece in pieces if codes(piece)] == [[start, end]]
    assert len(pieces) > 3
    assert is_legal(text, join_sentences(pieces, "en"))
    assert cut_sentence(("x" * 500,), 100) == [("x" * 500,)]
    assert cut_sentence((THAI,), 100) == [(THAI,)]
