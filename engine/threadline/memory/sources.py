"""The files that a user names as memories or glossaries, and the rules for their languages."""

from __future__ import annotations

from collections.abc import Collection, Iterable
from pathlib import Path

from threadline_formats.errors import Remedy, ThreadlineError
from threadline_formats.units import listed


def files_at(path: Path, suffixes: Collection[str]) -> list[Path]:
    """The file itself, or those of these kinds in a folder and below it, in order of name."""
    if not path.exists():
        raise ThreadlineError(f"{path}: no such file or folder")
    if not path.is_dir():
        return [path]
    # Names that start so belong to macOS's metadata and to Excel's locks.
    found = (file for file in path.rglob("*") if not file.name.startswith((".", "~$")) and file.is_file())
    if files := sorted(file for file in found if file.suffix.lower() in suffixes):
        return files
    raise ThreadlineError(f"{path}: the folder has no {' or '.join(suffixes)} file")


def lacks_pair(path: Path, source: str | None, target: str, languages: Iterable[str]) -> ThreadlineError:
    present = listed(languages)
    has = f"Its languages are {present}" if present else "It is empty"
    return ThreadlineError(
        f"{path.name or path}: has nothing {f'from {source} ' if source else ''}into {target}. {has}"
    )


def needs_source(path: Path, languages: Iterable[str]) -> ThreadlineError:
    return ThreadlineError(f"{path.name or path}: has {listed(languages)}", Remedy.NAME_SOURCE)
