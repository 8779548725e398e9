"""The examples that CAP and the few-shot baselines pick from a memory."""

from __future__ import annotations

import random
import threading
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from threadline.execution.examples import EXAMPLES, ShownExample, of_unit
from threadline.planning.plan import Retrieve
from threadline_formats.text.segment import prose
from threadline_formats.units import Unit

if TYPE_CHECKING:
    from threadline.memory.memory import Memory
    from threadline.models.embedders import Embedder, Space

# A memory up to this size is searched exactly; of a larger one only the index's candidates are embedded.
SMALL_MEMORY, CANDIDATES = 2000, 50


class Retriever:
    """`rule` is a method's choice of examples."""

    def __init__(self, memory: Memory | None, rule: str, seed: int, embedder: Callable[[], Embedder]) -> None:
        self.memory, self._rule, self._seed, self._embedder = memory, rule, seed, embedder
        self._lock = threading.Lock()
        self._whole: tuple[list[Unit], Space] | None = None

    def examples(self, step: Retrieve, query: str) -> tuple[ShownExample, ...]:
        """Returns them best first."""
        from threadline.memory.memory import Memory

        own = [Unit(node.core, node.state.target) for node in step.fallback if node.state.turn]
        if self._rule == "random":
            rng = random.Random(f"{self._seed} {step.passage[0].index}")
            units = (
                self.memory.sample(rng, EXAMPLES) if self.memory else rng.sample(own, min(EXAMPLES, len(own)))
            )
        elif self._rule == "bm25":
            units = (self.memory or Memory.of_units(own)).candidates(query, EXAMPLES)
        else:
            units = self._nearest(query, own)
        return tuple(map(of_unit, units))

    def _nearest(self, query: str, own: list[Unit]) -> list[Unit]:
        if self.memory is not None and self._is_small:
            with self._lock:
                units, space = self._whole = self._whole or self._embedded(list(self.memory.units()))
        elif units := self.memory.candidates(query, CANDIDATES) if self.memory else own:
            units, space = self._embedded(units)
        else:
            return []
        return [units[int(rank)] for rank in (-space.cosines_to(query)).argsort(kind="stable")[:EXAMPLES]]

    @cached_property
    def _is_small(self) -> bool:
        return self.memory is not None and 0 < len(self.memory) <= SMALL_MEMORY

    def _embedded(self, units: Sequence[Unit]) -> tuple[list[Unit], Space]:
        return list(units), self._embedder().fit([prose(unit.source) for unit in units])
