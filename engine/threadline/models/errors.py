"""What a service's refusal means for the job."""

from __future__ import annotations

import re
import time
from collections.abc import Mapping
from email.utils import parsedate_to_datetime
from typing import Any

from threadline.models.providers import Address
from threadline_formats.errors import Remedy, ThreadlineError

FILTERED = "the service's content filter refused it"

_NO_CREDIT = re.compile(r"insufficient_quota|credit[ _]balance|credits are depleted|spend_limit|usage_limit")
_WINDOW = re.compile(r"context[ _](length|size|window)|batch size", re.I)
_TOO_LONG = re.compile(r"too (long|large|many tokens)|maximum.*tokens", re.I)
_FILTERED = re.compile(r"content[ _](filter|policy|management)|moderation|flagged", re.I)


class EndpointError(ThreadlineError):
    """No further request will succeed."""


class OutOfCreditError(EndpointError):
    """The account has no money left."""


class ExhaustedError(EndpointError):
    """Every attempt at one request failed."""


class CancelledError(EndpointError):
    def __init__(self) -> None:
        super().__init__("The job was cancelled")


class UnusableError(Exception):
    """This request got no usable reply; a smaller or barer one may."""


class TooLongError(UnusableError):
    """The prompt does not fit the model's window."""


class CutOffError(UnusableError):
    """The reply reached its limit of tokens. More tokens would not help one that `is_runaway`."""

    def __init__(self, is_runaway: bool) -> None:
        super().__init__("the reply was cut off")
        self.is_runaway = is_runaway


class TransientError(Exception):
    """The same request may succeed in a while. A `wait_s` of 0 means one more try, at once."""

    def __init__(self, cause: str, wait_s: float | None = None, is_rate_limit: bool = False) -> None:
        super().__init__(cause)
        self.wait_s, self.is_rate_limit = wait_s, is_rate_limit


class UnreachableError(TransientError):
    """No connection could be made."""


class RefusedFieldError(Exception):
    """The service does not take this optional field."""

    def __init__(self, name: str) -> None:
        super().__init__(name)
        self.name = name


def refusal(
    status: int, body: Any, headers: Mapping[str, str], optional: list[str], to: Address
) -> Exception:
    """Returns the exception for an error reply, read as loose text because services shape it variously."""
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
        return UnusableError(FILTERED)
    if status in (400, 422):
        named = [name for name in optional if name == details.get("param")]
        named = named or [name for name in optional if re.search(rf"\b{name}\b", text)]
        if named and not _WINDOW.search(text):
            return RefusedFieldError(named[0])
    if status == 413 or _WINDOW.search(text) or (status in (400, 422) and _TOO_LONG.search(text)):
        return TooLongError("it is too long for the model's window")
    if status == 403:
        # The key may be sound: the region, the model or the account can be what is barred.
        return EndpointError(f"{to.host} refused the request (status 403): {message}")
    if status == 401 or re.search(r"api[ _]key", text, re.I):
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
    """Returns the seconds that the service asks us to wait, if it names any."""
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
