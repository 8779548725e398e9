"""Language codes, sentences and placeholders."""

import pytest

from threadline_formats.text import languages
from threadline_formats.text.languages import Fit
from threadline_formats.text.placeholders import protect
from threadline_formats.text.segment import Code, Role, codes, content, is_legal, plain
from threadline_formats.text.sentences import split_sentences

OPEN, CLOSE = Code(1, Role.OPEN), Code(1, Role.CLOSE)


@pytest.mark.parametrize(
    ("offered", "wanted", "fit"),
    [
        ("de", "de-DE", Fit.SAME),
        ("EN_us", "eng-US", Fit.SAME),
        ("zh-CN", "zh-Hans", Fit.SAME),
        ("fr-CA", "fr-FR", Fit.OTHER_REGION),
        ("zh-TW", "zh-Hans", Fit.NONE),
        ("nl", "de", Fit.NONE),
    ],
)
def test_how_one_language_serves_for_another(offered, wanted, fit):
    assert languages.fit(offered, wanted) is fit


@pytest.mark.parametrize(
    ("language", "sentences"),
    [
        ("en", ["Ask Dr. Smith. ", "See Fig. 3, e.g. Part B. It helps! ", "Go 😀. ", "Stop."]),
        ("de", ["Am 3. Mai kommt z.B. Regen. ", "Gut so."]),
        ("zh", ["你好。", "再见！"]),
        ("zh", ["这是他写的。", "《蜀道难》是诗。", "“你好。”", "“再见”他说。"]),
        ("ja", ["終わった。", "「次」へ進む。"]),
        ("de", ["Er sagte: „Halt!“ ", "Dann ging er."]),
    ],
)
def test_sentences(language, sentences):
    assert split_sentences(("".join(sentences),), language) == [(each,) for each in sentences]


def test_a_pair_is_never_cut_and_goes_with_its_own_sentence():
    text = ("One here. ", OPEN, "Two here. Three here.", CLOSE, " Four here.")
    pieces = split_sentences(text, "en")
    assert [plain(piece) for piece in pieces] == ["One here. ", "Two here. Three here. ", "Four here."]
    assert content(part for piece in pieces for part in piece) == text and pieces[1][0] == OPEN


def test_placeholders_become_codes_and_percentages_do_not():
    text = protect(("50% off, 100%sure: %s, %1$@, %.2f, {name}, {{count}} and %USER%\n",))
    assert [code.text for code in codes(text)] == [
        "%s",
        "%1$@",
        "%.2f",
        "{name}",
        "{{count}}",
        "%USER%",
        "\n",
    ]


def test_what_is_a_legal_order_of_codes():
    free, first, second = Code(2), Code(3, fixed=True), Code(4, fixed=True)
    source = (OPEN, free, CLOSE, first, second)
    assert is_legal(source, (first, free, OPEN, CLOSE, second))
    assert not is_legal(source, (CLOSE, free, OPEN, first, second))
    assert not is_legal(source, (OPEN, free, CLOSE, second, first))
    assert not is_legal(source, (OPEN, first, CLOSE, free, second))
    assert not is_legal(source, (*source, free))
