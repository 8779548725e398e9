"""The embedded model: which weights it uses, and the process that serves them."""

from __future__ import annotations

import json
import os
import secrets
import subprocess
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict
from functools import cached_property
from pathlib import Path
from typing import Any

from threadline.cache.folders import cache_folder
from threadline.events import Caution, Listener, RuntimeInUse
from threadline.models import hub, llama_server, runtimes, speeds, templates
from threadline.models.errors import EndpointError
from threadline.models.providers import Address, Profile, Provider
from threadline.models.runtimes import Runtime
from threadline_formats.errors import ThreadlineError
from threadline_formats.text import languages

DEFAULT = hub.Weights("unsloth/Qwen3-4B-Instruct-2507-GGUF", "Qwen3-4B-Instruct-2507-Q4_K_M.gguf")
# One model in two forms. The ready file is a third of the download.
FALLBACK = hub.Weights("ggml-org/SmolLM3-3B-GGUF", "SmolLM3-Q4_K_M.gguf")
FALLBACK_TO_CONVERT = hub.Weights("HuggingFaceTB/SmolLM3-3B")
FALLBACK_LANGUAGES = {
    "en": "English",
    "fr": "French",
    "de": "German",
    "es": "Spanish",
    "it": "Italian",
    "pt": "Portuguese",
}

_TEMPLATES = {FALLBACK.repository: templates.SMOLLM3}
_EXIT_TIMEOUT_S = 10


class Embedded:
    """A model on this machine. Nothing is downloaded or run before `start`."""

    def __init__(self, model: str | None, profile: Profile, emit: Listener) -> None:
        self._name = (model or "").partition(":")[2]
        self._profile, self._emit = profile, emit
        self._process: subprocess.Popen[str] | None = None
        self._runtime: Runtime | None = None
        self._meter = speeds.Meter()
        # Few requests fill their window, so each slot after the first adds half of one.
        self._cache_tokens = self._free_tokens = profile.window * (profile.slots + 1) // 2
        self._cache_freed = threading.Condition()
        self._why_fallback = ""
        self._has_warned = False

    @cached_property
    def _weights(self) -> hub.Weights | Path:
        if self._name:
            file = Path(self._name).expanduser()
            return file.resolve() if file.is_file() else hub.named(self._name)
        if DEFAULT.on_disk():
            return DEFAULT
        at_hand = next((weights for weights in (FALLBACK, FALLBACK_TO_CONVERT) if weights.on_disk()), None)
        try:
            DEFAULT.require_served()
        except hub.RefusedError as error:
            self._why_fallback = str(error)
        except ThreadlineError:
            if not at_hand:
                raise
            self._why_fallback = f"The model hub cannot be reached for {DEFAULT.repository}"
        else:
            return DEFAULT
        return at_hand or (FALLBACK if FALLBACK.is_served() else FALLBACK_TO_CONVERT)

    @cached_property
    def _choice(self) -> runtimes.RuntimeChoice:
        return runtimes.choose()

    def identity(self, source_language: str | None, target_language: str) -> str:
        """Returns what tells these weights from any others. Raises if there are none for these languages."""
        weights = self._weights
        if isinstance(weights, Path):
            return f"{weights} {weights.stat().st_size} {weights.stat().st_mtime_ns}"
        if self._why_fallback:
            pair = {languages.parse(code).base for code in (source_language, target_language) if code}
            if not pair <= FALLBACK_LANGUAGES.keys():
                raise ThreadlineError(
                    f"{self._why_fallback}, and the smaller model knows only"
                    f" {', '.join(FALLBACK_LANGUAGES.values())}. {hub.HOW_TO_NAME}"
                )
            if not self._has_warned:
                self._emit(Caution(f"{self._why_fallback}. Using the smaller {weights.repository}."))
                self._has_warned = True
        return weights.name

    @property
    def is_running(self) -> bool:
        return self._process is not None and self._process.poll() is None

    def start(self) -> Address:
        """Serves the model with the fastest runtime that can load it, and returns where."""
        self.stop()
        # Chosen first, so that nobody downloads gigabytes that cannot be run.
        choice, threads, weights = self._choice, _threads(), self._weights
        if isinstance(weights, Path):
            path, template = weights, ""
        else:
            path, template = weights.fetch(self._emit), _TEMPLATES.get(weights.repository, "")
        key, slots = secrets.token_urlsafe(32), self._profile.slots
        folder, model = str(cache_folder().absolute()), str(path.absolute())
        cautions = list(choice.cautions)
        for runtime in choice.runtimes:
            settings = llama_server.Settings(
                runtime.program, folder, model, template, key, slots, self._cache_tokens, threads
            )
            url, log = self._launch(settings)
            if url:
                break
            cautions.append(f"{path.name} cannot be loaded by {runtime.name}: {runtimes.cause_in(log)}")
        else:
            raise EndpointError(". ".join([*cautions, hub.HOW_TO_NAME]))
        if runtime != self._runtime:
            for caution in cautions:
                self._emit(Caution(f"{caution}. Using {runtime.name}."))
            self._emit(RuntimeInUse(f"The model runs with {runtime.description}."))
        self._runtime = runtime
        fields = {"chat_template_kwargs": {"enable_thinking": False}}
        return Address(path.stem, Provider(f"{url}/v1", fields=fields), key)

    def stop(self) -> None:
        """Ends the server, and stores the speeds that were measured with it."""
        self._end_process()
        meter, self._meter = self._meter, speeds.Meter()
        if self._runtime:
            speeds.remember(self._setup(self._runtime), meter.total())

    @contextmanager
    def reserve(self, tokens: int) -> Iterator[None]:
        """Waits until the shared KV cache has room for a request and its reply, and holds that room.

        If the cache overflowed, llama.cpp would refuse every running request as too long.
        """
        tokens = min(tokens, self._cache_tokens)
        with self._cache_freed:
            self._cache_freed.wait_for(lambda: self._free_tokens >= tokens)
            self._free_tokens -= tokens
        try:
            yield
        finally:
            with self._cache_freed:
                self._free_tokens += tokens
                self._cache_freed.notify_all()

    def observe(self, reply: dict[str, Any]) -> None:
        """Measures this machine's speed by a reply that has just arrived."""
        self._meter.add(reply, 1000 * time.monotonic())

    def speeds(self) -> tuple[float, float] | None:
        """Returns the tokens that all slots together read and wrote in a second in earlier runs, if any."""
        try:
            candidates = self._choice.runtimes
        except ThreadlineError:
            return None
        return next(filter(None, (speeds.recall(self._setup(runtime)) for runtime in candidates)), None)

    def _setup(self, runtime: Runtime) -> str:
        """Names all that the speed depends on."""
        return (
            f"{self._weights.name}; {runtime.description}; {self._profile.slots} slots; {_threads()} threads"
        )

    def _launch(self, settings: llama_server.Settings) -> tuple[str, str]:
        """Returns the new server's address, or no address and its log.

        It has a process of its own, so that llama.cpp's crashes, logs and signal handlers stay out of ours.
        """
        with tempfile.TemporaryFile() as log:
            self._process = process = subprocess.Popen(
                llama_server.COMMAND, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=log, text=True
            )
            assert process.stdin and process.stdout
            print(json.dumps(asdict(settings)), file=process.stdin, flush=True)
            deadline = threading.Timer(self._profile.timeout_s, process.stdin.close)
            deadline.start()
            try:
                url = next((line.strip() for line in process.stdout if line.startswith("http://")), "")
            finally:
                deadline.cancel()
            if url:
                return url, ""
            is_late = process.stdin.closed
            self._end_process()
            log.seek(0)
            return "", "it took too long" if is_late else log.read().decode("utf-8", "replace")

    def _end_process(self) -> None:
        process, self._process = self._process, None
        if process and process.stdin:
            with process:
                # Killing it at once would leave an installed llama-server, its child, running.
                process.stdin.close()
                with suppress(subprocess.TimeoutExpired):
                    process.wait(_EXIT_TIMEOUT_S)
                process.kill()


def _threads() -> int:
    value = os.environ.get("THREADLINE_THREADS") or "0"
    if not value.isdecimal():
        raise ThreadlineError(f"THREADLINE_THREADS must be a whole number, not '{value}'")
    return int(value)
