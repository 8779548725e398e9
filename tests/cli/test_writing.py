"""Outputs among closed folders, full disks and kills, tried with real processes."""

import json
import os
import shutil
import signal
import stat
import subprocess
import sys
from pathlib import Path

import pytest

from tests.builders import SAMPLES, manual, targets, xliff
from threadline.files.translate import KEPT_OPEN
from threadline_formats import staging

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="uses Linux's modes, limits and signals")

KILLED_AT = """
import os, signal, sys
def kill(event, words):
    if event == {event!r} and {name!r} in str(words[1]):
        os.kill(os.getpid(), signal.SIGKILL)
sys.addaudithook(kill)
"""
NAMED_TEMPORARIES = "from threadline_formats import staging; staging._open_unnamed = lambda folder: None\n"
SMALL_DISK = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (2**20, 2**20))\n"
KILLED_WHEN_FULL = """
import signal
resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
signal.signal(signal.SIGXFSZ, signal.SIG_DFL)
"""
# Root reads any folder. This gives up all capabilities, so that modes bind it like anyone.
BOUND_BY_MODES = """
import ctypes
assert ctypes.CDLL(None).capset((ctypes.c_uint32 * 2)(0x20080522, 0), (ctypes.c_uint32 * 6)()) == 0
"""
PRINTS_PEAK = """
import atexit, re
atexit.register(lambda: print(re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1]))
"""


@pytest.fixture(autouse=True)
def in_own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    usual = os.umask(0o022)
    yield
    os.umask(usual)


@pytest.fixture
def process(endpoint):
    """Runs `threadline translate` in a process of its own, after the program `setup`."""

    def run(setup, *words):
        program = f"{setup}\nfrom threadline_cli.main import main; main()"
        words = [*map(str, words), "--model", "simulated", "--base-url", endpoint.url]
        return subprocess.run(
            [sys.executable, "-c", program, "translate", *words], capture_output=True, text=True, timeout=200
        )

    return run


def names(folder="."):
    return sorted(path.name for path in Path(folder).iterdir())


def mode(path):
    return stat.S_IMODE(Path(path).stat().st_mode)


def large(path):
    xliff(path, manual(3))
    path.write_text(f"{path.read_text()}<!--{' ' * 2**21}-->")
    return path


def catalog():
    xliff(Path("app.xcloc/Localized Contents/de.xliff"), manual(3))
    Path("app.xcloc/contents.json").write_text(json.dumps({"targetLocale": "de"}))
    return "app.xcloc"


def test_a_kill_halfway_through_writing_leaves_nothing(process):
    done = process(SMALL_DISK + KILLED_WHEN_FULL, large(Path("a.xlf")))
    assert done.returncode == -signal.SIGXFSZ and names() == ["a.xlf"]


def test_a_kill_just_before_the_output_appears_leaves_nothing(process):
    done = process(KILLED_AT.format(event="os.link", name="a.de"), xliff(Path("a.xlf"), manual(3)))
    assert done.returncode == -signal.SIGKILL and names() == ["a.xlf"]


@pytest.mark.parametrize("setup", ["", NAMED_TEMPORARIES])
def test_what_a_kill_leaves_under_a_name_is_private_and_is_swept(process, translate, setup):
    xliff(Path("a.xlf"), manual(3)).chmod(0o600)
    translate("a.xlf")
    done = process(setup + KILLED_AT.format(event="os.rename", name="a.de"), "a.xlf")
    assert done.returncode == -signal.SIGKILL and mode(names()[0]) == 0o600 and len(names()) == 3
    assert translate("a.xlf").exit_code == 0 and names() == ["a.de.xlf", "a.xlf"]


def test_a_folder_that_a_kill_leaves_is_private_and_is_swept(process, translate):
    done = process(KILLED_AT.format(event="os.rename", name="app.de"), catalog())
    assert done.returncode == -signal.SIGKILL and mode(names()[0]) == 0o700
    assert translate("app.xcloc").exit_code == translate("app.xcloc").exit_code == 0
    assert names() == ["app.de.xcloc", "app.xcloc"]


def test_a_file_that_is_being_written_is_not_swept(monkeypatch):
    monkeypatch.setattr(staging, "_open_unnamed", lambda folder: None)
    with staging.atomic_write(Path("a.txt")) as file:
        file.write(b"new")
        staging.sweep(Path())
    assert Path("a.txt").read_bytes() == b"new"


@pytest.mark.parametrize(
    ("given", "file", "folder"), [(0o600, 0o600, 0o700), (0o640, 0o640, 0o750), (0o444, 0o644, 0o755)]
)
def test_outputs_are_no_more_readable_than_their_input(cli, translate, given, file, folder):
    Path(shutil.copy(SAMPLES / "demo.srt", ".")).chmod(given)
    translate("demo.srt", "--to", "fr", "-o", "out/fr", "--report", "out/fr/r.html")
    cli("convert", "demo.srt", "out/fr/a.xlf", "--from", "en", "--to", "fr")
    cli("terms", "demo.srt", "-o", "out/fr/t.csv", "--to", "fr", "--untranslated")
    cli("clean", "out/fr/demo.fr.srt")
    assert [mode(path) for path in Path("out/fr").iterdir()] == [file] * 6
    assert mode("out") == mode("out/fr") == folder


def test_an_output_is_as_private_as_the_folder_that_its_input_leaves(translate):
    xliff(Path("secret/a.xlf"), manual(3)).parent.chmod(0o700)
    translate("secret/a.xlf")
    translate("secret/a.xlf", "-o", "a.xlf")
    assert (mode("secret/a.de.xlf"), mode("a.xlf")) == (0o644, 0o600)


def test_an_output_that_is_replaced_becomes_no_more_readable(translate):
    translate(xliff(Path("a.xlf"), manual(3)))
    Path("a.xlf").chmod(0o600)
    translate("a.xlf")
    Path("a.xlf").chmod(0o644)
    assert translate("a.xlf").exit_code == 0 and mode("a.de.xlf") == 0o600


def test_a_catalog_is_as_private_as_the_files_in_it(translate):
    next(Path(catalog()).rglob("*.xliff")).chmod(0o600)
    assert translate("app.xcloc").exit_code == 0 and mode("app.de.xcloc") == 0o700


def test_a_full_disk_names_what_was_written_and_what_was_not(process, translate):
    files = xliff(Path("a.xlf"), manual(3, 1)), large(Path("b.xlf")), xliff(Path("c.xlf"), manual(3, 2))
    done = process(SMALL_DISK, *files)
    assert done.returncode == 1 and "b.de.xlf: cannot be written" in done.stderr
    assert [f"Wrote {name}.de.xlf" in done.stdout for name in "abc"] == [True, False, True]
    assert names() == ["a.de.xlf", "a.xlf", "b.xlf", "c.de.xlf", "c.xlf"]
    assert process(SMALL_DISK, "b.xlf").returncode == 2
    assert json.loads(translate(*files, "--json").stdout)["requests"] == 0


@pytest.mark.parametrize("closed", [0o000, 0o400])
def test_an_unreadable_subfolder_is_named(process, endpoint, closed):
    xliff(Path("docs/a.xlf"), manual(3))
    xliff(Path("docs/closed/b.xlf"), manual(3)).parent.chmod(closed)
    done = process(BOUND_BY_MODES, "docs")
    Path("docs/closed").chmod(0o700)
    assert done.returncode == 2 and "closed" in done.stderr and done.stderr.count("\n") == 1
    assert not endpoint.requests


@pytest.mark.parametrize(
    "words",
    [
        ["x" * 300 + ".xlf"],
        ["x" * 250 + ".xlf"],
        ["a.xlf", "-o", "new/" + "x" * 300 + ".xlf"],
        ["a.xlf", "--report", "x" * 300 + ".html"],
        ["a.xlf", "--tm", "x" * 300 + ".tmx"],
    ],
)
def test_an_overlong_name_is_refused_before_anything_is_spent(endpoint, translate, words):
    for name in ("a.xlf", "x" * 250 + ".xlf"):
        xliff(Path(name), manual(3))
    done = translate(*words)
    assert done.exit_code == 2 and "too long" in done.stderr and not endpoint.requests


def test_the_longest_names_are_written(translate):
    done = translate(shutil.copy(SAMPLES / "demo.srt", "字" * 82 + ".srt"), "--to", "fr")
    assert done.exit_code == 0 and Path("字" * 82 + ".fr.srt").exists() and "notes" in done.stderr


def test_memory_does_not_grow_with_the_number_of_parsed_files(process):
    def peak_mb(count):
        Path(f"in{count}").mkdir()
        for number in range(count):
            shutil.copy(SAMPLES / "manual.docx", f"in{count}/{number}.docx")
        done = process(PRINTS_PEAK, f"in{count}", "--to", "fr", "--instructions", f"Job {count}.")
        assert len(names(f"in{count}")) == 2 * count
        return int(done.stdout.split()[-1]) / 1000

    assert peak_mb(36) - peak_mb(6) < 30  # a parsed sample takes about 5 MB


def test_an_input_that_is_changed_before_it_is_read_again_is_not_mistranslated(endpoint, translate):
    files = [xliff(Path(f"{n}.xlf"), manual(3, n)) for n in range(KEPT_OPEN + 2)]
    endpoint.misbehave = lambda *_: xliff(files[-1], ["Something else."]) and None
    done = translate(*files)
    assert done.exit_code == 1 and "changed during the job" in done.stderr
    assert all(targets(files[-2].with_suffix(".de.xlf"))) and not files[-1].with_suffix(".de.xlf").exists()
