"""Runs a Plan's steps, as many at once as there are slots, each when the steps it needs are done."""

from __future__ import annotations

import heapq
import threading
from collections import defaultdict
from collections.abc import Callable, Iterable

from threadline.models.errors import CancelledError
from threadline.planning.plan import Plan, Step


class _Queue:
    def __init__(self) -> None:
        self.steps: list[Step] = []
        self.ready: list[int] = []
        self.results: dict[int, object] = {}
        self._waiting: list[int] = []
        self._dependants: dict[int, list[int]] = defaultdict(list)

    def add(self, step: Step) -> None:
        number, pending = len(self.steps), [need for need in step.needs if need not in self.results]
        self.steps.append(step)
        self._waiting.append(len(pending))
        for need in pending:
            self._dependants[need].append(number)
        if not pending:
            heapq.heappush(self.ready, number)

    def finish(self, number: int, result: object) -> None:
        self.results[number] = result
        for dependant in self._dependants.pop(number, ()):
            self._waiting[dependant] -= 1
            if not self._waiting[dependant]:
                heapq.heappush(self.ready, dependant)

    @property
    def is_done(self) -> bool:
        return len(self.results) == len(self.steps)


def run(
    plan: Iterable[Step], perform: Callable[[Step, list[object]], object], slots: int, stop: threading.Event
) -> None:
    """`perform` gets a step and its needs' results. After an error, requests under way still finish.

    Steps start while later ones are still being planned.
    """
    queue, changed, planned = _Queue(), threading.Condition(), threading.Event()
    workers: list[threading.Thread] = []
    errors: list[BaseException] = []

    def work() -> None:
        while True:
            with changed:
                while not (queue.ready or stop.is_set() or (planned.is_set() and queue.is_done)):
                    changed.wait(0.2)
                if not queue.ready or stop.is_set():
                    changed.notify_all()
                    return
                number = heapq.heappop(queue.ready)
                step = queue.steps[number]
            try:
                result = perform(step, [queue.results[need] for need in step.needs])
            except BaseException as error:
                errors.append(error)
                stop.set()
                continue
            with changed:
                queue.finish(number, result)
                changed.notify(max(0, len(queue.ready) - 1))

    try:
        for step in plan:
            with changed:
                queue.add(step)
                changed.notify()
            if len(workers) < slots:
                # A daemon, so that Ctrl-C does not wait for a slow reply.
                workers.append(threading.Thread(target=work, daemon=True))
                workers[-1].start()
        with changed:
            planned.set()
            changed.notify_all()
        for worker in workers:
            while worker.is_alive():
                worker.join(0.2)
    except BaseException:
        stop.set()
        raise
    if not queue.is_done:
        raise errors[0] if errors else CancelledError


def duration(plan: Plan, seconds: list[float], slots: int) -> float:
    """How long `run` takes if each step takes that many seconds."""
    queue, now = _Queue(), 0.0
    for step in plan:
        queue.add(step)
    running: list[tuple[float, int]] = []
    while queue.ready or running:
        while queue.ready and len(running) < slots:
            number = heapq.heappop(queue.ready)
            heapq.heappush(running, (now + seconds[number], number))
        now, number = heapq.heappop(running)
        queue.finish(number, None)
    return now
