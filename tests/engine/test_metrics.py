import math

import pytest
import sacrebleu

from threadline.evaluation import metrics
from threadline.evaluation.bootstrap import Bootstrap
from threadline.evaluation.metrics import ZeroPronoun
from threadline_formats.errors import ThreadlineError

REFERENCES = [
    ["The bees left the hive at dawn.", "They came back before the rain."],
    ["Close the lid, please."],
]
OUTPUTS = [["The bees left the hive early.", "They came back before it rained."], ["Please close the lid."]]


def joined(documents):
    return [" ".join(document) for document in documents]


def test_document_scores_are_sacrebleus_on_joined_documents():
    lines = joined(OUTPUTS), [joined(REFERENCES)]
    bleu = metrics.document_bleu(OUTPUTS, REFERENCES, "en")

    assert bleu.value == pytest.approx(sacrebleu.corpus_bleu(*lines).score)
    assert metrics.document_chrf(OUTPUTS, REFERENCES).value == pytest.approx(
        sacrebleu.corpus_chrf(*lines).score
    )
    assert len(bleu.counts) == 3


def test_chrf_sees_swapped_segments_that_document_bleu_forgives():
    swapped = [REFERENCES[0][::-1]]
    chrf = metrics.chrf(swapped, REFERENCES[:1]).value

    assert chrf == pytest.approx(sacrebleu.corpus_chrf(swapped[0], REFERENCES[:1]).score)
    assert chrf < 30 < 80 < metrics.document_bleu(swapped, REFERENCES[:1], "en").value


@pytest.mark.parametrize(
    ("language", "tokeniser", "output", "reference"),
    [
        ("zh-Hant", "zh", "蜜蜂在清晨離開蜂巢。", "蜜蜂在黎明離開蜂巢。"),
        ("ja-JP", "char", "ミツバチは朝に巣を出た。", "ミツバチは夜明けに巣を出た。"),
        ("ko", "char", "벌들은 아침에 벌집을 떠났다.", "벌들은 새벽에 벌집을 떠났다."),
    ],
)
def test_asian_languages_are_not_split_at_spaces(language, tokeniser, output, reference):
    score = metrics.document_bleu([[output]], [[reference]], language).value
    assert score == pytest.approx(sacrebleu.corpus_bleu([output], [[reference]], tokenize=tokeniser).score)
    assert score > 45


def test_no_output_scores_nothing():
    assert metrics.document_bleu([["", ""], [""]], REFERENCES, "en").value == 0
    assert metrics.chrf([["", ""], [""]], REFERENCES).value == 0


def test_without_sacrebleu_the_error_gives_the_install_command(monkeypatch):
    monkeypatch.setattr(metrics, "find_spec", lambda name: None)
    with pytest.raises(ThreadlineError, match=r'pip install "\.\[eval\]"'):
        metrics.chrf(OUTPUTS, REFERENCES)


@pytest.mark.parametrize(
    ("output", "labels", "expected"),
    [
        ("He's lost his key.", [("他", "S"), ("他的", "Pa")], 100),
        ("The key is lost.", [("他", "S")], 0),
        ("Call him.", [("他", "S")], 0),
        ("We came and left.", [("我们", "S"), ("我们", "S")], 50),
        ("He hurt himself.", [("他自己", "R"), ("它", "UN")], 100),
    ],
)
def test_pronoun_recall_wants_each_pronoun_in_its_form(output, labels, expected):
    assert metrics.pronoun_recall([output], [[ZeroPronoun(*label) for label in labels]]).value == expected


HIVES = ["Open the hive.", "The hive is full.", "We sold a hive."]


@pytest.mark.parametrize(
    ("outputs", "expected"),
    [
        (["Öffne den Bienenstock.", "Der Bienenstock ist voll.", "Wir verkauften Bienenstöcke."], 100),
        (["Öffne die Beute.", "Der Bienenstock ist voll.", "Wir verkauften einen Bienenstock."], 50),
        (["Öffne die Beute.", "Die Kiste ist voll.", "Wir verkauften die Magazine."], 0),
        (["", "", ""], 0),
    ],
)
def test_term_echo_counts_repeats_rendered_alike(outputs, expected):
    assert metrics.term_echo([HIVES], [outputs], "en", "de").value == expected


def test_term_echo_reads_unspaced_text_and_stays_inside_a_document():
    outputs = ["打开蜂巢。", "蜂巢满了。", "我们卖了一个箱子。"]
    assert metrics.term_echo([HIVES], [outputs], "en", "zh").value == 50
    assert math.isnan(metrics.term_echo([[s] for s in HIVES], [[o] for o in outputs], "en", "zh").value)


def test_an_interval_is_seeded_and_as_wide_as_theory_says():
    tally = metrics.accuracy((n % 2, 1) for n in range(400))
    estimate = Bootstrap.over([1] * 400, seed=1).scores(tally).estimate()

    assert (estimate.low, estimate.value, estimate.high) == pytest.approx((45.1, 50, 54.9), abs=0.7)
    assert Bootstrap.over([1] * 400, seed=1).scores(tally).estimate() == estimate


def test_pairing_shows_a_small_steady_gain_that_the_intervals_hide():
    bootstrap = Bootstrap.over([100], seed=0)
    first, second = (
        bootstrap.scores(metrics.accuracy((n + gain, 200) for n in range(100))) for gain in (0, 1)
    )

    assert second.estimate().low < first.estimate().high
    assert (second - first).estimate().low == pytest.approx(0.5)


def test_few_documents_are_resampled_in_runs_that_stay_inside_them():
    assert Bootstrap.over([7, 20], seed=0).starts == (0, 3, 6, 7, 10, 13, 16, 19, 22, 25)
    assert Bootstrap.over([3] * 20, seed=0).starts == tuple(range(0, 60, 3))


def test_too_little_evidence_gives_no_interval():
    one_term = metrics.accuracy([(1, 1)] + [(0, 0)] * 99)
    estimate = Bootstrap.over([100], seed=0).scores(one_term).estimate()
    assert (estimate.value, estimate.low, estimate.high) == (100, None, None)
