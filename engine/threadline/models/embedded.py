"""The embedded model: which weights it uses, and the process that serves them."""

from __future__ import annotations

import json
import secrets
import subprocess
import sys
import tempfile
from functools import cached_property
from pathlib import Path

from threadline.events import Caution, Listener
from threadline.models import hub
from threadline.models.errors import EndpointError
from threadline.models.providers import Address, Profile, Provider
from threadline_formats.errors import ThreadlineError
from threadline_formats.text import languages

DEFAULT = hub.Weights("unsloth/Qwen3-4B-Instruct-2507-GGUF", "Qwen3-4B-Instruct-2507-Q4_K_M.gguf")
FALLBACK = hub.Weights("HuggingFaceTB/SmolLM2-1.7B-Instruct")
FALLBACK_PAIRS = ({"en", "fr"}, {"en", "de"})


class Embedded:
    def __init__(self, model: str | None, profile: Profile, emit: Listener) -> None:
        self._name = (model or "").partition(":")[2]
        self._profile, self._emit = profile, emit
        self._process: subprocess.Popen[str] | None = None
        self._why_fallback = ""
        self._has_warned = False

    @cached_property
    def _weights(self) -> hub.Weights | Path:
        if self._name:
            file = Path(self._name).expanduser()
            return file.resolve() if file.is_file() else hub.named(self._name)
        if DEFAULT.on_disk():
            return DEFAULT
        try:
            DEFAULT.require_served()
        except hub.RefusedError as error:
            self._why_fallback = str(error)
        except ThreadlineError:
            if not FALLBACK.on_disk():
                raise
            self._why_fallback = f"The model hub cannot be reached for {DEFAULT.repository}"
        return FALLBACK if self._why_fallback else DEFAULT

    def identity(self, source_language: str | None, target_language: str) -> str:
        weights = self._weights
        if isinstance(weights, Path):
            return f"{weights} {weights.stat().st_size} {weights.stat().st_mtime_ns}"
        if self._why_fallback:
            pair = {languages.parse(code).base for code in (source_language, target_language) if code}
            if not any(pair <= known for known in FALLBACK_PAIRS):
                raise ThreadlineError(
                    f"{self._why_fallback}, and the smaller model translates only between English and French"
                    f" or German. {hub.HOW_TO_NAME}"
                )
            if not self._has_warned:
                self._emit(
                    Caution(f"{self._why_fallback}. Using {FALLBACK.repository}, which translates less well.")
                )
                self._has_warned = True
        return weights.name

    @property
    def is_running(self) -> bool:
        return self._process is not None and self._process.poll() is None

    def start(self) -> Address:
        """In a process of its own, so that llama.cpp's crashes, logs and signal handlers stay out of ours."""
        self.stop()
        path = self._weights if isinstance(self._weights, Path) else self._weights.fetch(self._emit)
        key, slots = secrets.token_urlsafe(32), self._profile.slots
        settings = {"path": str(path), "key": key, "slots": slots, "window": self._profile.window}
        # -P: modules in the working folder, which may be a client's, are never imported.
        command = [sys.executable, "-P", "-m", "threadline.models.llama_server"]
        with tempfile.TemporaryFile() as log:
            self._process = process = subprocess.Popen(
                command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=log, text=True
            )
            assert process.stdin and process.stdout
            print(json.dumps(settings), file=process.stdin, flush=True)
            url = next((line.strip() for line in process.stdout if line.startswith("http://")), None)
            if url is None:
                self.stop()
                log.seek(0)
                lines = log.read().decode("utf-8", "replace").strip().splitlines() or ["no reason given"]
                cause = next((line for line in lines if "error" in line.lower()), lines[-1])
                raise EndpointError(f"{path.name} cannot be loaded: {cause.strip()}. {hub.HOW_TO_NAME}")
        fields = {"chat_template_kwargs": {"enable_thinking": False}}
        return Address(path.stem, Provider(f"{url}/v1", fields=fields), key)

    def stop(self) -> None:
        if self._process:
            with self._process:
                self._process.kill()
            self._process = None
