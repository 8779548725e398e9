"""Each service's own replies and refusals, from a stand-in on loopback."""

import os
import socket
import socketserver
import threading
from contextlib import contextmanager, suppress

import pytest

from benchmarks.simulator import Response, completion, error, marked
from tests.builders import manual, xliff
from threadline import ThreadlineError, translate_file, translate_segments
from threadline.events import ignore
from threadline.models import providers
from threadline.models.chat import Model
from threadline.models.errors import CutOffError, OutOfCreditError
from threadline.options import Options
from threadline.usage import Usage

GERMAN = {"source_language": "en", "to": "de"}
LINE = "Open the lid."
THOUGHTS = "Okay, the user wants German. " + " ".join(manual(40))


def ask(endpoint, name, **options):
    model = Model(Options(model=name, base_url=endpoint.url, **options), ignore)
    try:
        return model.ask([{"role": "user", "content": f"[1] {LINE}"}], 10, Usage(), threading.Event())
    finally:
        model.close()


def limits(endpoint):
    return [request.body.get("max_tokens") for request in endpoint.requests]


def google_error(code, status, message):
    return Response([{"error": {"code": code, "message": message, "status": status}}], code)


def test_openai_is_asked_not_to_reason_or_store_or_vary(endpoint):
    ask(endpoint, "openai:gpt-6-luna")
    body = endpoint.requests[0].body
    assert (body["reasoning_effort"], body["store"], body["temperature"]) == ("none", False, 0)


def test_a_model_that_must_reason_is_asked_without_the_fields_it_refuses(endpoint):
    def refuse(request, _):
        for name in ("reasoning_effort", "temperature"):
            if name in request.body:
                return error(400, "unsupported_value", f"Unsupported value: '{name}'", param=name)
        return None

    endpoint.misbehave = refuse
    assert ask(endpoint, "openai:m") == f"[1] {marked(LINE)}" and len(endpoint.requests) == 3


def test_the_users_own_fields_win(endpoint):
    ask(endpoint, "openai:m", request_fields={"reasoning_effort": "low", "temperature": 0.7})
    body = endpoint.requests[0].body
    assert (body["reasoning_effort"], body["temperature"]) == ("low", 0.7)


def test_anthropic_has_its_own_address_and_key(monkeypatch):
    monkeypatch.setenv("ANTHROPIC_API_KEY", "mine")
    found = providers.address("anthropic:claude", None, None, False)
    assert (found.provider.url, found.model, found.key) == ("https://api.anthropic.com/v1", "claude", "mine")


def test_geminis_hidden_reasoning_gets_room_and_is_charged(tmp_path, endpoint):
    def reason(request, reply):
        if limit := request.body.get("max_tokens"):
            return completion(
                reply[:6], "length", prompt_tokens=900, completion_tokens=2, total_tokens=900 + limit
            )
        return completion(reply, prompt_tokens=900, completion_tokens=10, total_tokens=5910)

    endpoint.misbehave = reason
    document = xliff(tmp_path / "a.xlf", [LINE, "Close the door."])
    options = {"paper": True, "concurrency": 1, "price": (0, 1e6)}
    result = translate_file(document, model="gemini:m", base_url=endpoint.url, **options)
    first, *later = limits(endpoint)
    assert not result.files[0].open and later == [None, None]
    assert result.figures.cost == first + 2 * 5010
    assert result.figures.usage.reasoning_tokens == first - 2 + 2 * 5000


def test_ollamas_reasoning_in_the_content_gets_the_whole_window(endpoint):
    endpoint.misbehave = lambda request, reply: (
        completion(THOUGHTS, "length")
        if request.body["max_tokens"] < 3000
        else f"{THOUGHTS}\n</think>\n\n{reply}"
    )
    [result] = translate_segments([LINE], model="ollama:qwen3:30b", base_url=endpoint.url, **GERMAN)
    assert result.text == marked(LINE) and limits(endpoint)[1:] == [4096]


@pytest.mark.parametrize("name", ["ollama:m", "gemini:m"])
@pytest.mark.parametrize(
    "message",
    [
        {"content": "Deckel und " * 300},
        {"content": f"[1] Deckel öffnen. {THOUGHTS}"},
        {"content": "", "reasoning": "Wait, let me check again. " * 200},
    ],
)
def test_a_model_that_runs_away_gets_no_more_room(endpoint, name, message):
    endpoint.misbehave = lambda *_: Response({"choices": [{"message": message, "finish_reason": "length"}]})
    with pytest.raises(CutOffError):
        ask(endpoint, name)
    assert len(endpoint.requests) == 1


def test_the_limit_stays_when_lifting_it_did_not_help(endpoint):
    endpoint.misbehave = lambda *_: completion(THOUGHTS, "length")
    [result] = translate_segments([LINE], model="ollama:m", base_url=endpoint.url, **GERMAN)
    assert "cut off" in result.problem
    assert [limit == 4096 for limit in limits(endpoint)] == [False, True, False, True]


def test_a_limit_that_the_user_set_is_not_paid_for_twice(endpoint):
    endpoint.misbehave = lambda *_: completion("", "length")
    with pytest.raises(CutOffError):
        ask(endpoint, "gemini:m", request_fields={"max_tokens": 50})
    assert limits(endpoint) == [50]


def test_geminis_filter_leaves_the_segment_open_without_retries(endpoint):
    choice = {"finish_reason": "content_filter: PROHIBITED_CONTENT", "index": 0}
    endpoint.misbehave = lambda *_: Response({"choices": [choice]})
    [result] = translate_segments([LINE], model="gemini:m", base_url=endpoint.url, **GERMAN)
    assert "content filter" in result.problem and len(endpoint.requests) == 2


NO_CREDIT = {
    "gemini:m": google_error(429, "RESOURCE_EXHAUSTED", "Your prepayment credits are depleted."),
    "anthropic:m": error(
        400, "invalid_request_error", "Your credit balance is too low to access the Anthropic API."
    ),
}


@pytest.mark.parametrize("name", NO_CREDIT)
def test_an_empty_account_is_out_of_credit_at_once(endpoint, name):
    endpoint.misbehave = lambda *_: NO_CREDIT[name]
    with pytest.raises(OutOfCreditError):
        ask(endpoint, name)
    assert len(endpoint.requests) == 1


def test_geminis_quota_is_only_a_rate_limit(endpoint):
    message = "You exceeded your current quota, please check your plan and billing details."
    endpoint.misbehave = lambda r, _: (
        google_error(429, "RESOURCE_EXHAUSTED", message) if r.number == 1 else None
    )
    assert ask(endpoint, "gemini:m") == f"[1] {marked(LINE)}"


def test_a_403_keeps_its_reason_but_not_the_key(endpoint):
    endpoint.misbehave = lambda *_: error(403, "request_forbidden", "Region not supported for sk-secret")
    with pytest.raises(ThreadlineError, match=r"Region not supported for \[key\]"):
        ask(endpoint, "m", api_key="sk-secret")


def test_a_base_url_keeps_its_query(endpoint):
    endpoint.url = endpoint.url.replace("/v1", "/openai/deployments/mine?api-version=2024-10-21")
    ask(endpoint, "mine", api_key="secret")
    [request] = endpoint.requests
    assert request.path == "/openai/deployments/mine/chat/completions?api-version=2024-10-21"
    assert request.headers["api-key"] == "secret"


@contextmanager
def serving(handle):
    """Yields the port of a loopback server that gives each connection to `handle`."""
    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), lambda client, *_: handle(client)) as server:
        server.daemon_threads = True
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server.server_address[1]
        server.shutdown()


def copy(source, target):
    with suppress(OSError):
        while data := source.recv(65536):
            target.sendall(data)


@pytest.fixture
def through_proxy(monkeypatch):
    """Translates a line at a host that only the given proxy can know."""
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)

    def translate(proxy):
        monkeypatch.setenv("ALL_PROXY", proxy)
        return translate_segments([LINE], model="m", base_url="http://model.invalid/v1", **GERMAN)[0].text

    return translate


@pytest.mark.parametrize("scheme", ["socks5", "socks5h"])
def test_requests_go_through_a_socks_proxy(endpoint, through_proxy, scheme):
    hosts, port = [], int(endpoint.url.split(":")[2].removesuffix("/v1"))

    def socks(client):
        client.recv(257)
        client.sendall(b"\x05\x00")
        hosts.append(client.recv(262)[5:-2])
        with socket.create_connection(("127.0.0.1", port)) as server:
            client.sendall(b"\x05\x00\x00\x01" + bytes(6))
            threading.Thread(target=copy, args=(server, client), daemon=True).start()
            copy(client, server)

    with serving(socks) as proxy:
        assert through_proxy(f"{scheme}://127.0.0.1:{proxy}") == marked(LINE)
    assert hosts == [b"model.invalid"]


@pytest.mark.parametrize(("scheme", "said"), [("socks5", "the proxy failed"), ("socks4", "socks5://")])
def test_a_proxy_of_another_kind_is_refused_clearly(through_proxy, scheme, said):
    def other(client):
        client.recv(257)
        client.sendall(b"HTTP/1.1 400 Bad Request\r\n\r\n")

    with serving(other) as proxy, pytest.raises(ThreadlineError, match=said) as raised:
        through_proxy(f"{scheme}://me:secret@127.0.0.1:{proxy}")
    assert "secret" not in str(raised.value)
