"""Runs a Plan's steps, as many at once as there are slots, each when the steps it needs are done."""

from __future__ import annotations

import heapq
import threading
import time
from collections import defaultdict
from collections.abc import Callable, Generator, Iterable

from threadline.models.errors import CancelledError
from threadline.models.stopping import POLL_S, Signals, signals_with
from threadline.planning.plan import Plan, Step

# After a stop, replies that come this soon are still part of the result.
_GRACE_S = 0.5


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
    """Calls `perform` with each step and its needs' results, while later steps are still being planned.

    After an error, requests under way finish first, and then `stop` is set. A stop raises CancelledError
    within a second, and leaves the requests under way to finish in the background.
    """
    signals = signals_with(stop)
    queue, changed, planned = _Queue(), threading.Condition(), threading.Event()
    workers: list[threading.Thread] = []
    errors: list[BaseException] = []

    def work() -> None:
        while True:
            with changed:
                while not (queue.ready or signals.is_halted or (planned.is_set() and queue.is_done)):
                    changed.wait(0.2)
                if not queue.ready or signals.is_halted:
                    changed.notify_all()
                    return
                number = heapq.heappop(queue.ready)
                step = queue.steps[number]
            try:
                result = perform(step, [queue.results[need] for need in step.needs])
            except BaseException as error:
                errors.append(error)
                signals.failed.set()
                continue
            with changed:
                queue.finish(number, result)
                changed.notify(max(0, len(queue.ready) - 1))

    def feed() -> None:
        for step in plan:
            signals.check()
            with changed:
                queue.add(step)
                changed.notify()
            if len(workers) < slots:
                workers.append(signals.start(work))
        with changed:
            planned.set()
            changed.notify_all()

    try:
        try:
            with signals.applied():
                feed()
        except Exception as error:
            errors.append(error)
            signals.failed.set()
        finally:
            if isinstance(plan, Generator):
                plan.close()  # it may hold a lock that the workers need
        _join(workers, signals)
    except BaseException:
        stop.set()
        raise
    if not (planned.is_set() and queue.is_done):
        if not signals.is_background:  # else the run around this one still waits for its requests
            stop.set()
        raise errors[0] if errors else CancelledError


def _join(workers: list[threading.Thread], signals: Signals) -> None:
    """Waits for the workers, but after a stop only for a moment."""
    for worker in workers:
        while worker.is_alive() and not signals.is_stopped:
            worker.join(POLL_S)
    deadline = time.monotonic() + _GRACE_S
    for worker in workers:
        worker.join(max(0, deadline - time.monotonic()))


def duration(plan: Plan, seconds: list[float], slots: int) -> float:
    """Returns how long `run` takes if each step takes that many seconds."""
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
