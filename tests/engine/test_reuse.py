"""What shares a translation, what is cut into pieces, and how the pieces are joined."""

import pytest

from benchmarks.simulator import marked
from tests.builders import manual, tmx, translated, xliff
from threadline import Outcome, Segment, translate_file, translate_segments
from threadline.cache.folders import cache_folder
from threadline.memory import memory as memories
from threadline_formats.text.segment import Kind

GERMAN = {"source_language": "en", "to": "de"}


@pytest.mark.parametrize(
    ("language", "leaning"),
    [
        ("en", "It must be dry."),
        ("fr", "Nettoyez-le avec soin."),
        ("de", "Er muss trocken sein."),
        ("zh", "它必须干燥。"),
        ("fi", "Sen on oltava kuiva."),
    ],
)
def test_a_sentence_that_leans_on_its_context_repeats_only_after_the_same_sentence(
    endpoint, model, language, leaning
):
    text = ["Filter A.", leaning, "Cartridge B.", leaning, "Filter A.", leaning]
    results = translate_segments(text, source_language=language, to="es", **model)
    assert [result.trace.repeats for result in results[1::2]] == [None, None, 1]


def test_a_leaning_sentence_does_not_take_a_persons_translation_from_elsewhere(tmp_path, endpoint, model):
    units = [
        translated("Take the filter.", "Filter."),
        translated("It must be dry.", "Er muss trocken sein."),
    ]
    translate_file(xliff(tmp_path / "a.xlf", [*units, "Take the cartridge.", "It must be dry."]), **model)
    assert "It must be dry." in endpoint.lines


def test_a_heading_and_a_step_with_the_same_words_are_no_repeat(endpoint, model):
    kinds = (Kind.HEADING, Kind.ITEM, Kind.HEADING)
    results = translate_segments([Segment(("Clean the pump",), kind=k) for k in kinds], **GERMAN, **model)
    assert [result.outcome for result in results] == [Outcome.MACHINE, Outcome.MACHINE, Outcome.REPEAT]


def test_a_long_thai_paragraph_goes_in_pieces(endpoint, model):
    paragraph = " ".join(f"กรุณาถอดปลั๊กเครื่องก่อนทำความสะอาดขั้นตอนที่{n}ทุกครั้ง" for n in range(60))
    [result] = translate_segments([paragraph], source_language="th", to="en", **model)
    assert max(map(len, endpoint.lines)) < 200
    assert result.text.split() == marked(paragraph).split()


@pytest.mark.parametrize(("language", "gap"), [("zh", ""), ("yue", ""), ("ja", ""), ("ko", " "), ("de", " ")])
def test_sentences_are_joined_as_the_target_language_wants(model, language, gap):
    sentences = manual(8)
    [result] = translate_segments(
        [" ".join(sentences)], source_language="en", to=language, context_window=512, **model
    )
    assert (result.text.count(". ") == 7) == bool(gap)
    assert result.text.replace(". ", ".") == "".join(map(marked, sentences))


def test_a_sentence_repeated_throughout_memory_and_document_is_scored_once(tmp_path, model, monkeypatch):
    pairs = [
        pair
        for n in range(100)
        for pair in ((f"Step {n} of all.", f"Schritt {n}."), ("Check the seal.", f"Prüfung {'x' * n}."))
    ]
    scored, score = [], memories.as_match
    monkeypatch.setattr(memories, "as_match", lambda *given: scored.append(given[0]) or score(*given))
    results = translate_segments(
        [source for source, _ in pairs], tm=tmx(tmp_path / "m.tmx", pairs), **GERMAN, **model
    )
    assert [result.text for result in results[:40]] == [target for _, target in pairs[:40]]
    assert scored.count(("Check the seal.",)) < 300


@pytest.mark.parametrize("name", ["facts.json", "units", "meta.json", "*.term", "*.idx", "*.fast"])
@pytest.mark.parametrize(
    "damage",
    [
        lambda data: b"{}",
        lambda data: data[: len(data) // 2],
        lambda data: data[:8] + bytes(b ^ 85 for b in data[8:40]) + data[40:],
    ],
)
def test_a_damaged_index_is_built_again(tmp_path, model, name, damage):
    memory = tmx(tmp_path / "m.tmx", [(text, f"Satz {text[-4:]}") for text in manual(5)])
    first = translate_segments(manual(6), tm=memory, **GERMAN, **model)
    for file in cache_folder().glob(f"memories/*/{name}"):
        file.write_bytes(damage(file.read_bytes()))
    assert translate_segments(manual(6), tm=memory, **GERMAN, **model) == first


def test_the_encoding_reaches_a_glossary(tmp_path, endpoint, model):
    (tmp_path / "g.csv").write_bytes("en,cs\nscrew,šroub\n".encode("cp1250"))
    translate_segments(
        ["Turn the screw."],
        glossary=tmp_path / "g.csv",
        encoding="cp1250",
        source_language="en",
        to="cs",
        **model,
    )
    assert "šroub" in endpoint.requests[0].prompt


def test_an_estimates_duration_follows_the_text_and_the_slots(tmp_path, model):
    def seconds(count, slots):
        path = xliff(tmp_path / "a.xlf", manual(count))
        return translate_file(path, dry_run=True, concurrency=slots, **model).figures.seconds

    assert 7 < seconds(1000, 1) / seconds(100, 1) < 12
    assert 3 < seconds(1000, 1) / seconds(1000, 4) < 4.2


def test_passages_are_cut_where_neighbours_share_no_words(model):
    topics = [f"Descale the boiler gasket on day {n}." for n in range(9)] + [
        f"Invoice each tenant quarterly from year {n}." for n in range(7)
    ]
    results = translate_segments(topics, concurrency=1, passage_size=10, **GERMAN, **model)
    assert {result.trace.passage for result in results} == {(0, 8), (9, 15)}
