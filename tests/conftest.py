import os

import pytest
from click.testing import CliRunner

from benchmarks.simulator import Simulator
from threadline_cli.main import threadline


@pytest.fixture(autouse=True)
def own_cache_and_config(tmp_path_factory, monkeypatch):
    """No test sees the user's settings, keys or journal."""
    for name in list(os.environ):
        if name.startswith(("THREADLINE_", "OPENAI_")):
            monkeypatch.delenv(name)
    folder = tmp_path_factory.mktemp("user")
    monkeypatch.setenv("THREADLINE_CACHE_DIR", str(folder / "cache"))
    monkeypatch.setenv("THREADLINE_DATA_DIR", str(folder / "data"))
    monkeypatch.setenv("THREADLINE_CONFIG", str(folder / "config.toml"))
    return folder


@pytest.fixture
def endpoint():
    with Simulator() as simulator:
        yield simulator


@pytest.fixture
def model(endpoint):
    """The keyword options that name the simulated model."""
    return {"model": "simulated", "base_url": endpoint.url}


@pytest.fixture
def cli():
    """Runs the command; the result has exit_code, stdout and stderr."""
    return lambda *words: CliRunner().invoke(
        threadline, [str(word) for word in words], catch_exceptions=False
    )


@pytest.fixture
def translate(cli, endpoint):
    """Runs `threadline translate` against the simulated model."""
    return lambda *words: cli("translate", *words, "--model", "simulated", "--base-url", endpoint.url)
