"""Keeps the index of each memory file in the cache: built once, whole or not at all."""

from __future__ import annotations

import hashlib
import json
import shutil
import sys
import zlib
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from filelock import FileLock, Timeout

from threadline.events import Listener, Preparing
from threadline.memory.index import UnitIndex, write_index
from threadline_formats.errors import ThreadlineError
from threadline_formats.text.languages import parse
from threadline_formats.tmx.memories import read_units
from threadline_formats.units import ReadCounts, Unit

# Raise it when the same file would give other units or another layout.
_LAYOUT = 4
_FACTS = "facts.json"
_DAMAGE = (OSError, ValueError, LookupError, TypeError)
_PROGRESS_EVERY = 100_000


def open_index(
    path: Path, source_language: str, target_language: str, cache: Path, emit: Listener
) -> tuple[UnitIndex, ReadCounts]:
    """The index is in `cache`/memories/FILE-STATE-PAIR, each part a digest."""
    home = cache / "memories"
    try:
        status = path.stat()
        state = (_LAYOUT, sys.version_info[:2], status.st_size, status.st_mtime_ns, status.st_ctime_ns)
        pair = (parse(source_language), parse(target_language))
        folder = home / "-".join(map(_digest, (str(path.resolve()), state, pair)))
        with suppress(*_DAMAGE):
            return _load(folder)
        for private in (cache, home):
            private.mkdir(mode=0o700, parents=True, exist_ok=True)
        with _lock(folder):
            with suppress(*_DAMAGE):  # another run may have built it while this one waited
                return _load(folder)
            _remove_stale(folder)
            tally = ReadCounts()
            units = read_units(path, source_language, target_language, tally)
            _build(folder, path, _announced(units, path.name, emit), tally)
            return _load(folder)
    except (OSError, ValueError) as error:  # tantivy reports a full disk as a ValueError
        raise ThreadlineError(
            f"{path.name}: cannot be indexed in {home}: {error}."
            " Free some space, or set THREADLINE_CACHE_DIR to another folder"
        ) from error


def _load(folder: Path) -> tuple[UnitIndex, ReadCounts]:
    facts = json.loads((folder / _FACTS).read_bytes())
    if facts["checksums"] != {name: _checksum(folder / name) for name in facts["checksums"]}:
        raise ValueError("the index is damaged")
    return UnitIndex.open(folder), ReadCounts(
        Counter(facts["languages"]), facts["broken"], facts["is_cut_short"]
    )


def _checksum(file: Path) -> int:
    total = 0
    with file.open("rb") as opened:
        while block := opened.read(2**20):
            total = zlib.crc32(block, total)
    return total


def _build(folder: Path, path: Path, units: Iterable[Unit], tally: ReadCounts) -> None:
    partial = folder.with_suffix(".part")
    partial.mkdir(mode=0o700)
    try:
        write_index(partial, units)
        checksums = {
            file.name: _checksum(file) for file in partial.iterdir() if not file.name.startswith(".")
        }
        facts = {"path": str(path.resolve()), "checksums": checksums, **vars(tally)}
        (partial / _FACTS).write_text(json.dumps(facts), encoding="utf-8")
        partial.rename(folder)
    finally:
        shutil.rmtree(partial, ignore_errors=True)


def _remove_stale(folder: Path) -> None:
    """This file's damaged, unfinished and outdated indexes, and what is left of files that are gone."""
    file, state, _ = folder.name.split("-")
    for other in folder.parent.glob("*-*-*"):
        if other.name.startswith(file):
            if other == folder or other.suffix or not other.name.startswith(f"{file}-{state}"):
                shutil.rmtree(other, ignore_errors=True)
            continue
        with suppress(Timeout, *_DAMAGE):
            if other.suffix or not Path(json.loads((other / _FACTS).read_bytes())["path"]).exists():
                with _lock(other).acquire(blocking=False):
                    shutil.rmtree(other, ignore_errors=True)


def _lock(folder: Path) -> FileLock:
    return FileLock(folder.with_name(f"{folder.name.split('-')[0]}.lock"))


def _announced(units: Iterable[Unit], name: str, emit: Listener) -> Iterator[Unit]:
    emit(Preparing(f"Indexing {name}"))
    for count, unit in enumerate(units, 1):
        if count % _PROGRESS_EVERY == 0:
            emit(Preparing(f"Indexing {name}: {count:,} units"))
        yield unit


def _digest(value: object) -> str:
    return hashlib.sha256(ascii(value).encode()).hexdigest()[:16]


def indexes_of(places: Sequence[Path], cache: Path) -> Iterator[Path]:
    """The indexes of these memories, or of the memories in these folders."""
    for facts in (cache / "memories").glob(f"*/{_FACTS}"):
        with suppress(*_DAMAGE):
            if any(map(Path(json.loads(facts.read_bytes())["path"]).is_relative_to, places)):
                yield facts.parent
