"""Finds the builds of llama.cpp that work on this machine, and ranks them by the hardware that they use."""

from __future__ import annotations

import json
import os
import re
import secrets
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

from threadline.cache.folders import cache_folder
from threadline.models import llama_server
from threadline_formats.errors import ThreadlineError

VARIABLE = "THREADLINE_LLAMA_SERVER"

# As llama.cpp names them. Without any of these it is many times slower.
_VECTOR_FEATURES = (
    *("AVX2", "AVX_VNNI", "AVX512", "AVX512_VNNI", "AMX_INT8"),
    *("NEON", "DOTPROD", "MATMUL_INT8", "SVE", "RISCV_V", "VSX", "VXE"),
)
_DEVICE = re.compile(r"^ +\w+: (.+) \([1-9]\d* MiB, \d+ MiB free\)", re.MULTILINE)
# The first start of a GPU build compiles its kernels.
_PROBE_TIMEOUT_S = 120
_HOW_TO_INSTALL = {
    "win32": "Install llama.cpp with `winget install llama.cpp`",
    "darwin": "Install llama.cpp with `brew install llama.cpp`",
}
_VISUAL_CPP = "Install Microsoft's Visual C++ runtime from https://aka.ms/vs/17/release/vc_redist.x64.exe"


@dataclass(frozen=True)
class Runtime:
    program: str
    """An installed llama-server; empty for the xllamacpp wheel."""
    features: tuple[str, ...]
    gpus: tuple[str, ...]

    @property
    def name(self) -> str:
        return self.program or "the built-in llama.cpp"

    @property
    def description(self) -> str:
        processor = f"the processor ({', '.join(self.features) or 'no vector instructions'})"
        return f"{self.name} on {', '.join(self.gpus) or processor}"


@dataclass(frozen=True)
class RuntimeChoice:
    runtimes: list[Runtime]
    """The fastest first."""
    cautions: list[str]
    """Why an installed llama-server is not the first."""


def choose() -> RuntimeChoice:
    """Tries each runtime without a model. Raises, saying what to install, if none works."""
    runtimes, cautions = [], []
    if program := _installed_program():
        try:
            runtimes.append(_probe_program(program))
        except ThreadlineError as error:
            cautions.append(str(error))
    try:
        runtimes.append(_probe_wheel())
    except ThreadlineError as error:
        if not runtimes:
            reasons = [*cautions, str(error), "Or name another model with --model"]
            raise ThreadlineError(". ".join(reasons)) from error
    runtimes.sort(key=lambda runtime: (not runtime.gpus, not runtime.features))
    for runtime in runtimes[1:]:
        if runtime.program and not runtime.features:
            cautions.append(f"{runtime.name} is built without vector instructions")
    return RuntimeChoice(runtimes, cautions)


def cause_in(log: str) -> str:
    """Returns the line of a failed process's output that best says why it failed."""
    lines = log.strip().splitlines() or ["no reason given"]
    return next((line for line in lines if re.search(r"error(:| loading)", line, re.I)), lines[-1]).strip()


def _installed_program() -> str:
    if named := os.environ.get(VARIABLE):
        return "" if named == "none" else str(Path(named).expanduser().absolute())
    name = "llama-server.exe" if sys.platform == "win32" else "llama-server"
    # Given a bare name, `which` on Windows looks in the working folder too, which may be a client's.
    paths = (Path(folder, name) for folder in os.get_exec_path())
    return next((str(path) for path in paths if path.is_absolute() and shutil.which(path)), "")


def _probe_program(program: str) -> Runtime:
    folder = str(cache_folder())
    variables = llama_server.environment(folder, secrets.token_urlsafe())
    # It names its processor features only on the way to loading a model, so it is given one that is missing.
    missing = ["--model", f"{secrets.token_hex()}.gguf", "--verbose"]
    started = _run(program, [program, *llama_server.LOOPBACK, *missing], folder, variables)
    log = started.stdout + started.stderr
    if "system_info" not in log:
        raise ThreadlineError(f"{program} does not run: {cause_in(log)}")
    devices = _run(program, [program, "--list-devices"], folder, variables).stdout
    return Runtime(program, _features(log), tuple(_DEVICE.findall(devices)))


def _probe_wheel() -> Runtime:
    done = _run("The built-in llama.cpp", [*llama_server.COMMAND, "describe"])
    install = _HOW_TO_INSTALL.get(sys.platform, "Install llama.cpp, so that llama-server is on PATH")
    if done.returncode == llama_server.NO_WHEEL:
        raise ThreadlineError(f"The embedded model needs llama.cpp, which is not built in here. {install}")
    if done.returncode:
        is_library_missing = sys.platform == "win32" and "ImportError" in done.stderr
        remedy = _VISUAL_CPP if is_library_missing else install
        raise ThreadlineError(
            f"The built-in llama.cpp does not load: {cause_in(done.stderr).rstrip('.')}. {remedy}"
        )
    found = json.loads(done.stdout.splitlines()[-1])
    return Runtime("", _features(found["system"]), tuple(found["gpus"]))


def _features(system_info: str) -> tuple[str, ...]:
    enabled = re.findall(r"(\w+) = 1\b", system_info)
    return tuple(feature for feature in _VECTOR_FEATURES if feature in enabled)


def _run(
    name: str, command: list[str], folder: str | None = None, variables: dict[str, str] | None = None
) -> subprocess.CompletedProcess[str]:
    try:
        return subprocess.run(
            command,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            cwd=folder,
            env=variables,
            timeout=_PROBE_TIMEOUT_S,
            encoding="utf-8",
            errors="replace",
        )
    except OSError as error:
        raise ThreadlineError(f"{name} does not run: {error.strerror}") from error
    except subprocess.TimeoutExpired as error:
        raise ThreadlineError(f"{name} does not answer") from error
