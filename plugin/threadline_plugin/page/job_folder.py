"""One page job on disk: its uploads, its state, its result and its corrections."""

from __future__ import annotations

import json
import os
import re
import shutil
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from pathlib import Path, PureWindowsPath
from typing import Any, BinaryIO, NamedTuple, TypeVar, cast

from filelock import FileLock
from pydantic import TypeAdapter

from threadline.results import FileResult, JobResult
from threadline_formats.errors import ThreadlineError
from threadline_formats.files import atomic_write, read_bytes
from threadline_formats.garbage import collected_rarely
from threadline_plugin.page import migration, schema
from threadline_plugin.page.form import ACCEPTED
from threadline_plugin.page.schema import VERSION, Corrections, JobState, StoredResult, StoredUpload

T = TypeVar("T")

# With the version in their names, a migration writes beside the old files and never over them.
_STATE, _RESULT, _CORRECTIONS = "state.json", f"result-{VERSION}.json", f"corrections-{VERSION}.json"
_NOT_IN_NAMES = re.compile(r'[\x00-\x1f\x7f<>:"|?*]')

_adapter: Callable[[Any], TypeAdapter[Any]] = cache(TypeAdapter)


class Upload(NamedTuple):
    role: str
    name: str
    content: BinaryIO


@dataclass(frozen=True)
class JobFolder:
    path: Path

    def store(self, uploads: Sequence[Upload]) -> list[StoredUpload]:
        stored = []
        for number, (role, given, content) in enumerate(uploads):
            name = PureWindowsPath(_NOT_IN_NAMES.sub("_", given)).name[-150:]
            suffix = Path(name).suffix.lower()
            if suffix not in ACCEPTED[role]:
                raise ThreadlineError(
                    f"{name} is not a kind of {role} that Threadline reads ({' '.join(ACCEPTED[role])})"
                )
            stored.append(StoredUpload(role, name, f"upload-{number}{suffix}"))
            with atomic_write(self.path / stored[-1].file) as file:
                shutil.copyfileobj(content, file)
        return stored

    def files(self, state: JobState, role: str) -> tuple[Path, ...]:
        return tuple(self.path / upload.file for upload in state.uploads if upload.role == role)

    @property
    def state_file(self) -> Path:
        return self.path / _STATE

    @property
    def approved_terms(self) -> Path:
        return self.path / "terms.csv"

    def state(self) -> JobState:
        return self._read(_STATE, JobState)

    def save_state(self, state: JobState) -> None:
        self._write(_STATE, JobState, state)

    def result(self) -> JobResult:
        with collected_rarely(), _reporting_damage():
            return schema.loaded_result(self._read(_RESULT, StoredResult), self.state())

    def save_result(self, file: FileResult, stopped: str) -> None:
        with collected_rarely():
            self._write(_RESULT, StoredResult, schema.stored_result(file, stopped))

    def corrections(self) -> Corrections:
        return self._read(_CORRECTIONS, Corrections)

    def save_corrections(self, corrections: Corrections) -> None:
        self._write(_CORRECTIONS, Corrections, corrections)

    def renew(self) -> None:
        """Puts off the job's expiry, which counts from its last use."""
        self.state_file.touch()

    def _read(self, name: str, kind: type[T]) -> T:
        with _reporting_damage():
            self._bring_up_to_date()
            return cast(T, _adapter(kind).validate_json(read_bytes(self.path / name)))

    def _write(self, name: str, kind: type[T], value: T) -> None:
        # Most of a segment's fields are empty, and reading them back takes time and memory.
        with atomic_write(self.path / name) as file:
            file.write(_adapter(kind).dump_json(value, exclude_defaults=True))

    def _json(self, name: str) -> Any:
        return json.loads(read_bytes(self.path / name))

    def _bring_up_to_date(self) -> None:
        version = self._json(_STATE)["version"]
        if version > VERSION:
            raise ThreadlineError("This job was stored by a later Threadline. Upgrade to open it")
        if version < VERSION:
            with FileLock(self.path / "migration.lock"), collected_rarely():
                if self._json(_STATE)["version"] < VERSION:  # unless another thread or server was first
                    self._migrate()

    def _migrate(self) -> None:
        """Migrates a job of format 1, which stays whole until its state is replaced in one step."""

        def write(name: str, kind: type[T], data: object) -> None:
            self._write(name, kind, _adapter(kind).validate_python(data))

        last_use, segments = self.state_file.stat().st_mtime, []
        if (self.path / migration.RESULT).exists():
            result = migration.result(self._json(migration.RESULT))
            write(_RESULT, StoredResult, result)
            segments = result["segments"]
        lines, spreading = self._json(migration.CORRECTIONS), self._json(migration.SPREADING)
        write(_CORRECTIONS, Corrections, migration.corrections(lines, spreading, segments))
        write(_STATE, JobState, migration.state(self._json(_STATE)))
        os.utime(self.state_file, (last_use, last_use))
        for name in (migration.RESULT, migration.CORRECTIONS, migration.SPREADING):
            (self.path / name).unlink(missing_ok=True)


@contextmanager
def _reporting_damage() -> Iterator[None]:
    try:
        yield
    except (ValueError, LookupError, TypeError, AttributeError) as error:
        raise ThreadlineError(
            "This job's files are damaged. Start it again: finished segments are not paid for twice"
        ) from error
