"""A project is what one client's documents share: settings, memories, glossaries and earlier drafts."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from threadline.events import Caution, Listener
from threadline.job.engine import Engine
from threadline.job.job import Job, References
from threadline.memory.glossary import Glossary
from threadline.models.chat import Model
from threadline.options import Options
from threadline.segments.nodes import SourceDocument
from threadline.settings import load_options
from threadline_formats.errors import ThreadlineError

LanguagePair = tuple[str | None, str]
Stamp = tuple[tuple[Path, int, int], ...]


@dataclass(frozen=True)
class Project:
    scope: str
    options: Options
    stamp: Stamp
    """Of its memories and glossaries: a project whose files have changed is another project."""


def options_at(folder: Path | None, settings: Mapping[str, Any]) -> Options:
    """With that folder's project file, or with none: the current folder's may be some client's."""
    options = load_options([folder or Path(Path.cwd().anchor)], **settings)
    return replace(options, retranslate=False)


def project(scope: str, options: Options) -> Project:
    return Project(scope, options, stamp((*options.memories, *options.glossaries)))


def stamp(paths: Iterable[Path]) -> Stamp:
    files = (file for path in paths for file in (sorted(path.rglob("*")) if path.is_dir() else [path]))
    states = []
    for file in files:
        try:
            state = file.stat()
        except OSError:  # an editor is replacing it
            continue
        states.append((file, state.st_size, state.st_mtime_ns))
    return tuple(states)


def require_allowed(options: Options, engine: Engine) -> None:
    """Raises if these options forbid the server's model."""
    Model(options, engine.emit)


def open_references(engine: Engine, options: Options, pair: LanguagePair) -> References:
    """A file with nothing for this pair, such as OmegaT's empty glossary, is passed over aloud."""
    memories = [each for path in options.memories for each in engine.references(*pair, [path]).memories]
    references = engine.references(*pair, glossaries=usable_glossaries(options.glossaries, pair, engine.emit))
    return replace(references, memories=memories, stamp=repr(stamp(options.memories)))


def usable_glossaries(paths: Iterable[Path], pair: LanguagePair, emit: Listener) -> list[Path]:
    usable = []
    for path in paths:
        try:
            Glossary.open([path], *pair)
            usable.append(path)
        except ThreadlineError as error:
            emit(Caution(f"A glossary was not used. {error}"))
    return usable


def live_job(
    engine: Engine, owner: Project, source: SourceDocument, pair: LanguagePair, references: References
) -> Job:
    """On the engine's one model and journal, with the project's own instructions and method."""
    require_allowed(owner.options, engine)
    return engine.job([source], *pair, references, owner.scope, live=True, options=owner.options)
