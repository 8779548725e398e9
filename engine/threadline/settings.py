"""Options from the user's config, a project's file, the environment and the caller; later ones win."""

from __future__ import annotations

import os
import tomllib
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import platformdirs

from threadline.models.providers import provider_of
from threadline.option_values import read_value
from threadline.options import SETTINGS, Options, flag
from threadline_formats.errors import ThreadlineError
from threadline_formats.files import decode, read_bytes

PROJECT_FILE = "threadline.toml"

# A setting goes by its name on the command line or by its field's.
_FIELDS = {key: name for name in SETTINGS for key in (flag(name)[2:].replace("-", "_"), name)}


def user_config() -> Path:
    default = platformdirs.user_config_path("threadline", False) / "config.toml"
    return Path(os.environ.get("THREADLINE_CONFIG") or default)


def load_options(inputs: Sequence[Path] = (), **given: Any) -> Options:
    """Returns the options for these inputs. In `given`, None counts as not given."""
    environment = {key: value for key in _FIELDS if (value := os.environ.get(f"THREADLINE_{key.upper()}"))}
    config = user_config()
    layers = [
        _read(config) if config.is_file() else {},
        _project_settings(inputs),
        _converted(environment, Path(), "the environment", os.pathsep),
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
    """Says whether any project that these lie in is local-only, such as one deep inside a named folder."""
    files = {file for folder in set(map(_folder, documents)) for file in _project_files(folder)}
    return any(_read_project(file).get("local_only") for file in files)


def _project_settings(inputs: Sequence[Path]) -> dict[str, Any]:
    """Returns the nearest project file's settings. Any file further up can still forbid remote models."""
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
    if refused := sorted(name for name in settings if not SETTINGS[name].in_project):
        raise ThreadlineError(
            f"{file}: a project file cannot set {flag(refused[0])[2:]}. Remove that line, and if you"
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


def _converted(
    raw: Mapping[str, Any], base: Path, where: Path | str, path_separator: str | None = None
) -> dict[str, Any]:
    """Returns the settings by field, each as its field's type. Paths are taken from `base`."""
    settings = {}
    for key, value in raw.items():
        name = _FIELDS.get(key.replace("-", "_"))
        if name is None:
            raise ThreadlineError(f"There is no option '{key}' (in {where}). See threadline translate --help")
        if value is None or value == ():
            continue
        try:
            settings[name] = read_value(name, value, base, path_separator)
        except (ValueError, RuntimeError) as error:  # the latter for the home of an unknown user
            shown = "That" if name == "api_key" else repr(value)
            raise ThreadlineError(f"{shown} is not a valid value for {key} (in {where})") from error
    return settings
