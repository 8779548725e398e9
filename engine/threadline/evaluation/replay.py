"""A model whose replies are journalled whole, so that an evaluation pays for no request twice."""

from __future__ import annotations

import threading
import time
from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict
from typing import TypedDict

from threadline.cache.store import Store, key_of
from threadline.events import Listener
from threadline.models.chat import Messages, Model
from threadline.models.errors import UnusableError
from threadline.options import Options
from threadline.usage import Usage


class _StoredReply(TypedDict):
    """As it is journalled."""

    text: str
    usage: dict[str, int]
    seconds: float


class ReplayedModel(Model):
    """A reply from the journal is charged as it was the first time, so a method's costs stay its own."""

    def __init__(
        self,
        options: Options,
        emit: Listener,
        store: Store,
        identity: str,
        documents: Sequence[int],
    ) -> None:
        super().__init__(options, emit)
        self._store, self._identity, self._documents = store, identity, documents
        self._asked: Counter[str] = Counter()
        self._tally, self._under_way = threading.Lock(), 0
        self.replayed, self.replayed_seconds = 0, 0.0

    def ask(
        self, messages: Messages, expected_tokens: int, usage: Usage, stop: threading.Event, grammar: str = ""
    ) -> str:
        request = key_of(self._identity, self.temperature, self.profile.window, messages, grammar)
        with self._tally:
            # A request that is sent again hopes for another reply.
            self._asked[request] += 1
            key = key_of("reply", request, self._asked[request])
        known: _StoredReply | None = self._store.recall([key], self._documents).get(key)
        reply, problem = (known, None) if known else self._fresh(messages, expected_tokens, stop, grammar)
        if not known and not problem:
            for document in self._documents:
                self._store.record({key: reply}, document)
        with self._tally:
            usage.add(Usage(**reply["usage"]))
            if known:
                self.replayed += 1
                self.replayed_seconds += reply["seconds"]
        if problem:
            raise problem
        return reply["text"]

    def _fresh(
        self, messages: Messages, expected_tokens: int, stop: threading.Event, grammar: str
    ) -> tuple[_StoredReply, UnusableError | None]:
        spent, started, text, problem = Usage(), time.perf_counter(), "", None
        with self._tally:
            self._under_way += 1
        try:
            text = super().ask(messages, expected_tokens, spent, stop, grammar)
        except UnusableError as error:
            problem = error  # not journalled: the service may have been at fault
        finally:
            with self._tally:
                seconds = (time.perf_counter() - started) / self._under_way
                self._under_way -= 1
        return _StoredReply(text=text, usage=asdict(spent), seconds=seconds), problem
