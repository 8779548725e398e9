"""What the default method shows the model: neighbours, examples, terms and remarks."""

import re

import pytest

from benchmarks.simulator import marked
from tests.builders import manual, tmx, translated, xliff
from threadline import Outcome, Segment, Status, translate_file, translate_segments
from threadline.job.engine import Engine
from threadline.options import METHODS as NAMES
from threadline.options import Options
from threadline.planning.methods import METHODS
from threadline.segments.nodes import SourceDocument
from threadline_formats.text.segment import Kind

GERMAN = {"source_language": "en", "to": "de"}


def finished(source, target):
    return Segment((source,), (target,), Status.TRANSLATED)


def request_for(endpoint, text):
    [request] = [r for r in endpoint.requests if r.messages and text in r.asked and not r.is_for_terms]
    return request


def numbered(request, *roles):
    lines = (line for m in request.messages if m["role"] in roles for line in m["content"].split("\n"))
    return {match[2]: int(match[1]) for line in lines if (match := re.match(r"\[(\d+)\] (.*)", line))}


def terms_of(text):
    with Engine(Options(model="openai:any")) as engine:
        job = engine.job([SourceDocument([Segment((line,)) for line in text])], "en", "de")
        return {term.source for term in job.terms(translate=False)}


@pytest.mark.parametrize("how", ["finished", "exact", "previous"])
def test_every_open_segment_follows_its_translated_neighbour(tmp_path, endpoint, model, how):
    text = manual(24)
    done = {source: f"Dieser ganze Satz steht schon fest: {source[-10:]}" for source in text[::3]}
    units, options = text, {"passage_size": 40}
    if how == "finished":
        units = [translated(source, done[source]) if source in done else source for source in text]
    elif how == "exact":
        options["tm"] = tmx(tmp_path / "m.tmx", done.items())
    else:
        options["previous"] = xliff(tmp_path / "old.xlf", [translated(*pair) for pair in done.items()])
    translate_file(xliff(tmp_path / "a.xlf", units), **options, **model)
    for before, after in zip(text[::3], text[1::3], strict=True):
        request = request_for(endpoint, after)
        assert numbered(request, "assistant")[done[before]] == numbered(request, "user")[after] - 1


def test_a_repeat_inside_a_passage_keeps_its_place_among_the_numbers(endpoint, model):
    text = ["Switch the machine off.", "Open the door.", "Switch the machine off.", "Wipe the shelf."]
    translate_segments(text, **GERMAN, **model)
    [request] = endpoint.requests
    assert request.asked == f"[1] {text[0]}\n[2] {text[1]}\n[4] {text[3]}"
    assert numbered(request, "system") == {text[2]: 3}


def test_a_passage_that_is_split_keeps_each_lines_neighbour(endpoint, model):
    text = ["Switch the machine off.", "Open the door.", "Switch the machine off.", "Wipe the shelf."]
    endpoint.misbehave = lambda request, reply: "" if "\n" in request.asked else None
    translate_segments(text, **GERMAN, **model)
    assert text[2] in endpoint.requests[-1].prompt
    assert endpoint.requests[-1].asked.endswith(text[3])


MEMORY = [
    ("The nozzle is made of brass.", "Die Düse ist aus Messing."),
    ("The nozzle is made of steel.", "Die Düse ist aus Stahl."),
    ("Buy lacquer in spring.", "Kaufen Sie Lack im Frühling."),
    ("Never soak a gasket.", "Weichen Sie nie eine Dichtung ein."),
    ("Our solvent smells.", "Unser Lösemittel riecht."),
    ("A grommet is round.", "Eine Tülle ist rund."),
    ("It is what it is.", "Es ist, wie es ist."),
]
LINE = "Wipe the lacquer off the nozzle and the gasket with solvent, but spare the grommet."


@pytest.mark.parametrize("home", ["memory", "document"])
def test_examples_cover_the_rare_words_with_no_floor_and_no_duplicates(tmp_path, endpoint, model, home):
    if home == "memory":
        result = translate_segments([LINE], tm=tmx(tmp_path / "m.tmx", MEMORY), **GERMAN, **model)[-1]
        assert "Examples from the memory: 5." in result.note
    else:
        segments = [*(finished(*pair) for pair in MEMORY), LINE]
        result = translate_segments(segments, **GERMAN, **model)[-1]
        assert "4 (gasket)" in result.note
    shown = numbered(request_for(endpoint, LINE), "assistant")
    counts = [
        sum(word in line for line in shown) for word in ("Düse", "Lack", "Dichtung", "Lösemittel", "Tülle")
    ]
    assert counts == [1] * 5


def test_wording_from_another_clients_memory_of_the_same_name_is_not_resumed(tmp_path, endpoint, model):
    for client, pairs in (("a", MEMORY[:1]), ("b", MEMORY[2:3]), ("b", MEMORY[2:])):
        (tmp_path / client).mkdir(exist_ok=True)
        translate_segments([LINE], tm=tmx(tmp_path / client / "m.tmx", pairs), **GERMAN, **model)
    assert endpoint.lines == [LINE] * 2


def test_adding_a_memory_translates_again(tmp_path, endpoint, model):
    for memory in (None, tmx(tmp_path / "m.tmx", MEMORY)):
        translate_segments([LINE], tm=memory, **GERMAN, **model)
    assert endpoint.lines == [LINE] * 2


@pytest.mark.parametrize("method", ["window", "graph"])
@pytest.mark.parametrize(
    ("examples", "is_sent"),
    [("coverage", True), ("bm25", True), ("similar", True), ("matches", False), ("none", False)],
)
def test_any_context_combines_with_any_examples(tmp_path, endpoint, model, method, examples, is_sent):
    options = {
        "method": method,
        "examples": examples,
        "passage_size": 1,
        "tm": tmx(tmp_path / "m.tmx", MEMORY[3:4]),
    }
    translate_segments(["Unplug the pump.", LINE], **options, **GERMAN, **model)
    prompt = request_for(endpoint, LINE).prompt
    assert marked("Unplug the pump.") in prompt
    assert ("Dichtung" in prompt) == is_sent


def test_the_options_name_every_method():
    assert tuple(METHODS) == NAMES


def test_the_term_sheet_holds_names_and_terms_and_no_verbs():
    text = [
        "He threw the spray gun at Kelly, who hadn't expected a quarrel involving tools.",
        "Kelly threw a spray gun back, as she hadn't a plan involving the casing.",
        "Grease the casing of the spray booth carefully.",
        "Close the door carefully.",
        *["We all went home at the end of the day and had a good time."] * 150,
    ]
    assert terms_of(text) == {"spray gun", "spray", "Kelly", "casing"}


@pytest.mark.parametrize(("answer", "hints"), [("Dichtung", (("gasket", "Dichtung"),)), ("Packung", ())])
def test_a_terms_rendering_must_be_the_memorys(tmp_path, endpoint, model, answer, hints):
    endpoint.misbehave = lambda request, reply: (
        reply.replace(marked("gasket"), answer) if request.is_for_terms else None
    )
    text = ["Take the gasket out today.", "Put a new gasket in."]
    results = translate_segments(text, tm=tmx(tmp_path / "m.tmx", MEMORY), **GERMAN, **model)
    assert "nie eine Dichtung" in next(
        request.prompt for request in endpoint.requests if request.is_for_terms
    )
    assert results[1].trace.hints == hints


def test_the_model_is_told_what_each_line_is(endpoint, model):
    segments = [
        Segment(("Cleaning",), kind=Kind.HEADING),
        Segment(("Open the lid",), kind=Kind.ITEM),
        Segment(("Rinse the tank",), kind=Kind.ITEM),
        Segment(("High",), kind=Kind.CELL, caption="Pressure"),
        Segment(("&Save",), kind=Kind.CONTROL, caption="menu.save"),
        "%s sent you %s",
    ]
    translate_segments(segments, **GERMAN, **model)
    assert endpoint.requests[0].messages[0]["content"].partition("Notes:\n")[2].split("\n") == [
        "[1] Heading.",
        "[2][3] Step or list item.",
        "[4] Table cell under “Pressure”.",
        "[5] Button, menu or label.",
        "[5] Key: menu.save",
        "[5] & marks the shortcut letter; put one before a letter of the translation.",
        "[6] <x1/> is %s, <x2/> is %s",
        "[6] Word it so that <x1/> comes before <x2/>.",
    ]


def test_only_a_tight_cue_gets_a_budget(endpoint, model):
    cues = [Segment((text,), kind=Kind.CUE, seconds=1.2) for text in ("Go.", "We have to leave right away.")]
    translate_segments(cues, **GERMAN, **model)
    assert endpoint.requests[0].messages[0]["content"].endswith("Notes:\n[2] At most 30 characters.")


def test_an_unchanged_sentence_that_leans_on_a_changed_one_is_flagged(tmp_path, model):
    old = [
        ("Take the filter.", "Filter nehmen."),
        ("It must be dry.", "Er muss trocken sein."),
        ("Close the lid.", "Deckel zu."),
        ("It must click.", "Er muss klicken."),
    ]
    previous = xliff(tmp_path / "old.xlf", [translated(*pair) for pair in old])
    text = ["Take the cartridge.", *(source for source, _ in old[1:])]
    results = translate_segments(text, previous=previous, **GERMAN, **model)[1:]
    assert {result.outcome for result in results} == {Outcome.PREVIOUS}
    assert [(bool(r.flags), r.is_reviewed) for r in results] == [(True, False), (False, True), (False, True)]


@pytest.mark.parametrize(
    ("answer", "hints"),
    [
        ("period = Periode", (("period", "Periode"),)),
        ("period = Zeitraum", ()),
        ("period = period", ()),
        ("period = ?", ()),
    ],
)
def test_a_common_words_rendering_is_read_off_a_finished_segment(endpoint, model, answer, hints):
    endpoint.misbehave = lambda request, reply: f"[1] {answer}" if request.is_for_terms else None
    segments = [
        finished("Choose a period.", "Welche Periode?"),
        finished("Done.", "Fertig."),
        "Close the period.",
    ]
    assert translate_segments(segments, **GERMAN, **model)[-1].trace.hints == hints
    assert "German: Welche Periode?" in endpoint.requests[0].asked
