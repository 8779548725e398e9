"""Reading one option's value as its field's type. The short spellings are ours; pydantic does the rest."""

from __future__ import annotations

import json
import os
import re
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, get_args, get_origin

from threadline.options import EVERY_LANGUAGE, TYPES

_FOR_A_LANGUAGE = re.compile(r"([\w@*-]+)=(.*)", re.S)


def read_value(name: str, value: Any, base: Path, path_separator: str | None = None) -> Any:
    """Returns `value` as the type of this field of `Options`, or raises ValueError.

    Paths are taken from `base`. Only with a `path_separator` can one string hold several.
    """
    kind = TYPES[name]
    container, parts = get_origin(kind), get_args(kind)
    separator = path_separator if Path in parts else ","
    if kind == Mapping[str, Any]:
        return _validated(json.loads(value) if isinstance(value, str) else value, dict[str, Any])
    if container is tuple:  # `Options` checks the length, and says what it should be
        return tuple(_single(item, parts[0], base) for item in _items(value, separator))
    if container is Mapping:
        pairs = value.items() if isinstance(value, Mapping) else map(_by_language, _items(value, separator))
        table = {_single(language, str, base): _single(item, parts[1], base) for language, item in pairs}
        return table if parts[1] is Path else {language: word.lower() for language, word in table.items()}
    return _single(value, kind, base)


def _items(value: Any, separator: str | None) -> list[Any]:
    """Returns the items of a list or of a lone value, with strings split at the separator."""
    is_list = isinstance(value, Iterable) and not isinstance(value, str | bytes | Mapping)
    items: list[Any] = []
    for item in value if is_list else [value]:
        if isinstance(item, str):
            items += filter(None, map(str.strip, item.split(separator)) if separator else [item])
        else:
            items.append(item)
    return items


def _by_language(item: Any) -> tuple[str, Any]:
    """Splits an item such as `de=formal`. One without a language is for all."""
    found = isinstance(item, str) and _FOR_A_LANGUAGE.fullmatch(item)
    return (found[1], found[2]) if found else (EVERY_LANGUAGE, item)


def _single(value: Any, kind: type, base: Path) -> Any:
    if isinstance(value, os.PathLike):
        value = os.fspath(value)
    if isinstance(value, bool) and kind is not bool:
        raise ValueError("pydantic would read this as a number")
    if kind is Path:
        return base / Path(_single(value, str, base)).expanduser()
    # The command line's values have their types already, and so need not wait for pydantic's import.
    return value if type(value) is kind else _validated(value, kind)


def _validated(value: Any, kind: Any) -> Any:
    from pydantic import ConfigDict, TypeAdapter

    return TypeAdapter(kind, config=ConfigDict(coerce_numbers_to_str=True)).validate_python(value)
