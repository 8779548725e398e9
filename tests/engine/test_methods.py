"""What each method puts in front of the model."""

import re
from collections import defaultdict

import pytest

from benchmarks.simulator import RENDERED, Simulator, marked
from tests.builders import manual, tmx, translated, xliff
from threadline import Outcome, Segment, Status, ThreadlineError, translate_file, translate_segments
from threadline.results import Reason
from threadline_formats.text.segment import Kind

GERMAN = {"source_language": "en", "to": "de"}


def request_for(endpoint, text):
    [request] = [r for r in endpoint.requests if r.messages and text in r.asked and not r.is_for_terms]
    return request


def shown(request):
    """The source lines of the earlier turns."""
    turns = (m["content"] for m in request.messages[:-1] if m["role"] == "user")
    return [line.partition("] ")[2] for turn in turns for line in turn.split("\n")]


def test_the_paper_sends_one_segment_with_its_path_translated_and_in_order(endpoint, model):
    text = manual(30)
    results = translate_segments(text, paper=True, concurrency=8, **GERMAN, **model)
    assert len(endpoint.requests) == 30
    for position, result in enumerate(results):
        path = sorted(link.position for link in result.trace.context)
        request = request_for(endpoint, text[position])
        assert len(path) <= 4 and bool(path) == bool(position) and all(step < position for step in path)
        assert shown(request) == [text[step] for step in path]
        assert all(marked(text[step]) in request.prompt for step in path)
        assert request.asked == f"[{len(path) + 1}] {text[position]}"
        assert request.body["temperature"] == 0


def test_several_paths_keep_the_candidate_nearest_the_centroid(endpoint, model):
    replies = iter(
        ["Völlig anderes Zeug steht hier.", "Öffnen Sie den Deckel.", "Öffnen Sie den Deckel jetzt."]
    )
    endpoint.misbehave = lambda request, reply: f"[1] {next(replies)}"
    [result] = translate_segments(["Open the lid."], paper=True, paths=3, concurrency=1, **GERMAN, **model)
    assert len(endpoint.requests) == 3 and result.text.startswith("Öffnen")


def test_the_same_seed_gives_the_same_prompts_and_another_gives_other_paths(model, endpoint):
    def prompts(seed):
        endpoint.requests.clear()
        translate_segments(manual(200), seed=seed, concurrency=6, keep_days=0, **GERMAN, **model)
        return sorted(request.prompt for request in endpoint.requests)

    assert prompts(1) == prompts(1) != prompts(2)


def test_terms_stay_the_same_across_parallel_passages_with_a_model_that_forgets():
    def renderings(**options):
        with Simulator(forgetful=True) as forgetful:
            results = translate_segments(
                manual(300), concurrency=10, model="m", base_url=forgetful.url, **GERMAN, **options
            )
        found = defaultdict(set)
        for word, variant in RENDERED.findall(" ".join(result.text for result in results)):
            found[word].add(variant)
        return {len(found[word]) for word in ("gasket", "impeller", "solenoid")}

    assert renderings() == {1}
    assert min(renderings(method="sentence")) > 5


def test_each_term_is_asked_once_with_its_sense_and_common_words_stay_out(endpoint, model):
    translate_segments(manual(120), concurrency=4, **GERMAN, **model)
    asks = [request for request in endpoint.requests if request.is_for_terms]
    terms = [line.partition("] ")[2] for request in asks for line in request.asked.split("\n")]
    assert terms.count("gasket") == 1 and not {"the", "work", "days"} & set(terms)
    [request] = [request for request in asks if "] gasket" in request.asked]
    assert "the gasket" in request.messages[0]["content"].lower()


def test_every_passage_but_the_first_has_a_path_and_the_segment_before_it(model):
    results = translate_segments(manual(200), concurrency=4, passage_size=10, **GERMAN, **model)
    passages = {result.trace.passage: result.trace.context for result in results}
    assert max(last - first for first, last in passages) < 10
    for (first, _), context in list(passages.items())[1:]:
        assert first - 1 in [link.position for link in context]
        assert any(link.reason is Reason.PATH for link in context)
    lane_starts = [context for context in passages.values() if context and not context[0].translated]
    assert len(lane_starts) == 3


def test_passages_are_cut_at_headings_and_never_inside_a_sentence(model):
    segments = [Segment((text,)) for text in manual(16)]
    segments[9] = Segment(("Cleaning the pump",), kind=Kind.HEADING)
    results = translate_segments(segments, concurrency=1, passage_size=10, **GERMAN, **model)
    assert {result.trace.passage for result in results} == {(0, 8), (9, 15)}
    cues = [Segment((text,), kind=Kind.CUE, continues=n % 3 < 2) for n, text in enumerate(manual(30))]
    results = translate_segments(cues, concurrency=8, passage_size=4, **GERMAN, **model)
    assert {result.trace.passage for result in results} == {(n, n + 2) for n in range(0, 30, 3)}


def test_peoples_translations_are_context_and_drafts_never_are(endpoint, model):
    segments = [
        Segment(("Oil the sprocket.",), ("Ölen Sie das Kettenrad.",), Status.TRANSLATED),
        *(
            Segment((text.replace("sprocket", "chain"),), ("Geprüft.",), Status.TRANSLATED)
            for text in manual(150)
        ),
        Segment(("Turn the sprocket.",), ("Ein maschineller Entwurf.",), Status.DRAFT),
        Segment(("Replace the sprocket.",)),
    ]
    results = translate_segments(segments, **GERMAN, **model)
    assert endpoint.lines == ["Replace the sprocket."]
    assert all("Kettenrad" in r.prompt and "Entwurf" not in r.prompt for r in endpoint.requests)
    assert "Terms as in: 1 (sprocket)" in results[-1].note and "152 (" in results[-1].note


def test_notes_limits_and_glossary_terms_that_occur_reach_the_prompt(tmp_path, endpoint, model):
    path = xliff(tmp_path / "a.xlf", ["<source>Empty the drip tray, {user}.</source><note>A button.</note>"])
    path.write_text(path.read_text().replace('id="1"', 'id="1" maxwidth="12" size-unit="char"'))
    glossary = tmp_path / "terms.csv"
    glossary.write_text("en,de\ndrip tray,Abtropfschale\nboiler,Kessel\n")
    [result] = translate_file(path, glossary=glossary, instructions="Be brief.", **model).files[0].segments
    [request] = endpoint.requests
    for wanted in (
        "A button.",
        "At most 12 characters",
        "drip tray = Abtropfschale",
        "Be brief.",
        "<x1/> is {user}",
    ):
        assert wanted in request.messages[0]["content"]
    assert "Kessel" not in request.prompt and request.asked == "[1] Empty the drip tray, <x1/>."
    assert any("Abtropfschale" in flag for flag in result.flags) and any(
        "12" in flag for flag in result.flags
    )


def test_exact_matches_need_no_request_and_close_ones_are_repaired(tmp_path, endpoint, model):
    memory = tmx(
        tmp_path / "secret-client.tmx",
        [
            ("Open the lid.", "Öffnen Sie den Deckel."),
            ("Rinse the filter with warm water.", "Spülen Sie den Filter mit warmem Wasser."),
            ("Wait for 135 minutes.", "Warten Sie 247 Minuten."),
        ],
    )
    text = ["Open the lid.", "Rinse the filter with cold water.", "Wait for 135 minutes."]
    exact, fuzzy, unsound = translate_segments(text, tm=memory, **GERMAN, **model)
    assert (exact.outcome, exact.text) == (Outcome.EXACT, "Öffnen Sie den Deckel.")
    assert endpoint.lines == text[1:]
    assert fuzzy.outcome is unsound.outcome is Outcome.REPAIRED and 75 <= fuzzy.percent < 100
    assert "mit warmem Wasser" in request_for(endpoint, text[1]).messages[-2]["content"]
    assert f"{fuzzy.percent}%" in fuzzy.note and not re.search("warm|secret", fuzzy.note)


def test_a_sentence_memory_hits_inside_a_paragraph(tmp_path, endpoint, model):
    memory = tmx(tmp_path / "m.tmx", [("Open the lid.", "Öffnen Sie den Deckel.")])
    [result] = translate_segments(
        ["Unplug the machine first. Open the lid. Look inside."], tm=memory, **GERMAN, **model
    )
    assert (
        result.text
        == f"{marked('Unplug the machine first.')} Öffnen Sie den Deckel. {marked('Look inside.')}"
    )
    assert "Open the lid." not in endpoint.lines


def test_a_fuzzy_draft_is_repaired_once_and_its_match_value_and_text_stay_on_record(
    tmp_path, endpoint, model
):
    unit = translated(
        "Rinse the big filter.",
        "Den Filter spülen.",
        'state="needs-review-translation" state-qualifier="fuzzy-match"',
    )
    unit += '<alt-trans match-quality="82%"><source>Rinse the filter.</source>'
    unit += "<target>Den Filter spülen.</target></alt-trans>"
    output = translate_file(xliff(tmp_path / "a.xlf", [unit]), **model).files[0].output
    assert "Den Filter spülen." in endpoint.requests[0].prompt
    assert all(
        kept in output.read_text("utf-8") for kept in ("82", "Den Filter spülen.", marked("Rinse the big"))
    )
    translate_file(output, tmp_path / "again.xlf", **model)
    assert len(endpoint.requests) == 1


def test_repeats_share_a_translation_but_short_strings_do_not(endpoint, model):
    text = [
        "Close the lid with care.",
        "Open",
        "Shops and hours are listed.",
        "Open",
        "Close the lid with care.",
    ]
    results = translate_segments(text, **GERMAN, **model)
    assert endpoint.lines == text[:4]
    assert (results[4].outcome, results[4].note) == (Outcome.REPEAT, "Repeats 1.")


def test_a_long_paragraph_goes_in_pieces_and_comes_back_whole(endpoint, model):
    paragraph = " " + " ".join(manual(60)) + "\n"
    [result] = translate_segments([paragraph], context_window=1024, **GERMAN, **model)
    assert result.text == marked(paragraph) and len(endpoint.lines) > 3
    assert max(len(request.prompt) for request in endpoint.requests) < 4 * 1024


@pytest.mark.parametrize(("method", "expected"), [("sentence", []), ("window", [2, 3, 4, 5])])
def test_simple_baselines(endpoint, model, method, expected):
    text = manual(7)
    translate_segments(text, method=method, paper=True, **GERMAN, **model)
    assert shown(request_for(endpoint, text[6])) == [text[n] for n in expected]


@pytest.mark.parametrize("embedder", [None, "letters-served"])
def test_the_semantic_baseline_finds_the_similar_segment(endpoint, model, embedder):
    text = ["Cats purr softly at night.", *manual(5), "Cats purr loudly at night."]
    served = {"embedder": embedder, "embedder_url": endpoint.url} if embedder else {}
    translate_segments(text, method="semantic", paper=True, context_size=1, **served, **GERMAN, **model)
    assert shown(request_for(endpoint, text[-1])) == [text[0]]
    assert any(request.path.endswith("/embeddings") for request in endpoint.requests) == bool(embedder)


@pytest.fixture
def datastore(tmp_path):
    pairs = [(text, f"Satz {n}") for n, text in enumerate(manual(20))]
    return tmx(tmp_path / "m.tmx", [*pairs, ("Bees gather nectar from flowers.", "Bienen sammeln Nektar.")])


@pytest.mark.parametrize("method", ["bm25", "similar"])
def test_few_shot_baselines_put_the_nearest_example_last(endpoint, model, datastore, method):
    translate_segments(
        ["The nectar draws the bees."], method=method, paper=True, tm=datastore, **GERMAN, **model
    )
    assert shown(endpoint.requests[0])[2:] == ["Bees gather nectar from flowers."]


def test_random_examples_follow_the_seed(endpoint, model, datastore):
    for seed in (1, 1, 2):
        translate_segments(
            ["Hello there."], method="random", seed=seed, keep_days=0, tm=datastore, **GERMAN, **model
        )
    first, again, other = map(shown, endpoint.requests)
    assert len(first) == 3 and first == again != other


def test_caps_summary_picks_its_examples(endpoint, model, datastore):
    endpoint.misbehave = lambda request, reply: (
        "About bees and nectar." if "Summarise" in request.prompt else None
    )
    options = {
        "method": "cap",
        "paper": True,
        "cap_context": "fixed",
        "embedder": "characters",
        "tm": datastore,
    }
    text = [f"Line {word} of it." for word in ("one", "two", "three", "four", "five", "six")]
    results = translate_segments(text, **options, **GERMAN, **model)
    assert " ".join(text[1:3] + text[4:]) in [request.asked for request in endpoint.requests]
    [request] = [r for r in endpoint.requests if r.asked == f"[4] {text[3]}"]
    assert shown(request)[-1] == "Bees gather nectar from flowers."
    assert results[3].trace.summary == "About bees and nectar."


def test_without_a_memory_cap_draws_on_the_documents_own_translations(endpoint, model):
    text = manual(5)
    translate_segments(
        text, method="cap", paper=True, cap_context="fixed", embedder="characters", **GERMAN, **model
    )
    [request] = [r for r in endpoint.requests if r.asked == f"[4] {text[4]}"]
    assert set(shown(request)) < set(text[:4])


@pytest.mark.model
def test_cap_by_default_sends_what_a_real_model_attends_to(endpoint, model, datastore):
    options = {"method": "cap", "attention_model": "HuggingFaceTB/SmolLM2-135M-Instruct", "passage_size": 3}
    last = translate_segments(manual(12, seed=5), tm=datastore, concurrency=1, **options, **GERMAN, **model)[
        -1
    ]
    assert any(link.reason is Reason.ATTENTION for link in last.trace.context)
    assert last.trace.summary and sum(example.percent is None for example in last.trace.examples) == 3


def test_an_unknown_option_is_named(model):
    with pytest.raises(ThreadlineError, match="no option 'glosary'"):
        translate_segments(["Hello."], glosary="x.csv", **GERMAN, **model)


def test_an_open_repeat_takes_the_persons_translation(endpoint, model):
    confirmed = Segment(("Close the door when you leave.",), ("Tür zu, bitte.",), Status.TRANSLATED)
    _, repeat = translate_segments([confirmed, "Close the door when you leave."], **GERMAN, **model)
    assert (repeat.text, repeat.note) == ("Tür zu, bitte.", "Repeats 1.") and not endpoint.requests


def test_retranslating_a_machine_draft_starts_from_the_match_and_not_the_draft(tmp_path, endpoint, model):
    memory = tmx(tmp_path / "m.tmx", [("Rinse the filter with warm water.", "Warm spülen.")])
    draft = Segment(("Rinse the filter with cold water.",), ("Alter Entwurf.",), Status.DRAFT)
    translate_segments([draft], tm=memory, retranslate=True, **GERMAN, **model)
    assert "Warm spülen." in endpoint.requests[0].prompt and "Entwurf" not in endpoint.requests[0].prompt
