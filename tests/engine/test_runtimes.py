"""Which build of llama.cpp serves the embedded model, with stand-ins for llama-server and the wheel."""

import json
import os
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor, wait
from dataclasses import replace

import httpx2
import pytest

from threadline.cache.folders import cache_folder
from threadline.events import Caution, RuntimeInUse, ignore
from threadline.models import hub, llama_server, runtimes, speeds, templates
from threadline.models.embedded import FALLBACK, Embedded
from threadline.models.providers import Profile
from threadline_formats.errors import ThreadlineError

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="the stand-in is a script")

PROFILE = Profile(slots=3, window=1000)
SERVER = """
import json, os, sys, time
from http.server import BaseHTTPRequestHandler, HTTPServer

if "--list-devices" in sys.argv:
    sys.exit(print("Available devices:\\n  BLAS: OpenBLAS (0 MiB, 0 MiB free)\\n" + DEVICES))
if FAULT == "library":
    sys.exit("error: libvulkan.so.1 is missing")
print(f"system_info: n_threads = 1 | CPU : {FEATURES} | REPACK = 1 |", file=sys.stderr)
if FAULT == "load" or not os.path.exists(sys.argv[sys.argv.index("--model") + 1]):
    sys.exit("error loading model: unknown architecture")
if FAULT == "hang":
    time.sleep(60)

class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_response(200)
        self.end_headers()
        self.wfile.write(json.dumps([" ".join(sys.argv), dict(os.environ), os.getcwd()]).encode())

server = HTTPServer(("127.0.0.1", 0), Handler)
print(f"main: server is listening on http://127.0.0.1:{server.server_port} - starting", flush=True)
server.serve_forever()
"""
WHEEL = """
from types import SimpleNamespace as Bag

get_system_info = lambda: "CPU : AVX2 = 1 |"
get_device_info = lambda: [{"description": name, "type": Bag(name="DEVICE_TYPE_GPU")} for name in GPUS]
CommonParams = lambda: Bag(model=Bag())
Server = lambda given: Bag(listening_address=f"http://wheel/{given.n_parallel}/{given.n_ctx}/{given.kv_unified}")
"""


@pytest.fixture
def install(tmp_path, monkeypatch):
    """Puts both stand-ins in place, and returns the name of a model for them."""

    def install(features="AVX2 = 1 | AVX512 = 1", devices="", fault="", wheel_gpus=()):
        program = tmp_path / "llama-server"
        program.write_text(
            f"#!{sys.executable}\nFEATURES, DEVICES, FAULT = {features, devices, fault}{SERVER}"
        )
        program.chmod(0o755)
        (tmp_path / "xllamacpp.py").write_text(f"GPUS = {wheel_gpus}{WHEEL}")
        (tmp_path / "model.gguf").touch()
        monkeypatch.setenv("PATH", str(tmp_path))
        monkeypatch.setenv("PYTHONPATH", os.pathsep.join([str(tmp_path), *sys.path]))
        return f"local:{tmp_path}/model.gguf"

    return install


def run(model, profile=PROFILE):
    """Starts and stops the model. Returns its address, what it said of the runtime, and its cautions."""
    events = []
    embedded = Embedded(model, profile, events.append)
    url = embedded.start().provider.url
    assert embedded.is_running
    embedded.stop()
    (in_use,) = (event.message for event in events if isinstance(event, RuntimeInUse))
    return url, in_use, [event.message for event in events if isinstance(event, Caution)]


def answers(url):
    try:
        return httpx2.get(url, trust_env=False).is_success
    except httpx2.TransportError:
        return False


@pytest.mark.parametrize(
    ("machine", "expected"),
    [
        ({}, "llama-server on the processor (AVX2, AVX512)"),
        ({"features": "", "devices": "  Vulkan0: Arc (TM) (8000 MiB, 7000 MiB free)"}, "server on Arc (TM)."),
        ({"wheel_gpus": ("RTX 4060",)}, "built-in llama.cpp on RTX 4060"),
    ],
)
def test_the_build_that_uses_the_best_hardware_serves(install, machine, expected):
    _, in_use, cautions = run(install(**machine))
    assert expected in in_use and not cautions


@pytest.mark.parametrize(
    ("machine", "reason"),
    [
        ({"features": "SSE3 = 1 | AVX2 = 0"}, "without vector instructions"),
        ({"fault": "library"}, "libvulkan.so.1"),
        ({"fault": "load"}, "unknown architecture"),
        ({"fault": "hang"}, "too long"),
    ],
)
def test_the_wheel_takes_over_from_a_poor_llama_server(install, machine, reason):
    url, in_use, (caution,) = run(install(**machine), replace(PROFILE, timeout_s=5))
    assert url == "http://wheel/3/2000/True/v1" and "built-in" in in_use and reason in caution


def test_the_variable_names_the_program_or_rules_it_out(install, tmp_path, monkeypatch):
    install()
    named = (tmp_path / "llama-server").rename(tmp_path / "other")
    for value, programs, cautions in [(named, [str(named), ""], 0), ("none", [""], 0), ("missing", [""], 1)]:
        monkeypatch.setenv(runtimes.VARIABLE, str(value))
        choice = runtimes.choose()
        assert [runtime.program for runtime in choice.runtimes] == programs
        assert len(choice.cautions) == cautions


def test_a_program_in_the_working_folder_is_not_run(install, tmp_path, monkeypatch):
    install()
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", ".")
    assert [runtime.program for runtime in runtimes.choose().runtimes] == [""]


def test_without_the_wheel_any_llama_server_serves_and_none_is_explained(install, tmp_path):
    model = install(features="")
    (tmp_path / "sitecustomize.py").write_text("import sys; sys.modules['xllamacpp'] = None")
    assert "no vector instructions" in run(model)[1]
    (tmp_path / "llama-server").unlink()
    embedded = Embedded(model, PROFILE, ignore)
    assert embedded.speeds() is None
    with pytest.raises(ThreadlineError, match=r"not built in here. Install llama.cpp.*--model"):
        embedded.start()


def test_windows_is_told_to_install_the_visual_cpp_runtime(install, tmp_path, monkeypatch):
    install()
    (tmp_path / "xllamacpp.py").write_text("raise ImportError('DLL load failed')")
    monkeypatch.setenv(runtimes.VARIABLE, "none")
    with monkeypatch.context() as windows, pytest.raises(ThreadlineError, match="vc_redist"):
        windows.setattr(sys, "platform", "win32")
        runtimes.choose()


def test_llama_server_is_private_and_ends_when_stopped(install, tmp_path, monkeypatch):
    install()
    monkeypatch.setenv("LLAMA_ARG_CONNECT", "1")
    monkeypatch.setattr(hub.Weights, "on_disk", lambda _: tmp_path / "model.gguf")
    embedded = Embedded(f"local:{FALLBACK.name}", PROFILE, ignore)
    address = embedded.start()
    command, variables, folder = httpx2.get(address.provider.url, trust_env=False).json()
    embedded.stop()
    assert variables["LLAMA_API_KEY"] == address.key and address.key not in command
    assert "LLAMA_ARG_CONNECT" not in variables and cache_folder().samefile(folder)
    assert "--host 127.0.0.1" in command and "--parallel 3 --ctx-size 2000 --kv-unified" in command
    assert templates.SMOLLM3 in command
    assert not answers(address.provider.url) and not embedded.is_running


@pytest.mark.parametrize("victim", ["parent", "supervisor"])
def test_llama_server_does_not_outlive_the_process_above_it(install, tmp_path, victim):
    model = install()
    script = f"""
from threadline.models.embedded import Embedded, Profile
embedded = Embedded({model!r}, Profile(), lambda event: None)
print(embedded.start().provider.url, flush=True)
input()
"""
    command = [sys.executable, "-c", script] if victim == "parent" else llama_server.COMMAND
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as process:
        if victim == "supervisor":
            program, file = str(tmp_path / "llama-server"), str(tmp_path / "model.gguf")
            settings = llama_server.Settings(program, str(tmp_path), file, "", "key", 1, 100, 0)
            print(json.dumps(vars(settings)), file=process.stdin, flush=True)
        url = process.stdout.readline().strip()
        assert answers(url)
        process.kill() if victim == "parent" else process.terminate()
        deadline = time.monotonic() + 30
        while answers(url):
            assert time.monotonic() < deadline
            time.sleep(0.05)


def test_a_request_waits_for_room_in_the_shared_cache():
    embedded = Embedded(None, PROFILE, ignore)

    def request(tokens):
        with embedded.reserve(tokens):
            return tokens

    with ThreadPoolExecutor() as pool:
        with embedded.reserve(1500):
            assert pool.submit(request, 500).result(30) == 500
            larger = [pool.submit(request, 501), pool.submit(request, 9999)]
            assert not wait(larger, 0.2).done
        assert [each.result(30) for each in larger] == [501, 9999]


def reply(read, reading_ms, written, writing_ms):
    timings = {"prompt_n": read, "prompt_ms": reading_ms, "predicted_n": written, "predicted_ms": writing_ms}
    return {"timings": timings}


@pytest.mark.parametrize(
    ("arrivals", "expected"),
    [
        ([2000, 4000], (100, 10)),
        ([2000, 90_000], (100, 10)),
        ([2000] * 4, (400, 40)),
        ([2000, 2500], (160, 16)),
    ],
)
def test_time_counts_once_for_slots_side_by_side_and_not_at_all_when_idle(arrivals, expected):
    meter = speeds.Meter()
    for arrival in arrivals:
        meter.add(reply(100, 1000, 10, 1000), arrival)
    assert meter.total().speeds == pytest.approx(expected)


def test_speeds_are_remembered_for_the_same_model_runtime_and_slots(install, tmp_path, monkeypatch):
    model = install()
    (cache_folder() / "speeds.json").write_text("[damaged")
    embedded = Embedded(model, PROFILE, ignore)
    assert embedded.speeds() is None
    embedded.start()
    for each in ({}, {"timings": None}, reply(100, 1000, 10, 500)):
        embedded.observe(each)
    embedded.stop()
    assert Embedded(model, PROFILE, ignore).speeds() == pytest.approx((100, 20))
    assert Embedded(model, replace(PROFILE, slots=1), ignore).speeds() is None
    (tmp_path / "other.gguf").touch()
    assert Embedded(f"local:{tmp_path}/other.gguf", PROFILE, ignore).speeds() is None
    monkeypatch.setenv(runtimes.VARIABLE, "none")
    assert Embedded(model, PROFILE, ignore).speeds() is None


def test_the_latest_run_counts_most():
    speeds.remember("setup", speeds.Work(100, 1000, 10, 1000))
    speeds.remember("setup", speeds.Work(400, 1000, 40, 1000))
    speeds.remember("setup", speeds.Work())
    assert speeds.recall("setup") == pytest.approx((300, 30))
