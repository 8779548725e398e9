"""The options that several commands share, in the groups that `--help` shows.

None has a default here: `threadline.settings.load_options` supplies those, from the config files too.
"""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import click

from threadline.options import EXAMPLES, METHODS

F = TypeVar("F", bound=Callable[..., Any])

PATH = click.Path(path_type=Path)


class _Option(click.Option):
    def __init__(self, *names: Any, group: str, **settings: Any) -> None:
        super().__init__(*names, **settings)
        self.group = group


class GroupedCommand(click.Command):
    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        groups: dict[str, list[tuple[str, str]]] = {}
        for parameter in self.get_params(ctx):
            if isinstance(parameter, click.Option) and (record := parameter.get_help_record(ctx)):
                groups.setdefault(getattr(parameter, "group", "Options"), []).append(record)
        for title, records in groups.items():
            with formatter.section(title):
                formatter.write_dl(records)


def _one(names: str, metavar: str, text: str, **settings: Any) -> tuple[list[str], dict[str, Any]]:
    shape = {"metavar": metavar} if metavar else {"is_flag": True, "default": None}
    return names.split(), {"help": text, **shape, **settings}


def _choice(names: str, choices: tuple[str, ...], text: str) -> tuple[list[str], dict[str, Any]]:
    return names.split(), {"help": text, "type": click.Choice(choices, case_sensitive=False)}


GROUPS = {
    "Languages": [
        _one("--from source_language", "LANG", "Source language, if the file does not say."),
        _one(
            "--to target_languages", "LANG,...", "Target languages, if the file does not say.", multiple=True
        ),
    ],
    "References": [
        _one("--tm memories", "FILE", "TMX, .sdltm or a folder; earlier ones win.", multiple=True, type=PATH),
        _one(
            "--glossary glossaries", "FILE", "TBX, MultiTerm XML, CSV, TSV or XLSX.", multiple=True, type=PATH
        ),
        _one("--instructions", "TEXT", "Told to the model with every request."),
        _one("--formality", "[LANG=]formal|informal", "How to address the reader.", multiple=True),
        _one("--style-guide style_guides", "[LANG=]FILE", "A text file of house rules.", multiple=True),
    ],
    "Model": [
        _one(
            "--model",
            "NAME",
            "openai:, deepseek:, gemini:, openrouter:, ollama: or local:. Default: embedded.",
        ),
        _one("--base-url", "URL", "Any OpenAI-compatible server; its key is THREADLINE_API_KEY."),
        _one("--concurrency", "N", "Requests at once.", type=int),
        _one("--passage-size", "N", "Most segments in a request.", type=int),
        _one("--context-window", "TOKENS", "What the model holds, reply included.", type=int),
        _one("--timeout", "SECONDS", "For one request.", type=float),
        _one("--request-fields", "JSON", "Further fields for each request."),
        _one("--price", "IN,OUT", "For a million tokens; shows the cost."),
        _one("--local-only", "", "Refuse any model that is not on this machine."),
    ],
    "Method": [
        _choice("--method", METHODS, "How context is chosen. Default: graph."),
        _choice("--examples", EXAMPLES, "How examples are chosen. Default: the method's own."),
        _one("--paper", "", "As published: a segment a request, no term sheet."),
    ],
    "Method details": [
        _one("--paths", "K", "Translate with K walks and keep the most central.", type=int),
        _one("--seed", "N", "For the walks.", type=int),
        _one("--context-size", "N", "Segments in a path or window. Default: 4.", type=int),
        _one("--weights", "SEM,ADJ,KEY", "Of the graph's edges. Default: 0.2,0.3,0.5."),
        _one("--bias", "X", "Of the walk towards depth. Default: 2.", type=float),
        _one("--embedder", "NAME", "characters, openai:NAME or a sentence-transformers model."),
        _one("--embedder-url", "URL", "A compatible server for the embedder."),
        _choice("--cap-context", ("attention", "fixed"), "CAP's context."),
        _choice("--cap-pooling", ("max", "mean"), "Over a sentence's tokens."),
        _one("--attention-model", "NAME", "CAP's local model."),
    ],
    "Reading": [
        _one("--encoding", "NAME", "Of a subtitle file, if detection is wrong."),
        _one("--comments", "", "Include reviewers' comments in a DOCX."),
        _one("--hidden", "", "Include hidden text in a DOCX."),
    ],
}


def shared(*groups: str) -> Callable[[F], F]:
    """Adds these groups, or all. Hand what they yield to `load_options` as keywords."""

    def decorate(function: F) -> F:
        for group in reversed(groups or tuple(GROUPS)):
            for names, settings in reversed(GROUPS[group]):
                function = click.option(*names, cls=_Option, group=group, **settings)(function)
        return function

    return decorate
