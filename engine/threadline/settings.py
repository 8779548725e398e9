"""Options from the user's config, a project's file, the environment and the caller; later ones win."""

from __future__ import annotations

import json
import os
import tomllib
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import fields
from pathlib import Path
from typing import Any

import platformdirs

from threadline.models.providers import provider_of
from threadline.options import EVERY_LANGUAGE, Options
from threadline_formats.errors import ThreadlineError
from threadline_formats.files import decode, read_bytes

PROJECT_FILE = "threadline.toml"

# Settings are named as on the command line.
_FIELDS = {
    "from": "source_language",
    "to": "target_languages",
    "tm": "memories",
    "glossary": "glossaries",
    "style_guide": "style_guides",
}
# A project file may come from a client: it has no say in where text goes, or in what is overwritten.
_PROJECT_MAY_SET = {
    *_FIELDS.values(),
    *("instructions", "formality", "method", "paper", "seed", "notes", "encoding", "local_only"),
    *("xliff_version", "passage_size", "examples"),
}
_TRUTH = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}


def user_config() -> Path:
    default = platformdirs.user_config_path("threadline", False) / "config.toml"
    return Path(os.environ.get("THREADLINE_CONFIG") or default)


def load_options(inputs: Sequence[Path] = (), **given: Any) -> Options:
    """`given` holds options by their command-line or field names; None counts as not given."""
    environment = {
        name: value
        for name in (*_FIELDS, *(option.name for option in fields(Options)))
        if (value := os.environ.get(f"THREADLINE_{name.upper()}"))
    }
    config = user_config()
    layers = [
        _read(config) if config.is_file() else {},
        _project_settings(inputs),
        _converted(environment, Path(), "the environment"),
        _converted(given, Path(), "the options"),
    ]
    merged: dict[str, Any] = {}
    keys_server = None
    for layer in layers:
        # An address belongs to the provider that it was named with, and a key to its address.
        if "model" in merged and provider_of(layer.get("model")) not in (None, provider_of(merged["model"])):
            merged.pop("base_url", None)
        if "api_key" in layer:
            keys_server = layer.get("base_url")
        merged |= layer
    if keys_server not in (None, merged.get("base_url")):
        del merged["api_key"]
    merged["local_only"] = any(layer.get("local_only") for layer in layers)
    return Options(**merged)


def forbids_remote(documents: Sequence[Path]) -> bool:
    """Whether any project that these lie in is local-only, such as one deep inside a named folder."""
    files = {file for folder in set(map(_folder, documents)) for file in _project_files(folder)}
    return any(_read_project(file).get("local_only") for file in files)


def _project_settings(inputs: Sequence[Path]) -> dict[str, Any]:
    """The nearest project file's settings; any file further up can still forbid remote models."""
    chains = {tuple(_project_files(folder)) for folder in {_folder(path) for path in inputs or [Path()]}}
    settings = {file: _read_project(file) for chain in chains for file in chain}
    nearest = {chain[0] if chain else None for chain in chains}
    if len(nearest) > 1:
        named = next(filter(None, nearest))
        raise ThreadlineError(f"Only some of the inputs belong to the project {named}. Translate them apart")
    file = nearest.pop()
    forbids = any(each.get("local_only") for each in settings.values())
    return {**settings[file], "local_only": forbids} if file else {}


def _folder(path: Path) -> Path:
    return path.resolve() if path.is_dir() else path.resolve().parent


def _project_files(folder: Path) -> list[Path]:
    return [file for above in (folder, *folder.parents) if (file := above / PROJECT_FILE).is_file()]


def _read_project(file: Path) -> dict[str, Any]:
    settings = _read(file)
    if refused := sorted(settings.keys() - _PROJECT_MAY_SET):
        raise ThreadlineError(
            f"{file}: a project file cannot set {refused[0].replace('_', '-')}. Remove that line, and if you"
            f" want it, give it on the command line or in {user_config()}"
        )
    named = (*settings.get("memories", ()), *settings.get("glossaries", ()))
    for path in (*named, *settings.get("style_guides", {}).values()):
        if not path.resolve().is_relative_to(file.parent):
            raise ThreadlineError(f"{file}: {path} is outside the project. Give it on the command line")
    return settings


def _read(file: Path) -> dict[str, Any]:
    try:
        return _converted(
            tomllib.loads(decode(read_bytes(file), file.name, "utf-8-sig")[0]), file.parent, file
        )
    except tomllib.TOMLDecodeError as error:
        raise ThreadlineError(f"{file}: not valid TOML: {error}") from error


def _converted(raw: Mapping[str, Any], base: Path, where: Path | str) -> dict[str, Any]:
    def path(value: Any) -> Path:
        return base / Path(value).expanduser()

    def paths(value: Any) -> tuple[Path, ...]:
        return tuple(map(path, _items(value, os.pathsep)))

    readers: dict[str, Callable[[Any], Any]] = {
        "str": str,
        "int": int,
        "float": float,
        "bool": lambda value: _TRUTH[str(value).lower()],
        "Path": path,
        "tuple[Path, ...]": paths,
        "tuple[str, ...]": lambda value: tuple(
            code for item in _items(value, ",") for code in _items(item, ",")
        ),
        "tuple[float, float]": _numbers,
        "tuple[float, float, float]": _numbers,
        "Mapping[str, str]": lambda value: _by_language(value, ",", str.lower),
        "Mapping[str, Path]": lambda value: _by_language(value, os.pathsep, path),
        "Mapping[str, Any]": lambda value: dict(json.loads(value) if isinstance(value, str) else value),
    }
    types = {option.name: str(option.type).removesuffix(" | None") for option in fields(Options)}
    settings = {}
    for key, value in raw.items():
        spelled = key.replace("-", "_")
        name = _FIELDS.get(spelled, spelled)
        if name not in types:
            raise ThreadlineError(f"There is no option '{key}' (in {where}). See threadline translate --help")
        if value is None or value == ():
            continue
        try:
            settings[name] = readers[types[name]](value)
        except (ValueError, TypeError, KeyError, AttributeError) as error:
            raise ThreadlineError(f"{value!r} is not a valid value for {key} (in {where})") from error
    return settings


def _items(value: Any, separator: str) -> Iterable[Any]:
    if isinstance(value, str):
        return [item.strip() for item in value.split(separator) if item.strip()]
    return [value] if isinstance(value, os.PathLike) else list(value)


def _numbers(value: Any) -> tuple[float, ...]:
    return tuple(map(float, _items(value, ",")))


def _by_language(value: Any, separator: str, read: Callable[[Any], Any]) -> dict[str, Any]:
    """From a table, or from items such as `de=formal`; an item without a language is for all."""
    if not isinstance(value, Mapping):
        items = [part for item in _items(value, separator) for part in _items(str(item), separator)]
        value = dict(item.split("=", 1) if "=" in item else (EVERY_LANGUAGE, item) for item in items)
    return {language: read(setting) for language, setting in value.items()}
