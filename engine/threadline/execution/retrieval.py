"""The examples that CAP and the few-shot baselines pick from a memory."""

from __future__ import annotations

import random
import threading
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from threadline.execution.prompts import Turn
from threadline.options import Options
from threadline.planning.plan import Retrieve
from threadline.segments import wire
from threadline_formats.text.segment import prose
from threadline_formats.units import Unit

if TYPE_CHECKING:
    from threadline.memory.memory import Memory
    from threadline.models.embedders import Embedder, Vectors

EXAMPLES = 3
# A memory up to this size is searched exactly; of a larger one only the index's candidates are embedded.
SMALL_MEMORY, CANDIDATES = 2000, 50


class Retriever:
    def __init__(self, memory: Memory | None, options: Options, embedder: Callable[[], Embedder]) -> None:
        self._memory, self._options, self._embedder = memory, options, embedder
        self._lock = threading.Lock()
        self._whole: tuple[list[Unit], Vectors] | None = None

    def examples(self, step: Retrieve, query: str) -> tuple[Turn, ...]:
        """The best first, and without codes, which are not the passage's own."""
        from threadline.memory.memory import Memory

        own = [Unit(node.core, node.target) for node in step.fallback if node.reply]
        method = self._options.method
        if not own and self._memory is None:
            return ()
        if method == "random":
            rng = random.Random(f"{self._options.seed} {step.passage[0].index}")
            units = (
                self._memory.sample(rng, EXAMPLES)
                if self._memory
                else rng.sample(own, min(EXAMPLES, len(own)))
            )
        elif method == "bm25":
            units = (self._memory or Memory.of_units(own)).candidates(query, EXAMPLES)
        else:
            units = self._nearest(query, own)
        return tuple((wire.encode(unit.source, {}), wire.encode(unit.target, {})) for unit in units)

    def _nearest(self, query: str, own: list[Unit]) -> list[Unit]:
        if self._memory is not None and self._is_small:
            with self._lock:
                units, vectors = self._whole = self._whole or self._embedded(list(self._memory.units()))
        else:
            units, vectors = self._embedded(
                self._memory.candidates(query, CANDIDATES) if self._memory else own
            )
        if not units:
            return []
        cosines = vectors @ self._embedder().embed([query])[0]
        return [units[int(rank)] for rank in (-cosines).argsort(kind="stable")[:EXAMPLES]]

    @cached_property
    def _is_small(self) -> bool:
        return self._memory is not None and len(self._memory) <= SMALL_MEMORY

    def _embedded(self, units: Sequence[Unit]) -> tuple[list[Unit], Vectors]:
        return list(units), self._embedder().embed([prose(unit.source) for unit in units])
