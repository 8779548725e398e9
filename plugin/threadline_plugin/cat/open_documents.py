"""The documents that are open on the server's one engine."""

from __future__ import annotations

import threading
import time
from collections import OrderedDict
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import Future
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any

from threadline.interface import Engine, References, SourceDocument
from threadline_formats.text.segment import Segment
from threadline_plugin.cat.prefetch import LiveDocument
from threadline_plugin.cat.projects import LanguagePair, Project
from threadline_plugin.cat.tool_tags import Tagged
from threadline_plugin.errors import NotOpenError, SlowModelError

MOST_DOCUMENTS, MOST_SEGMENTS = 64, 200_000
MOST_LOOSE_SEGMENTS = 500


@dataclass(frozen=True)
class DocumentSpec:
    """All that is needed to open a document."""

    project: Project
    name: str
    pair: LanguagePair
    segments: Sequence[Segment]
    tagged: Sequence[Tagged] = ()
    """The segments as a tool sent them, if it did."""


@dataclass
class Opening:
    """Looking a long document up in a large memory takes a while, so it happens on its own thread."""

    document: DocumentSpec
    live: Future[LiveDocument] = field(default_factory=Future)

    def wait(self, deadline: float) -> LiveDocument:
        try:
            return self.live.result(max(0, deadline - time.monotonic()))
        except TimeoutError:
            raise SlowModelError("The document is still being prepared. Ask again in a moment") from None

    def takes(self, later: DocumentSpec) -> bool:
        """Whether it can go on with that later state of its document."""
        if later.project != self.document.project:
            return False
        if not self.live.done():
            return later.segments == self.document.segments
        if self.live.exception():
            return False
        return later is self.document or self.live.result().update(later.segments)

    def close(self) -> None:
        self.live.add_done_callback(lambda live: None if live.exception() else live.result().close())


class DocumentCache:
    """Holds so many documents, and closes the longest unused to make room. Its drafts stay in the journal."""

    def __init__(self, most: int, prepare: Callable[[DocumentSpec], LiveDocument]) -> None:
        self._most, self._prepare = most, prepare
        self._open: OrderedDict[str, Opening] = OrderedDict()
        self._lock = threading.Lock()

    def open(self, key: str, document: DocumentSpec) -> Opening:
        with self._lock:
            known = self._open.get(key)
        # Outside the lock, as one document's update must not hold up the others.
        goes_on = known is not None and known.takes(document)
        with self._lock:
            opening = self._open.pop(key, None)
            if opening is known and known and not goes_on:
                known.close()
                opening = None
            if opening is None:
                opening = Opening(document)
                threading.Thread(target=self._fill, args=(opening,), daemon=True).start()
            opening.document = document
            self._open[key] = opening
            while len(self._open) > 1 and self._is_overfull():
                self._open.popitem(last=False)[1].close()
            return opening

    def get(self, key: str) -> Opening:
        with self._lock:
            if key not in self._open:
                raise NotOpenError("No such document is open. Open it again")
            self._open.move_to_end(key)
            return self._open[key]

    def close(self, key: str | None = None) -> None:
        """One document, or all."""
        with self._lock:
            for each in [name for name in self._open if key in (None, name)]:
                self._open.pop(each).close()

    def _is_overfull(self) -> bool:
        segments = sum(len(opening.document.segments) for opening in self._open.values())
        return len(self._open) > self._most or segments > MOST_SEGMENTS

    def _fill(self, opening: Opening) -> None:
        try:
            opening.live.set_result(self._prepare(opening.document))
        except Exception as error:  # raised again in whoever waits
            opening.live.set_exception(error)


class OpenDocuments:
    """`settings` are the user's options; `wait_s` is how long a request waits for the model."""

    def __init__(self, engine: Engine, settings: Mapping[str, Any], wait_s: float) -> None:
        self.engine, self.settings, self._wait_s = engine, settings, wait_s
        self.stopping = threading.Event()
        self.documents = DocumentCache(MOST_DOCUMENTS, self._prepare)
        # Apart, so that a stream of single segments cannot push a document out.
        self.loose = DocumentCache(MOST_LOOSE_SEGMENTS, self._prepare)
        self._references: dict[str, tuple[Project, Callable[[LanguagePair], References]]] = {}
        self._lock = threading.Lock()

    def deadline(self) -> float:
        return time.monotonic() + self._wait_s

    def close(self) -> None:
        self.documents.close()
        self.loose.close()

    def _prepare(self, document: DocumentSpec) -> LiveDocument:
        references = self._references_of(document.project)(document.pair)
        source = SourceDocument(document.segments, document.name)
        job = self.engine.live_job(
            source, *document.pair, references, document.project.options, document.project.scope
        )
        return LiveDocument(job, self.engine.emit, self.stopping)

    def _references_of(self, project: Project) -> Callable[[LanguagePair], References]:
        """A project's files are read once for each language pair, and again when they change."""
        options = project.options
        with self._lock:
            known = self._references.pop(project.scope, None)
            if not known or known[0] != project:
                known = (
                    project,
                    lru_cache(8)(
                        lambda pair: self.engine.references(
                            pair[0], pair[1], options.memories, options.glossaries
                        )
                    ),
                )
            self._references[project.scope] = known
            if len(self._references) > MOST_DOCUMENTS:
                del self._references[next(iter(self._references))]
            return known[1]
