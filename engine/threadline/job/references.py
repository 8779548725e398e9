"""What a job draws on besides its documents: memories, a glossary and the previous version."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from threadline.cache.folders import cache_folder
from threadline.events import Caution, Listener
from threadline.options import Options
from threadline_formats.errors import ThreadlineError

if TYPE_CHECKING:
    from threadline.memory.glossary import Glossary
    from threadline.memory.memory import Memory
    from threadline.segments.previous import Previous

T = TypeVar("T")
Stamp = tuple[tuple[Path, int, int], ...]


@dataclass(frozen=True)
class References:
    memory: Memory | None = None
    glossary: Glossary | None = None
    previous: Previous | None = None
    stamp: str = ""
    """Changes whenever a memory's file does."""
    files: tuple[Path, ...] = ()
    """All that they were read from. Any of them may lie in a local-only project."""


def open_references(
    options: Options,
    source_language: str | None,
    target_language: str,
    emit: Listener,
    further_memories: Sequence[Path] = (),
    further_glossaries: Sequence[Path] = (),
) -> References:
    """Opens the options' references, and then the further ones.

    Those come with a package or a project, so one that cannot be used is passed over with a caution.
    """
    memory = glossary = previous = None
    if options.memories or further_memories:
        from threadline.memory.memory import Memory

        def open_memory(paths: Sequence[Path]) -> Memory:
            nonlocal source_language
            opened = Memory.open(paths, source_language, target_language, cache_folder(), emit)
            source_language = source_language or opened.source_language
            return opened

        memory = Memory.joined(_opened("memory", options.memories, further_memories, open_memory, emit))
    if options.glossaries or further_glossaries:
        from threadline.memory.glossary import Glossary

        def open_glossary(paths: Sequence[Path]) -> Glossary:
            return Glossary.open(paths, source_language, target_language, options.encoding)

        glossary = Glossary.joined(
            _opened("glossary", options.glossaries, further_glossaries, open_glossary, emit)
        )
    if options.previous:
        from threadline.segments.previous import Previous

        previous = Previous(options.previous, source_language, target_language)
    for each in (memory, glossary):
        for warning in () if each is None else each.warnings:
            emit(Caution(warning))
    memories = stamp((*options.memories, *further_memories))
    others = stamp((*options.glossaries, *further_glossaries, *filter(None, [options.previous])))
    state = repr([(str(file.resolve()), size, changed) for file, size, changed in memories])
    return References(memory, glossary, previous, state, tuple(file for file, _, _ in (*memories, *others)))


def _opened(
    kind: str,
    required: Sequence[Path],
    further: Sequence[Path],
    read: Callable[[Sequence[Path]], T],
    emit: Listener,
) -> list[T]:
    opened = [read(required)] if required else []
    for path in further:
        try:
            opened.append(read([path]))
        except ThreadlineError as error:
            emit(Caution(f"A {kind} was not used. {error}"))
    return opened


def stamp(paths: Iterable[Path]) -> Stamp:
    """Returns the size and time of each of these files, or of each file in these folders."""
    states = []
    for path in paths:
        for file in sorted(path.rglob("*")) if path.is_dir() else [path]:
            try:
                state = file.stat()
            except OSError:  # an editor is replacing it
                continue
            if not file.is_dir():
                states.append((file, state.st_size, state.st_mtime_ns))
    return tuple(states)
