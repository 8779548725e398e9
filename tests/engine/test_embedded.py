"""The embedded server, with a real model, and which model and runtime a machine gets."""

import json
import os
import subprocess
import sys
import threading
import tomllib
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import httpx2
import pytest
from packaging.requirements import Requirement

from tests.builders import xliff
from threadline import Outcome, Segment
from threadline.job.engine import Engine
from threadline.segments.nodes import SourceDocument
from threadline.settings import load_options
from threadline_formats.text.segment import Code, Role, is_legal


@pytest.mark.model
def test_a_real_model_answers_through_the_embedded_server():
    segments = [
        Segment(("Good morning.",)),
        Segment(("Open the ", Code(1, Role.OPEN), "door", Code(1, Role.CLOSE), ".")),
    ]
    with Engine(load_options(model="local:HuggingFaceTB/SmolLM2-135M-Instruct", passage_size=1)) as engine:
        job = engine.job([SourceDocument(segments)], "en", "fr")
        job.run()
        address = engine.model.connect().address
        assert address.is_loopback
        assert (
            httpx2.post(f"{address.provider.url}/chat/completions", json={}, trust_env=False).status_code
            == 401
        )
    for result in job.results():
        assert (
            result.outcome is Outcome.MACHINE
            and result.text
            and is_legal(result.segment.source, result.target)
        )
    assert job.usage.cached_tokens > 0
    with pytest.raises(httpx2.ConnectError):
        httpx2.get(address.provider.url, trust_env=False)


def test_a_file_that_is_no_model_is_named(tmp_path, cli):
    (tmp_path / "broken.gguf").write_text("not a model")
    done = cli(
        "translate", xliff(tmp_path / "a.xlf", ["Open the lid."]), "--model", f"local:{tmp_path}/broken.gguf"
    )
    assert done.exit_code == 2 and "broken.gguf cannot be loaded" in done.stderr


@contextmanager
def hub_serving(*repositories):
    """Yields the variables that name a hub which has only these, and the paths that were asked of it."""
    asked = []

    class Hub(BaseHTTPRequestHandler):
        def do_HEAD(self):
            asked.append(f"{self.command} {self.path}")
            self.send_response(200 if self.path[1:].startswith(repositories) else 403)
            for name, value in {"X-Repo-Commit": "0" * 40, "ETag": "1", "Content-Length": "0"}.items():
                self.send_header(name, value)
            self.end_headers()

        do_GET = do_HEAD

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as hub:
        threading.Thread(target=hub.serve_forever, args=(0.01,), daemon=True).start()
        yield {"HF_ENDPOINT": f"http://127.0.0.1:{hub.server_port}", "no_proxy": "*"}, asked
        hub.shutdown()


def translate(folder, language, variables, *options):
    path = xliff(folder / "a.xlf", ["Open the lid."], language)
    command = [sys.executable, "-m", "threadline_cli", "translate", path, *options]
    variables = os.environ | variables | {"HF_HUB_CACHE": str(folder)}
    return subprocess.run(command, env=variables, capture_output=True, text=True)


@pytest.mark.parametrize(
    ("served", "language"), [("ggml-org/SmolLM3-3B-GGUF", "pt-BR"), ("HuggingFaceTB/SmolLM3-3B", "es")]
)
def test_when_the_hub_refuses_the_default_a_ready_file_comes_before_converting(tmp_path, served, language):
    with hub_serving(served, "HuggingFaceTB/SmolLM3-3B") as (variables, _):
        done = translate(tmp_path, language, variables, "--dry-run", "--json")
    assert "refuses unsloth/Qwen3-4B" in done.stderr and f"Using the smaller {served}." in done.stderr
    assert json.loads(done.stdout)["requests"] == 1


def test_the_smaller_model_serves_only_its_languages(tmp_path):
    with hub_serving() as (variables, _):
        done = translate(tmp_path, "ja", variables, "--dry-run")
    assert done.returncode == 2 and "Portuguese" in done.stderr and "--model" in done.stderr


def test_nothing_is_downloaded_for_a_runtime_that_does_not_load(tmp_path):
    (tmp_path / "xllamacpp.py").write_text("raise ImportError('DLL load failed')")
    broken = {
        "PYTHONPATH": os.pathsep.join([str(tmp_path), *sys.path]),
        "THREADLINE_LLAMA_SERVER": "none",
    }
    with hub_serving("unsloth/") as (variables, asked):
        done = translate(tmp_path, "fr", variables | broken)
    assert done.returncode == 2 and "DLL load failed" in done.stderr and "Install" in done.stderr
    assert [request.split()[0] for request in asked if "unsloth" in request] == ["HEAD"]
    assert not list(tmp_path.glob("models--*"))


@pytest.mark.parametrize(
    ("system", "machine", "version", "has_wheel"),
    [
        ("linux", "x86_64", "#1 SMP", True),
        ("linux", "aarch64", "#1 SMP", True),
        ("linux", "ppc64le", "#1 SMP", False),
        ("win32", "AMD64", "10.0.22631", True),
        ("win32", "ARM64", "10.0.22631", False),
        ("darwin", "arm64", "Darwin Kernel Version 22.1.0: Sun Oct  9", True),
        ("darwin", "x86_64", "Darwin Kernel Version 21.6.0: Mon Aug 22", False),
        ("darwin", "x86_64", "Darwin Kernel Version 19.6.0: Tue Jun 21", False),
        ("freebsd14", "amd64", "FreeBSD 14.1", False),
    ],
)
def test_the_wheel_is_required_only_where_it_exists(system, machine, version, has_wheel):
    project = tomllib.loads((Path(__file__).parents[2] / "pyproject.toml").read_text())["project"]
    markers = [each.marker for each in map(Requirement, project["dependencies"]) if each.name == "xllamacpp"]
    platform = {"sys_platform": system, "platform_machine": machine, "platform_version": version}
    assert any(marker.evaluate(platform) for marker in markers) is has_wheel
