"""One page job on disk: its uploads, its state, its result and its corrections."""

from __future__ import annotations

import re
import shutil
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path, PureWindowsPath
from typing import Any, BinaryIO, Literal, NamedTuple, TypeVar, cast

from pydantic import TypeAdapter, ValidationError

from threadline.results import JobResult, Totals
from threadline_formats.errors import ThreadlineError
from threadline_formats.files import atomic_write, read_bytes
from threadline_plugin.page.form import ACCEPTED, Choices

T = TypeVar("T")

_NOT_IN_NAMES = re.compile(r'[\x00-\x1f\x7f<>:"|?*]')


class Upload(NamedTuple):
    role: str
    name: str
    content: BinaryIO


@dataclass(frozen=True)
class Stored:
    role: str
    name: str
    """As the user knows it. It is shown, and never used as a path."""
    file: str


@dataclass
class SheetRow:
    source: str
    target: str
    sentence: str = ""
    is_approved: bool = True


@dataclass
class State:
    choices: Choices
    uploads: list[Stored]
    stage: Literal["estimate", "terms", "begun", "review"] = "estimate"
    """A job that is `begun` and not at work was cut off before it had a result."""
    destination: str = ""
    is_local: bool = True
    source_language: str | None = None
    target_language: str = ""
    notices: list[str] = field(default_factory=list)
    estimate: Totals = field(default_factory=Totals)
    spent: Totals = field(default_factory=Totals)
    has_terms: bool = False
    terms: list[SheetRow] = field(default_factory=list)
    version: Literal[1] = 1
    """Of the folder's format."""

    @property
    def document(self) -> Stored:
        return self.uploads[0]


_adapter: Callable[[Any], TypeAdapter[Any]] = cache(TypeAdapter)


@dataclass(frozen=True)
class JobFolder:
    path: Path

    def store(self, uploads: Sequence[Upload]) -> list[Stored]:
        stored = []
        for number, (role, given, content) in enumerate(uploads):
            name = PureWindowsPath(_NOT_IN_NAMES.sub("_", given)).name[-150:]
            suffix = Path(name).suffix.lower()
            if suffix not in ACCEPTED[role]:
                raise ThreadlineError(
                    f"{name} is not a kind of {role} that Threadline reads ({' '.join(ACCEPTED[role])})"
                )
            stored.append(Stored(role, name, f"upload-{number}{suffix}"))
            with atomic_write(self.path / stored[-1].file) as file:
                shutil.copyfileobj(content, file)
        return stored

    def files(self, state: State, role: str) -> tuple[Path, ...]:
        return tuple(self.path / upload.file for upload in state.uploads if upload.role == role)

    @property
    def state_file(self) -> Path:
        return self.path / "state.json"

    @property
    def approved_terms(self) -> Path:
        return self.path / "terms.csv"

    def state(self) -> State:
        return self._read(self.state_file.name, State)

    def save_state(self, state: State) -> None:
        self._write(self.state_file.name, State, state)

    def result(self) -> JobResult:
        return self._read("result.json", JobResult)

    def save_result(self, result: JobResult) -> None:
        # Most of a segment's fields are empty, and reading them back takes time and memory.
        self._write("result.json", JobResult, result, exclude_defaults=True)

    def corrections(self) -> dict[int, str]:
        """By position, each a line with its codes as tags."""
        return self._read("corrections.json", dict[int, str])

    def spreading(self) -> list[int]:
        """The corrections that repeats follow, the latest last. A folder need not have any."""
        return self._read("spreading.json", list[int]) if (self.path / "spreading.json").exists() else []

    def save_corrections(self, corrections: dict[int, str], spreading: list[int]) -> None:
        self._write("corrections.json", dict[int, str], corrections)
        self._write("spreading.json", list[int], spreading)

    def renew(self) -> None:
        """A job expires by the time of its last use."""
        self.state_file.touch()

    def _read(self, name: str, kind: type[T]) -> T:
        try:
            return cast(T, _adapter(kind).validate_json(read_bytes(self.path / name)))
        except ValidationError as error:
            raise ThreadlineError(
                "This job's files are damaged. Start it again: finished segments are not paid for twice"
            ) from error

    def _write(self, name: str, kind: type[T], value: T, exclude_defaults: bool = False) -> None:
        with atomic_write(self.path / name) as file:
            file.write(_adapter(kind).dump_json(value, exclude_defaults=exclude_defaults))
