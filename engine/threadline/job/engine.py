"""The engine: one model and one journal, shared by any number of jobs."""

from __future__ import annotations

import threading
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Self

from threadline.cache.folders import cache_folder
from threadline.cache.store import Store
from threadline.events import Caution, Listener, ignore
from threadline.files.outputs import Input, find_inputs
from threadline.job.job import Job, References, Services
from threadline.models.chat import Model
from threadline.options import Options
from threadline.segments.nodes import SourceDocument
from threadline.settings import forbids_remote
from threadline_formats.errors import ThreadlineError

if TYPE_CHECKING:
    from threadline.models.embedders import Embedder


class Engine:
    """Use it as a context manager. `emit` gets the events of all its jobs."""

    def __init__(
        self,
        options: Options,
        emit: Listener = ignore,
        store: Store | None = None,
        model: Model | None = None,
    ) -> None:
        self.options, self.emit = options, emit
        self.store = store or Store(cache_folder(), options.keep_days)
        self.model = model or Model(options, emit)
        self._services = self._services_for(options)
        self._closing, self._lock = ExitStack(), threading.Lock()
        self._closing.callback(self.store.close)
        self._closing.callback(self.model.close)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._closing.close()

    def _services_for(self, options: Options) -> Services:
        @cache
        def embedder() -> Embedder:
            from threadline.models import embedders

            return embedders.choose(options, self.store, self.emit)

        if options.embedder:
            embedder()  # a forbidden or misnamed one is refused before anything is sent
        return Services(options, self.model, self.store, embedder, self.emit)

    def documents(self, paths: Sequence[Path], leave_out: Sequence[Path]) -> list[Input]:
        """The files that these paths stand for. Raises if a project among them forbids this model."""
        inputs = find_inputs(paths, leave_out, self.store, self.emit)
        self.require_allowed([each.path for each in inputs])
        return inputs

    def require_allowed(self, files: Sequence[Path]) -> None:
        if forbids_remote(files):
            local = replace(self.options, local_only=True)
            Model(local, self.emit)
            self._services_for(local)

    def job(
        self,
        sources: Sequence[SourceDocument],
        source_language: str | None,
        target_language: str,
        references: References | None = None,
        scope: str = "",
        live: bool = False,
        options: Options | None = None,
        emit: Listener | None = None,
    ) -> Job:
        """Settles what needs no model; nothing is sent before `Job.run`.

        `options` give the job its own instructions and method, and `emit` its own listener.
        The model stays the engine's.
        """
        services = self._services_for(options) if options else self._services
        services = replace(services, emit=emit or self.emit)
        references = references or self.references(source_language, target_language)
        suppliers = (*references.memories, references.glossary)
        source_language = source_language or next(
            (s.source_language for s in suppliers if s is not None), None
        )
        return Job(services, sources, source_language, target_language, references, scope, live)

    def references(
        self,
        source_language: str | None,
        target_language: str,
        memories: Sequence[Path] = (),
        glossaries: Sequence[Path] = (),
    ) -> References:
        """The options' memories, glossaries and previous version, then these further ones.

        Further memories come with a package or a project, so one that cannot be used is passed over aloud.
        """
        options, opened, glossary, previous = self.options, [], None, None
        for paths, is_required in ((options.memories, True), (memories, False)):
            if paths:
                from threadline.memory.memory import Memory

                try:
                    memory = Memory.open(paths, source_language, target_language, cache_folder(), self.emit)
                except ThreadlineError as error:
                    if is_required:
                        raise
                    self.emit(Caution(f"A memory was not used. {error}"))
                    continue
                with self._lock:
                    self._closing.callback(memory.close)
                opened.append(memory)
                source_language = source_language or memory.source_language
        if paths := (*options.glossaries, *glossaries):
            from threadline.memory.glossary import Glossary

            glossary = Glossary.open(paths, source_language, target_language)
        if options.previous:
            from threadline.segments.previous import Previous

            previous = Previous(options.previous, source_language, target_language)
        for warning in (
            warning for each in (*opened, glossary) if each is not None for warning in each.warnings
        ):
            self.emit(Caution(warning))
        return References(opened, glossary, previous, _stamp((*options.memories, *memories)))


def _stamp(paths: Sequence[Path]) -> str:
    files = [file for path in paths for file in (sorted(path.rglob("*")) if path.is_dir() else [path])]
    return repr(
        [
            (str(file.resolve()), file.stat().st_size, file.stat().st_mtime_ns)
            for file in files
            if file.is_file()
        ]
    )
