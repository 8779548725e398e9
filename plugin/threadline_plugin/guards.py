"""Who may call the server, and with how much. Every request passes here before any route."""

from __future__ import annotations

import base64
import secrets
from contextlib import suppress
from dataclasses import dataclass

from fastapi import HTTPException, Request
from fastapi.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from threadline_formats.files import MAX_FILE_BYTES
from threadline_plugin.errors import OPUS_CAT_PREFIX, refusal

# The routes that need the token on loopback too, and the largest body that each takes.
PRIVATE_LIMITS = {"/api/": 32 * 2**20, "/page/api/": MAX_FILE_BYTES}
PUBLIC_LIMIT = 2**20
_LOOPBACK_NAMES = {"localhost", "127.0.0.1", "[::1]"}


@dataclass(frozen=True)
class Access:
    token: str
    is_loopback: bool = True
    """On any other address, every route needs the token."""


@dataclass(frozen=True)
class Guard:
    app: ASGIApp
    access: Access

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self.app(scope, receive, send)
            return
        if scope["path"].lower().startswith(OPUS_CAT_PREFIX):  # its clients differ in their capitals
            scope = {**scope, "path": scope["path"].lower()}
        path = scope["path"]
        private = next((limit for start, limit in PRIVATE_LIMITS.items() if path.startswith(start)), None)
        limit = private or PUBLIC_LIMIT
        refused = self._refusal(Request(scope), private is not None, limit)
        await (refused or self.app)(scope, _bounded(receive, limit), send)

    def _refusal(self, request: Request, is_private: bool, limit: int) -> JSONResponse | None:
        path, host = request.scope["path"], request.headers.get("host", "").lower()
        # A web page can point its own name at 127.0.0.1, but cannot change the name that it sends.
        if self.access.is_loopback and not {host, host.rpartition(":")[0]} & _LOOPBACK_NAMES:
            return refusal(path, 403, "Call this server as localhost or 127.0.0.1")
        if _is_cross_site(request, host):
            return refusal(path, 403, "Requests from other web sites are refused")
        if (is_private or not self.access.is_loopback) and not self._has_token(request):
            refused = refusal(path, 401, "This needs the server's token, as in Authorization: Bearer TOKEN")
            refused.headers["www-authenticate"] = "Bearer" if is_private else 'Basic realm="Threadline"'
            return refused
        if int(request.headers.get("content-length", 0)) > limit:
            return refusal(path, 413, _too_large(limit))
        return None

    def _has_token(self, request: Request) -> bool:
        """Tools that can set no header give it as the password in a URL, or as OPUS-CAT's `tokenCode`."""
        scheme, _, value = request.headers.get("authorization", "").partition(" ")
        offered = [value.encode(), request.query_params.get("tokenCode", "").encode()]
        if scheme.lower() == "basic":
            with suppress(ValueError):
                offered.append(base64.b64decode(value).partition(b":")[2])
        return any(secrets.compare_digest(each, self.access.token.encode()) for each in offered)


def _is_cross_site(request: Request, host: str) -> bool:
    """Returns whether a browser marks it as another site's. Referer is no guide: Weblate sends one."""
    own = (f"http://{host}", f"https://{host}")
    site, origin = request.headers.get("sec-fetch-site", "none"), request.headers.get("origin", own[0])
    return site not in ("same-origin", "none") or origin.lower() not in own


def _too_large(limit: int) -> str:
    return f"The request is larger than the limit of {limit >> 20} MB"


def _bounded(receive: Receive, limit: int) -> Receive:
    """A chunked body declares no length, so it is counted as it comes."""
    size = 0

    async def counting() -> Message:
        nonlocal size
        message = await receive()
        size += len(message.get("body", b""))
        if size > limit:
            raise HTTPException(413, _too_large(limit))
        return message

    return counting
