"""Each setting is read as its type, or refused."""

import os
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest

from tests.builders import xliff
from threadline import ThreadlineError
from threadline.options import SETTINGS, flag
from threadline.settings import load_options, user_config


@pytest.mark.parametrize(
    "line",
    [
        'instructions = ["Be brief.", "No slang."]',
        "concurrency = 2.9",
        "concurrency = true",
        'paper = "perhaps"',
        'model = { name = "m" }',
        'to = { de = "yes" }',
        'request-fields = "[1]"',
        'price = [1, "cheap"]',
    ],
)
def test_a_value_of_another_type_is_refused(line):
    user_config().write_text(line)
    with pytest.raises(ThreadlineError, match=f"not a valid value for {line.split()[0]} .*config.toml"):
        load_options()


def test_a_refused_key_is_not_shown():
    with pytest.raises(ThreadlineError) as caught:
        load_options(api_key=["secret"])
    assert "secret" not in str(caught.value)


def test_only_a_variable_holds_several_paths_in_one_string(monkeypatch):
    name = f"Client{os.pathsep} Acme.tmx"
    assert load_options(tm=name).memories == (Path(name),)
    assert load_options(style_guide=[name, "de=a/b=c.txt"]).style_guides == {
        "*": Path(name),
        "de": Path("a/b=c.txt"),
    }
    monkeypatch.setenv("THREADLINE_TM", f"a.tmx{os.pathsep}b.tmx")
    assert load_options().memories == (Path("a.tmx"), Path("b.tmx"))


def test_short_spellings_are_read(monkeypatch):
    user_config().write_text(
        'xliff-version = 2.1\nformality = "de=Formal, informal"\ntimeout = 5\nto = "de,fr"'
    )
    monkeypatch.setenv("THREADLINE_PAPER", "yes")
    monkeypatch.setenv("THREADLINE_CONCURRENCY", "3")
    options = replace(load_options(price="1,4", request_fields='{"top_k": 1}'), seed=2)
    assert (options.xliff_version, options.timeout, options.paper, options.concurrency) == ("2.1", 5, True, 3)
    assert (options.price, options.request_fields, options.seed) == ((1, 4), {"top_k": 1}, 2)
    assert (options.formality, options.target_languages) == ({"de": "formal", "*": "informal"}, ("de", "fr"))


def test_a_project_may_choose_the_examples(tmp_path):
    assert load_options([tmp_path]).examples is None
    (tmp_path / "threadline.toml").write_text('examples = "bm25"')
    assert load_options([tmp_path]).examples == "bm25"
    with pytest.raises(ThreadlineError, match="--examples must be one of"):
        load_options(examples="many")


def test_the_command_line_offers_every_option_but_the_key_and_the_journals_span(cli):
    offered = cli("translate", "--help").stdout
    assert {name for name in SETTINGS if f"  {flag(name)} " not in offered} == {"api_key", "keep_days"}


@pytest.mark.parametrize(
    "words", [["--help"], ["a.xlf", "--dry-run", "--to", "de", "--formality", "formal", "--seed", "1"]]
)
def test_help_and_plain_options_do_not_wait_for_pydantic(tmp_path, words):
    xliff(tmp_path / "a.xlf", ["Open the lid."])
    program = [sys.executable, "-X", "importtime", "-m", "threadline_cli", "translate", *words]
    done = subprocess.run(program, cwd=tmp_path, capture_output=True, text=True, check=True)
    assert "threadline.options" in done.stderr and "pydantic" not in done.stderr
