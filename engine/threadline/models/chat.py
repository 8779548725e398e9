"""The translating model, wherever it runs."""

from __future__ import annotations

import threading
from collections.abc import Callable
from contextlib import nullcontext, suppress
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any

from threadline.events import Destination, Listener
from threadline.models import completion, providers, tokens
from threadline.models.errors import CutOffError, ExhaustedError, UnusableError
from threadline.models.stopping import signals_with
from threadline.options import Options
from threadline.usage import Usage

if TYPE_CHECKING:
    from threadline.models.embedded import Embedded
    from threadline.models.endpoint import Endpoint

Messages = list[dict[str, str]]

_REASONING_ALLOWANCE = 1000
_LIMIT_FIELDS = ("max_tokens", "max_completion_tokens")
_PROBE: Messages = [
    {"role": "system", "content": "Repeat the line."},
    {"role": "user", "content": "[1] Ready"},
]


class Model:
    """Answers requests. Nothing is downloaded or started, and no text is sent, before the first one."""

    temperature = 0

    def __init__(self, options: Options, emit: Listener) -> None:
        self._options, self._emit = options, emit
        self._embedded: Embedded | None = None
        self._address: providers.Address | None = None
        if providers.is_embedded(options):
            from threadline.models.embedded import Embedded

            self.profile = providers.adjusted(providers.EMBEDDED_PROFILE, options)
            self._embedded = Embedded(options.model, self.profile, emit)
        else:
            self._address = providers.address(
                options.model, options.base_url, options.api_key, options.local_only
            )
            self.profile = providers.adjusted(self._address.provider.profile, options)
        self._endpoint: Endpoint | None = None
        self._lock = threading.Lock()
        self._needs_room = False

    @property
    def destination(self) -> str:
        """Says in one sentence where the text goes."""
        return self._address.destination if self._address else "Text stays on this machine (embedded model)."

    @property
    def takes_grammar(self) -> bool:
        return self._embedded is not None

    def speeds(self) -> tuple[float, float]:
        """Returns the tokens that one slot reads and writes in a second, as measured here or as is usual."""
        measured, profile = self._embedded and self._embedded.speeds(), self.profile
        if measured:
            return measured[0] / profile.slots, measured[1] / profile.slots
        return profile.reads, profile.writes

    def require_local(self) -> None:
        """Raises unless text stays on this machine."""
        if self._address:
            self._address.require_local()

    def identity(self, source_language: str | None, target_language: str) -> str:
        """Returns what tells this model from any other. Raises if there is none for these languages."""
        if self._embedded:
            return self._embedded.identity(source_language, target_language)
        assert self._address
        return f"{self._address.model} {self._address.provider.url} {dict(self._options.request_fields)}"

    def connect(self) -> Endpoint:
        """Returns the endpoint. The first call says where text goes, and starts the embedded model."""
        with self._lock:
            if self._endpoint is None or (self._embedded and not self._embedded.is_running):
                from threadline.models.endpoint import Endpoint

                # A copy asks the server again: a name may have been given to another model by now.
                self._address = self._address and replace(self._address)
                if self._options.local_only:
                    self.require_local()
                self._emit(Destination(self.destination))
                address = self._embedded.start() if self._embedded else self._address
                assert address
                self._endpoint = Endpoint(address, self.profile.slots, self.profile.timeout_s, self._emit)
            return self._endpoint

    def close(self) -> None:
        if self._endpoint:
            self._endpoint.close()
        if self._embedded:
            self._embedded.stop()

    def ask(
        self, messages: Messages, expected_tokens: int, usage: Usage, stop: threading.Event, grammar: str = ""
    ) -> str:
        """Returns the text of a whole reply.

        UnusableError, such as CutOffError, concerns this request alone; EndpointError ends the job.
        """
        send = partial(self._send, messages, expected_tokens, usage, stop, grammar)
        return signals_with(stop).call(partial(self._within_limit, send, expected_tokens))

    def _within_limit(self, send: Callable[[int | None], str], expected_tokens: int) -> str:
        """Sends with a limit that ends runaway repetition, and lifts it for a model that reasons past it."""
        # Some scripts take many tokens a word.
        limit = 4 * expected_tokens + 40 if self._embedded else 6 * expected_tokens + _REASONING_ALLOWANCE
        if not self._needs_room:
            try:
                return send(min(limit, self.profile.window // 2))
            except CutOffError as error:
                is_users_limit = any(name in self._options.request_fields for name in _LIMIT_FIELDS)
                if error.is_runaway or self._embedded or is_users_limit:
                    raise
        text = send(None if self.profile.limits_replies else self.profile.window)
        self._needs_room = True
        return text

    def _send(
        self,
        messages: Messages,
        expected_tokens: int,
        usage: Usage,
        stop: threading.Event,
        grammar: str,
        limit: int | None,
    ) -> str:
        endpoint = self.connect()
        provider = endpoint.address.provider
        optional = {**provider.fields, "temperature": self.temperature}
        if limit:
            optional[provider.limit_field] = limit

        def post(sent: Messages, fields: dict[str, Any], **attempts: int) -> str:
            body = {**self._options.request_fields, "model": endpoint.address.model, "messages": sent}
            read = partial(self._read, sent, expected_tokens, usage)
            with self._embedded.reserve(_size(sent) + (limit or 0)) if self._embedded else nullcontext():
                return endpoint.post("/chat/completions", body, fields, read, stop, **attempts)

        try:
            return post(messages, {**optional, "grammar": grammar} if grammar else optional)
        except ExhaustedError as error:
            # If the service answers a trivial request, the fault lies with this one, and the job goes on.
            with suppress(CutOffError):
                post(_PROBE, optional, attempts=1)
            raise UnusableError(str(error)) from error

    def _read(self, messages: Messages, expected_tokens: int, usage: Usage, reply: dict[str, Any]) -> str:
        prompt = "\n".join(message["content"] for message in messages)
        if self._embedded:
            self._embedded.observe(reply)
        spent = completion.usage_of(reply, prompt)
        with self._lock:
            usage.add(spent)
        return completion.text_of(reply, prompt, expected_tokens)


def _size(messages: Messages) -> int:
    return sum(tokens.estimate(message["content"]) + 4 for message in messages)
