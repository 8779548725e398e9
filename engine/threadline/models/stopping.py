"""How work ends early: at once when it is stopped, and after the requests under way when it fails.

A request cannot be taken back, and its reply is paid for. So a stop frees whoever waits for the work, while
the scheduler's workers stay in the background to put their replies in the journal.
"""

from __future__ import annotations

import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Future, wait
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field, replace
from typing import TypeVar

from threadline.models.errors import CancelledError

T = TypeVar("T")

POLL_S = 0.05


@dataclass(frozen=True)
class Signals:
    """Tells a thread when to start nothing more."""

    stops: tuple[threading.Event, ...] = ()
    failed: threading.Event = field(default_factory=threading.Event)
    is_background: bool = False
    """No stop waits for this thread, so it may wait for a reply as long as that takes."""

    @property
    def is_stopped(self) -> bool:
        return any(stop.is_set() for stop in self.stops)

    @property
    def is_halted(self) -> bool:
        return self.is_stopped or self.failed.is_set()

    def check(self) -> None:
        """Raises CancelledError after a stop or a failure."""
        if self.is_halted:
            raise CancelledError

    def sleep(self, seconds: float) -> None:
        """Waits that long, or until a stop or a failure."""
        end = time.monotonic() + seconds
        while not self.is_halted and (left := end - time.monotonic()) > 0:
            time.sleep(min(left, POLL_S))

    @contextmanager
    def applied(self) -> Iterator[None]:
        """Makes these the signals of all that this thread calls, such as an embedder."""
        token = _current.set(self)
        try:
            yield
        finally:
            _current.reset(token)

    def start(self, work: Callable[[], None]) -> threading.Thread:
        """Starts a background thread under these signals."""

        def run() -> None:
            with replace(self, is_background=True).applied():
                work()

        # A daemon, so that the program's end does not wait for a slow reply.
        thread = threading.Thread(target=run, daemon=True)
        thread.start()
        return thread

    def call(self, work: Callable[[], T]) -> T:
        """Returns what `work` does. Outside the background, a stop raises CancelledError without waiting."""
        self.check()
        if self.is_background:
            return work()
        outcome: Future[T] = Future()

        def settle() -> None:
            try:
                outcome.set_result(work())
            except BaseException as error:
                outcome.set_exception(error)

        self.start(settle)
        while not wait([outcome], POLL_S).done:
            if self.is_stopped:
                raise CancelledError
        return outcome.result()


_current: ContextVar[Signals] = ContextVar("signals")


def signals_with(stop: threading.Event) -> Signals:
    """Returns the signals of the run that this thread serves, if any, together with `stop`."""
    current = _current.get(None) or Signals()
    return current if stop in current.stops else replace(current, stops=(*current.stops, stop))
