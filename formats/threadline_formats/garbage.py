"""A job builds many objects and frees few, so looking for garbage often only costs time."""

from __future__ import annotations

import gc
from collections.abc import Iterator
from contextlib import contextmanager

_RARELY = 1_000_000, 20, 20


@contextmanager
def collected_rarely() -> Iterator[None]:
    """Makes garbage collection rare, until the outermost use puts the program's own setting back."""
    usual = gc.get_threshold()
    if usual != _RARELY:
        gc.set_threshold(*_RARELY)
    try:
        yield
    finally:
        if usual != _RARELY:
            gc.set_threshold(*usual)
