"""Looking segments up, and keeping the index true to its file."""

import json
import os
import random
from concurrent.futures import ThreadPoolExecutor

import pytest
from click.testing import CliRunner

from tests.formats.test_tmx_units import tmx, tu
from threadline.events import Preparing
from threadline.memory import index_cache
from threadline.memory.memory import Memory
from threadline_cli.commands.memory import command
from threadline_formats.errors import ThreadlineError
from threadline_formats.text.segment import plain
from threadline_formats.units import Unit

LID = tu(en="Open the lid.", de="Deckel öffnen.")


def unit(source, target, **details):
    return Unit((source,), (target,), **details)


def targets(memory, text, **details):
    return [plain(match.target) for match in memory.lookup((text,), **details)]


@pytest.fixture
def saved(tmp_path):
    def save(*units, name="memory.tmx", **details):
        (path := tmp_path / name).parent.mkdir(exist_ok=True)
        path.write_text(tmx(*units, **details), encoding="utf-8")
        return path

    return save


@pytest.fixture
def opened(tmp_path):
    def open_memory(*paths, source="en", target="de", emit=lambda message: None):
        return Memory.open(paths, source, target, tmp_path / "cache", emit)

    return open_memory


@pytest.fixture
def indexes(tmp_path):
    return lambda: [path for path in (tmp_path / "cache" / "memories").iterdir() if path.is_dir()]


def test_matches_come_best_first_and_once_each():
    near = unit("Open the red lid.", "near")
    draft, far = unit("Open the lid.", "draft", is_reviewed=False), unit("Never leave the house so.", "far")
    memory = Memory.of_units([near, near, draft, far, unit("Open the lid.", "exact")])
    assert targets(memory, "Open the lid.", limit=9) == ["exact", "draft", "near"]
    assert targets(memory, "Open the lid.", minimum=100) == ["exact"]
    assert targets(memory, "") == targets(Memory.of_units([]), "Open") == []


def test_an_exact_match_is_found_among_any_number_of_look_alikes():
    memory = Memory.of_units(
        [*(unit(f"Open{'!' * n}", "no") for n in range(1, 300)), unit("Open", "yes"), unit("…", "dots")]
    )
    assert (targets(memory, "Open")[0], targets(memory, "…")) == ("yes", ["dots"])


@pytest.mark.parametrize(
    ("stored", "asked"),
    [
        ("请先打开打印机的电源。", "请先关闭打印机的电源。"),
        ("プリンターの電源を入れてください。", "スキャナーの電源を入れてください。"),
        ("กรุณาเปิดเครื่องพิมพ์ก่อนใช้งาน", "กรุณาปิดเครื่องพิมพ์หลังใช้งาน"),
    ],
)
def test_text_without_spaces_has_fuzzy_matches(stored, asked):
    assert targets(Memory.of_units([unit("Other", "no"), unit(stored, "yes")]), asked) == ["yes"]


def test_of_differing_exact_matches_the_same_neighbours_win_and_then_the_newest():
    memory = Memory.of_units(
        [
            unit("Open", "new", changed="2025"),
            unit("Open", "recorded", changed="2020", before="Door"),
            unit("Open", "adjacent", changed="2019"),
            unit("Closed", "zu"),
        ]
    )
    assert targets(memory, "Open")[0] == "new"
    assert targets(memory, "Open", before="Door")[0] == "recorded"
    assert targets(memory, "Open", after="Closed")[0] == "adjacent"
    assert [memory.lookup((text,))[0].conflict for text in ("Open", "Closed")] == [True, False]


def test_an_earlier_memory_outranks_a_later_one_without_conflict(saved, opened):
    newer = saved(tu('changedate="20990101T000000Z"', en="Open the lid.", de="Auf!"), name="later.tmx")
    best = opened(saved(LID), newer).lookup(("Open the lid.",))[0]
    assert (best.target, best.conflict) == (("Deckel öffnen.",), False)


def test_a_view_never_gives_hidden_units():
    kept = unit("Open the lid now.", "kept")
    memory = Memory.of_units([*(unit("Open the lid. ", str(n)) for n in range(200)), kept])
    view = memory.without(["Open the lid."])
    assert targets(view, "Open the lid.") == ["kept"]
    assert (
        view.candidates("Open the lid.", 3)
        == list(view.units())
        == view.sample(random.Random(1), 2)
        == [kept]
    )
    assert (len(view), len(memory)) == (1, 201)


def test_candidates_and_samples_are_the_same_each_time():
    memory = Memory.of_units(
        [*(unit(f"Press key {n}", "x") for n in range(50)), unit("Press the hinge", "y")]
    )
    assert [plain(u.source) for u in memory.candidates("press hinge", 3)] == [
        "Press the hinge",
        "Press key 0",
        "Press key 1",
    ]
    assert (
        memory.sample(random.Random(3), 5)
        == memory.sample(random.Random(3), 5)
        != memory.sample(random.Random(4), 5)
    )


def test_the_memory_supplies_the_source_language_or_asks_for_it(saved, opened):
    assert [opened(saved(LID), source=None, target=to).source_language for to in ("de", "en")] == ["en", "de"]
    with pytest.raises(ThreadlineError, match="--from"):
        opened(saved(tu(en="a", de="b", fr="c"), header='srclang="*all*"'), source=None)


@pytest.mark.parametrize("source", ["en", None])
def test_a_memory_without_the_pair_lists_its_languages(saved, opened, source):
    with pytest.raises(ThreadlineError, match=r"into it\. Its languages are de, en"):
        opened(saved(LID), source=source, target="it")


def test_in_a_folder_one_file_with_the_pair_is_enough(saved, opened):
    folder = saved(tu(es="a", fr="b"), name="all/a.tmx", header='srclang="es"').parent
    saved(LID, tu(en="&", de="x"), name="all/b.TMX")
    (folder / "c.tmx").write_text("")
    memory = opened(folder, source=None)
    assert (len(memory), memory.source_language) == (1, "en")
    assert memory.warnings == [
        "b.TMX: skipped 1 broken unit",
        "c.tmx: the file is empty. This memory was left out",
    ]


def test_the_index_is_reused_until_the_file_changes(saved, opened, indexes):
    path, messages = saved(LID), []
    for _ in range(2):
        opened(path, emit=messages.append)
    assert messages == [Preparing("Indexing memory.tmx")]
    saved(LID.replace("Deckel", "Kappe"))
    assert targets(opened(path), "Open the lid.") == ["Kappe öffnen."]
    [index] = indexes()
    assert os.name == "nt" or index.stat().st_mode & 0o777 == index.parent.stat().st_mode & 0o777 == 0o700


def test_the_index_of_a_file_that_is_gone_is_removed(saved, opened, indexes):
    opened(path := saved(LID))
    opened(path.rename(path.with_name("renamed.tmx")))
    assert len(indexes()) == 1


def test_an_interrupted_run_leaves_no_index(saved, opened, indexes, monkeypatch):
    def interrupt(event):
        if "2 units" in event.message:
            raise KeyboardInterrupt

    monkeypatch.setattr(index_cache, "_PROGRESS_EVERY", 1)
    path = saved(LID, LID, LID)
    with pytest.raises(KeyboardInterrupt):
        opened(path, emit=interrupt)
    assert indexes() == []
    assert len(opened(path)) == 3


@pytest.mark.parametrize("damaged", ["units", "facts.json", "meta.json", "*.idx"])
def test_a_damaged_index_is_built_again(saved, opened, indexes, damaged):
    opened(path := saved(LID))
    [file] = indexes()[0].glob(damaged)
    file.write_bytes(file.read_bytes()[:-8])
    assert targets(opened(path), "Open the lid!") == ["Deckel öffnen."]


def test_runs_at_the_same_time_build_one_index(saved, opened, indexes):
    path, messages = saved(*(tu(en=f"Press key {n}", de=str(n)) for n in range(500))), []
    with ThreadPoolExecutor(4) as pool:
        memories = list(pool.map(lambda _: opened(path, emit=messages.append), range(4)))
        best = list(pool.map(lambda n: targets(memories[0], f"Press key {n}")[0], range(100)))
    assert (len(messages), len(indexes()), {len(memory) for memory in memories}) == (1, 1, {500})
    assert best == [str(n) for n in range(100)]


def test_the_search_and_info_commands(saved, tmp_path):
    path = str(saved(LID, tu('creationid="MT!"', en="Stop", de="Halt")))
    run = CliRunner(env={"THREADLINE_CACHE_DIR": str(tmp_path / "cache")}).invoke
    search = ["search", "Open the lip.", "--tm", path, "--to", "de"]
    assert run(command, search).stdout == " 92%  Open the lid.\n      Deckel öffnen.\n"
    assert json.loads(run(command, [*search, "--json"]).stdout)[0]["target"] == "Deckel öffnen."
    assert (
        run(command, ["search", "LID", "--tm", path]).stdout == "   -  Open the lid.\n      Deckel öffnen.\n"
    )
    assert "Units from en into de: 2" in run(command, ["info", path]).stdout
    assert json.loads(run(command, ["info", path, "--json"]).stdout)[0]["pair"]["examples_only"] == 1
