"""The engine: one model and one journal, shared by any number of jobs."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Self

from threadline.cache.folders import cache_folder
from threadline.cache.store import Store
from threadline.events import Listener, ignore
from threadline.job.job import Job, Services
from threadline.job.live import LiveJob
from threadline.job.references import References, open_references
from threadline.models.chat import Model
from threadline.options import Options
from threadline.segments.nodes import SourceDocument
from threadline.settings import forbids_remote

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
        self._retranslations: list[Job] = []

    def __enter__(self) -> Self:
        return self

    def __exit__(self, error: object, *_: object) -> None:
        with ExitStack() as closing:
            closing.callback(self.store.close)
            closing.callback(self.model.close)
            if error is None and all(job.has_run_through for job in self._retranslations):
                for job in self._retranslations:
                    job.journal.end_round()

    def _services_for(self, options: Options) -> Services:
        @cache
        def embedder() -> Embedder:
            from threadline.models import embedders

            return embedders.choose(options, self.store, self.emit)

        if options.embedder:
            embedder()  # a forbidden or misnamed one is refused before anything is sent
        return Services(options, self.model, self.store, embedder, self.emit)

    def require_allowed(self, files: Sequence[Path], options: Options | None = None) -> None:
        """Raises if the options, or a project that one of these files lies in, forbid a remote service."""
        options = options or self.options
        # A link may lie in one project and lead into another.
        if options.local_only or forbids_remote(
            [*files, *(file.parent for file in files if file.is_symlink())]
        ):
            self.model.require_local()
            self._services_for(replace(options, local_only=True))

    def references(
        self,
        source_language: str | None,
        target_language: str,
        memories: Sequence[Path] = (),
        glossaries: Sequence[Path] = (),
    ) -> References:
        """Opens the options' memories, glossaries and previous version, then these further ones."""
        return open_references(
            self.options, source_language, target_language, self.emit, memories, glossaries
        )

    def job(
        self,
        sources: Sequence[SourceDocument],
        source_language: str | None,
        target_language: str,
        references: References | None = None,
        scope: str = "",
        emit: Listener | None = None,
    ) -> Job:
        """Prepares a job. Nothing is sent before `Job.run`. `emit` replaces the engine's listener."""
        references = references or self.references(source_language, target_language)
        self.require_allowed([*references.files, *self.options.style_guides.values()])
        services = replace(self._services, emit=emit or self.emit)
        job = Job(services, sources, source_language, target_language, references, scope)
        if self.options.retranslate:
            self._retranslations.append(job)
        return job

    def live_job(
        self,
        source: SourceDocument,
        source_language: str | None,
        target_language: str,
        references: References,
        options: Options,
        scope: str = "",
    ) -> LiveJob:
        """Prepares a job that takes confirmations, with its own instructions and method."""
        self.require_allowed([*references.files, *options.style_guides.values()], options)
        return LiveJob(
            self._services_for(options), [source], source_language, target_language, references, scope
        )
