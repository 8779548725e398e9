"""The record of outputs: how each came about, as hashes only. It lies in the data folder, not the cache."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Iterable
from dataclasses import asdict, dataclass
from pathlib import Path

from threadline.cache.folders import data_folder
from threadline_formats.files import atomic_write, named_os_errors
from threadline_formats.subtitles.sidecar import has_notes, notes_path

_FOLDER = "outputs-1"  # the number is the version of the format


@dataclass(frozen=True)
class Record:
    """What is known of one output."""

    digest: str
    notes_digest: str
    origin: str
    """A hash of the command and of its inputs' paths."""
    inputs_digest: str
    translated: list[int]
    """The `marks` of the segments that it holds a translation of."""
    units: int


def read_record(output: Path) -> Record | None:
    """Returns None if there is none or it is damaged, which protects the output."""
    try:
        return Record(**json.loads(_file(output).read_bytes()))
    except (OSError, ValueError, TypeError):
        return None


def save_record(output: Path, record: Record) -> None:
    with atomic_write(_file(output)) as file:
        file.write(json.dumps(asdict(record), separators=(",", ":")).encode())


def untouched_record(output: Path) -> Record | None:
    """Returns the output's record, unless someone has changed the output since."""
    record = read_record(output)
    return record if record and record.digest == digest(output) else None


def _file(output: Path) -> Path:
    return data_folder() / _FOLDER / hash_of([str(output.parent.resolve() / output.name)])


def hash_of(parts: Iterable[str]) -> str:
    return hashlib.blake2b(json.dumps(list(parts)).encode(), digest_size=16).hexdigest()


def marks(texts: Iterable[str], origin: str) -> list[int]:
    """Returns a short hash of each text. The same text has unrelated marks under another origin."""
    key = origin.encode()
    encoded = (text.encode(errors="replace") for text in texts)
    return [int.from_bytes(hashlib.blake2b(text, digest_size=5, key=key).digest()) for text in encoded]


@named_os_errors()
def digest(path: Path) -> str:
    """Returns the hash of a file's content, or of all the files in a package that is a folder."""
    total = hashlib.blake2b(digest_size=16)
    for file in sorted(path.rglob("*")) if path.is_dir() else [path]:
        if file.is_file():
            with file.open("rb") as opened:
                total.update(hashlib.file_digest(opened, "blake2b").digest())
    return total.hexdigest()


def notes_digest(output: Path) -> str:
    """Returns the hash of the notes file beside an output; empty if there is none."""
    return digest(notes_path(output)) if has_notes(output) else ""
