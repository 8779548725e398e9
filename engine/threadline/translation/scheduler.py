"""Runs a Plan's steps, as many at once as there are slots, each when the steps it needs are done."""

from __future__ import annotations

import heapq
import threading
from collections.abc import Callable

from threadline.context.plan import Plan, Step
from threadline.models.failures import CancelledError


class _Queue:
    def __init__(self, plan: Plan) -> None:
        self.waiting = [len(step.needs) for step in plan]
        self.dependants: list[list[int]] = [[] for _ in plan]
        for number, step in enumerate(plan):
            for need in step.needs:
                self.dependants[need].append(number)
        self.ready = [number for number, count in enumerate(self.waiting) if not count]

    def finish(self, number: int) -> None:
        for dependant in self.dependants[number]:
            self.waiting[dependant] -= 1
            if not self.waiting[dependant]:
                heapq.heappush(self.ready, dependant)


def run(
    plan: Plan, perform: Callable[[Step, list[object]], object], slots: int, stop: threading.Event
) -> None:
    """`perform` gets a step and its needs' results. After an error, requests under way still finish."""
    queue, changed = _Queue(plan), threading.Condition()
    results: dict[int, object] = {}
    errors: list[BaseException] = []

    def work() -> None:
        while True:
            with changed:
                while not queue.ready and len(results) < len(plan) and not stop.is_set():
                    changed.wait(0.2)
                if not queue.ready or stop.is_set():
                    changed.notify_all()
                    return
                number = heapq.heappop(queue.ready)
            try:
                result = perform(plan[number], [results[need] for need in plan[number].needs])
            except BaseException as error:
                errors.append(error)
                stop.set()
                continue
            with changed:
                results[number] = result
                queue.finish(number)
                changed.notify(max(0, len(queue.ready) - 1))

    # Daemon threads, so that Ctrl-C does not wait for a slow reply.
    workers = [threading.Thread(target=work, daemon=True) for _ in range(min(slots, len(plan)))]
    try:
        for worker in workers:
            worker.start()
        for worker in workers:
            while worker.is_alive():
                worker.join(0.2)
    except BaseException:
        stop.set()
        raise
    if len(results) < len(plan):
        raise errors[0] if errors else CancelledError


def duration(plan: Plan, seconds: list[float], slots: int) -> float:
    """How long `run` takes if each step takes that many seconds."""
    queue, now = _Queue(plan), 0.0
    running: list[tuple[float, int]] = []
    while queue.ready or running:
        while queue.ready and len(running) < slots:
            number = heapq.heappop(queue.ready)
            heapq.heappush(running, (now + seconds[number], number))
        now, number = heapq.heappop(running)
        queue.finish(number)
    return now
