"""The engine's messages, with the user's names for files and the page's words for remedies."""

from __future__ import annotations

import os
from collections.abc import Sequence
from pathlib import Path

from threadline_formats.errors import Remedy, ThreadlineError
from threadline_plugin.page.schema import StoredUpload

_REMEDIES = {
    Remedy.NAME_TARGET: "Choose a target language",
    Remedy.OMIT_TARGET: "Leave the target language empty",
    Remedy.NAME_SOURCE: "Choose a source language",
    Remedy.NAME_ENCODING: "Save it as UTF-8",
    Remedy.CHECK_MODEL: "Check the model's name",
    Remedy.CHECK_KEY: "Check the key",
}


def explained(error: ThreadlineError, folder: Path, uploads: Sequence[StoredUpload]) -> str:
    """Returns an error's cause, and what to do about it on the page."""
    cause = with_users_names(error.cause, folder, uploads)
    return f"{cause}. {_REMEDIES.get(error.remedy, error.remedy)}" if error.remedy else cause


def with_users_names(message: str, folder: Path, uploads: Sequence[StoredUpload]) -> str:
    """Returns a message that calls each upload by the name that it came with."""
    message = message.replace(f"{folder}{os.sep}", "")
    for upload in uploads:
        message = message.replace(upload.file, upload.name)
    return message
