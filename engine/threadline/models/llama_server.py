"""The embedded model's process: llama.cpp's server on loopback, until its parent closes standard input.

It reads its `Settings` as a line of JSON, and prints the server's address once the model has loaded. With the
argument `describe`, it prints what the xllamacpp wheel can use instead.
"""

from __future__ import annotations

import importlib.util
import json
import os
import re
import signal
import subprocess
import sys
import threading
from collections.abc import Callable
from dataclasses import dataclass

# -P: modules in the working folder, which may be a client's, are never imported.
COMMAND = (sys.executable, "-P", "-m", "threadline.models.llama_server")
LOOPBACK = ("--host", "127.0.0.1", "--port", "0")
NO_WHEEL = 3

_LISTENING = re.compile(r"listening on (http://127\.0\.0\.1:\d+)")


@dataclass(frozen=True)
class Settings:
    program: str
    """An installed llama-server. Without one, the wheel serves."""
    folder: str
    """Where to work. llama.cpp loads libraries from there, so it must not be a client's folder."""
    model: str
    template: str
    key: str
    slots: int
    cache_tokens: int
    """The size of the KV cache, which all slots share."""
    threads: int
    """0 leaves the number to llama.cpp."""


def environment(folder: str, key: str) -> dict[str, str]:
    """Returns the variables for llama-server, which hold its key.

    The user's own settings for llama.cpp are left out, since they can log prompts or open a tunnel.
    """
    kept = {name: value for name, value in os.environ.items() if not name.startswith("LLAMA_")}
    return kept | {"LLAMA_API_KEY": key, "XDG_CONFIG_HOME": folder, "APPDATA": folder}


def _when_parent_leaves(end: Callable[[], None]) -> None:
    def watch() -> None:
        sys.stdin.read()
        end()

    threading.Thread(target=watch, daemon=True).start()


def _serve_with_program(settings: Settings) -> None:
    # llama.cpp itself puts as many layers on a GPU as fit.
    command = [settings.program, *LOOPBACK, "--model", settings.model, "--no-webui", "--no-slots", "--jinja"]
    command += ["--parallel", str(settings.slots), "--ctx-size", str(settings.cache_tokens)]
    command += ["--kv-unified", "--cache-ram", "0"]
    if settings.template:
        command += ["--chat-template", settings.template]
    if settings.threads:
        command += ["--threads", str(settings.threads)]
    server = subprocess.Popen(
        command,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        cwd=settings.folder,
        env=environment(settings.folder, settings.key),
        encoding="utf-8",
        errors="replace",
    )
    assert server.stdout
    _when_parent_leaves(server.kill)
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: server.kill())
    for line in server.stdout:
        if listening := _LISTENING.search(line):
            print(listening[1], flush=True)
            break
        print(line, end="", file=sys.stderr, flush=True)
    # From here on the log could quote a client's text, so it is dropped.
    for _ in server.stdout:
        pass
    server.wait()


def _serve_with_wheel(settings: Settings) -> None:
    import xllamacpp

    _when_parent_leaves(lambda: os._exit(0))
    os.chdir(settings.folder)
    parameters = xllamacpp.CommonParams()
    parameters.model.path, parameters.chat_template = settings.model, settings.template
    parameters.hostnames, parameters.port, parameters.api_keys = ["127.0.0.1"], 0, [settings.key]
    parameters.n_parallel, parameters.n_ctx = settings.slots, settings.cache_tokens
    parameters.ui, parameters.endpoint_slots, parameters.verbosity = False, False, 1
    # Prompts share only their start, which each slot keeps; saving whole ones would take gigabytes.
    parameters.kv_unified, parameters.cache_ram_mib = True, 0
    if settings.threads:
        parameters.cpuparams.n_threads = parameters.cpuparams_batch.n_threads = settings.threads
    server = xllamacpp.Server(parameters)
    print(server.listening_address, flush=True)
    threading.Event().wait()


def _describe_wheel() -> None:
    if importlib.util.find_spec("xllamacpp") is None:
        sys.exit(NO_WHEEL)
    import xllamacpp

    gpus = [device["description"] for device in xllamacpp.get_device_info() if "GPU" in device["type"].name]
    print(json.dumps({"system": xllamacpp.get_system_info(), "gpus": gpus}))


def main() -> None:
    if sys.argv[1:] == ["describe"]:
        _describe_wheel()
        return
    settings = Settings(**json.loads(sys.stdin.readline()))
    serve = _serve_with_program if settings.program else _serve_with_wheel
    serve(settings)
    # An ordinary exit would wait for the lock on standard input, which the watching thread holds.
    os._exit(0)


if __name__ == "__main__":
    main()
