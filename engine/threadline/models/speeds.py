"""Measures how fast this machine reads and writes tokens, and remembers it between runs."""

from __future__ import annotations

import json
import threading
from contextlib import suppress
from dataclasses import astuple, dataclass
from pathlib import Path
from typing import Any

from threadline.cache.folders import cache_folder
from threadline_formats.errors import ThreadlineError
from threadline_formats.files import atomic_write

_TIMINGS = ("prompt_n", "prompt_ms", "predicted_n", "predicted_ms")
# How much the earlier runs still count each time that one is added.
_MEMORY = 0.5


@dataclass(frozen=True)
class Work:
    """Tokens, and the time that they took."""

    read: float = 0
    reading_ms: float = 0
    written: float = 0
    writing_ms: float = 0

    def plus(self, other: Work, weight: float = 1) -> Work:
        return Work(*(a + weight * b for a, b in zip(astuple(self), astuple(other), strict=True)))

    @property
    def speeds(self) -> tuple[float, float] | None:
        """Tokens read and tokens written in a second, if both were measured."""
        if min(astuple(self)) <= 0:
            return None
        return 1000 * self.read / self.reading_ms, 1000 * self.written / self.writing_ms


class Meter:
    """Adds up the timings of llama.cpp's replies. Time in which several slots were busy counts once."""

    def __init__(self) -> None:
        self._sum = Work()
        self._busy: list[tuple[float, float]] = []
        self._lock = threading.Lock()

    def add(self, reply: dict[str, Any], arrived_ms: float) -> None:
        """Counts a reply, unless it has no timings. Replies are added in the order of their arrival."""
        try:
            work = Work(*(float(reply["timings"][name]) for name in _TIMINGS))
        except (LookupError, TypeError, ValueError):
            return
        start = arrived_ms - work.reading_ms - work.writing_ms
        with self._lock:
            self._sum = self._sum.plus(work)
            while self._busy and self._busy[-1][1] >= start:
                start = min(start, self._busy.pop()[0])
            self._busy.append((start, arrived_ms))

    def total(self) -> Work:
        """Returns all the tokens, with the busy time split between reading and writing."""
        with self._lock:
            work, busy = self._sum, sum(end - start for start, end in self._busy)
        share = busy / (work.reading_ms + work.writing_ms) if busy else 0
        return Work(work.read, work.reading_ms * share, work.written, work.writing_ms * share)


def recall(setup: str) -> tuple[float, float] | None:
    """Returns the reading and writing speeds that were measured with this model, runtime and slots."""
    return _stored().get(setup, Work()).speeds


def remember(setup: str, work: Work) -> None:
    """Adds a run to the file. No job fails because the file cannot be written."""
    if work.speeds is None:
        return
    stored = _stored()
    stored[setup] = work.plus(stored.get(setup, Work()), _MEMORY)
    with suppress(ThreadlineError), atomic_write(_file()) as file:
        file.write(json.dumps({name: astuple(each) for name, each in stored.items()}).encode())


def _file() -> Path:
    return cache_folder() / "speeds.json"


def _stored() -> dict[str, Work]:
    try:
        return {setup: Work(*map(float, work)) for setup, work in json.loads(_file().read_bytes()).items()}
    except (OSError, ValueError, TypeError, AttributeError):
        return {}
