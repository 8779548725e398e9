"""Imports run one way, between the packages and inside the engine."""

import ast
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PACKAGES = {
    "formats": "threadline_formats",
    "engine": "threadline",
    "plugin": "threadline_plugin",
    "cli": "threadline_cli",
}
# Each may import only those before it.
ENGINE = (
    *("events", "usage", "results", "options", "option_values", "cache", "models", "settings", "memory"),
    *("housekeeping", "checks", "segments", "planning", "execution", "job", "report", "evaluation", "files"),
    *("conversion", "api", "interface", "__init__"),
)
FOR_THE_PLUGIN = {"interface", "events", "options", "results", "settings", "usage", "report"}


def modules(folder):
    found = sorted((ROOT / folder / PACKAGES[folder]).rglob("*.py"))
    assert found
    return {
        file.relative_to(ROOT / folder / PACKAGES[folder]): ast.parse(file.read_bytes()) for file in found
    }


def imports(folder):
    """Each file with the parts of each name that it imports."""
    for file, tree in modules(folder).items():
        for node in ast.walk(tree):
            if isinstance(node, ast.Import | ast.ImportFrom):
                origin = node.module.split(".") if isinstance(node, ast.ImportFrom) else []
                yield from ((file, [*origin, *name.name.split(".")]) for name in node.names)


@pytest.mark.parametrize("folder", PACKAGES)
def test_no_package_imports_a_later_one(folder):
    later = list(PACKAGES.values())[list(PACKAGES).index(folder) + 1 :]
    assert [(file, name) for file, name in imports(folder) if name[0] in later] == []


def test_the_engines_parts_import_one_way():
    uses = [
        (file.parts[0].removesuffix(".py"), name[1])
        for file, name in imports("engine")
        if name[0] == "threadline"
    ]
    assert {(user, used) for user, used in uses if ENGINE.index(used) > ENGINE.index(user)} == set()


def test_the_plugin_keeps_to_the_engines_interface():
    assert {name[1] for _, name in imports("plugin") if name[0] == "threadline"} <= FOR_THE_PLUGIN


@pytest.mark.parametrize(
    ("folder", "strangers"), [("engine", {"lxml", "docx"}), ("formats", {"openai", "httpx2"})]
)
def test_the_engine_knows_no_xml_and_the_formats_no_model(folder, strangers):
    assert not strangers & {name[0] for _, name in imports(folder)}


def test_one_module_changes_a_nodes_state():
    def sets_state(node):
        return isinstance(node, ast.Attribute) and node.attr == "state" and isinstance(node.ctx, ast.Store)

    setters = {
        file.as_posix() for file, tree in modules("engine").items() if any(map(sets_state, ast.walk(tree)))
    }
    assert setters == {"segments/nodes.py", "segments/states.py"}
