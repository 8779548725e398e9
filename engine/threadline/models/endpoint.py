"""Requests to an OpenAI-compatible server: one layer of retries, a deadline, and shared back-off."""

from __future__ import annotations

import json
import random
import ssl
import threading
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from typing import Any, TypeVar
from urllib.parse import parse_qsl, urlsplit

import httpx2
import openai

from threadline.events import Listener, ignore
from threadline.models.errors import (
    CancelledError,
    EndpointError,
    ExhaustedError,
    RefusedFieldError,
    TransientError,
    UnreachableError,
    refusal,
)
from threadline.models.providers import Address
from threadline.models.stopping import Signals, signals_with
from threadline.models.waiting import Announcer, Throttle

T = TypeVar("T")

ATTEMPTS = 6
LONGEST_RATE_LIMIT_S = 600
MAX_REPLY_BYTES = 64 * 2**20
_PLAIN_HEADERS = {"host", "accept", "accept-encoding", "content-length", "content-type", "user-agent"}
_RENAMED = {"max_tokens": "max_completion_tokens"}


class _Bounded(httpx2.SyncByteStream):
    """Ends a reply that trickles or grows without end, which a read time-out never does."""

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
    """Sends requests to one address, from any number of threads."""

    def __init__(self, address: Address, slots: int, timeout_s: float, emit: Listener = ignore) -> None:
        variable = address.provider.key_variable
        if variable and not address.key:
            raise EndpointError(f"{address.host} needs a key. Set {variable}")
        self.address, self._timeout_s = address, timeout_s
        self._throttle = Throttle(slots)
        self._refused: set[str] = set()
        self._has_answered = False
        self._closed = threading.Event()
        self._announcer = Announcer(address.host, address.is_loopback, emit, self._closed)
        url = urlsplit(address.provider.url)
        # The package would append a request's path to the query.
        self._query = dict(parse_qsl(url.query, keep_blank_values=True))
        self._client = openai.OpenAI(
            base_url=url._replace(query="", fragment="").geturl(),
            default_query=self._query,
            api_key=address.key or "none",
            max_retries=0,
            timeout=httpx2.Timeout(timeout_s, connect=min(10, timeout_s)),
            http_client=self._http_client(slots, is_plain=url.scheme == "http"),
        )

    def _http_client(self, slots: int, is_plain: bool) -> httpx2.Client:
        try:
            return httpx2.Client(
                # A proxy or a redirect would take the text somewhere that the user did not name.
                trust_env=not self.address.is_loopback,
                follow_redirects=False,
                # Loading the trusted certificates is slow, and plain HTTP needs none.
                verify=ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT) if is_plain else True,
                limits=httpx2.Limits(max_connections=None, max_keepalive_connections=slots),
                event_hooks={"request": [self._set_headers], "response": [self._bound]},
            )
        except (ValueError, httpx2.InvalidURL) as error:
            # The library's message would show the proxy's address, which may hold a password.
            raise EndpointError(
                "The proxy settings cannot be used. ALL_PROXY, HTTPS_PROXY and HTTP_PROXY take an address"
                " that starts with http://, https://, socks5:// or socks5h://"
            ) from error

    def close(self) -> None:
        """Closes the connections. Replies that come later are dropped."""
        self._closed.set()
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
        """Returns what `read` makes of the reply, and tries again if that raises TransientError.

        `optional` fields are renamed or dropped once refused.
        """
        signals = signals_with(stop)
        return signals.call(partial(self._post, path, body, optional, read, signals, attempts))

    def _post(
        self,
        path: str,
        body: Mapping[str, Any],
        optional: Mapping[str, Any],
        read: Callable[[Any], T],
        signals: Signals,
        attempts: int,
    ) -> T:
        failures = limits = 0
        patience = time.monotonic() + LONGEST_RATE_LIMIT_S
        while True:
            try:
                with self._throttle.slot(signals), self._while_open(), self._announcer.request():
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
                    self._announcer.rate_limit(wait_s)
                    continue
                failures += 1
                self._give_up_if_hopeless(error, failures, attempts)
                # One quick retry is not worth a line.
                if failures > 1 or wait_s > 5 or error.wait_s == 0:
                    self._announcer.failure(error)
                signals.sleep(wait_s)
            else:
                self._has_answered = True
                self._throttle.succeeded()
                return reply

    @contextmanager
    def _while_open(self) -> Iterator[None]:
        """Cancels a request that outlives the endpoint: the journal may be closed or deleted by then."""
        try:
            yield
        finally:
            if self._closed.is_set():
                raise CancelledError

    def _give_up_if_hopeless(self, error: TransientError, failures: int, attempts: int) -> None:
        if isinstance(error, UnreachableError) and not self._has_answered and failures >= 2:
            check = "that the server runs" if self.address.is_loopback else "the network and any proxy"
            raise EndpointError(
                f"Cannot reach {self.address.host} ({error}). Check the address, and {check}"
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
            if isinstance(error.__cause__, httpx2.ProxyError):
                raise UnreachableError(f"the proxy failed: {error.__cause__}") from error
            if isinstance(error.__cause__, httpx2.ConnectError | httpx2.ConnectTimeout):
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

    def _set_headers(self, request: httpx2.Request) -> None:
        """Drops the OpenAI account's headers, which the package adds from the environment for any server."""
        if self.address.provider.key_variable != "OPENAI_API_KEY":
            kept = {name: value for name, value in request.headers.items() if name in _PLAIN_HEADERS}
            request.headers = httpx2.Headers(kept | {"authorization": f"Bearer {self._client.api_key}"})
        if "api-version" in self._query and self.address.key:
            request.headers["api-key"] = self.address.key  # where Azure's dated API looks for it

    def _bound(self, response: httpx2.Response) -> None:
        response.stream = _Bounded(response.stream, time.monotonic() + self._timeout_s)
