"""Starts and stops the server."""

from __future__ import annotations

import ipaddress
import socket
import threading
import webbrowser
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import uvicorn
from fastapi import FastAPI

from threadline.settings import load_options
from threadline_formats.errors import ThreadlineError
from threadline_plugin import credentials
from threadline_plugin.app import build_app
from threadline_plugin.guards import Access

# OPUS-CAT's plugins call this port.
DEFAULT_PORT = 8500
LOOPBACK = "127.0.0.1"


@dataclass(frozen=True)
class Running:
    url: str
    token: str
    thread: threading.Thread

    @property
    def page(self) -> str:
        """A browser never sends the part after `#`, so the token stays out of logs."""
        return f"{self.url}/#token={self.token}"


def serve(
    paths: Sequence[Path] = (),
    settings: Mapping[str, Any] | None = None,
    *,
    host: str = LOOPBACK,
    port: int = DEFAULT_PORT,
    open_browser: bool = False,
    say: Callable[[str], None] = print,
) -> None:
    """Serves until Ctrl-C. `settings` are options as `load_options` takes them; port 0 takes a free one."""
    with running(paths, settings, host=host, port=port, say=say) as server, suppress(KeyboardInterrupt):
        say(f"Threadline is at {server.page}\nPress Ctrl-C to stop it.")
        if open_browser:
            webbrowser.open(server.page)
        while server.thread.is_alive():
            server.thread.join(0.5)  # on Windows, Ctrl-C cannot end a wait that has no time-out


@contextmanager
def running(
    paths: Sequence[Path] = (),
    settings: Mapping[str, Any] | None = None,
    *,
    host: str = LOOPBACK,
    port: int = 0,
    say: Callable[[str], None] = print,
) -> Iterator[Running]:
    """The server, on a thread of its own."""
    options, token = load_options(paths, **settings or {}), credentials.read_token()
    with _listener(host, port) as listener:
        bound, port = listener.getsockname()[:2]
        address = ipaddress.ip_address(bound)
        name = LOOPBACK if address.is_unspecified else bound
        url = f"http://{name}:{port}"
        app = build_app(options, Access(token, address.is_loopback))
        with _serving(app, listener) as thread, credentials.announced(url):
            yield Running(url, token, thread)


def _listener(host: str, port: int) -> socket.socket:
    try:
        listener = socket.create_server((host, port), backlog=512)
    except OSError as error:
        raise ThreadlineError(
            f"Cannot listen on {host}:{port}: {error.strerror}. If Threadline or OPUS-CAT runs already,"
            " stop it, or choose another port with --port"
        ) from error
    # Connections inherit this; without it, each reply on a kept connection waits 40 ms.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


@contextmanager
def _serving(app: FastAPI, listener: socket.socket) -> Iterator[threading.Thread]:
    # No access log: some protocols carry the document's text in the URL.
    config = uvicorn.Config(app, log_config=None, access_log=False, ws="none", timeout_graceful_shutdown=2)
    server = uvicorn.Server(config)
    thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
    thread.start()
    try:
        yield thread
    finally:
        server.should_exit = True
        thread.join()
