"""Keeping an output no more readable than its inputs. Windows' access lists are not looked at."""

from __future__ import annotations

import os
import stat
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path


def restrict(path: Path, inputs: Sequence[Path], output: Path) -> None:
    """Takes from `path`, which is or holds `output`, the rights of all who cannot read every input."""
    if os.name != "posix" or not inputs:
        return
    own = path.stat()
    allowed = 0o777
    for needed, status in _barriers(inputs, output):
        if not status.st_mode & needed:
            allowed &= ~stat.S_IRWXO
        if not status.st_mode & (needed << 3 if status.st_gid == own.st_gid else needed):
            allowed &= ~stat.S_IRWXG
    if own.st_mode & 0o777 & ~allowed:
        set_mode(path, own.st_mode & (allowed | stat.S_ISGID))


def set_mode(path: Path, mode: int) -> None:
    with suppress(OSError):  # FAT and some network drives have no modes
        path.chmod(mode)


def _barriers(inputs: Sequence[Path], output: Path) -> Iterator[tuple[int, os.stat_result]]:
    """Yields each input, and each folder that guards it but not the output, with the right needed there."""
    shared = set(output.parent.resolve().parents) | {output.parent.resolve()}
    for path in map(Path.resolve, filter(os.path.exists, inputs)):
        yield stat.S_IROTH, path.stat()
        for folder in path.parents:
            if folder in shared:
                break
            yield stat.S_IXOTH, folder.stat()


def make_folders(output: Path, inputs: Sequence[Path]) -> None:
    """Makes the folders that `output` lacks, closed to all who cannot read the inputs."""
    for folder in reversed(output.parents):
        if not folder.is_dir():
            folder.mkdir(exist_ok=True)
            restrict(folder, inputs, folder)
