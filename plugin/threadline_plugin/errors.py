"""Errors, each with its status, in the form that the caller's protocol expects."""

from __future__ import annotations

from fastapi import Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse

from threadline.interface import EndpointError
from threadline_formats.errors import ThreadlineError

OPUS_CAT_PREFIX = "/mtrestservice"


class NotOpenError(ThreadlineError):
    """There is no such document, or it was closed to make room."""


class SlowModelError(ThreadlineError):
    """The work goes on; a later request gets its result."""


# Never 429 or 503, at which Weblate suspends an engine for half an hour.
_STATUSES = {NotOpenError: 404, SlowModelError: 504, EndpointError: 502, ThreadlineError: 400}


def refusal(path: str, status: int, message: str) -> JSONResponse:
    # memoQ reads `translation` without looking at the status.
    expected = {"translation": ""} if path.startswith(OPUS_CAT_PREFIX) else {}
    return JSONResponse({**expected, "error": message}, status)


def answer_error(request: Request, error: Exception) -> JSONResponse:
    if isinstance(error, RequestValidationError):
        fault = error.errors()[0]
        return refusal(request.url.path, 400, f"{'.'.join(map(str, fault['loc']))}: {fault['msg']}")
    status = next(status for kind, status in _STATUSES.items() if isinstance(error, kind))
    return refusal(request.url.path, status, str(error))
