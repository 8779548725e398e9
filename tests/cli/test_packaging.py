"""An installed copy works from outside the checkout, and the command starts lightly."""

import os
import shutil
import subprocess
import sys
import sysconfig

import pytest

from tests.builders import SAMPLES

ROOT = SAMPLES.parent
SOURCES = ("formats", "engine", "plugin", "cli")


def run(*words, **settings):
    return subprocess.run(
        list(map(str, words)), check=True, capture_output=True, text=True, **settings
    ).stdout


@pytest.mark.packaging
@pytest.mark.parametrize("route", ["wheel", "git"])
def test_an_installed_copy_runs_the_main_job_and_has_every_asset(tmp_path, endpoint, route):
    requirement, home = f"git+{ROOT.as_uri()}", tmp_path / "environment"
    if route == "wheel":
        run(sys.executable, "-m", "pip", "wheel", "--no-deps", "-w", tmp_path, ROOT)
        [requirement] = tmp_path.glob("*.whl")
    run(sys.executable, "-m", "venv", home)
    [packages] = home.glob("lib/*/site-packages")
    run(home / "bin/pip", "install", "--no-deps", requirement)
    # A path in a .pth file lends the dependencies, but not the checkout that they are installed beside.
    (packages / "dependencies.pth").write_text(sysconfig.get_path("purelib"))
    shutil.copy(SAMPLES / "manual.docx", tmp_path)
    job = [
        "translate",
        "manual.docx",
        "--to",
        "fr",
        "--tm",
        SAMPLES / "memory.tmx",
        "--report",
        "report.html",
    ]
    run(home / "bin/threadline", *job, "--model", "m", "--base-url", endpoint.url, cwd=tmp_path)
    assert (tmp_path / "manual.fr.docx").exists() and "Sécurité" in (tmp_path / "report.html").read_text(
        "utf-8"
    )
    tracked = run("git", "ls-files", *(f"{source}/threadline*" for source in SOURCES), cwd=ROOT).split()
    assert any(name.endswith(".jar") for name in tracked)
    assert [name for name in tracked if not (packages / name.partition("/")[2]).exists()] == []


def test_help_loads_no_heavy_library():
    program = "import sys, threadline_cli.main as m; m.threadline(['--help'], standalone_mode=False)"
    program += "; print(*sys.modules)"
    loaded = set(run(sys.executable, "-c", program).split())
    assert "translate" in loaded and not loaded & {"openai", "numpy", "lxml", "fastapi", "babel", "rich"}


@pytest.mark.parametrize(("typed", "offered"), [("tra", "translate"), ("translate --method se", "semantic")])
def test_the_shell_is_offered_completions(typed, offered):
    asked = {"COMP_WORDS": f"threadline {typed}", "COMP_CWORD": str(len(typed.split()))}
    environment = os.environ | asked | {"_THREADLINE_COMPLETE": "bash_complete"}
    assert f"plain,{offered}" in run(sys.executable, "-m", "threadline_cli", env=environment)
