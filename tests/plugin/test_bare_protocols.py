"""OPUS-CAT and LibreTranslate, whose segments must be found in the watched documents."""

import docx
import pytest

from benchmarks.simulator import marked, unmark
from tests.plugin.serving import MANUAL, eventually, numbered, prompts_for, write_xliff
from threadline_formats.errors import ThreadlineError
from threadline_plugin.cat import watcher

TAGGED = 'Press <g id="1">Start</g> and wait<x id="2"/> for the light.'


@pytest.fixture(autouse=True)
def quick_watch(monkeypatch):
    monkeypatch.setattr(watcher, "POLL_S", 0.02)


def lacked_context(tool):
    return [line for line in tool.log if "no document context" in line]


def test_a_found_segment_has_its_context_and_a_stray_has_none(serve, endpoint, tmp_path):
    tool = serve(write_xliff(tmp_path / "a.xlf", MANUAL, {0: "Le porte-filtre contient le café."}))
    assert tool.bare(f" {MANUAL[1].replace(' ', '  ')} ") == f" {marked(MANUAL[1])} "
    assert "Le porte-filtre contient" in prompts_for(endpoint, MANUAL[1])[0]
    assert not lacked_context(tool)
    assert tool.bare("Descale the portafilter.") == marked("Descale the portafilter.")
    assert "filtre" not in prompts_for(endpoint, "Descale")[0]
    [line] = lacked_context(tool)
    assert "Descale" not in line


def test_each_tools_tags_are_served_from_one_draft(serve, endpoint, tmp_path):
    tool = serve(write_xliff(tmp_path / "a.xlf", [TAGGED]))
    trados = "Press  TAGPAIRSTART Start TAGPAIREND  and wait PLACEHOLDER  for the light."
    assert unmark(tool.bare(trados)) == trados
    assert " TAGPAIRSTART Startʉ TAGPAIREND " in tool.bare(trados)
    memoq = {"srcLangCode": "eng-GB", "trgLangCode": "fre-FR", "modelTag": '""'}
    assert tool.bare("Press Start and wait for the light.", **memoq) == marked(
        "Press Start and wait for the light."
    )
    weblate = "Press <b>Start</b> and wait[X9X] for the light."
    assert unmark(tool.libre(weblate).json()["translatedText"]) == weblate
    assert len(endpoint.lines) == 1


def test_trados_never_gets_two_placeholders_swapped(serve, endpoint, tmp_path):
    def swap(request, reply):
        return "[1] Vers <x2/> copier <x1/> ici" if request.number == 1 else None

    endpoint.misbehave = swap
    tool = serve(write_xliff(tmp_path / "a.xlf", ['Copy <x id="1"/> to <x id="2"/> now']))
    assert (
        tool.bare("Copy  PLACEHOLDER  to  PLACEHOLDER  now") == "Copyʉ  PLACEHOLDER  toʉ  PLACEHOLDER  nowʉ"
    )


def test_other_splitting_and_other_tags_keep_the_context(serve, endpoint, tmp_path):
    sources = [MANUAL[0], "Mind the steam: it is hot enough to scald.", *MANUAL[1:3]]
    tool = serve(write_xliff(tmp_path / "a.xlf", sources, {0: "Le porte-filtre contient le café."}))
    assert tool.bare("it is hot enough to scald.") == marked("it is hot enough to scald.")
    assert "Le porte-filtre contient" in prompts_for(endpoint, "scald")[0]
    assert tool.bare(f"{MANUAL[1]} {MANUAL[2]}") == marked(f"{MANUAL[1]} {MANUAL[2]}")
    assert " PLACEHOLDER " in tool.bare("Wait until the  PLACEHOLDER green light comes on.")
    assert marked(MANUAL[1]) in prompts_for(endpoint, "<x1/>green")[0]
    assert not lacked_context(tool)


def test_a_word_file_is_served_by_sentence_in_the_language_that_was_named(serve, endpoint, tmp_path):
    document = docx.Document()
    document.add_paragraph(" ".join(MANUAL[:3]))
    document.save(tmp_path / "a.docx")
    tool = serve(tmp_path / "a.docx", target_languages=["pt-BR"])
    assert tool.bare(MANUAL[0], trgLangCode="pt") == marked(MANUAL[0])
    eventually(lambda: MANUAL[2] in endpoint.lines)
    assert "Brazil" in endpoint.requests[0].prompt


def test_a_repeat_is_told_apart_by_the_previous_request(serve, tmp_path):
    sources = [MANUAL[0], "Open", MANUAL[1], MANUAL[2], "Open"]
    tool = serve(write_xliff(tmp_path / "a.xlf", sources, {1: "Ouvrir", 4: "Ouvert"}))
    asked = [MANUAL[2], "Open", MANUAL[0], "Open"]
    assert [tool.bare(text) for text in asked][1::2] == ["Ouvert", "Ouvrir"]


def test_a_segment_of_two_projects_has_neithers_context_unless_one_is_named(serve, endpoint, tmp_path):
    for client in ("acme", "zenith"):
        write_xliff(tmp_path / "jobs" / client / "a.xlf", MANUAL[:2], {0: f"Secret de {client}."})
    tool = serve(tmp_path / "jobs")
    assert tool.http.get("/MTRestService/GetLanguagePairModelTags").json() == ["jobs/acme", "jobs/zenith"]
    tool.opus(MANUAL[1])
    tool.opus(MANUAL[1], modelTag="jobs/zenith")
    tool.libre(MANUAL[1], api_key="jobs/acme")
    seen = [("acme" in prompt, "zenith" in prompt) for prompt in prompts_for(endpoint, MANUAL[1])]
    assert seen == [(False, False), (False, True), (True, False)]
    assert "several projects" in lacked_context(tool)[0]


def test_new_files_and_saved_translations_are_noticed(serve, endpoint, tmp_path):
    tool = serve(tmp_path)
    (tmp_path / "broken.xlf").write_text("<xliff")
    write_xliff(tmp_path / "a.xlf", MANUAL)
    eventually(lambda: any("Watching a.xlf" in line for line in tool.log))
    tool.opus(MANUAL[0])
    eventually(lambda: MANUAL[5] in endpoint.lines)
    write_xliff(tmp_path / "a.xlf", MANUAL, {0: "Le porte-filtre contient le café."})
    eventually(lambda: tool.bare(MANUAL[0]) == "Le porte-filtre contient le café.")
    tool.opus(MANUAL[5])
    assert "Le porte-filtre contient" in prompts_for(endpoint, MANUAL[5])[-1]
    assert any("broken.xlf" in line for line in tool.log)


def test_a_local_only_project_never_reaches_a_remote_model(serve, endpoint, tmp_path, monkeypatch):
    monkeypatch.setattr("threadline.models.providers.Address.is_loopback", False)
    write_xliff(tmp_path / "acme/a.xlf", MANUAL)
    (tmp_path / "acme/threadline.toml").write_text("local-only = true")
    tool = serve(tmp_path)
    replies = [
        tool.opus(MANUAL[0]),
        tool.opus(MANUAL[0], trgLangCode="de"),
        tool.opus("A sentence that the translator has edited."),
        tool.send(MANUAL, folder=str(tmp_path / "acme")),
    ]
    assert [reply.status_code for reply in replies] == [400] * 4
    assert not endpoint.requests
    with pytest.raises(ThreadlineError, match="local"):
        serve(tmp_path / "acme")


def test_trados_settings_and_pre_orders(serve, endpoint):
    tool, pair = serve(), {"srcLangCode": "en", "trgLangCode": "fr"}
    assert "en-de" in tool.http.get("/MtRestService/ListSupportedLanguagePairs").json()
    assert "ready" in tool.http.get("/MTRestService/CheckModelStatus", params=pair).json()
    assert tool.http.post("/MTRestService/Customize").status_code == 400
    assert tool.http.post("/MTRestService/PreOrderBatch", params=pair, json=MANUAL[:2]).status_code == 200
    eventually(lambda: len(endpoint.lines) == 2)
    wordfast = tool.http.post("/MTRestService/TranslatePost", params={**pair, "input": MANUAL[1]})
    assert wordfast.json() == {"translation": marked(MANUAL[1])}
    assert len(endpoint.lines) == 2


def test_a_libretranslate_batch_keeps_its_order_and_goes_in_passages(serve, endpoint, tmp_path):
    steps = numbered(20)
    tool = serve(write_xliff(tmp_path / "a.xlf", steps))
    texts = [*steps, "", "42", "Save %s files"]
    assert tool.libre(texts).json() == {"translatedText": list(map(marked, texts))}
    assert len(endpoint.requests) < 10
    assert "zh-Hans" in [language["code"] for language in tool.http.get("/languages").json()]
    assert tool.libre(numbered(101)).status_code == tool.libre("Hi", target="xx").status_code == 400


def test_a_batch_may_hold_a_repeat_whose_tags_differ_from_the_documents(serve, tmp_path):
    steps = numbered(40)
    tool = serve(write_xliff(tmp_path / "a.xlf", [*steps[:35], MANUAL[1], *steps[35:], MANUAL[1]]))
    tagged = "Plug the <b>machine</b> into a wall socket."
    answer = tool.libre([tagged, steps[39], tagged]).raise_for_status().json()["translatedText"]
    assert list(map(unmark, answer)) == [tagged, steps[39], tagged]
