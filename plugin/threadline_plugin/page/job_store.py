"""The page's jobs: a bounded number of private folders, which expire unless they hold corrections."""

from __future__ import annotations

import secrets
import shutil
import threading
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from threadline.interface import data_folder, housekeeping
from threadline.options import Options
from threadline_formats.errors import ThreadlineError
from threadline_plugin.errors import NotOpenError
from threadline_plugin.page import work
from threadline_plugin.page.job import PageJob
from threadline_plugin.page.job_folder import JobFolder, Upload
from threadline_plugin.page.schema import VERSION, Choices, JobState
from threadline_plugin.page.wording import explained

MOST_JOBS, MOST_AT_WORK, MOST_UPLOADS = 20, 2, 20
_DAY_S = 86_400
# A request under way has been paid for, so its reply is worth a short wait.
_LAST_REPLY_S = 5


class JobStore:
    def __init__(self, options: Options) -> None:
        self._options = options
        self._jobs: dict[str, PageJob] = {}
        self._own: set[str] = set()
        """The jobs made here; with `keep_days` at 0 they last as long as this server."""
        self._lock = threading.RLock()

    def _folders(self) -> dict[str, Path]:
        return {path.name: path for path in (data_folder() / "page").glob("*") if path.is_dir()}

    def get(self, name: str) -> PageJob:
        with self._lock:
            path = self._folders().get(name)
            if path is None or not JobFolder(path).state_file.exists():
                raise NotOpenError("This job has expired or was removed")
            return self._jobs.setdefault(name, PageJob(JobFolder(path), self._options))

    def overviews(self) -> list[dict[str, Any]]:
        self.expire()
        found = []
        for name, path in self._folders().items():
            try:
                found.append(self.get(name).overview())
            except ThreadlineError as error:
                with suppress(FileNotFoundError):  # a job without a state is still being uploaded
                    changed = JobFolder(path).state_file.stat().st_mtime
                    found.append({"id": name, "name": "A job", "changed": changed, "refusal": str(error)})
        return sorted(found, key=lambda overview: -overview["changed"])

    def add(self, choices: Choices, uploads: Sequence[Upload]) -> PageJob:
        """Reads the files and estimates. A job that cannot be run leaves nothing behind."""
        if len(uploads) > MOST_UPLOADS:
            raise ThreadlineError(f"A job takes at most {MOST_UPLOADS} files")
        folder, stored = self._new_folder(), []
        try:
            stored = folder.store(uploads)
            folder.save_corrections({})
            state = JobState(VERSION, choices, stored)
            work.estimate(work.job_options(self._options, folder, state), folder, state)
        except Exception as error:
            _erase(folder.path)
            if isinstance(error, ThreadlineError):
                raise ThreadlineError(explained(error, folder.path, stored)) from error
            raise
        return self.get(folder.path.name)

    def _new_folder(self) -> JobFolder:
        with self._lock:
            self.expire()
            if len(self._folders()) >= MOST_JOBS:
                raise ThreadlineError(f"The page keeps {MOST_JOBS} jobs. Remove one that you have downloaded")
            path = data_folder() / "page" / secrets.token_hex(8)
            for private in (path.parent, path):
                private.mkdir(mode=0o700, exist_ok=True)
            self._own.add(path.name)
            return JobFolder(path)

    def start(self, job: PageJob, step: str, key: str) -> None:
        with self._lock:
            if sum(bool(other.activity) for other in self._jobs.values()) >= MOST_AT_WORK:
                raise ThreadlineError(f"{MOST_AT_WORK} jobs are at work. Wait for one, or stop it")
            job.start(step, key)

    def remove(self, job: PageJob) -> None:
        with self._lock:
            if job.activity:
                raise ThreadlineError("This job is at work. Stop it first")
            self._jobs.pop(job.folder.path.name, None)
            _erase(job.folder.path)

    def expire(self) -> None:
        keep_s = self._options.keep_days * _DAY_S
        with self._lock:
            for name, path in self._folders().items():
                is_at_work = name in self._jobs and self._jobs[name].activity
                is_spared = is_at_work or (name in self._own and not keep_s)
                if not is_spared and _has_expired(JobFolder(path), keep_s):
                    self._jobs.pop(name, None)
                    _erase(path)

    def close(self) -> None:
        for wait_s in (0, _LAST_REPLY_S):
            for job in list(self._jobs.values()):
                job.stop(wait_s)
        self._own.clear()
        self.expire()


def _has_expired(folder: JobFolder, keep_s: float) -> bool:
    if not folder.state_file.exists():  # an upload that was cut off, which the page cannot list
        return time.time() - folder.path.stat().st_mtime >= min(keep_s, _DAY_S)
    with suppress(ThreadlineError):  # corrections that cannot be read now may still be there
        return time.time() - folder.state_file.stat().st_mtime >= keep_s and not folder.corrections()
    return False


def _erase(path: Path) -> None:
    """Deletes a job's folder, and all that the cache holds for its uploads."""
    with suppress(ThreadlineError):
        housekeeping.clear(path)
    shutil.rmtree(path, ignore_errors=True)
