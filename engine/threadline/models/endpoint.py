"""Requests to an OpenAI-compatible server: one layer of retries, a deadline, and shared back-off."""

from __future__ import annotations

import json
import random
import ssl
import threading
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any, TypeVar

import httpx2
import openai

from threadline.models.errors import (
    CancelledError,
    EndpointError,
    RefusedFieldError,
    TransientError,
    UnreachableError,
    refusal,
)
from threadline.models.providers import Address

T = TypeVar("T")

ATTEMPTS = 6
LONGEST_RATE_LIMIT_S = 600
MAX_REPLY_BYTES = 64 * 2**20
_PLAIN_HEADERS = {"host", "accept", "accept-encoding", "content-length", "content-type", "user-agent"}
_RENAMED = {"max_tokens": "max_completion_tokens"}


class ExhaustedError(EndpointError):
    """Every attempt at one request failed."""


class Throttle:
    """Pauses all requests at a rate limit, then lets fewer run at once, and more again as they succeed."""

    def __init__(self, slots: int) -> None:
        self._most, self._allowed, self._running = slots, float(slots), 0
        self._paused_until = 0.0
        self._changed = threading.Condition()

    @contextmanager
    def slot(self, stop: threading.Event) -> Iterator[None]:
        with self._changed:
            while not stop.is_set() and (
                self._running >= int(self._allowed) or time.monotonic() < self._paused_until
            ):
                self._changed.wait(0.05)
            if stop.is_set():
                raise CancelledError
            self._running += 1
        try:
            yield
        finally:
            with self._changed:
                self._running -= 1
                self._changed.notify()

    def succeeded(self) -> None:
        with self._changed:
            self._allowed = min(self._most, self._allowed + 0.25)

    def limited(self, wait_s: float) -> None:
        with self._changed:
            now = time.monotonic()
            if now >= self._paused_until:
                self._allowed = max(1.0, self._allowed / 2)
            self._paused_until = max(self._paused_until, now + wait_s)


class _Bounded(httpx2.SyncByteStream):
    """A read time-out alone never ends a reply that trickles."""

    def __init__(self, stream: Any, deadline: float) -> None:
        self._stream, self._deadline = stream, deadline

    def __iter__(self) -> Iterator[bytes]:
        size = 0
        for chunk in self._stream:
            size += len(chunk)
            if time.monotonic() > self._deadline or size > MAX_REPLY_BYTES:
                raise httpx2.ReadTimeout("the reply does not end")
            yield chunk

    def close(self) -> None:
        self._stream.close()


class Endpoint:
    def __init__(self, address: Address, slots: int, timeout_s: float) -> None:
        variable = address.provider.key_variable
        if variable and not address.key:
            raise EndpointError(f"{address.host} needs a key. Set {variable}")
        self.address, self._timeout_s = address, timeout_s
        self._throttle = Throttle(slots)
        self._refused: set[str] = set()
        self._has_answered = False
        transport = httpx2.Client(
            # A proxy or a redirect would take the text somewhere that the user did not name.
            trust_env=not address.is_loopback,
            follow_redirects=False,
            # Loading the trusted certificates is slow, and plain HTTP needs none.
            verify=not address.provider.url.startswith("http:") or ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT),
            limits=httpx2.Limits(max_connections=None, max_keepalive_connections=slots),
            event_hooks={"request": [self._drop_foreign_headers], "response": [self._bound]},
        )
        self._client = openai.OpenAI(
            base_url=address.provider.url,
            api_key=address.key or "none",
            max_retries=0,
            timeout=httpx2.Timeout(timeout_s, connect=min(10, timeout_s)),
            http_client=transport,
        )

    def close(self) -> None:
        self._client.close()

    def post(
        self,
        path: str,
        body: Mapping[str, Any],
        optional: Mapping[str, Any],
        read: Callable[[Any], T],
        stop: threading.Event,
        attempts: int = ATTEMPTS,
    ) -> T:
        """`optional` fields are renamed or dropped once refused. `read` may raise PassingError."""
        failures = limits = 0
        patience = time.monotonic() + LONGEST_RATE_LIMIT_S
        while True:
            try:
                with self._throttle.slot(stop):
                    reply = read(self._send(path, body, self._accepted(optional)))
            except RefusedFieldError as refused:
                self._refused.add(refused.name)
            except TransientError as error:
                backoff = min(30 if error.is_rate_limit else 8, 0.25 * 2 ** min(failures + limits, 8))
                wait_s = backoff * random.uniform(0.75, 1.25) if error.wait_s is None else error.wait_s
                if time.monotonic() + wait_s > patience and error.wait_s != 0:
                    raise EndpointError(f"{self.address.host} keeps refusing requests ({error})") from error
                if error.is_rate_limit:
                    limits += 1
                    self._throttle.limited(max(wait_s, 0.05))
                    continue
                failures += 1
                self._give_up_if_hopeless(error, failures, attempts)
                stop.wait(wait_s)
            else:
                self._has_answered = True
                self._throttle.succeeded()
                return reply

    def _give_up_if_hopeless(self, error: TransientError, failures: int, attempts: int) -> None:
        if isinstance(error, UnreachableError) and not self._has_answered and failures >= 2:
            raise EndpointError(
                f"Cannot reach {self.address.host} ({error}). Check the address, and that the server runs"
            ) from error
        is_final = error.wait_s == 0 and failures >= 2
        if failures >= attempts or is_final:
            raise ExhaustedError(f"{self.address.host} gives no usable answer ({error})") from error

    def _accepted(self, optional: Mapping[str, Any]) -> dict[str, Any]:
        renamed = {_RENAMED.get(n, n) if n in self._refused else n: value for n, value in optional.items()}
        return {name: value for name, value in renamed.items() if name not in self._refused}

    def _send(self, path: str, body: Mapping[str, Any], optional: dict[str, Any]) -> Any:
        try:
            # The raw call skips the package's response models, which are slow to build and trust the reply.
            response = self._client.post(path, cast_to=httpx2.Response, body={**optional, **body})
        except openai.APIStatusError as error:
            headers = error.response.headers
            raise refusal(error.status_code, error.body, headers, list(optional), self.address) from error
        except openai.APIConnectionError as error:
            if isinstance(error.__cause__, httpx2.ConnectError | httpx2.ConnectTimeout | httpx2.ProxyError):
                raise UnreachableError(str(error.__cause__) or "no connection") from error
            if isinstance(error, openai.APITimeoutError):
                raise TransientError(f"no reply in {self._timeout_s:g} s; see --timeout", wait_s=0) from error
            raise TransientError("the connection broke") from error
        try:
            reply = json.loads(response.content)
        except (ValueError, RecursionError) as error:
            raise TransientError("the reply is not JSON; check --base-url") from error
        if not isinstance(reply, dict) or reply.get("error"):
            raise refusal(200, reply, response.headers, list(optional), self.address)
        return reply

    def _drop_foreign_headers(self, request: httpx2.Request) -> None:
        """The package adds an OpenAI account's headers from the environment, whoever the server is."""
        if self.address.provider.key_variable != "OPENAI_API_KEY":
            kept = {name: value for name, value in request.headers.items() if name in _PLAIN_HEADERS}
            request.headers = httpx2.Headers(kept | {"authorization": f"Bearer {self._client.api_key}"})

    def _bound(self, response: httpx2.Response) -> None:
        response.stream = _Bounded(response.stream, time.monotonic() + self._timeout_s)
