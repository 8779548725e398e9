"""The commands, programs and links that the docs show all work."""

import re
import shlex
import shutil
from pathlib import Path

import pytest

from tests.builders import SAMPLES
from threadline_cli.main import threadline

ROOT = SAMPLES.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]


def blocks(page, language):
    found = re.findall(r"^```(\w*)\n(.*?)^```", page.read_text("utf-8"), re.M | re.S)
    return [code for kind, code in found if kind in language]


def commands(page):
    lines = (line for code in blocks(page, ("sh", "")) for line in code.replace("\\\n", "").splitlines())
    shown = (match[1] for line in lines if (match := re.search(r"(?:^|/)threadline (.*)", line)))
    return [shlex.split(command, comments=True) for command in shown]


def pages(has):
    return pytest.mark.parametrize("page", list(filter(has, PAGES)), ids=lambda page: page.name)


@pytest.fixture
def clone(tmp_path, monkeypatch, endpoint):
    shutil.copytree(SAMPLES, tmp_path / "samples", ignore=shutil.ignore_patterns("*.fr.*", "*.html"))
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("THREADLINE_MODEL", "simulated")
    monkeypatch.setenv("THREADLINE_BASE_URL", endpoint.url)


@pages(commands)
def test_commands_run_in_order(page, clone, cli):
    """A page that works on the samples is run. Where the files are the reader's own, the usage is parsed."""
    is_on_samples = any("samples/" in word for word in commands(page)[0])
    for words in commands(page):
        if is_on_samples and words[0] != "serve":
            done = cli(*words)
            # The simulated model ignores the glossary, so `check` has findings.
            assert done.exit_code == (words[0] == "check"), f"{words}: {done.output}"
        else:
            command, rest = threadline, words
            while hasattr(command, "get_command") and rest:
                command, rest = command.get_command(None, rest[0]), rest[1:]
            command.make_context(command.name, rest)  # raises if the usage is wrong


@pages(lambda page: any("samples/" in code for code in blocks(page, ("python",))))
def test_programs_run(page, clone, endpoint):
    for program in blocks(page, ("python",)):
        exec(program, {})
    assert list(Path().glob("*.*"))


@pages(lambda page: "](" in page.read_text("utf-8"))
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.M)
            assert anchor in [
                re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings
            ]
