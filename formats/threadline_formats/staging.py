"""Files that are written out of sight, and put in their place only when they are whole and wanted."""

from __future__ import annotations

import os
import secrets
import shutil
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from contextvars import ContextVar
from pathlib import Path
from typing import BinaryIO

from threadline_formats.errors import FormatError
from threadline_formats.permissions import make_folders, restrict, set_mode

if sys.platform != "win32":
    import fcntl

_TEMPORARY = ".threadline.{}.part"
_OPEN_FILES = Path("/proc/self/fd")
_ABANDONED_AFTER_S = 3600


class OutputInUseError(FormatError):
    """Another program holds the output open; the finished result was saved as `saved`."""

    def __init__(self, output: Path, saved: Path) -> None:
        super().__init__(f"{output.name} is open in another program, so the result is in {saved.name}")
        self.saved = saved


@contextmanager
def write_errors(path: Path) -> Iterator[None]:
    """Turns the system's errors into one that names `path`."""
    try:
        yield
    except OSError as error:
        raise FormatError(f"{path}: cannot be written: {error.strerror}") from error


class PendingFile:
    """A file that has no name until it is placed, or a hidden one on systems that need a name."""

    def __init__(self, path: Path, inputs: Sequence[Path], cleanup: ExitStack) -> None:
        make_folders(path, inputs)
        self._temporary = _temporary_beside(path)
        cleanup.callback(self._temporary.unlink, missing_ok=True)
        unnamed = _open_unnamed(path.parent)
        self.file: BinaryIO = unnamed or self._temporary.open("xb")
        self._handle = _OPEN_FILES / str(unnamed.fileno()) if unnamed else self._temporary
        cleanup.callback(self._discard)
        _lock(self.file.fileno())
        if path.is_file():
            set_mode(self._handle, path.stat().st_mode)
        restrict(self._handle, inputs, path)

    def _discard(self) -> None:
        with suppress(OSError):  # on a full disk, closing fails as the writing did
            self.file.close()

    def finish(self) -> None:
        self.file.flush()
        os.fsync(self.file.fileno())

    def place(self, path: Path) -> None:
        if self._handle != self._temporary:
            with suppress(FileExistsError):
                self._link(path)
                return
            self._link(self._temporary)  # a link cannot replace a file
        if sys.platform == "win32":
            self.file.close()
        try:
            self._temporary.replace(path)
        except PermissionError as error:  # Windows, while Word has the file open
            saved = self._temporary.replace(path.with_stem(f"{path.stem}-{secrets.token_hex(3)}"))
            raise OutputInUseError(path, saved) from error

    def _link(self, path: Path) -> None:
        # Python follows the link in /proc only when it is given a descriptor.
        os.link(self._handle, path, src_dir_fd=self.file.fileno())


def _open_unnamed(folder: Path) -> BinaryIO | None:
    if sys.platform == "linux" and _OPEN_FILES.is_dir():
        with suppress(OSError):  # not every file system has them
            return os.fdopen(os.open(folder, os.O_TMPFILE | os.O_WRONLY, 0o666), "wb")
    return None


def _temporary_beside(path: Path) -> Path:
    return path.with_name(_TEMPORARY.format(secrets.token_hex(6)))


def _lock(descriptor: int) -> None:
    """Marks a temporary as in use, until it is closed or this process ends."""
    if sys.platform != "win32":
        with suppress(OSError):
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)


def sweep(folder: Path) -> None:
    """Removes the temporaries that killed processes left in `folder`."""
    for leftover in folder.glob(_TEMPORARY.format("*")):
        with suppress(OSError), ExitStack() as cleanup:
            if sys.platform != "win32":
                descriptor = os.open(leftover, os.O_RDONLY | os.O_NONBLOCK)
                cleanup.callback(os.close, descriptor)
                fcntl.flock(descriptor, fcntl.LOCK_SH | fcntl.LOCK_NB)
            elif time.time() - leftover.stat().st_mtime < _ABANDONED_AFTER_S:
                continue
            if leftover.is_dir():
                shutil.rmtree(leftover)
            else:
                leftover.unlink()


class Staging:
    """Holds back an output, and the files beside it whose names begin with its name, until `place`.

    Write the output to `path`. It becomes no more readable than any of `inputs`.
    """

    def __init__(self, output: Path, inputs: Sequence[Path], cleanup: ExitStack) -> None:
        self.path, self.inputs, self.cleanup = output, inputs, cleanup
        self.pending: dict[Path, PendingFile | None] = {}
        """None stands for a file that is to be removed."""
        self._output = output

    def holds(self, path: Path) -> bool:
        return path.parent == self._output.parent and path.name.startswith(self._output.name)

    def use_folder(self) -> None:
        """Moves `path` into a private folder, for an output that is a folder and so must have a name."""
        make_folders(self._output, self.inputs)
        scratch = _temporary_beside(self._output)
        scratch.mkdir(mode=0o700)
        self.cleanup.callback(shutil.rmtree, scratch, ignore_errors=True)
        if sys.platform != "win32":
            descriptor = os.open(scratch, os.O_RDONLY)
            self.cleanup.callback(os.close, descriptor)
            _lock(descriptor)
        self.path = scratch / self._output.name

    def place(self, path: Path) -> tuple[Path, list[str]]:
        """Puts all in place under this name. Returns where the output went, and warnings."""
        warnings = []
        try:
            with write_errors(path):
                if main := self.pending.pop(self._output, None):
                    main.place(path)
                else:
                    self._place_folder(path)
        except OutputInUseError as error:
            path = error.saved
            warnings.append(str(error))
        for written, file in self.pending.items():
            beside = path.with_name(path.name + written.name.removeprefix(self._output.name))
            try:
                with write_errors(beside):
                    if file:
                        file.place(beside)
                    else:
                        beside.unlink(missing_ok=True)
            except FormatError as error:
                warnings.append(str(error))
        return path, warnings

    def _place_folder(self, path: Path) -> None:
        inside = [file for folder in self.inputs for file in folder.rglob("*")]
        restrict(self.path, [*self.inputs, *inside], path)
        aside = self.path.with_name("replaced")  # a folder cannot replace another in one step
        try:
            if path.exists():
                path.rename(aside)
            self.path.rename(path)
        finally:
            if aside.exists() and not path.exists():
                aside.rename(path)


_current: ContextVar[Staging | None] = ContextVar("staging", default=None)


@contextmanager
def staged(output: Path, inputs: Sequence[Path]) -> Iterator[Staging]:
    """Makes `atomic_write` hold back `output` in this thread. What is not placed by the end is dropped."""
    with ExitStack() as cleanup:
        staging = Staging(output, inputs, cleanup)
        suffix = output.suffix.lower()
        if suffix and any(path.suffix.lower() == suffix and path.is_dir() for path in inputs):
            with write_errors(output):
                staging.use_folder()
        cleanup.callback(_current.reset, _current.set(staging))
        yield staging


@contextmanager
def atomic_write(path: Path) -> Iterator[BinaryIO]:
    """Gives `path` the whole of what is written, or leaves it as it was."""
    staging = _current.get()
    with write_errors(path), ExitStack() as cleanup:
        if staging and staging.holds(path):
            pending = PendingFile(path, staging.inputs, staging.cleanup)
            yield pending.file
            pending.finish()
            staging.pending[path] = pending
        else:
            pending = PendingFile(path, (), cleanup)
            yield pending.file
            pending.finish()
            pending.place(path)


def remove_file(path: Path) -> None:
    """Removes `path` if it exists: at once, or when the output that it belongs to is placed."""
    staging = _current.get()
    if staging and staging.holds(path):
        staging.pending[path] = None
    else:
        with write_errors(path):
            path.unlink(missing_ok=True)
