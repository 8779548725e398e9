"""Finds the embedded model's weights: on disk, or on the Hugging Face hub."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import huggingface_hub as hub
from filelock import FileLock
from huggingface_hub.errors import HfHubHTTPError, LocalEntryNotFoundError

from threadline.cache.folders import cache_folder
from threadline.events import Listener, Preparing
from threadline_formats.errors import ThreadlineError

HOW_TO_NAME = "Name a model with --model: local:FILE.gguf, ollama:NAME or openai:NAME, for example"
_PREFERRED_QUANTISATIONS = ("q4_k_m", "q8_0")


class RefusedError(ThreadlineError):
    """The hub does not serve this model."""


@dataclass(frozen=True)
class Weights:
    repository: str
    file: str = ""
    """A GGUF file in it; without one, its safetensors are converted."""

    @property
    def name(self) -> str:
        return f"{self.repository}/{self.file}".rstrip("/")

    @property
    def _converted(self) -> Path:
        return cache_folder() / "models" / f"{self.repository.replace('/', '--')}.gguf"

    def on_disk(self) -> Path | None:
        if not self.file:
            return self._converted if self._converted.is_file() else None
        cached = hub.try_to_load_from_cache(self.repository, self.file)
        return Path(cached) if isinstance(cached, str) else None

    def require_served(self) -> None:
        try:
            hub.get_hf_file_metadata(hub.hf_hub_url(self.repository, self.file or "config.json"))
        except Exception as error:
            raise _explained(self.repository, error) from error

    def is_served(self) -> bool:
        """Tells whether the hub serves it. Raises if the hub cannot be reached."""
        try:
            self.require_served()
        except RefusedError:
            return False
        return True

    def fetch(self, emit: Listener) -> Path:
        """Returns the GGUF file, which is downloaded or converted the first time."""
        if path := self.on_disk():
            return path
        emit(Preparing(f"Fetching {self.repository}. This happens once."))
        try:
            if self.file:
                return Path(hub.hf_hub_download(self.repository, self.file))
            return self._convert(emit)
        except ThreadlineError:
            raise
        except Exception as error:
            raise _explained(self.repository, error) from error

    def _convert(self, emit: Listener) -> Path:
        from threadline.models import gguf_export

        folder = Path(hub.snapshot_download(self.repository, allow_patterns=gguf_export.FILES))
        path = self._converted
        path.parent.mkdir(exist_ok=True)
        with FileLock(path.with_suffix(".lock")):
            if not path.is_file():
                emit(Preparing("Converting it for llama.cpp."))
                gguf_export.convert(folder, path.with_suffix(".part"))
                path.with_suffix(".part").replace(path)
        return path


def named(name: str) -> Weights:
    """Returns the weights of `owner/repository/file.gguf`, or the best-suited file of `owner/repository`."""
    owner, _, rest = name.partition("/")
    repository, _, file = rest.partition("/")
    if not repository or not owner or name.startswith(".") or repository.endswith(".gguf"):
        raise ThreadlineError(f"'{name}' is neither a GGUF file nor a hub name. {HOW_TO_NAME}")
    weights = Weights(f"{owner}/{repository}", file)
    if file or "gguf" not in repository.lower():
        return weights
    files: list[str] = []
    with suppress(LocalEntryNotFoundError):
        folder = Path(
            hub.snapshot_download(weights.repository, allow_patterns="*.gguf", local_files_only=True)
        )
        files = sorted(path.name for path in folder.glob("*.gguf"))
    try:
        files = files or [file for file in hub.list_repo_files(weights.repository) if file.endswith(".gguf")]
    except Exception as error:
        raise _explained(weights.repository, error) from error
    preferred = [file for kind in _PREFERRED_QUANTISATIONS for file in files if kind in file.lower()]
    return Weights(weights.repository, next(iter(preferred + files), ""))


def _explained(repository: str, error: Exception) -> ThreadlineError:
    """Returns a readable error for whatever the hub's client, its HTTP library or the system raised."""
    if isinstance(error, HfHubHTTPError) and error.response.status_code in (401, 403, 404):
        return RefusedError(f"The model hub refuses {repository} (status {error.response.status_code})")
    cause = str(error).partition("\n")[0] or type(error).__name__
    return ThreadlineError(f"{repository} cannot be fetched: {cause}. {HOW_TO_NAME}")
