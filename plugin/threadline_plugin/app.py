"""The web application: every protocol and the browser page, behind one guard."""

from __future__ import annotations

from importlib.metadata import version

from fastapi import FastAPI
from fastapi.exceptions import RequestValidationError

from threadline.options import Options
from threadline_formats.errors import ThreadlineError
from threadline_plugin import page
from threadline_plugin.guards import Access, Guard
from threadline_plugin.refusals import answer_error


def build_app(options: Options, access: Access) -> FastAPI:
    # FastAPI's own documentation pages load their scripts from another site.
    app = FastAPI(title="Threadline", version=version("threadline"), docs_url=None, redoc_url=None)
    app.add_middleware(Guard, access=access)
    for kind in (ThreadlineError, RequestValidationError):
        app.add_exception_handler(kind, answer_error)
    app.include_router(page.router(options))
    return app
