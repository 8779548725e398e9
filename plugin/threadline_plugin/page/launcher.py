"""`threadline-page`: starts the server and opens its page, for a double click."""

from __future__ import annotations

import sys
import webbrowser

from filelock import FileLock, Timeout

from threadline.events import Event, Notice
from threadline_formats.errors import ThreadlineError
from threadline_plugin import credentials, server


def main(port: int = server.DEFAULT_PORT) -> int:
    try:
        token = credentials.read_token()
        with FileLock(credentials.server_folder() / "launcher.lock", timeout=0):
            server.serve(port=port, open_browser=True, emit=_show)
    except Timeout:  # a second double click, by someone who closed the tab
        webbrowser.open(f"http://{server.LOOPBACK}:{port}/#token={token}")
    except ThreadlineError as error:
        print(error, file=sys.stderr)
        return 2
    return 0


def _show(event: Event) -> None:
    if isinstance(event, Notice):
        print(event.message)
