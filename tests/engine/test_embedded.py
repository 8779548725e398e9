"""The embedded server, with a real model, and what happens when the hub refuses the default."""

import json
import os
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import httpx2
import pytest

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
    with Engine(load_options(model="local:HuggingFaceTB/SmolLM2-135M-Instruct")) as engine:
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


class RefusingHub(BaseHTTPRequestHandler):
    def do_HEAD(self):
        self.send_error(403)

    def log_message(self, *_):
        pass


@pytest.mark.parametrize("language", ["fr", "ja"])
def test_when_the_hub_refuses_the_default_the_smaller_model_serves_only_its_languages(tmp_path, language):
    with ThreadingHTTPServer(("127.0.0.1", 0), RefusingHub) as hub:
        threading.Thread(target=hub.serve_forever, args=(0.01,), daemon=True).start()
        settings = {
            "HF_ENDPOINT": f"http://127.0.0.1:{hub.server_port}",
            "HF_HUB_CACHE": str(tmp_path),
            "no_proxy": "*",
        }
        path = xliff(tmp_path / "a.xlf", ["Open the lid."], language)
        command = [sys.executable, "-m", "threadline_cli", "translate", path, "--dry-run", "--json"]
        done = subprocess.run(command, env=os.environ | settings, capture_output=True, text=True)
        hub.shutdown()
    assert "refuses unsloth/Qwen3-4B" in done.stderr
    if language == "fr":
        assert "Using HuggingFaceTB/SmolLM2-1.7B" in done.stderr and json.loads(done.stdout)["requests"] == 1
    else:
        assert done.returncode == 2 and "--model" in done.stderr
