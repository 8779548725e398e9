"""The command line, the Python API, the page and the server follow one set of rules."""

import gc
import threading

import pytest

from benchmarks.simulator import marked
from tests.builders import targets, tmx, xliff
from tests.page.client import Client
from tests.plugin.serving import eventually, prompts_for, write_memory
from threadline import translate_file
from threadline.memory.index import UnitIndex
from threadline.models import embedders
from threadline_plugin.server import running

TEXT = [
    "Open the lid.",
    "Unplug the machine first. Open the lid. Look inside.",
    "Rinse the filter with cold water.",
    "Take out the filter.",
    "It must be dry.",
    "Take out the cartridge.",
    "It must be dry.",
    "Take out the filter.",
    "42",
]
OUTCOMES = ["exact", "machine", "repaired", "machine", "machine", "machine", "machine", "repeat", "copied"]


def test_one_input_gives_the_same_result_through_every_interface(
    tmp_path, endpoint, model, translate, serve, monkeypatch
):
    pairs = [("Open the lid.", "Deckel öffnen."), ("Rinse the filter with warm water.", "Warm spülen.")]
    path, memory = xliff(tmp_path / "a.xlf", TEXT), tmx(tmp_path / "m.tmx", pairs)
    texts, outcomes, asked = {}, {}, {}

    def note_requests(interface):
        asked[interface], endpoint.requests = sorted(endpoint.lines), []

    monkeypatch.setenv("THREADLINE_KEEP_DAYS", "0")
    translate(path, "--tm", memory)
    texts["command"] = targets(tmp_path / "a.de.xlf")
    note_requests("command")

    results = translate_file(path, tmp_path / "api.xlf", tm=memory, keep_days=0, **model).files[0].segments
    texts["api"], outcomes["api"] = [r.text for r in results], [r.outcome for r in results]
    note_requests("api")

    with running(settings=model | {"keep_days": 0}) as server, Client(server) as page:
        job = page.translated(("a.xlf", path.read_bytes()), {"memory": ("m.tmx", memory.read_bytes())})
        (tmp_path / "page.xlf").write_bytes(page.file(job).content)
        texts["page"], outcomes["page"] = (
            targets(tmp_path / "page.xlf"),
            [s["outcome"] for s in page.segments(job)],
        )
    note_requests("page")

    tool = serve(keep_days=0)
    document = tool.open(TEXT, target_language="de", memories=[str(memory)])
    replies = [tool.suggest(document, position).json() for position in range(len(TEXT))]
    texts["server"], outcomes["server"] = [r["translation"] for r in replies], [r["outcome"] for r in replies]
    note_requests("server")

    expected = [marked(text).replace(marked("Open the lid."), "Deckel öffnen.") for text in TEXT]
    lines = sorted(["Unplug the machine first.", "Look inside.", *TEXT[2:7]])
    assert texts == dict.fromkeys(["command", "api", "page", "server"], expected)
    assert outcomes == dict.fromkeys(["api", "page", "server"], OUTCOMES)
    assert asked == dict.fromkeys(texts, lines)


def test_a_paragraph_that_went_in_pieces_is_confirmed_whole_and_is_context(tmp_path, endpoint, serve):
    write_memory(tmp_path / "m.tmx", "Open the lid.", "Ouvrez le couvercle.")
    tool = serve()
    document = tool.open(
        ["Unplug it first. Open the lid.", "Look inside."], memories=[str(tmp_path / "m.tmx")]
    )
    tool.confirm(document, 0, "Débranchez-la, puis ouvrez.")
    assert [tool.text(document, at) for at in (0, 1)] == [
        "Débranchez-la, puis ouvrez.",
        marked("Look inside."),
    ]
    assert prompts_for(endpoint, "Look inside.")[0].count("Débranchez-la, puis ouvrez.") == 1


def test_examples_come_from_every_memory(tmp_path, endpoint, serve):
    write_memory(tmp_path / "a.tmx", "Cats purr.", "Les chats ronronnent.")
    write_memory(tmp_path / "b.tmx", "Bees gather nectar from flowers.", "Les abeilles butinent.")
    tool = serve(method="bm25")
    tool.text(tool.open(["Nectar draws them."], memories=[str(tmp_path / n) for n in ("a.tmx", "b.tmx")]), 0)
    assert "butinent" in prompts_for(endpoint, "Nectar draws")[0]


def test_a_memory_that_is_saved_again_leaves_no_index_open(tmp_path, serve):
    def open_indexes():
        gc.collect()
        return sum(isinstance(each, UnitIndex) for each in gc.get_objects())

    tool, before = serve(), open_indexes()
    for save in range(6):
        write_memory(tmp_path / "m.tmx", "Open the lid.", f"Ouvrez{'!' * save}")
        assert (
            tool.text(tool.open(["Open the lid."], memories=[str(tmp_path / "m.tmx")]), 0).count("!") == save
        )
    eventually(lambda: open_indexes() <= before + 1, seconds=5)


@pytest.fixture
def slow_embedder(monkeypatch):
    release = threading.Event()
    slow = embedders.Embedder(lambda texts: release.wait(30) and embedders.by_characters(texts), 0.25)
    monkeypatch.setattr(embedders, "BY_CHARACTERS", slow)
    yield release
    release.set()


def test_the_wait_holds_while_the_job_is_being_planned(serve, slow_embedder):
    tool = serve(wait_s=0.3)
    document = tool.open(["Open the lid.", "Look inside."])
    assert "still working" in tool.suggest(document, 1).text
    slow_embedder.set()
    tool.await_draft(document, 1)
