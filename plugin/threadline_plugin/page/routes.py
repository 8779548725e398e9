"""The page's addresses. The server's middleware guards everything under /page/api/."""

import asyncio
import json
from collections.abc import AsyncIterator, Callable, Coroutine
from contextlib import asynccontextmanager
from typing import Annotated, Any, Literal
from urllib.parse import quote

from fastapi import (
    APIRouter,
    Body,
    Depends,
    FastAPI,
    File,
    Form,
    HTTPException,
    Request,
    Response,
    UploadFile,
)
from fastapi.responses import JSONResponse
from fastapi.routing import APIRoute
from pydantic import Json

from threadline.options import Options
from threadline.report.html import POLICY, VIEW_SCRIPTS, VIEW_STYLES, joined_assets
from threadline_plugin.page.downloads import Download
from threadline_plugin.page.form import offer
from threadline_plugin.page.job import PageJob
from threadline_plugin.page.job_folder import Upload
from threadline_plugin.page.job_store import JobStore
from threadline_plugin.page.schema import Choices, SheetRow

_PACKAGE = "threadline_plugin.page"
_PAGE_SCRIPTS = (
    *("api.js", "frame.js", "picker.js", "start.js", "estimate.js", "terms.js", "progress.js"),
    *("editor.js", "result.js", "main.js"),
)
_ASSETS = {
    "page.js": ("text/javascript", VIEW_SCRIPTS, _PAGE_SCRIPTS),
    "page.css": ("text/css", VIEW_STYLES, ("page.css",)),
}
_HEADERS = {
    "Content-Security-Policy": f"{POLICY}; script-src 'self'; style-src 'self'; connect-src 'self';"
    " frame-ancestors 'none'",
    "Cache-Control": "no-store",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
}
_EXPIRE_EVERY_S = 3600


class _PageRoute(APIRoute):
    """Adds the page's headers to every reply."""

    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        handle = super().get_route_handler()

        async def handler(request: Request) -> Response:
            response = await handle(request)
            response.headers.update(_HEADERS)
            return response

        return handler


def router(options: Options) -> APIRouter:
    store = JobStore(options)

    async def keep_expiring() -> None:
        while True:
            await asyncio.to_thread(store.expire)
            await asyncio.sleep(_EXPIRE_EVERY_S)

    @asynccontextmanager
    async def lifespan(app: FastAPI) -> AsyncIterator[None]:
        expiring = asyncio.create_task(keep_expiring())
        yield
        expiring.cancel()
        await asyncio.to_thread(store.close)

    routes = APIRouter(route_class=_PageRoute, lifespan=lifespan, include_in_schema=False)

    @routes.get("/")
    def page() -> Response:
        return Response(joined_assets(["index.html"], _PACKAGE), media_type="text/html")

    @routes.get("/page/assets/{name}")
    def asset(name: str) -> Response:
        if name not in _ASSETS:
            raise HTTPException(404)
        media_type, view, own = _ASSETS[name]
        return Response(f"{joined_assets(view)}\n{joined_assets(own, _PACKAGE)}", media_type=media_type)

    @routes.get("/page/api/offer")
    def offered() -> dict[str, Any]:
        return offer(options)

    _add_job_routes(routes, store)
    return routes


def _add_job_routes(routes: APIRouter, store: JobStore) -> None:
    jobs, one = "/page/api/jobs", "/page/api/jobs/{name}"
    named = Depends(store.get)

    @routes.get(jobs)
    def overviews() -> list[dict[str, Any]]:
        return store.overviews()

    @routes.post(jobs)
    def add(
        choices: Annotated[Json[Choices], Form()],
        document: UploadFile,
        memory: Annotated[list[UploadFile] | None, File()] = None,
        glossary: Annotated[list[UploadFile] | None, File()] = None,
    ) -> dict[str, Any]:
        given = {"document": [document], "memory": memory or [], "glossary": glossary or []}
        uploads = [Upload(role, f.filename or "", f.file) for role, files in given.items() for f in files]
        return store.add(choices, uploads).details()

    @routes.get(one)
    def details(job: PageJob = named) -> dict[str, Any]:
        return job.details()

    @routes.get(f"{one}/progress")
    def progress(job: PageJob = named) -> dict[str, Any]:
        return job.overview()

    @routes.delete(one)
    def remove(job: PageJob = named) -> None:
        store.remove(job)

    @routes.post(f"{one}/start")
    def start(
        step: Annotated[Literal["terms", "translate"], Body()],
        key: Annotated[str, Body()] = "",
        job: PageJob = named,
    ) -> None:
        store.start(job, step, key)

    @routes.post(f"{one}/stop")
    def stop(job: PageJob = named) -> None:
        job.stop()

    @routes.put(f"{one}/terms")
    def approve(rows: list[SheetRow], job: PageJob = named) -> None:
        job.approve(rows)

    @routes.get(f"{one}/review")
    def review(job: PageJob = named) -> Response:
        return JSONResponse(job.review())

    @routes.put(f"{one}/segments/{{position}}")
    def correct(
        position: int, line: Annotated[str, Body(embed=True)], job: PageJob = named
    ) -> dict[str, Any]:
        return job.correct(position, line)

    @routes.delete(f"{one}/segments/{{position}}")
    def restore(position: int, job: PageJob = named) -> dict[str, Any]:
        return job.correct(position, None)

    @routes.get(f"{one}/file")
    def file(notes: Literal["all", "flags", "none"], job: PageJob = named) -> Response:
        return _attachment(job.download(notes))

    @routes.get(f"{one}/report")
    def report(job: PageJob = named) -> Response:
        return _attachment(job.report())


def _attachment(download: Download) -> Response:
    headers = {
        "Content-Disposition": f"attachment; filename*=UTF-8''{quote(download.name)}",
        "Threadline-Warnings": json.dumps(download.warnings[:10]),
    }
    return Response(download.data, headers=headers, media_type="application/octet-stream")
