"""A project is what one client's documents share: settings, memories, glossaries and earlier drafts."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from threadline.interface import Stamp, stamp
from threadline.options import Options
from threadline.settings import load_options

LanguagePair = tuple[str | None, str]


@dataclass(frozen=True)
class Project:
    scope: str
    options: Options
    stamp: Stamp
    """Of its memories and glossaries: a project whose files have changed is another project."""


def options_at(folder: Path | None, settings: Mapping[str, Any]) -> Options:
    """Returns the options with that folder's project file, and never with the current folder's."""
    options = load_options([folder or Path(Path.cwd().anchor)], **settings)
    return replace(options, retranslate=False)


def project(scope: str, options: Options) -> Project:
    return Project(scope, options, stamp((*options.memories, *options.glossaries)))
