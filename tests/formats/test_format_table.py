import os
import shutil
import subprocess
import sys
from importlib import import_module
from pathlib import Path

import threadline_formats
from tests.convert.files import edit
from tests.formats.contract import AdapterContract
from threadline_formats.document import FORMATS, SUFFIXES, format_of

HERE = Path(__file__).parent
ROOT = HERE.parents[1]
TRIALS = {
    "lines.py": 'Format("lines", (".utf8",), "lines:Lines", in_folders="lines:is_document"),',
    "pairs.py": 'Format("pairs", (".pairs",), "pairs:Pairs", is_bilingual=True),',
}


def test_a_format_of_one_module_and_one_line_works_in_every_command(tmp_path):
    package = shutil.copytree(Path(threadline_formats.__file__).parent, tmp_path / "threadline_formats")
    for module, line in TRIALS.items():
        shutil.copy(HERE / "trial" / module, package)
        edit(package / "document.py", r"\nFORMATS = \(\n", rf"\g<0>    {line}\n")
    paths = os.pathsep.join(filter(None, [str(tmp_path), os.environ.get("PYTHONPATH")]))
    command = [sys.executable, "-m", "pytest", "-q", "--tb=short", "-p", "no:cacheprovider"]
    command += [f"--basetemp={tmp_path / 'runs'}", str(HERE / "trial" / "commands.py")]
    done = subprocess.run(
        command, cwd=ROOT, env={**os.environ, "PYTHONPATH": paths}, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stdout + done.stderr


def test_every_format_is_under_the_contract(tmp_path_factory):
    modules = [import_module(f"tests.formats.{path.stem}") for path in HERE.glob("test_*.py")]
    classes = [value for module in modules for name, value in vars(module).items() if name.startswith("Test")]
    contracts = [each() for each in classes if issubclass(each, AdapterContract)]
    assert {format_of(each.build(tmp_path_factory.mktemp("built"))) for each in contracts} == set(FORMATS)


def test_no_suffix_has_two_formats_and_the_manual_lists_each():
    assert len(SUFFIXES) == sum(len(each.suffixes) for each in FORMATS)
    manual = (ROOT / "docs" / "formats" / "README.md").read_text("utf-8")
    assert [suffix for suffix in SUFFIXES if f"`{suffix}`" not in manual] == []


def test_the_table_imports_no_adapter():
    code = "import sys, threadline_formats.document; print('lxml' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "False"
