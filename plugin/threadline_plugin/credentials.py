"""The token and the running server's address, in files that only the user can read."""

from __future__ import annotations

import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from threadline.settings import user_config
from threadline_formats.errors import ThreadlineError


def server_folder() -> Path:
    return user_config().parent.absolute() / "server"


def read_token() -> str:
    """Returns the token. It is made on first use and kept, so that tools are told it only once."""
    file = server_folder() / "token"
    try:
        # On Windows too, this mode shuts other users out of a new folder.
        file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        file.touch(mode=0o600)
        file.chmod(0o600)
        if not (token := file.read_text("utf-8").strip()):
            token = secrets.token_urlsafe(32)
            file.write_text(token, "utf-8")
    except OSError as error:
        raise ThreadlineError(f"The token file {file} cannot be used: {error.strerror}") from error
    return token


@contextmanager
def announced(address: str) -> Iterator[None]:
    """The OmegaT connector sends text to this address only, and to none once the server has stopped."""
    file = server_folder() / "address"
    file.write_text(address, "utf-8")
    try:
        yield
    finally:
        if file.is_file() and file.read_text("utf-8") == address:
            file.unlink()
