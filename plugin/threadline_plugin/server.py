"""Starts and stops the server."""

from __future__ import annotations

import ipaddress
import socket
import threading
import time
import webbrowser
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import uvicorn
from fastapi import FastAPI

from threadline.events import Listener, Notice, ignore
from threadline.interface import Engine
from threadline.settings import load_options
from threadline_formats.errors import ThreadlineError
from threadline_plugin import DEFAULT_WAIT_S, credentials
from threadline_plugin.app import build_app
from threadline_plugin.cat.locator import Finder
from threadline_plugin.cat.open_documents import OpenDocuments
from threadline_plugin.cat.projects import options_at
from threadline_plugin.cat.watcher import Library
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
    wait_s: float = DEFAULT_WAIT_S,
    emit: Listener = ignore,
) -> None:
    """Serves until Ctrl-C. `settings` are options as `load_options` takes them; port 0 takes a free one."""
    with (
        running(paths, settings, host=host, port=port, wait_s=wait_s, emit=emit) as server,
        suppress(KeyboardInterrupt),
    ):
        emit(Notice(f"Threadline is at {server.page}\nPress Ctrl-C to stop it."))
        if open_browser:
            webbrowser.open(server.page)
        while server.thread.is_alive():
            time.sleep(0.5)  # Ctrl-C in a join marks the thread as ended, so nothing would wait for it


@contextmanager
def running(
    paths: Sequence[Path] = (),
    settings: Mapping[str, Any] | None = None,
    *,
    host: str = LOOPBACK,
    port: int = 0,
    wait_s: float = DEFAULT_WAIT_S,
    emit: Listener = ignore,
) -> Iterator[Running]:
    """The server, on a thread of its own."""
    # The current folder's project file may be one client's, so all that it can do here is forbid.
    settings = {**(settings or {})}
    settings["local_only"] = load_options(**settings).local_only
    options, token = options_at(None, settings), credentials.read_token()
    for path in (*options.memories, *options.glossaries):
        if not path.exists():
            raise ThreadlineError(f"{path}: no such file or folder")
    with ExitStack() as stack:
        listener = stack.enter_context(_listener(host, port))
        bound, port = listener.getsockname()
        address = ipaddress.ip_address(bound)
        url = f"http://{LOOPBACK if address.is_unspecified else bound}:{port}"
        # The engine itself holds no references: each project brings its own.
        engine = stack.enter_context(
            Engine(replace(options, memories=(), glossaries=(), previous=None), emit)
        )
        open_documents = stack.enter_context(closing(OpenDocuments(engine, settings, wait_s)))
        library = Library(open_documents, paths)
        stack.enter_context(library.watched())
        app = build_app(options, Access(token, address.is_loopback), Finder(open_documents, library))
        thread = stack.enter_context(_serving(app, listener))
        stack.callback(open_documents.stopping.set)  # the server ends only when its requests have
        stack.enter_context(credentials.announced(url))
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
    # Longer than clients keep a connection, so that none is closed just as a request goes out on it.
    config.timeout_keep_alive = 120
    server = uvicorn.Server(config)
    thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
    thread.start()
    try:
        yield thread
    finally:
        server.should_exit = True
        thread.join()
