"""What a service's refusal means for the job."""

from __future__ import annotations

import re
import time
from collections.abc import Mapping
from email.utils import parsedate_to_datetime
from typing import Any

from threadline.models.providers import Address
from threadline_formats.errors import Remedy, ThreadlineError

_NO_CREDIT = re.compile(r"insufficient_quota|credit_balance|spend_limit|usage_limit")
_WINDOW = re.compile(r"context[ _](length|size|window)|batch size", re.I)
_TOO_LONG = re.compile(r"too (long|large|many tokens)|maximum.*tokens", re.I)
_FILTERED = re.compile(r"content[ _](filter|policy|management)|moderation|flagged", re.I)


class EndpointError(ThreadlineError):
    """No further request will succeed."""


class OutOfCreditError(EndpointError):
    pass


class CancelledError(EndpointError):
    def __init__(self) -> None:
        super().__init__("The job was cancelled")


class UnusableError(Exception):
    """This request got no usable reply; a smaller or barer one may."""


class TooLongError(UnusableError):
    pass


class TransientError(Exception):
    """The same request may succeed in a while. A `wait_s` of 0 means one more try, at once."""

    def __init__(self, cause: str, wait_s: float | None = None, is_rate_limit: bool = False) -> None:
        super().__init__(cause)
        self.wait_s, self.is_rate_limit = wait_s, is_rate_limit


class UnreachableError(TransientError):
    pass


class RefusedFieldError(Exception):
    def __init__(self, name: str) -> None:
        super().__init__(name)
        self.name = name


def refusal(
    status: int, body: Any, headers: Mapping[str, str], optional: list[str], to: Address
) -> Exception:
    """Services shape their errors in many ways, so this reads them as loose text."""
    error = body[0] if isinstance(body, list) and body else body
    error = error.get("error", error) if isinstance(error, dict) else error
    details = error if isinstance(error, dict) else {"message": error}
    if status == 200:
        status = details["code"] if isinstance(details.get("code"), int) else 500
    text = " ".join(str(details.get(key) or "") for key in ("type", "code", "param", "message"))
    message = " ".join(str(details.get("message") or "no reason given").split())
    message = (message.replace(to.key, "[key]") if to.key else message)[:200]
    wait_s = _wait(headers)
    if _NO_CREDIT.search(text) or (status == 402 and wait_s is None):
        return OutOfCreditError(f"The account at {to.host} is out of credit")
    if status in (402, 429):
        return TransientError(f"rate limit: {message}", wait_s, is_rate_limit=True)
    if _FILTERED.search(text):
        return UnusableError("the service's content filter refused it")
    if status in (400, 422):
        named = [name for name in optional if name == details.get("param") or re.search(rf"\b{name}\b", text)]
        if named and not _WINDOW.search(text):
            return RefusedFieldError(named[0])
    if status == 413 or _WINDOW.search(text) or (status in (400, 422) and _TOO_LONG.search(text)):
        return TooLongError("it is too long for the model's window")
    if status in (401, 403) or re.search(r"api[ _]key", text, re.I):
        cause, variable = f"{to.host} refused the key (status {status})", to.provider.key_variable
        return (
            EndpointError(f"{cause}. Check {variable}")
            if variable
            else EndpointError(cause, Remedy.CHECK_KEY)
        )
    if status in (408, 409) or status >= 500:
        return TransientError(f"status {status}: {message}", wait_s)
    if status in (400, 422):
        return TransientError(f"status {status}: {message}", wait_s=0)
    return EndpointError(f"{to.host} answered with status {status}: {message}", Remedy.CHECK_MODEL)


def _wait(headers: Mapping[str, str]) -> float | None:
    after = headers.get("retry-after", "")
    try:
        if milliseconds := headers.get("retry-after-ms"):
            seconds = float(milliseconds) / 1000
        else:
            seconds = (
                float(after)
                if after[:1].isdigit()
                else parsedate_to_datetime(after).timestamp() - time.time()
            )
    except ValueError:
        return None
    return seconds if seconds > 0 else None
