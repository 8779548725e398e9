"""OmegaT as an independent reader. Version 3.6 takes an XLIFF's targets for its source text."""

import os
import re
import subprocess

import pytest

from benchmarks.simulator import MARK
from tests.convert.files import paragraphs, write_docx

pytestmark = pytest.mark.omegat

JAR = os.environ.get("OMEGAT_JAR", "/usr/share/omegat/OmegaT.jar")
TEXTS = ("Press *Start* to begin. Wait a moment.", "Oil & water do not mix.", "Close the _lid_ again.")
SENTENCES = 4


@pytest.fixture
def project(tmp_path):
    folder = tmp_path / "project"
    for name in ("source", "target", "tm/auto", "glossary", "dictionary", "omegat"):
        (folder / name).mkdir(parents=True)
    settings = {f"{name}_dir": "__DEFAULT__" for name in ("source", "target", "tm", "glossary", "dictionary")}
    settings |= {"source_lang": "en", "target_lang": "de", "sentence_seg": "false"}
    settings |= {"support_default_translations": "true"}
    listed = "".join(f"<{name}>{value}</{name}>" for name, value in settings.items())
    (folder / "omegat.project").write_text(f'<omegat><project version="1.0">{listed}</project></omegat>')
    return folder


@pytest.fixture
def manual(tmp_path):
    return write_docx(tmp_path / "manual.docx", *TEXTS)


def run_omegat(project):
    """Gives the number of segments, and of those that are still untranslated."""
    options = [
        "--mode=console-translate",
        "--tag-validation=abort",
        f"--config-dir={project.parent / 'config'}",
    ]
    command = ["java", "-Djava.awt.headless=true", "-jar", JAR, str(project), *options]
    done = subprocess.run(command, capture_output=True, text=True, timeout=300)
    assert done.returncode == 0 and "TF_TM_LOAD_ERROR" not in done.stdout + done.stderr, done.stderr
    figures = (project / "omegat" / "project_stats.txt").read_text(encoding="utf-8")
    return [int(re.search(rf"^{row}:\s+(\d+)", figures, re.M)[1]) for row in ("Total", "Remaining")]


def test_omegat_reads_a_draft(project, manual, translate):
    translate(manual, "-o", project / "source" / "manual.xlf", "--from", "en", "--to", "de")
    assert run_omegat(project) == [SENTENCES, SENTENCES]


def test_omegat_translates_our_xliff_from_our_tmx_and_the_result_merges(project, manual, translate, cli):
    pair = ("--from", "en", "--to", "de")
    plain = write_docx(manual, *(text.replace("*", "").replace("_", "") for text in TEXTS))
    translate(plain, "-o", draft := manual.with_name("draft.xlf"), *pair)
    cli("convert", draft, project / "tm" / "auto" / "memory.tmx", "--drafts")
    cli("convert", plain, project / "source" / "manual.xlf", "--copy-source", *pair)
    assert run_omegat(project) == [SENTENCES, 0]
    merged = manual.with_name("merged.docx")
    assert cli("convert", project / "target" / "manual.xlf", merged, "--original", plain).exit_code == 0
    assert all(MARK in text for text in paragraphs(merged))


def test_tags_survive_omegat(project, manual, translate, cli):
    pair = ("--from", "en", "--to", "de")
    translate(manual, "-o", project / "tm" / "draft.tmx", *pair)
    cli("convert", manual, project / "source" / "manual.xlf", "--copy-source", *pair)
    assert run_omegat(project)[0] == SENTENCES
    merged = manual.with_name("merged.docx")
    result = cli("convert", project / "target" / "manual.xlf", merged, "--original", manual)
    assert "tags" not in result.stderr and paragraphs(merged) == list(TEXTS)
