"""Ollama passes some models' text on to its cloud. local-only refuses them, whatever they are called."""

import socket

import pytest

from benchmarks.simulator import Response, completion
from tests.builders import xliff
from threadline import ThreadlineError, translate_file
from threadline.events import ignore
from threadline.models.chat import Model
from threadline.options import Options

OWN = {"details": {"format": "gguf", "family": "qwen3"}, "capabilities": ["completion"]}
RELAYED = OWN | {"remote_model": "gpt-oss:120b", "remote_host": "https://ollama.com:443"}


@pytest.fixture
def ollama(endpoint):
    endpoint.show = lambda name: Response(RELAYED if name.lower() == "alias" else OWN)
    return endpoint


@pytest.fixture
def document(tmp_path):
    (tmp_path / "threadline.toml").write_text("local-only = true")
    return xliff(tmp_path / "a.xlf", ["Open the lid."])


def model_at(url, name, **options):
    return Model(Options(model=name, base_url=url, **options), ignore)


@pytest.mark.parametrize("name", ["alias", "ollama:Alias", "big:CLOUD", "ollama:big:120b-Cloud "])
def test_a_relayed_model_is_refused_and_called_remote(ollama, document, name):
    with pytest.raises(ThreadlineError, match="passes it on"):
        translate_file(document, model=name, base_url=ollama.url)
    assert not ollama.requests
    model = model_at(ollama.url, name)
    assert "outside this machine" in model.destination
    with pytest.raises(ThreadlineError, match="local-only"):
        model.require_local()


def test_a_relayed_embedder_is_refused(ollama, document):
    with pytest.raises(ThreadlineError, match="alias"):
        translate_file(document, model="own", base_url=ollama.url, embedder="alias", embedder_url=ollama.url)
    assert not ollama.requests


@pytest.mark.parametrize(
    "answer",
    [
        Response(OWN),
        Response("404 page not found", 404),
        Response("<html>Hello</html>"),
        Response("<html>Unsupported</html>", 501),
        Response([1]),
        completion("[1] Hallo"),
    ],
)
def test_any_other_answer_leaves_the_model_local(endpoint, model, document, answer):
    endpoint.show = lambda name: answer
    result = translate_file(document, **model)
    assert not result.files[0].open and "a server on this machine" in result.destination


def test_without_local_only_a_job_asks_once(tmp_path, endpoint, model):
    asked = []
    endpoint.show = lambda name: asked.append(name) or Response("", 404)
    translate_file(xliff(tmp_path / "a.xlf", ["Open the lid."]), **model)
    assert asked == ["simulated"]


def test_a_server_that_cannot_say_is_not_trusted(endpoint):
    endpoint.show = lambda name: Response({"error": "open manifest: permission denied"}, 500)
    with socket.socket() as unserved:
        unserved.bind(("127.0.0.1", 0))
        for url in (endpoint.url, f"http://127.0.0.1:{unserved.getsockname()[1]}/v1"):
            with pytest.raises(ThreadlineError, match="does not say"):
                model_at(url, "alias").require_local()


def test_a_name_that_became_relayed_since_the_start_is_refused(ollama):
    model = model_at(ollama.url, "own", local_only=True)
    ollama.show = lambda name: Response(RELAYED)
    with pytest.raises(ThreadlineError, match="local-only"):
        model.connect()


def test_the_embedded_model_is_local_and_a_hosted_one_is_not():
    model_at(None, None).require_local()
    with pytest.raises(ThreadlineError, match="local-only"):
        model_at(None, "openai:m").require_local()
