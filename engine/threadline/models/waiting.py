"""Holds requests back at a rate limit, and tells the user why nothing seems to happen."""

from __future__ import annotations

import math
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

from threadline.events import Listener, Waiting
from threadline.models.errors import TransientError
from threadline.models.stopping import POLL_S, Signals

SILENCE_S = 20.0
REPEAT_S = 25.0


class Throttle:
    """Pauses all requests at a rate limit, then lets fewer run at once, and more again as they succeed."""

    def __init__(self, slots: int) -> None:
        self._most, self._allowed, self._running = slots, float(slots), 0
        self._paused_until = 0.0
        self._changed = threading.Condition()

    @contextmanager
    def slot(self, signals: Signals) -> Iterator[None]:
        with self._changed:
            while not signals.is_halted and (
                self._running >= int(self._allowed) or time.monotonic() < self._paused_until
            ):
                self._changed.wait(POLL_S)
            signals.check()
            self._running += 1
        try:
            yield
        finally:
            with self._changed:
                self._running -= 1
                self._changed.notify()

    def succeeded(self) -> None:
        with self._changed:
            self._allowed = min(self._most, self._allowed + 0.25)

    def limited(self, wait_s: float) -> None:
        with self._changed:
            now = time.monotonic()
            if now >= self._paused_until:
                self._allowed = max(1.0, self._allowed / 2)
            self._paused_until = max(self._paused_until, now + wait_s)


class Announcer:
    """Emits Waiting for all of an endpoint's requests together, each cause at most once in REPEAT_S."""

    def __init__(self, host: str, is_loopback: bool, emit: Listener, closed: threading.Event) -> None:
        self._host, self._is_loopback, self._emit, self._closed = host, is_loopback, emit, closed
        self._lock = threading.Lock()
        self._announced: dict[str, float] = {}
        self._under_way, self._silent_since, self._is_watching = 0, 0.0, False

    def rate_limit(self, wait_s: float) -> None:
        message = f"{self._host} is limiting the rate of requests. Trying again in {math.ceil(wait_s)} s."
        self._announce("rate limit", message)

    def failure(self, error: TransientError) -> None:
        self._announce("failure", f"A request to {self._host} failed ({error}). Trying again.")

    @contextmanager
    def request(self) -> Iterator[None]:
        """Marks a request as under way. Silence lasts while there are some and none of them ends."""
        with self._lock:
            if not self._under_way:
                self._silent_since = time.monotonic()
            self._under_way += 1
            if not self._is_watching:
                self._is_watching = True
                threading.Thread(target=self._watch, daemon=True).start()
        try:
            yield
        finally:
            with self._lock:
                self._under_way -= 1
                self._silent_since = time.monotonic()
                self._announced.pop("silence", None)

    def _watch(self) -> None:
        while not self._closed.wait(SILENCE_S / 10):
            with self._lock:
                if not self._under_way:
                    self._is_watching = False
                    return
                seconds = time.monotonic() - self._silent_since
            if seconds >= SILENCE_S:
                self._announce("silence", self._silence(seconds))

    def _silence(self, seconds: float) -> str:
        if self._is_loopback:
            return f"Waiting for the model's reply ({seconds:.0f} s so far). A local model can take minutes."
        return f"No reply from {self._host} for {seconds:.0f} s. Still waiting."

    def _announce(self, cause: str, message: str) -> None:
        with self._lock:
            now = time.monotonic()
            if now < self._announced.get(cause, -math.inf) + REPEAT_S:
                return
            self._announced[cause] = now
        self._emit(Waiting(message))
