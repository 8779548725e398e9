"""What one method made of a test set and what that cost, and its file in a `--save` folder."""

from __future__ import annotations

import json
import tempfile
from dataclasses import asdict, dataclass
from pathlib import Path

from threadline_formats.errors import FormatError
from threadline_formats.files import atomic_write, read_bytes


@dataclass(frozen=True)
class Cost:
    requests: int
    prompt_tokens: int
    output_tokens: int
    seconds: float
    reused_requests: int = 0
    """Those among `requests` that the journal answered. Their seconds are from when they were sent."""


@dataclass(frozen=True)
class Run:
    method: str
    cost: Cost
    translations: list[list[str | None]]
    """By document and segment, as plain text; None where the segment failed."""

    @property
    def failed(self) -> int:
        return sum(document.count(None) for document in self.translations)


def require_folder(folder: Path) -> None:
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError as error:
        raise FormatError(f"{folder}: runs cannot be saved there: {error.strerror}") from error


def save_run(run: Run, path: Path) -> None:
    with atomic_write(path) as file:
        file.write(json.dumps(asdict(run), ensure_ascii=False, indent=1).encode())


def load_run(path: Path, document_lengths: list[int]) -> Run:
    try:
        saved = json.loads(read_bytes(path))
        run = Run(saved["method"], Cost(**saved["cost"]), saved["translations"])
        if list(map(len, run.translations)) != document_lengths:
            raise ValueError("segments were added or removed")
    except (ValueError, KeyError, TypeError) as error:
        raise FormatError(f"{path}: this saved run is damaged. Delete it to run the method again") from error
    return run
