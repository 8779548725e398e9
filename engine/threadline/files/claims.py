"""The rule for overwriting, which every command writes through.

Without `force`, an output is replaced only by the same command on the same input, only if nobody changed
it, and never by a less complete result.
"""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from itertools import count
from pathlib import Path

from threadline.files.record import (
    Record,
    digest,
    hash_of,
    marks,
    notes_digest,
    read_record,
    save_record,
    untouched_record,
)
from threadline_formats.errors import ThreadlineError
from threadline_formats.staging import Staging, staged, sweep
from threadline_formats.subtitles.sidecar import notes_path

_ADVICE = "Name another output, or add --force"


@dataclass(frozen=True)
class Completeness:
    """How complete a result is. Segments are given by their source text."""

    translated: Sequence[str] = ()
    open: Sequence[str] = ()
    units: int = 0
    """How many units a conversion wrote, which its options can change."""
    is_memory: bool = False
    """A memory must keep even the units that have left its input."""


@dataclass
class Claim:
    """One command's right to write one output. Call `check` before the work, and write in `writing`."""

    output: Path
    command: str
    inputs: Sequence[Path]
    force: bool = False
    references: Sequence[Path] = ()
    """Further files that are read. They may differ from run to run."""
    named: Sequence[Path] = ()
    """The paths that the user gave for `inputs`, if those were found in folders."""
    is_paid: bool = False
    """If the finished result may not replace the output, it is saved beside it, and not dropped."""
    _origin: str = field(init=False)
    _inputs_digest: str = field(init=False)

    def __post_init__(self) -> None:
        paths = sorted(str(path.resolve()) for path in self.named or self.inputs)
        self._origin = hash_of([self.command, *paths])
        self._inputs_digest = hash_of(map(digest, self.inputs))

    def check(self, sources: Sequence[str] | None = None) -> None:
        """Raises unless the output may be written. `sources` are the input's segments, if known by now."""
        require_apart([self.output], [*self.inputs, *self.references])
        _require_place(self.output)
        if objection := self._objection(self.output, None if sources is None else Completeness(sources)):
            raise ThreadlineError(f"{objection}. {_ADVICE}")

    @contextmanager
    def writing(self) -> Iterator[Staging]:
        """Holds back what is written to the staging's `path`, until it is given to `commit`."""
        with staged(self.output, [*self.inputs, *self.references]) as staging:
            yield staging

    def commit(self, staging: Staging, coverage: Completeness) -> tuple[Path, list[str]]:
        """Puts the result in place and records it. Returns where it went, and warnings."""
        path, warnings = self.output, []
        if objection := self._objection(path, coverage):
            if not self.is_paid:
                raise ThreadlineError(f"{objection}. {_ADVICE}")
            spares = (self.output.with_stem(f"{self.output.stem}-{number}") for number in count(2))
            path = next(spare for spare in spares if not self._objection(spare, coverage))
            warnings.append(f"{objection}, so the result is in {path.name}")
        path, more = staging.place(path)
        translated = marks(coverage.translated, self._origin)
        record = Record(
            digest(path), notes_digest(path), self._origin, self._inputs_digest, translated, coverage.units
        )
        return path, [*warnings, *more, *_remember(path, record)]

    def _objection(self, path: Path, coverage: Completeness | None) -> str:
        """Returns why `path` may not be replaced by such a result; empty if it may."""
        if self.force:
            return ""
        record = read_record(path)
        if notes_digest(path) not in ("", record and record.notes_digest):
            return f"{notes_path(path)} exists and may hold someone's work"
        if not path.exists():
            return ""
        if not record or record.digest != digest(path):
            return f"{path} exists and may hold someone's work"
        if record.origin != self._origin:
            return f"{path} is the result of another command or another input"
        return self._loss(path, record, coverage) if coverage else ""

    def _loss(self, path: Path, record: Record, coverage: Completeness) -> str:
        is_edited = record.inputs_digest != self._inputs_digest
        missing = Counter(record.translated) - Counter(marks(coverage.translated, self._origin))
        reopened = missing & Counter(marks(coverage.open, self._origin))
        # An edited input is the same document while it has half of the segments that were translated.
        gone = (missing - reopened).total()
        if is_edited and 2 * gone > len(record.translated):
            return f"{path} was made from other text than its input has now"
        has_fewer = coverage.units < record.units and (coverage.is_memory or not is_edited)
        if reopened or has_fewer or (coverage.is_memory and missing):
            return f"{path} holds work that the new result lacks"
        return ""


@contextmanager
def rewriting(path: Path, force: bool, warnings: list[str]) -> Iterator[Path]:
    """Yields where to write a file that the user asked to have changed in place.

    An untouched result stays the result of the command that made it, and an edited one stays protected.
    """
    before, record, untouched = digest(path), read_record(path), untouched_record(path)
    if record and notes_digest(path) not in ("", record.notes_digest) and not force:
        raise ThreadlineError(f"{notes_path(path)} was changed and may hold someone's work. {_ADVICE}")
    sweep(path.parent)
    with staged(path, [path]) as staging:
        yield staging.path
        if digest(path) != before:
            raise ThreadlineError(f"{path} was saved meanwhile, so it is left as it is. Try again")
        placed, more = staging.place(path)
    warnings += more
    if untouched and placed == path:
        warnings += _remember(path, replace(untouched, digest=digest(path), notes_digest=notes_digest(path)))


def sweep_beside(outputs: Iterable[Path]) -> None:
    """Removes what killed runs left in these outputs' folders."""
    for folder in {output.parent for output in outputs}:
        sweep(folder)


def require_apart(outputs: Iterable[Path], inputs: Iterable[Path]) -> None:
    """Raises if an output is one of the inputs, under any name."""
    read = set(map(_identity, filter(os.path.exists, inputs)))
    for output in filter(os.path.exists, outputs):
        if _identity(output) in read:
            raise ThreadlineError(
                f"{output} is an input, and inputs are never overwritten. Name another output"
            )


def _identity(path: Path) -> tuple[int, int | Path]:
    status = path.stat()
    return status.st_dev, status.st_ino or path.resolve()  # some network drives number no files


def _require_place(output: Path) -> None:
    path = output.parent.resolve() / output.name
    folder = next(filter(os.path.exists, path.parents))
    if not folder.is_dir() or not os.access(folder, os.W_OK | os.X_OK):
        raise ThreadlineError(f"{output} cannot be written: {folder} is not a folder that you may write to")
    for name in path.relative_to(folder).parts:
        try:
            (folder / name).lstat()  # only the file system knows which names it takes
        except FileNotFoundError:
            continue
        except OSError as error:
            raise ThreadlineError(
                f"{output} cannot be written: {error.strerror}. Name another output"
            ) from error


def _remember(path: Path, record: Record) -> list[str]:
    """Saves the record. Returns a warning if that fails, since the output is in place by now."""
    try:
        save_record(path, record)
    except ThreadlineError as error:
        return [f"Replacing {path.name} will need --force, because it could not be recorded. {error}"]
    return []
