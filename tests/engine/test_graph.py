"""G²C-MT's equations, against values worked out by hand for a document of four segments."""

import math
import random
from collections import Counter

import numpy as np
import pytest

from threadline import translate_segments
from threadline.models.embedders import Space, by_characters
from threadline.planning.graph import Graph, Shape
from threadline_formats.text.words import commonness, words

WORDS = [["pump", "valve"], ["cable", "plug"], ["pump", "lid"], ["pump", "valve", "valve"]]
# The cosines from the last segment are 0.8, 0.6 and 0.96; from the third, 0.6 and 0.8.
VECTORS = np.array([[1, 0], [0, 1], [0.6, 0.8], [0.8, 0.6]], np.float32)

# IDF is ln(5 / (1 + segments with the word)) + 1: pump 1.22314, valve 1.51083, the others 1.91629.
# As unit vectors: segment 0 has pump 0.62923, valve 0.77722; segment 2 has pump 0.53803;
# segment 3 has pump 0.37522, valve 0.92694.
TO_0 = 0.2 * (0.8 - 0.6) + 0.5 * ((0.37522 + 0.62923) / 2 + (0.92694 + 0.77722) / 2)
TO_2 = 0.2 * (0.96 - 0.6) + 0.3 + 0.5 * (0.37522 + 0.53803) / 2
FROM_2 = [0.5 * (0.53803 + 0.62923) / 2, 0.2 * (0.8 - 0.6) + 0.3]


def graph(**shape):
    return Graph(WORDS, Space(VECTORS, list), Shape(**shape))


def close(values):
    return pytest.approx(values, abs=1e-4)


@pytest.mark.parametrize(
    ("weights", "expected"),
    [
        ((1, 0, 0), [0.2, 0, 0.36]),
        ((0, 1, 0), [0, 0, 1]),
        ((0, 0, 1), [1.354305, 0, 0.456625]),
        ((0.2, 0.3, 0.5), [TO_0, 0, TO_2]),
    ],
    ids=["equation 2", "equation 3", "equation 4", "equation 1"],
)
def test_edge_weights(weights, expected):
    assert list(graph(weights=weights).edges(3)) == close(expected)


def test_depth_is_the_longest_way_back():
    assert list(graph().depths) == [1, 2, 3, 4]
    assert list(graph(weights=(0, 0, 1)).depths) == [1, 1, 2, 3]


def test_a_step_is_weighted_by_depth():
    odds = [TO_0 * 2**2, 0, TO_2 * 4**2]
    assert list(graph().probabilities(3)) == close([each / sum(odds) for each in odds])
    assert list(graph(bias=0).probabilities(3)) == close([TO_0 / (TO_0 + TO_2), 0, TO_2 / (TO_0 + TO_2)])


def test_walks_occur_as_often_as_equation_6_says():
    via_2 = TO_2 * 16 / (TO_0 * 4 + TO_2 * 16)
    then_1 = FROM_2[1] * 9 / (FROM_2[0] * 4 + FROM_2[1] * 9)
    expected = {(0,): 1 - via_2, (2, 0): via_2 * (1 - then_1), (2, 1, 0): via_2 * then_1}
    walker, rng, draws = graph(), random.Random(1), 20_000
    seen = Counter(tuple(walker.walk(3, rng)) for _ in range(draws))
    assert seen.keys() == expected.keys()
    for path, chance in expected.items():
        assert abs(seen[path] / draws - chance) < 4 * math.sqrt(chance * (1 - chance) / draws)


def test_a_walk_has_at_most_four_nodes_and_stops_on_going_over_100_back():
    text = [[f"only{n}"] for n in range(150)]
    text[10] = text[149] = ["shared"]
    vectors = np.eye(150, dtype=np.float32)
    published, bounded = (
        Graph(text, Space(vectors, list), Shape(bias=0, reach=reach)) for reach in (None, 100)
    )
    chain = (148, 147, 146, 145)
    assert {tuple(published.walk(149, random.Random(seed))) for seed in range(30)} == {(), chain}
    assert {tuple(bounded.walk(149, random.Random(seed))) for seed in range(30)} == {chain}


def test_only_the_top_ten_keywords_count():
    common = [f"w{n}" for n in range(12)]
    keywords = Graph([["rare", *common], common], np.eye(2, dtype=np.float32), Shape()).keywords[0]
    assert len(keywords) == 10 and "rare" in keywords


@pytest.mark.parametrize(
    ("text", "word"),
    [
        ("请每天清洗咖啡机", "清洗"),
        ("毎日フィルターを掃除します", "フィルター"),
        ("ล้างเครื่องกาแฟทุกวัน", "กาแฟ"),
        ("l’hélice tourne", "hélice"),
    ],
)
def test_words_are_found_in_any_script(text, word):
    assert word in words(text)


@pytest.mark.parametrize(
    ("language", "text", "word"),
    [
        ("zh", ["请清洗锅炉。", "今天下雨。", "锅炉很热。"], "锅炉"),
        ("ja", ["フィルターを外します。", "雨です。", "フィルターは熱い。"], "フィルター"),
        ("th", ["ล้างกาแฟทุกวัน", "ฝนตก", "กาแฟร้อนมาก"], "กาแฟ"),
    ],
)
def test_keywords_link_unspaced_segments(model, language, text, word):
    last = translate_segments(text, source_language=language, to="en", paper=True, weights="0,0,1", **model)[
        -1
    ]
    assert [(link.position, link.words) for link in last.trace.context] == [(0, (word,))]


def test_letter_vectors_tell_related_text_from_unrelated():
    space = by_characters(
        ["Empty the drip tray.", "The drip tray is empty.", "Quick zebras vex jumpy fowl.", ""]
    )
    cosines = space.cosines(slice(None), 0)
    assert cosines[1] > 0.5 > 0.15 > cosines[2]
    assert list(space.cosines_to("Empty the drip tray.")) == close(list(cosines))


@pytest.mark.parametrize(("language", "word"), [("en-GB", "tray"), ("de", "und"), ("no", "ikke")])
def test_commonness_is_wordfreqs(language, word):
    import wordfreq

    assert commonness(language)[word] == pytest.approx(wordfreq.zipf_frequency(word, language), abs=0.011)
    assert commonness("th") == {}
