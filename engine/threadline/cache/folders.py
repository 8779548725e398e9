"""The folders that Threadline keeps. They hold clients' text, so they are made private to the user."""

from __future__ import annotations

import os
from pathlib import Path

import platformdirs

from threadline_formats.errors import ThreadlineError


def cache_folder() -> Path:
    """Indexes, the journal and converted models: all that can be made again."""
    return _private("THREADLINE_CACHE_DIR", platformdirs.user_cache_dir("threadline", False))


def data_folder() -> Path:
    """What cannot be made again, such as corrections typed into the browser page."""
    return _private("THREADLINE_DATA_DIR", platformdirs.user_data_dir("threadline", False))


def _private(variable: str, default: str) -> Path:
    folder = Path(os.environ.get(variable) or default)
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise ThreadlineError(
            f"{folder} cannot be made: {error.strerror}. Set {variable} to another folder"
        ) from error
    return folder
