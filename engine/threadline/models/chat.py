"""The translating model, wherever it runs."""

from __future__ import annotations

import threading
from functools import partial
from typing import TYPE_CHECKING, Any

from threadline.events import Destination, Listener
from threadline.models import providers, tokens
from threadline.models.errors import TooLongError, TransientError, UnusableError
from threadline.options import Options
from threadline.usage import Usage as Usage

if TYPE_CHECKING:
    from threadline.models.embedded import Embedded
    from threadline.models.endpoint import Endpoint

Messages = list[dict[str, str]]

_FINISHED = {None, "", "stop", "eos", "end_turn", "stop_sequence"}
_REASONING_ALLOWANCE = 1000
_PROBE: Messages = [
    {"role": "system", "content": "Repeat the line."},
    {"role": "user", "content": "[1] Ready"},
]


class Model:
    """Nothing is downloaded, started or sent before the first request."""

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
        self._reasons = False

    @property
    def destination(self) -> str:
        """One sentence on where the text goes."""
        return self._address.destination if self._address else "Text stays on this machine (embedded model)."

    @property
    def takes_grammar(self) -> bool:
        return self._embedded is not None

    @property
    def temperature(self) -> float:
        return 0 if self._options.paper or self._embedded else 0.2

    def identity(self, source_language: str | None, target_language: str) -> str:
        """What tells this model from any other. Raises if there is none for these languages."""
        if self._embedded:
            return self._embedded.identity(source_language, target_language)
        assert self._address
        return f"{self._address.model} {self._address.provider.url} {dict(self._options.request_fields)}"

    def connect(self) -> Endpoint:
        with self._lock:
            if self._endpoint is None or (self._embedded and not self._embedded.is_running):
                from threadline.models.endpoint import Endpoint

                self._emit(Destination(self.destination))
                address = self._embedded.start() if self._embedded else self._address
                assert address
                self._endpoint = Endpoint(address, self.profile.slots, self.profile.timeout_s)
            return self._endpoint

    def close(self) -> None:
        if self._endpoint:
            self._endpoint.close()
        if self._embedded:
            self._embedded.stop()

    def ask(
        self, messages: Messages, expected_tokens: int, usage: Usage, stop: threading.Event, grammar: str = ""
    ) -> str:
        """The reply's text. UnusableError concerns this request alone; EndpointError ends the job."""
        from threadline.models.endpoint import ExhaustedError

        endpoint = self.connect()
        provider = endpoint.address.provider
        optional = {**provider.fields, "temperature": self.temperature}
        if grammar:
            optional["grammar"] = grammar
        if not self._reasons:
            # The limit ends runaway repetition; some scripts take many tokens a word.
            limit = 4 * expected_tokens + 40 if self._embedded else 6 * expected_tokens + _REASONING_ALLOWANCE
            optional[provider.limit_field] = min(limit, self.profile.window // 2)

        def post(sent: Messages, fields: dict[str, Any], **attempts: int) -> str:
            body = {**self._options.request_fields, "model": endpoint.address.model, "messages": sent}
            read = partial(self._read, sent, usage)
            return endpoint.post("/chat/completions", body, fields, read, stop, **attempts)

        try:
            return post(messages, optional)
        except ExhaustedError as error:
            # If the service answers a trivial request, the fault lies with this one, and the job goes on.
            post(_PROBE, {name: value for name, value in optional.items() if name != "grammar"}, attempts=1)
            raise UnusableError(str(error)) from error

    def _read(self, messages: Messages, usage: Usage, reply: dict[str, Any]) -> str:
        choice = _part(reply, "choices", 0)
        if not isinstance(choice, dict):
            raise TransientError("the reply has no choices")
        text, finish = _part(choice, "message", "content"), choice.get("finish_reason")
        if isinstance(text, list):
            text = "".join(str(_part(piece, "text") or "") for piece in text)
        text = text if isinstance(text, str) else ""
        prompt = "\n".join(message["content"] for message in messages)
        read = _count(reply, "prompt_tokens")
        reasoned = _count(reply, "completion_tokens_details", "reasoning_tokens")
        cached = _count(reply, "prompt_tokens_details", "cached_tokens") or _count(
            reply, "prompt_cache_hit_tokens"
        )
        with self._lock:
            usage.requests += 1
            usage.prompt_tokens += read or tokens.estimate(prompt)
            usage.output_tokens += _count(reply, "completion_tokens") or tokens.estimate(text)
            usage.cached_tokens += cached
            usage.reasoning_tokens += reasoned
        if finish == "length":
            # Reasoning counts against the limit, so a model that reasons gets none.
            self._reasons |= not self._embedded and (bool(reasoned) or not text.strip() or "<think>" in text)
            raise UnusableError("the reply was cut off")
        if finish == "content_filter" or _part(choice, "message", "refusal"):
            raise UnusableError("the service's content filter refused it")
        if str(finish or "").lower() not in _FINISHED:
            raise TransientError(f"the reply ended with '{finish}'")
        if read and read + cached < tokens.at_least(prompt):
            raise TooLongError("the server cut the prompt; see --context-window")
        return text


def _part(value: Any, *path: str | int) -> Any:
    for step in path:
        try:
            value = value[step]
        except (LookupError, TypeError):
            return None
    return value


def _count(reply: dict[str, Any], *path: str) -> int:
    value = _part(reply, "usage", *path)
    return value if isinstance(value, int) else 0
