"""A page job: which step it is at, and what may be done with it there."""

from __future__ import annotations

import logging
import threading
from collections.abc import Callable
from dataclasses import asdict
from functools import lru_cache
from typing import Any

from threadline.models.failures import CancelledError
from threadline.options import Options
from threadline.quality.checks import Checker
from threadline.quality.report import report_html
from threadline.quality.report.data import language_data, review_data, segment_data
from threadline.results import JobResult
from threadline_formats.errors import ThreadlineError
from threadline_plugin.page import choices, corrections, work
from threadline_plugin.page.downloads import Download, translated_file
from threadline_plugin.page.folder import JobFolder, SheetRow, State
from threadline_plugin.page.wording import reworded

Step = Callable[[Options, JobFolder, State, work.Activity], None]

_STEPS: dict[str, Step] = {"terms": work.propose_terms, "translate": work.translate}
_log = logging.getLogger("threadline")


class PageJob:
    """All that matters is in its folder, so that another server can take it up."""

    def __init__(self, folder: JobFolder, server: Options) -> None:
        self.folder, self._server = folder, server
        self.activity: work.Activity | None = None
        self._worker: threading.Thread | None = None
        self._failure = ""
        self._lock = threading.Lock()

    def options(self) -> Options:
        return work.job_options(self._server, self.folder, self.folder.state())

    def reworded(self, message: str) -> str:
        return reworded(message, self.folder.path, self.folder.state().uploads)

    def overview(self) -> dict[str, Any]:
        # In this order, so that a step that ends meanwhile is never shown as idle at its old stage.
        activity, state = self.activity, self.folder.state()
        return {
            "id": self.folder.path.name,
            "name": state.document.name,
            "stage": state.stage,
            "languages": [language_data(state.source_language), language_data(state.target_language)],
            "changed": self.folder.state_file.stat().st_mtime,
            "destination": state.destination,
            "failure": self._failure,
            "activity": activity
            and {
                "name": activity.name,
                "done": activity.done,
                "total": activity.total,
                "said": self.reworded("".join(activity.said[-1:])),
            },
        }

    def details(self) -> dict[str, Any]:
        overview, state = self.overview(), self.folder.state()
        references = [upload.name for upload in state.uploads[1:]]
        references += [path.name for path in (*self._server.memories, *self._server.glossaries)]
        missing_key = choices.missing_key(self.options())
        return {**asdict(state), **overview, "references": references, "missing_key": missing_key}

    def start(self, name: str, key: str) -> None:
        with self._lock:
            state = self._idle_state()
            if name == "terms" and not (state.has_terms and state.stage == "estimate"):
                raise ThreadlineError("This job has no term sheet to propose")
            options = choices.with_key(self.options(), key)
            self.activity, self._failure = work.Activity(name), ""
            self._worker = threading.Thread(
                target=self._perform, args=(options, state, self.activity), daemon=True
            )
            self._worker.start()

    def _perform(self, options: Options, state: State, activity: work.Activity) -> None:
        try:
            _STEPS[activity.name](options, self.folder, state, activity)
        except CancelledError:
            pass
        except ThreadlineError as error:
            self._failure = reworded(str(error), self.folder.path, state.uploads)
        except Exception as error:
            _log.exception("A page job failed")
            self._failure = f"Threadline failed ({type(error).__name__}). Finished segments are kept"
        finally:
            _reviewed.cache_clear()
            self.activity = None

    def stop(self, wait_s: float = 0) -> None:
        if (activity := self.activity) and self._worker:
            activity.stop.set()
            self._worker.join(wait_s)

    def _idle_state(self) -> State:
        if self.activity:
            raise ThreadlineError("This job is already at work")
        return self.folder.state()

    def approve(self, rows: list[SheetRow]) -> None:
        with self._lock:
            state = self._idle_state()
            if state.stage != "terms":
                raise ThreadlineError("Terms can be changed only before the translation begins")
            work.approve_terms(self.folder, state, rows)

    def correct(self, position: int, line: str | None) -> dict[str, Any]:
        """None takes a correction back. Gives the segment as the view shows it."""
        result, checker = _reviewed(self)
        segments = result.files[0].segments
        if not 0 <= position < len(segments):
            raise ThreadlineError("There is no such segment")
        shown = (
            segments[position] if line is None else corrections.corrected(segments[position], line, checker)
        )
        with self._lock:
            lines = {**self.folder.corrections(), position: line}
            self.folder.save_corrections({at: each for at, each in lines.items() if each is not None})
        self.folder.renew()
        return segment_data(shown, position, line is not None)

    def _corrected(self) -> tuple[JobResult, dict[int, str]]:
        (result, checker), lines = _reviewed(self), self.folder.corrections()
        return corrections.with_corrections(result, lines, checker), lines

    def review(self) -> dict[str, Any]:
        self.folder.renew()
        return review_data(*self._corrected())

    def report(self) -> Download:
        result, lines = self._corrected()
        [file] = result.files
        return Download(f"{file.input.stem}.{file.target_language}.html", report_html(result, lines), [])

    def download(self, notes: str) -> Download:
        result, lines = self._corrected()
        [upload] = self.folder.files(self.folder.state(), "document")
        made = translated_file(upload, result.files[0], lines, self.options(), notes)
        return made._replace(warnings=[self.reworded(line) for line in made.warnings])


@lru_cache(maxsize=2)
def _reviewed(job: PageJob) -> tuple[JobResult, Checker]:
    """Only the results under review are held in memory."""
    if job.folder.state().stage != "review":
        raise ThreadlineError("This job has not been translated yet")
    result = job.folder.result()
    return result, corrections.checker_for(result.files[0], job.options())
