"""A method with its own settings, as written in `--methods`: `graph`, `graph:paper`, `graph:paper:bias=0`."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from threadline.options import METHODS, Options
from threadline_formats.errors import ThreadlineError

_SETTINGS: dict[str, Callable[[str], object]] = {
    "paths": int,
    "context-size": int,
    "passage-size": int,
    "bias": float,
    "weights": lambda value: tuple(map(float, value.split("/"))),
    "cap-context": str,
    "cap-pooling": str,
}


def with_variant(options: Options, variant: str) -> Options:
    method, *settings = variant.split(":")
    if method not in METHODS:
        raise ThreadlineError(f"'{method}' is not a method. Choose from {', '.join(METHODS)}")
    changes: dict[str, Any] = {"paths": options.paths if method == "graph" else 1}
    for setting in settings:
        if setting == "paper":
            continue
        name, _, value = setting.partition("=")
        try:
            changes[name.replace("-", "_")] = _SETTINGS[name](value)
        except (KeyError, ValueError) as error:
            raise ThreadlineError(
                f"'{setting}' in '{variant}' is not a setting. After a method, write :paper or :NAME=VALUE"
                f" with one of {', '.join(_SETTINGS)}"
            ) from error
    return replace(options, method=method, paper="paper" in settings, **changes)
