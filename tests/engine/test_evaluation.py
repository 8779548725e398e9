import json

import pytest

from benchmarks.simulator import error, marked
from threadline.evaluation.testset import read_corpus
from threadline.evaluation.variants import with_variant
from threadline.options import Options
from threadline_formats.text.segment import Code, Role, plain

BEES = ["Open the hive at noon.", "Lift the frames out of the hive.", "Close the hive before the rain."]
TOKENS = ("prompt_tokens", "output_tokens")
BOATS = ["Moor the dinghy at the jetty.", "Bail the dinghy after a storm."]


def record(sources, references=None, **more):
    return {"source": sources, "reference": references or [marked(text) for text in sources], **more}


@pytest.fixture
def jsonl(tmp_path):
    def write(*records, name="en-de.jsonl"):
        (tmp_path / name).write_text("".join(json.dumps(each) + "\n" for each in records))
        return tmp_path / name

    return write


@pytest.fixture
def tmx(tmp_path):
    def write(pairs):
        variant = '<tuv xml:lang="{}"><seg>{}</seg></tuv>'.format
        units = "".join(
            f"<tu>{variant('en', source)}{variant('de', target)}</tu>" for source, target in pairs
        )
        path = tmp_path / "memory.tmx"
        path.write_text(f'<tmx version="1.4"><header srclang="en"/><body>{units}</body></tmx>', "utf-8")
        return path

    return write


@pytest.fixture
def evaluate(cli, endpoint):
    return lambda *words: cli("evaluate", "--model", "simulated", "--base-url", endpoint.url, *words)


@pytest.fixture
def rows(evaluate):
    def run(*words):
        result = evaluate(*words, "--json")
        assert result.exit_code == 0, result.stderr
        return {row["method"]: row for row in json.loads(result.stdout)["rows"]}

    return run


def sent(endpoint):
    return "\n".join(request.prompt for request in endpoint.requests)


def test_each_method_pays_for_itself_whatever_ran_before(jsonl, rows, endpoint):
    file = jsonl(record(BEES), record(BOATS), record(BEES))
    first = rows(file, "--methods", "sentence:paper,graph,graph:paper")
    costs = [row["cost"] for row in first.values()]

    assert [row["scores"]["d-BLEU"]["value"] for row in first.values()] == pytest.approx([100] * 3)
    assert sum(cost["requests"] - cost["reused_requests"] for cost in costs) == len(endpoint.requests)
    endpoint.requests.clear()
    alone = rows(file, "--methods", "graph:paper", "--model", "another")["graph:paper"]["cost"]
    assert (alone["requests"], alone["reused_requests"], len(endpoint.requests)) == (8, 0, 8)
    assert costs[2]["reused_requests"] == 3  # a document's first segment has no context
    assert [costs[2][name] for name in TOKENS] == [alone[name] for name in TOKENS]


def test_a_local_only_project_inside_a_folder_forbids_a_remote_model(jsonl, cli, tmp_path):
    (tmp_path / "client").mkdir()
    (tmp_path / "client/threadline.toml").write_text("local-only = true")
    jsonl(record(BEES), name="client/en-de.jsonl")
    result = cli("evaluate", tmp_path, "--model", "openai:any")
    assert (result.exit_code, "local-only" in result.stderr) == (2, True)


def test_documents_are_not_each_others_context(jsonl, rows, endpoint):
    rows(jsonl(record(BEES), record(BOATS)), "--methods", "window:paper,graph,graph:paper,bm25:paper")
    topics = {("hive" in request.prompt, "dinghy" in request.prompt) for request in endpoint.requests}
    assert topics - {(False, False)} == {(True, False), (False, True)}


@pytest.mark.parametrize("method", ["graph", "bm25", "random", "similar"])
def test_test_pairs_stay_out_of_the_memory(method, jsonl, tmx, rows, endpoint):
    paragraph = " ".join(BOATS)
    leaks = [(source, f"Geheim {source}") for source in (BEES[0], paragraph, *BOATS)]
    memory = tmx([*leaks, ("Open the hive at dusk.", "Öffne die Beute am Abend.")])

    rows(jsonl(record([BEES[0], paragraph])), "--methods", method, "--tm", memory)

    assert "Geheim" not in sent(endpoint)
    assert "Öffne die Beute am Abend." in sent(endpoint)


def test_the_rest_of_a_limited_file_can_be_its_memory(jsonl, rows, endpoint):
    file = jsonl(record(BEES[:1], ["Geheim."]), record(["Open the hive at dusk."], ["Am Abend."]))
    rows(file, "--methods", "graph", "--limit", 1, "--tm", file)

    assert endpoint.lines == BEES[:1]
    assert "Am Abend." in sent(endpoint)
    assert "Geheim" not in sent(endpoint)


def test_xliff_hides_its_targets_and_scores_only_finished_ones(tmp_path, rows, endpoint):
    match = f'<alt-trans match-quality="95"><source>{BEES[0]}</source><target>Geheim</target></alt-trans>'
    file = tmp_path / "manual.xlf"
    file.write_text(
        '<xliff version="1.2" xmlns="urn:oasis:names:tc:xliff:document:1.2">'
        '<file original="a" datatype="plaintext" source-language="en" target-language="de"><body>'
        f'<trans-unit id="1" approved="yes"><source>{BEES[0]}</source><target state="final">Geheim</target>'
        f"<note>Geheim</note>{match}</trans-unit>"
        f'<trans-unit id="2"><source>{BEES[1]}</source></trans-unit></body></file></xliff>'
    )
    row = rows(file, "--methods", "graph")["graph"]

    assert endpoint.lines == BEES[:1]
    assert "Geheim" not in sent(endpoint)
    assert row["scores"]["d-BLEU"]["value"] == 0


@pytest.mark.parametrize("direction", [{"swap": True}, {"target": "en"}, {"source": "de", "target": "en-GB"}])
def test_either_direction_of_a_file_can_be_tested(direction, jsonl, tmx):
    files = [jsonl(record(["Hive"], ["Beute"], terms={"hive": "Beute"})), tmx([("Hive", "Beute")])]
    for file in files:
        corpus = read_corpus([file], **direction)
        [pair] = corpus.pairs
        assert (corpus.source_language, corpus.target_language[:2]) == ("de", "en")
        assert (pair.segment.source, pair.reference) == (("Beute",), ("Hive",))
    assert read_corpus(files[:1], **direction).samples[0].terms[0].targets == ("hive",)


def test_inline_tags_become_codes_that_both_sides_share(jsonl):
    file = jsonl(record(["<b>Save &amp; go</b> or <i>press</i> <Enter>"], ["<i>Drücke</i> oder <b>los</b>"]))
    [pair] = read_corpus([file]).pairs

    assert plain(pair.segment.source) == "Save & go or press <Enter>"
    assert pair.reference[:3] == (Code(2, Role.OPEN), "Drücke", Code(2, Role.CLOSE))


def test_a_documents_terms_join_the_glossary_for_it_alone(jsonl, rows, endpoint, tmp_path):
    glossary = tmp_path / "terms.csv"
    glossary.write_text(f"en,de\nnoon,{marked('noon')}\n", "utf-8")
    file = jsonl(record(BEES[:1], terms={"hive": ["Beute", "Stock"]}), record(BEES[2:]))

    row = rows(file, "--methods", "graph", "--glossary", glossary)["graph"]

    assert row["scores"]["glossary"]["value"] == 50
    assert {BEES[0] in request.prompt for request in endpoint.requests if "Beute" in request.prompt} == {True}


def test_labelled_zero_pronouns_are_scored(jsonl, rows, endpoint):
    endpoint.reply = lambda request, translate: "[1] He left early."
    labels = [{"sentence": 0, "pronoun": pronoun, "form": "S"} for pronoun in "他她"]
    file = jsonl(record(["早就走了"], ["He and she left."], zero_pronouns=labels), name="zh-en.dev.jsonl")

    assert rows(file, "--methods", "sentence")["sentence"]["scores"]["pronoun recall"]["value"] == 50


def test_a_failed_segment_is_counted_and_earns_nothing(jsonl, rows, endpoint):
    endpoint.misbehave = lambda request, reply: "" if "frames" in request.asked else None
    row = rows(jsonl(record(BEES)), "--methods", "sentence:paper")["sentence:paper"]

    assert row["failed"] == 1
    assert 50 < row["scores"]["chrF"]["value"] < 80


def test_a_broken_off_method_pays_for_no_request_twice(jsonl, evaluate, rows, endpoint):
    words = jsonl(record(BEES + BOATS)), "--methods", "window:paper"
    endpoint.misbehave = lambda request, reply: error(401, "invalid_api_key") if request.number > 3 else None
    assert evaluate(*words).exit_code == 2
    endpoint.misbehave = lambda request, reply: None
    endpoint.requests.clear()

    row = rows(*words)["window:paper"]

    assert (row["cost"]["requests"], row["cost"]["reused_requests"], len(endpoint.requests)) == (5, 3, 2)
    assert row["scores"]["chrF"]["value"] == pytest.approx(100)


def test_a_broken_off_run_goes_on_from_the_last_finished_method(jsonl, evaluate, rows, endpoint, tmp_path):
    words = jsonl(record(BEES), record(BOATS)), "--methods", "sentence:paper,window:paper", "--save", tmp_path
    endpoint.misbehave = lambda request, reply: error(401, "invalid_api_key") if request.number > 6 else None
    broken = evaluate(*words)
    assert (broken.exit_code, "key" in broken.stderr) == (2, True)
    endpoint.misbehave = lambda request, reply: None
    endpoint.requests.clear()

    finished = rows(*words)

    assert [row["cost"]["requests"] for row in finished.values()] == [5, 5]
    assert rows(*words) == finished
    assert len(endpoint.requests) == 5 - finished["window:paper"]["cost"]["reused_requests"]
    [saved] = tmp_path.glob("window-paper.*.json")
    assert json.loads(saved.read_bytes())["translations"][1] == [marked(text) for text in BOATS]
    saved.write_text("{}")
    assert "damaged" in evaluate(*words).stderr


@pytest.mark.parametrize(
    "change", [("--limit", 2), ("--seed", 5), ("--instructions", "Be brief"), ("--swap",)]
)
def test_a_run_saved_under_other_conditions_is_not_used(change, jsonl, rows, tmp_path):
    words = jsonl(record(BEES)), "--methods", "graph", "--save", tmp_path / "runs"
    rows(*words)
    rows(*words, *change)
    assert len(list((tmp_path / "runs").iterdir())) == 2


def test_the_table_shows_intervals_and_differences_from_the_first_method(jsonl, evaluate, endpoint):
    endpoint.misbehave = lambda request, reply: None if "Open" in request.prompt else "[1] Beute zu."
    file = jsonl(*(record([f"Open hive {n}.", f"Close hive {n}."]) for n in range(20)))

    table = evaluate(file, "--methods", "sentence:paper,window:paper").stdout

    scores, differences = (part.splitlines() for part in table.split("\n\n")[1:3])
    assert "40 segments in 20 documents" in table
    assert "resamples of documents" in table
    assert scores[3].endswith("| 100.0 [100.0, 100.0] |")
    assert differences[0].startswith("| Minus sentence:paper |")
    assert differences[2].endswith("| +100.0 [+100.0, +100.0] |")


def test_a_variant_carries_its_own_settings():
    base = Options(paths=3, paper=True)
    assert with_variant(base, "graph:paper:weights=0/0.3/0.5") == Options(
        paths=3, paper=True, weights=(0, 0.3, 0.5)
    )
    assert with_variant(base, "cap:cap-pooling=mean") == Options(method="cap", cap_pooling="mean")


@pytest.mark.parametrize(
    ("name", "line", "words", "message"),
    [
        ("en-de.jsonl", record(BEES), ("--methods", "graph,grap"), "'grap' is not a method"),
        ("en-de.jsonl", record(BEES), ("--methods", "graph:bias=high"), "is not a setting"),
        ("en-de.jsonl", record(BEES), ("--methods", ","), "at least one method"),
        ("en-de.jsonl", record(BEES), ("--to", "fr"), "translates en into de"),
        ("en-de.jsonl", record(BEES), ("--to", "de,fr"), "one target language"),
        ("en-de.jsonl", record(BEES, BOATS), (), "line 1: its segments do not pair up"),
        ("en-de.jsonl", {"source": BEES}, (), "'reference' is missing"),
        ("en-de.jsonl", record([7], ["x"]), (), "line 1"),
        ("en-de.jsonl", record(BEES[:1], [" "]), (), "no segment has a finished translation"),
        ("bees.jsonl", record(BEES), (), "--from and --to"),
        ("bees.srt", record(BEES), (), "not a bilingual file"),
    ],
)
def test_bad_input_is_refused_before_anything_is_sent(name, line, words, message, jsonl, evaluate, endpoint):
    result = evaluate(jsonl(line, name=name), *words)

    assert (result.exit_code, endpoint.requests) == (2, [])
    assert message in result.stderr
