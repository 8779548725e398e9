"""The engine's messages, with the user's names for files and the page's names for options."""

from __future__ import annotations

import os
from collections.abc import Sequence
from pathlib import Path

from threadline_plugin.page.schema import StoredUpload

_FOR_THE_PAGE = {
    "Add --to, as in --to de": "Choose a target language",
    "Leave out --to": "Leave the target language empty",
    "Name the source language with --from": "Choose a source language",
    "Check --model and --base-url": "Check the model's name",
    "Check THREADLINE_API_KEY": "Check the key",
    "Name its encoding with --encoding": "Save it as UTF-8",
}


def reworded(message: str, folder: Path, uploads: Sequence[StoredUpload]) -> str:
    message = message.replace(f"{folder}{os.sep}", "")
    for old, new in (*_FOR_THE_PAGE.items(), *((upload.file, upload.name) for upload in uploads)):
        message = message.replace(old, new)
    return message
