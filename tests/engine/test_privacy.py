"""No text, and no key, goes anywhere that the user did not name."""

import pytest

from benchmarks.simulator import Response, Simulator, error
from tests.builders import xliff
from threadline import ThreadlineError, translate_file
from threadline.models import providers
from threadline.models.chat import Model
from threadline.settings import load_options, user_config


@pytest.fixture
def document(tmp_path):
    return xliff(tmp_path / "client" / "a.xlf", ["Open the lid."])


@pytest.fixture
def bystander():
    with Simulator() as server:
        yield server
    assert not server.requests


def test_keys_in_the_environment_do_not_choose_a_model(monkeypatch, bystander):
    monkeypatch.setenv("OPENAI_API_KEY", "secret")
    monkeypatch.setenv("OPENAI_BASE_URL", bystander.url)
    assert "stays on this machine" in Model(load_options(), print).destination


@pytest.mark.parametrize("variable", ["HTTP_PROXY", "http_proxy", "ALL_PROXY"])
def test_loopback_requests_ignore_proxy_variables(
    monkeypatch, document, endpoint, model, bystander, variable
):
    monkeypatch.setenv(variable, bystander.url.removesuffix("/v1"))
    for name in ("NO_PROXY", "no_proxy"):
        monkeypatch.delenv(name, raising=False)
    translate_file(document, **model)
    assert endpoint.requests


def test_a_redirect_is_not_followed(document, endpoint, model, bystander):
    endpoint.misbehave = lambda *_: Response("", 307, {"location": f"{bystander.url}/chat/completions"})
    with pytest.raises(ThreadlineError, match="status 307"):
        translate_file(document, **model)


@pytest.mark.parametrize("name", ["simulated", "openai:simulated"])
def test_a_providers_key_and_account_go_to_no_other_server(monkeypatch, document, endpoint, name):
    for variable in ("OPENAI_API_KEY", "OPENAI_ADMIN_KEY", "OPENAI_ORG_ID", "OPENAI_PROJECT_ID"):
        monkeypatch.setenv(variable, "secret")
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "X-Token: secret\nAuthorization: Bearer secret")
    translate_file(document, model=name, base_url=endpoint.url)
    assert "secret" not in repr(endpoint.requests[0].headers)


def test_each_provider_reads_only_its_own_key(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "one")
    monkeypatch.setenv("DEEPSEEK_API_KEY", "two")
    keys = [
        providers.address(f"{name}:m", None, "three", False).key for name in ("openai", "deepseek", "ollama")
    ]
    assert keys == ["one", "two", ""]


def test_a_configured_key_stays_with_its_configured_server(document, endpoint, model, bystander):
    user_config().write_text(f'model = "theirs"\nbase-url = "{bystander.url}"\napi-key = "secret"')
    translate_file(document, **model)
    assert "secret" not in repr(endpoint.requests[0].headers)
    assert load_options(model="openai:m").base_url is None


def test_a_wrong_key_is_reported_without_showing_it(monkeypatch, document, endpoint, translate):
    monkeypatch.setenv("THREADLINE_API_KEY", "secret")
    endpoint.misbehave = lambda *_: error(401, "invalid_api_key", "Incorrect key secret")
    done = translate(document)
    assert endpoint.requests[0].headers["authorization"] == "Bearer secret"
    assert done.exit_code == 2 and "THREADLINE_API_KEY" in done.stderr and "secret" not in done.stderr
    assert list(document.parent.iterdir()) == [document]


@pytest.mark.parametrize(
    "line",
    [
        'model = "openai:m"',
        'base-url = "URL"',
        'embedder = "openai:m"',
        'embedder-url = "URL"',
        "force = true",
    ],
)
def test_a_project_file_cannot_send_text_anywhere(document, endpoint, translate, bystander, line):
    (document.parent / "threadline.toml").write_text(line.replace("URL", bystander.url))
    done = translate(document)
    assert done.exit_code == 2 and "a project file cannot set" in done.stderr and not endpoint.requests


def test_a_project_file_cannot_put_outside_files_into_the_prompt(tmp_path, document, translate):
    (tmp_path / "private.txt").write_text("secret")
    (document.parent / "threadline.toml").write_text('style-guide = "../private.txt"')
    assert "outside the project" in translate(document).stderr


@pytest.mark.parametrize("name", ["openai:m", "ollama:big-cloud"])
def test_local_only_in_a_project_wins(tmp_path, document, name):
    (tmp_path / "threadline.toml").write_text("local-only = true")
    (document.parent / "threadline.toml").write_text("local-only = false")
    with pytest.raises(ThreadlineError, match="local-only"):
        translate_file(document, model=name, local_only=False, dry_run=True)


def test_local_only_covers_the_embedder(document, model):
    with pytest.raises(ThreadlineError, match="local-only"):
        translate_file(document, embedder="openai:m", local_only=True, dry_run=True, **model)


def test_a_job_says_where_text_goes_before_it_sends_any(document, endpoint, model, caplog):
    said_by_then = []
    endpoint.misbehave = lambda *_: said_by_then.append(caplog.text)
    with caplog.at_level("INFO", "threadline"):
        translate_file(document, **model)
    assert f"Text goes to simulated at {endpoint.url.split('/')[2]}" in said_by_then[0]


def test_later_layers_of_settings_win(monkeypatch, document):
    user_config().write_text('seed = 1\nnotes = "none"\ninstructions = "config"\nconcurrency = 2')
    (document.parent / "threadline.toml").write_text(
        'seed = 2\nnotes = "flags"\ninstructions = "project"\ntm = "m.tmx"'
    )
    monkeypatch.setenv("THREADLINE_SEED", "3")
    monkeypatch.setenv("THREADLINE_NOTES", "all")
    options = load_options([document], seed=4)
    assert (options.seed, options.notes, options.instructions, options.concurrency) == (
        4,
        "all",
        "project",
        2,
    )
    assert options.memories == (document.parent.resolve() / "m.tmx",)


@pytest.mark.parametrize(
    ("host", "is_here"),
    [
        ("localhost", 1),
        ("llm.localhost", 1),
        ("[::1]", 1),
        ("0.0.0.0", 1),
        ("localhost.example", 0),
        ("localhost@a.example", 0),
    ],
)
def test_which_addresses_are_this_machine(host, is_here):
    assert providers.address("m", f"http://{host}:8000/v1", None, False).is_loopback == is_here


def test_local_only_holds_for_a_project_deep_inside_the_folder_that_was_named(tmp_path, document, endpoint):
    (document.parent / "threadline.toml").write_text("local-only = true")
    with pytest.raises(ThreadlineError, match="local-only"):
        translate_file(tmp_path, model="big-cloud", base_url=endpoint.url)
    assert not endpoint.requests


def test_a_key_follows_only_the_address_that_it_was_set_with(monkeypatch):
    user_config().write_text('model = "openai:a"\nbase-url = "https://proxy.example/v1"\napi-key = "secret"')
    assert load_options(model="llama3:8b", base_url="https://other.example/v1").api_key is None
    assert load_options(model="openai:b").base_url == load_options(model="llama3:8b").base_url is not None
    monkeypatch.setenv("THREADLINE_API_KEY", "mine")
    assert load_options(base_url="https://other.example/v1").api_key == "mine"


def test_notes_hold_no_word_of_another_file_in_the_job(tmp_path, model):
    one = xliff(tmp_path / "one.xlf", [f"Zorblax buys Initech in year {n}." for n in range(6)])
    other = xliff(tmp_path / "other.xlf", ["Water the plants.", "Then rest a while."])
    files = translate_file([one, other], concurrency=1, passage_size=4, **model).files
    assert (
        "zorblax" in files[0].output.read_text("utf-8")
        and "zorblax" not in files[1].output.read_text("utf-8").lower()
    )
