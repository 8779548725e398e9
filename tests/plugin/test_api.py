import socket
import threading
from concurrent.futures import ThreadPoolExecutor

import httpx2
import pytest

from benchmarks.simulator import error, marked
from tests.plugin.serving import MANUAL, eventually, numbered, prompts_for, write_memory, write_xliff
from threadline_plugin.cat import open_documents
from threadline_plugin.cat.prefetch import AHEAD
from threadline_plugin.server import running

CORRECTED = marked(MANUAL[0]).replace(marked("portafilter"), "porte-filtre")


def test_opening_costs_nothing_and_translation_stays_near_the_cursor(serve, endpoint):
    tool, steps = serve(), numbered(100)
    document = tool.open(steps)
    assert not endpoint.requests
    assert tool.text(document, 40) == marked(steps[40])
    for position in range(41, 41 + AHEAD):
        tool.await_draft(document, position)
    assert tool.text(document, 41) == marked(steps[41])
    assert sorted(endpoint.lines) == steps[40 : 41 + AHEAD]


def test_a_corrected_term_drops_only_the_drafts_that_hold_it(serve, endpoint):
    tool = serve()
    document = tool.open(MANUAL)
    tool.suggest(document, 0)
    tool.await_draft(document, 5)
    assert tool.confirm(document, 0, CORRECTED).json() == {"dropped": [3, 5]}
    tool.suggest(document, 3)
    assert CORRECTED in prompts_for(endpoint, MANUAL[3])[-1]
    assert len(prompts_for(endpoint, MANUAL[1])) == 1
    assert (0, MANUAL[0]) in [(c["position"], c["source"]) for c in tool.explain(document, 3)["context"]]


@pytest.mark.parametrize(
    ("target", "dropped"),
    [
        (marked(MANUAL[0]), []),
        (marked(MANUAL[0]).replace(marked("portafilter"), marked("portafilter") + " pressurisé"), [3, 5]),
        ("Tout autre chose, en somme.", [1, 2, 3, 4, 5]),
    ],
    ids=["accepted", "qualified", "rewritten"],
)
def test_what_a_confirmation_outdates(serve, target, dropped):
    tool = serve()
    document = tool.open(MANUAL)
    tool.suggest(document, 0)
    tool.await_draft(document, 5)
    assert tool.confirm(document, 0, target).json()["dropped"] == dropped


def test_a_draft_that_is_outdated_on_its_way_is_not_served(serve, endpoint):
    tool, release = serve(), threading.Event()
    endpoint.misbehave = lambda request, reply: (
        (MANUAL[3] in request.asked and release.wait(20) and reply) or None
    )
    document = tool.open(MANUAL)
    tool.suggest(document, 0)
    eventually(lambda: prompts_for(endpoint, MANUAL[3]))
    tool.confirm(document, 0, CORRECTED)
    release.set()
    tool.suggest(document, 3)
    assert CORRECTED in prompts_for(endpoint, MANUAL[3])[-1]


def test_sending_a_document_again_takes_its_new_and_withdrawn_translations(serve, endpoint):
    tool = serve()
    document = tool.open(MANUAL)
    tool.suggest(document, 0)
    tool.await_draft(document, 5)
    assert tool.open(MANUAL, {0: CORRECTED}) == document
    tool.suggest(document, 5)
    assert CORRECTED in prompts_for(endpoint, MANUAL[5])[-1]
    tool.open(MANUAL)
    assert tool.text(document, 0) == marked(MANUAL[0])


@pytest.mark.parametrize(
    "source",
    [
        'Press <g0>Start</g0> and see <a href="a b">the list</a><t1/> of %s.',
        "Half <b>open and <i>crossed</b> tags</i> stay",
        " Two\nlines, and a < b ",
        "<t0/>42",
    ],
)
def test_tags_come_back_as_they_were_written(serve, source):
    tool = serve()
    assert tool.text(tool.open([source]), 0) == marked(source)


def test_a_tag_that_the_model_loses_is_put_back_and_flagged(serve, endpoint):
    endpoint.misbehave = lambda request, reply: reply.replace("<x1/>", "")
    tool = serve()
    suggestion = tool.suggest(tool.open(["Press <t0/> to begin."]), 0).json()
    assert suggestion["translation"].count("<t0/>") == 1
    assert suggestion["flags"]


def test_projects_share_no_text_memory_terms_or_drafts(serve, endpoint, tmp_path):
    memory = write_memory(tmp_path / "tm/a.tmx", "Plug the machine into a wall outlet.", "Secret de mémoire.")
    (tmp_path / "terms.csv").write_text("en,fr\nsocket,priseconfidentielle\n", "utf-8")
    (tmp_path / "threadline.toml").write_text('instructions = "Write for Acme."')
    tool = serve()
    own = {"memories": [str(memory.parent)], "glossaries": [str(tmp_path / "terms.csv")]}
    tool.suggest(tool.open(MANUAL[:2], {0: CORRECTED}, project="one", folder=str(tmp_path), **own), 1)
    tool.suggest(tool.open(MANUAL[1:2], project="other"), 0)
    tool.opus(MANUAL[1])
    first, *others = prompts_for(endpoint, MANUAL[1])
    secrets = [CORRECTED, "Secret de mémoire", "priseconfidentielle", "Acme"]
    assert [secret for secret in secrets if secret in first] == secrets
    assert len(others) == 2
    assert not [secret for secret in secrets for prompt in others if secret in prompt]


def test_the_named_documents_references_are_not_for_other_projects(serve, tmp_path, monkeypatch):
    memory = write_memory(tmp_path / "a.tmx", MANUAL[1], "Branchez la machine sur une prise.")
    (tmp_path / "threadline.toml").write_text('tm = ["a.tmx"]')
    monkeypatch.chdir(tmp_path)
    for tool in (serve(), serve(write_xliff(tmp_path / "a.xlf", MANUAL), memories=[memory])):
        assert tool.text(tool.open(MANUAL[1:2]), 0) == marked(MANUAL[1])
    tool = serve(memories=[memory])
    assert tool.text(tool.open(MANUAL[1:2]), 0) == "Branchez la machine sur une prise."


def test_an_empty_glossary_folder_is_passed_over_and_a_new_term_is_taken_up(serve, endpoint, tmp_path):
    tool = serve()
    assert tool.text(tool.open(MANUAL[1:2], glossaries=[str(tmp_path)]), 0) == marked(MANUAL[1])
    assert any("glossary was not used" in line for line in tool.log)
    (tmp_path / "glossary.txt").write_text("socket\tprise murale\n", "utf-8")
    tool.suggest(tool.open(MANUAL[1:2], glossaries=[str(tmp_path)]), 0)
    assert "prise murale" in endpoint.requests[-1].prompt


def test_a_document_that_made_room_is_reopened_at_no_cost(serve, endpoint, monkeypatch):
    monkeypatch.setattr(open_documents, "MOST_DOCUMENTS", 2)
    tool = serve()
    first = tool.open(MANUAL[:1])
    tool.suggest(first, 0)
    later = [tool.open(MANUAL, name=name) for name in "bc"]
    assert tool.suggest(first, 0).status_code == 404
    assert tool.text(tool.open(MANUAL[:1]), 0) == marked(MANUAL[0])
    assert len(endpoint.requests) == 1
    assert tool.api("DELETE", f"/documents/{later[1]}").status_code == 204
    assert tool.suggest(later[1], 0).status_code == 404


def test_bad_requests_are_named(serve):
    tool = serve()
    document = tool.open(MANUAL)
    assert "German" in tool.send(MANUAL, target_language="german").json()["error"]
    assert "segments" in tool.send(MANUAL, segments=5).json()["error"]
    assert [tool.suggest(document, at).status_code for at in (-1, 6)] == [404, 404]
    assert tool.confirm(document, 0, " ").status_code == 400


def test_a_slow_model_gives_an_error_in_each_form_and_its_work_is_kept(serve, endpoint):
    tool, release = serve(wait_s=0.2), threading.Event()
    endpoint.misbehave = lambda request, reply: release.wait(20) and reply
    document = eventually(lambda: tool.send(MANUAL[:1]).json().get("id"))
    replies = [tool.suggest(document, 0), tool.opus(MANUAL[1]), tool.libre([MANUAL[2]])]
    assert [reply.status_code for reply in replies] == [504] * 3
    assert all("Ask again" in reply.json()["error"] for reply in replies)
    assert replies[1].json()["translation"] == ""
    release.set()
    assert eventually(lambda: tool.bare(MANUAL[1])) == marked(MANUAL[1])
    assert endpoint.lines.count(MANUAL[1]) == 1


@pytest.mark.parametrize("fault", [error(401, "invalid_api_key"), error(400, "content_filter")])
def test_the_server_carries_on_after_a_failing_model(serve, endpoint, fault):
    endpoint.misbehave = lambda request, reply: fault
    tool = serve()
    document = tool.open(MANUAL)
    replies = [tool.suggest(document, 1), tool.opus(MANUAL[1]), tool.libre([MANUAL[2]])]
    assert [reply.status_code for reply in replies] == [502] * 3
    endpoint.misbehave = lambda request, reply: None
    assert tool.text(document, 1) == tool.bare(MANUAL[1]) == marked(MANUAL[1])


def test_a_model_that_is_not_running_is_named(serve):
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        reply = serve(base_url=f"http://127.0.0.1:{silent.getsockname()[1]}/v1").libre(MANUAL[0])
    assert (reply.status_code, "Cannot reach" in reply.json()["error"]) == (502, True)


def test_the_api_is_described_without_outside_scripts(serve):
    http = serve().http
    assert "/api/documents/{id}/segments/{position}/confirm" in http.get("/openapi.json").json()["paths"]
    assert [http.get(path).status_code for path in ("/docs", "/redoc")] == [404, 404]


def test_a_waiting_request_does_not_hold_up_the_servers_end(model, endpoint):
    release, body = threading.Event(), {"q": MANUAL[0], "target": "fr"}
    endpoint.misbehave = lambda request, reply: release.wait(20) and reply
    with ThreadPoolExecutor() as pool, running(settings=model) as server:
        answer = pool.submit(httpx2.post, f"{server.url}/translate", json=body, trust_env=False, timeout=30)
        eventually(lambda: endpoint.requests)
    release.set()
    assert answer.result().status_code == 502
