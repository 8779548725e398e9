"""A page job: which step it is at, and what may be done with it there."""

from __future__ import annotations

import gc
import logging
import threading
from collections.abc import Callable, Collection
from dataclasses import asdict, replace
from functools import lru_cache
from typing import Any

from threadline.interface import CancelledError
from threadline.options import Options
from threadline.report import report_html
from threadline.report.data import language_data, review_data, segment_data
from threadline.results import JobResult
from threadline_formats.errors import ThreadlineError
from threadline_plugin.page import form, work
from threadline_plugin.page.corrections import Drafts
from threadline_plugin.page.downloads import Download, translated_file
from threadline_plugin.page.job_folder import JobFolder
from threadline_plugin.page.schema import JobState, SheetRow, loaded_totals
from threadline_plugin.page.wording import explained, with_users_names

PageStep = Callable[[Options, JobFolder, JobState, work.Activity], None]

_STEPS: dict[str, PageStep] = {"terms": work.propose_terms, "translate": work.translate}
_log = logging.getLogger("threadline")


class PageJob:
    """Runs a job's steps and serves its review. It keeps all in its folder, for any server to take up."""

    def __init__(self, folder: JobFolder, server: Options) -> None:
        self.folder, self._server = folder, server
        self.activity: work.Activity | None = None
        self._worker: threading.Thread | None = None
        self._failure, self._steps_ended = "", 0
        self._lock = threading.Lock()

    def options(self) -> Options:
        return work.job_options(self._server, self.folder, self.folder.state())

    def _shown(self, message: str) -> str:
        return with_users_names(message, self.folder.path, self.folder.state().uploads)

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
            "activity": activity and self._progress(activity),
        }

    def _progress(self, activity: work.Activity) -> dict[str, Any]:
        delay, is_stopping = activity.delay, activity.stop.is_set()
        return {
            "name": activity.name,
            "done": activity.done,
            "total": activity.total,
            "is_stopping": is_stopping,
            "delay": self._shown(delay.message) if delay and not is_stopping else "",
            "said": self._shown(activity.notices[-1]) if activity.notices else "",
        }

    def details(self) -> dict[str, Any]:
        overview, state = self.overview(), self.folder.state()
        references = [upload.name for upload in state.uploads[1:]]
        references += [path.name for path in (*self._server.memories, *self._server.glossaries)]
        return {
            **asdict(state),
            **overview,
            "estimate": asdict(loaded_totals(state.estimate)),
            "spent": asdict(loaded_totals(state.spent)),
            "references": references,
            "missing_key": form.missing_key(self.options()),
        }

    def start(self, name: str, key: str) -> None:
        with self._lock:
            state = self._idle_state()
            if name == "terms" and not (state.has_terms and state.stage == "estimate"):
                raise ThreadlineError("This job has no term sheet to propose")
            options = form.with_key(self.options(), key)
            self.activity, self._failure = work.Activity(name), ""
            self._worker = threading.Thread(
                target=self._perform, args=(options, state, self.activity), daemon=True
            )
            self._worker.start()

    def _perform(self, options: Options, state: JobState, activity: work.Activity) -> None:
        try:
            gc.collect()  # an engine's job is full of cycles, and the command collects rarely
            _STEPS[activity.name](options, self.folder, state, activity)
        except CancelledError:
            pass
        except ThreadlineError as error:
            self._failure = explained(error, self.folder.path, state.uploads)
        except Exception as error:
            _log.exception("A page job failed")
            self._failure = f"Threadline failed ({type(error).__name__}). Finished segments are kept"
        finally:
            gc.collect()
            self._steps_ended += 1
            self.activity = None

    def stop(self, wait_s: float = 0) -> None:
        if (activity := self.activity) and self._worker:
            activity.stop.set()
            self._worker.join(wait_s)

    def _idle_state(self) -> JobState:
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
        """Saves a correction, or with None takes it back. Returns the segment, with repeats as `others`."""
        drafts = _drafts(self, self._steps_ended)
        if not 0 <= position < len(drafts.segments):
            raise ThreadlineError("There is no such segment")
        with self._lock:
            corrections = self.folder.corrections()
            group = drafts.group(position, corrections)
            corrections = drafts.revised(corrections, position, line, group)
            self.folder.save_corrections(corrections)
        self.folder.renew()
        changed = drafts.corrected({at: corrections[at] for at in group if at in corrections})
        shown = {at: segment_data(changed.get(at, drafts.segments[at]), at, at in changed) for at in group}
        return shown.pop(position) | ({"others": shown} if shown else {})

    def _corrected(self) -> tuple[JobResult, Collection[int]]:
        drafts = _drafts(self, self._steps_ended)
        with self._lock:
            corrections = self.folder.corrections()
        changed = drafts.corrected(corrections)
        segments = [changed.get(at, draft) for at, draft in enumerate(drafts.segments)]
        return replace(drafts.result, files=[replace(drafts.result.files[0], segments=segments)]), changed

    def review(self) -> dict[str, Any]:
        self.folder.renew()
        return review_data(*self._corrected())

    def report(self) -> Download:
        result, corrected = self._corrected()
        [file] = result.files
        html = report_html(result, corrected, self._server.report_matches)
        return Download(f"{file.input.stem}.{file.target_language}.html", html, [])

    def download(self, notes: str) -> Download:
        result, corrected = self._corrected()
        [upload] = self.folder.files(self.folder.state(), "document")
        made = translated_file(upload, result.files[0], corrected, self.options(), notes)
        return made._replace(warnings=[self._shown(line) for line in made.warnings])


@lru_cache(maxsize=2)
def _drafts(job: PageJob, steps_ended: int) -> Drafts:
    """Returns a job's drafts, which stay in memory while under review and until the job works again."""
    if job.folder.state().stage != "review":
        raise ThreadlineError("This job has not been translated yet")
    return Drafts(job.folder.result(), job.options())
