"""The options that several commands share, in the groups that `--help` shows.

None has a default here: `threadline.settings.load_options` supplies those, from the config files too.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, TypeVar

import click

from threadline.options import SETTINGS, TYPES, flag

F = TypeVar("F", bound=Callable[..., Any])

PATH = click.Path(path_type=Path)
GROUPS = ("Languages", "References", "Model", "Method", "Method details", "Reading")

_CLICK_TYPES: dict[Any, Any] = {int: int, float: float, Path: PATH, tuple[Path, ...]: PATH}
_REPEATABLE = (tuple[str, ...], tuple[Path, ...], Mapping[str, str], Mapping[str, Path])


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


def _shape(name: str) -> dict[str, Any]:
    """Returns how click is to take the value of this field of `Options`."""
    setting, kind = SETTINGS[name], TYPES[name]
    if setting.choices:
        return {"type": click.Choice(setting.choices, case_sensitive=False)}
    if kind is bool:
        return {"is_flag": True, "default": None}
    return {"metavar": setting.metavar, "type": _CLICK_TYPES.get(kind, str), "multiple": kind in _REPEATABLE}


def shared(*groups: str) -> Callable[[F], F]:
    """Adds these groups of options, or all of `GROUPS`. Hand what they yield to `load_options`."""

    def decorate(function: F) -> F:
        for group in reversed(groups or GROUPS):
            for name, setting in reversed(SETTINGS.items()):
                if setting.group == group:
                    option = click.option(
                        flag(name), name, cls=_Option, group=group, help=setting.help, **_shape(name)
                    )
                    function = option(function)
        return function

    return decorate
