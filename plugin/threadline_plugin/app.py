"""The web application: every protocol and the browser page, behind one guard."""

from __future__ import annotations

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from importlib.metadata import version

from anyio import to_thread
from fastapi import FastAPI
from fastapi.exceptions import RequestValidationError

from threadline.options import Options
from threadline_formats.errors import ThreadlineError
from threadline_plugin import page
from threadline_plugin.cat.locator import Finder
from threadline_plugin.errors import answer_error
from threadline_plugin.guards import Access, Guard
from threadline_plugin.protocols import libretranslate, native, opuscat

# Each request that waits for a slow model holds a thread.
_MOST_WAITING = 256


@asynccontextmanager
async def _with_more_threads(app: FastAPI) -> AsyncIterator[None]:
    to_thread.current_default_thread_limiter().total_tokens = _MOST_WAITING
    yield


def build_app(options: Options, access: Access, finder: Finder) -> FastAPI:
    """Returns the web application. `options` are the browser page's."""
    # FastAPI's own documentation pages load their scripts from another site.
    app = FastAPI(
        title="Threadline",
        version=version("threadline"),
        docs_url=None,
        redoc_url=None,
        lifespan=_with_more_threads,
    )
    app.add_middleware(Guard, access=access)
    for kind in (ThreadlineError, RequestValidationError):
        app.add_exception_handler(kind, answer_error)
    app.include_router(native.router(finder.open_documents, finder.library.has_paths))
    app.include_router(opuscat.router(finder))
    app.include_router(libretranslate.router(finder))
    app.include_router(page.router(options))
    return app
