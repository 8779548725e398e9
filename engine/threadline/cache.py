"""Where indexes, the journal and converted models live."""

from __future__ import annotations

import os
from pathlib import Path

import platformdirs

from threadline_formats.errors import ThreadlineError


def cache_folder() -> Path:
    """It holds clients' text, so it is made private to the user."""
    folder = Path(os.environ.get("THREADLINE_CACHE_DIR") or platformdirs.user_cache_dir("threadline", False))
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise ThreadlineError(
            f"The cache folder {folder} cannot be made: {error.strerror}. Set THREADLINE_CACHE_DIR to another"
        ) from error
    return folder
