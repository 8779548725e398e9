"""A document that someone is working in: drafts are made just ahead of their cursor."""

from __future__ import annotations

import threading
import time
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace

from threadline.events import Caution, Listener
from threadline.interface import CancelledError, EndpointError, LiveJob
from threadline.results import Outcome, SegmentResult
from threadline_formats.errors import ThreadlineError
from threadline_formats.text.segment import Content, Segment, Status
from threadline_plugin.errors import SlowModelError

# Nothing is paid for beyond AHEAD segments. Refilling only when one of the next NEAR lacks a draft
# makes passages, which cost less than single segments.
AHEAD, NEAR = 10, 5
# With more changes than this, reading the document afresh is quicker than confirming each.
_MOST_CHANGES = 200
_POLL_S = 0.02


@dataclass(eq=False)
class _Prefetch:
    positions: Sequence[int]
    is_wanted: bool
    """Someone has asked for it, so a move of the cursor does not cancel it."""
    edits: int
    stop: threading.Event = field(default_factory=threading.Event)
    done: threading.Event = field(default_factory=threading.Event)
    error: ThreadlineError | None = None


class LiveDocument:
    """Safe to use from several threads. Once `stopping` is set, nobody waits for the model."""

    def __init__(self, job: LiveJob, emit: Listener, stopping: threading.Event) -> None:
        self.job, self._emit, self._stopping = job, emit, stopping
        self.segments = list(job.sources[0].segments)
        self._lock = threading.RLock()
        self._runs: dict[int, _Prefetch] = {}
        self._failed: set[int] = set()
        self._cursor: int | None = None
        self._edits = 0
        self._is_closed = False

    def suggest(self, position: int, deadline: float) -> SegmentResult:
        """Waits for the model until `deadline`, on the monotonic clock."""
        while (result := self.job.result(position)).outcome is Outcome.OPEN:
            if run := self.order([position]).get(position):
                self._wait(run, position, deadline)
        # Only now, so that a model with one slot does first what someone waits for.
        self.move_to(position)
        return result

    def order(self, positions: Iterable[int]) -> dict[int, _Prefetch]:
        """Starts on these at once, and gives the runs that are under way."""
        with self._lock:
            if self._is_closed:
                raise CancelledError
            wanted = list(dict.fromkeys(positions))
            self._start(list(filter(self._is_missing, wanted)), is_wanted=True)
            runs = {position: self._runs[position] for position in wanted if position in self._runs}
            for run in runs.values():
                run.is_wanted = True
            return runs

    def move_to(self, position: int) -> None:
        with self._lock:
            self._cursor = position
            window = range(position, min(position + AHEAD + 1, len(self.segments)))
            for run in self._runs.values():
                if not run.is_wanted and not any(each in window for each in run.positions):
                    run.stop.set()
            missing = [each for each in window if each not in self._failed and self._is_missing(each)]
            if missing and missing[0] <= position + NEAR and not self._is_closed:
                self._start(missing, is_wanted=False)

    def confirm(self, position: int, target: Content) -> list[int]:
        """Gives the positions of the drafts that this outdates; those near the cursor are redone."""
        with self._lock:
            dropped = self._settle(position, target)
            self._refill()
            return dropped

    def update(self, segments: Sequence[Segment]) -> bool:
        """Takes over new translations from a later state of the document. False if more has changed."""
        with self._lock:
            if len(segments) != len(self.segments):
                return False
            changed = [at for at, new in enumerate(segments) if _state(new) != _state(self.segments[at])]
            if len(changed) > _MOST_CHANGES or not all(
                segments[at].source == self.segments[at].source and _confirmed(segments[at]) for at in changed
            ):
                return False
            for position in changed:
                self._settle(position, segments[position].target)
            if changed:
                self._refill()
            return True

    def close(self) -> None:
        """Replies that are on their way still reach the journal."""
        with self._lock:
            self._is_closed = True
            for run in self._runs.values():
                run.stop.set()

    def _settle(self, position: int, target: Content) -> list[int]:
        self._edits += 1
        self.segments[position] = replace(self.segments[position], target=target, status=Status.TRANSLATED)
        return self.job.confirm(position, target)

    def _refill(self) -> None:
        if self._cursor is not None:
            self.move_to(self._cursor)

    def _is_open(self, position: int) -> bool:
        return self.job.result(position).outcome is Outcome.OPEN

    def _is_missing(self, position: int) -> bool:
        return position not in self._runs and self._is_open(position)

    def _start(self, positions: Sequence[int], is_wanted: bool) -> None:
        if positions:
            run = _Prefetch(positions, is_wanted, self._edits)
            self._runs |= dict.fromkeys(positions, run)
            threading.Thread(target=self._perform, args=(run,), daemon=True).start()

    def _perform(self, run: _Prefetch) -> None:
        try:
            self.job.run(run.positions, stop=run.stop)
        except CancelledError:
            pass
        except ThreadlineError as error:
            run.error = error
            self._emit(Caution(f"No suggestion: {error}"))
        finally:
            with self._lock:
                for position in run.positions:
                    del self._runs[position]
                if run.edits != self._edits:
                    if not run.error:  # a confirmation may have outdated drafts on their way
                        self._refill()
                elif not run.stop.is_set():
                    self._failed.update(filter(self._is_open, run.positions))
            run.done.set()

    def _wait(self, run: _Prefetch, position: int, deadline: float) -> None:
        """Returns once there is a draft, or a reason to ask again."""
        while self._is_open(position):
            if run.done.is_set():
                if run.error:
                    raise run.error
                if not run.stop.is_set() and run.edits == self._edits and self._is_open(position):
                    problem = self.job.result(position).problem or "the model gave no usable reply"
                    raise EndpointError(f"No suggestion for this segment: {problem}")
                return
            if time.monotonic() > deadline:
                raise SlowModelError("The model is still working on this segment. Ask again in a moment")
            if self._stopping.is_set():
                raise CancelledError
            run.done.wait(_POLL_S)


def _confirmed(segment: Segment) -> Content:
    return segment.target if segment.status in (Status.TRANSLATED, Status.PROTECTED) else ()


def _state(segment: Segment) -> tuple[Content, Content]:
    return segment.source, _confirmed(segment)
