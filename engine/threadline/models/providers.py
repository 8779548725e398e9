"""Where a model's name leads, with which key, and what that model can take."""

from __future__ import annotations

import ipaddress
import os
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any
from urllib.parse import urlsplit

from threadline.models import ollama
from threadline.options import Options
from threadline_formats.errors import ThreadlineError

EMBEDDED = "local"
# How long a server has to say whether it relays a model: for a sentence, and for local-only.
_BRIEF_S, _PATIENT_S = 1.5, 15


@dataclass(frozen=True)
class Profile:
    slots: int = 16
    window: int = 16_384
    """Tokens that a request and its reply may take together."""
    passage_lines: int = 40
    lines_with_examples: int = 5
    """The size of a passage whose lines bring examples, which a longer one would bury."""
    timeout_s: float = 180
    # For --dry-run: a typical request's delay, and reading and writing speeds in tokens a second.
    delay_s: float = 0.5
    reads: float = 5000
    writes: float = 60
    limits_replies: bool = True
    """The service ends an endless reply by itself. A server of one's own may go on for an hour."""

    @property
    def passage_tokens(self) -> int:
        return min(800, self.window // 6)


@dataclass(frozen=True)
class Provider:
    url: str
    key_variable: str = ""
    profile: Profile = Profile()
    fields: Mapping[str, Any] = field(default_factory=dict)
    limit_field: str = "max_tokens"


@dataclass(frozen=True)
class Address:
    model: str
    provider: Provider
    key: str = field(default="", repr=False)

    @property
    def host(self) -> str:
        return urlsplit(self.provider.url).netloc.rpartition("@")[2]

    @property
    def is_loopback(self) -> bool:
        host = urlsplit(self.provider.url).hostname or ""
        try:
            number = ipaddress.ip_address(host)
        except ValueError:
            return host.rstrip(".").rpartition(".")[2] == "localhost"
        # Servers print 0.0.0.0 as their address, and people paste it.
        return number.is_loopback or number.is_unspecified

    @cached_property
    def is_local(self) -> bool:
        """Whether the server is on this machine, and is not known to relay the model."""
        return self.is_loopback and not (self.model and self._is_relayed(_BRIEF_S))

    def require_local(self) -> None:
        """Raises unless text stays on this machine. A server that does not answer gets no text either."""
        is_remote = not self.is_loopback or self._is_relayed(_PATIENT_S)
        if is_remote is None:
            raise ThreadlineError(
                f"local-only is set, and {self.host} does not say whether {self.model} runs on this machine."
                " Check the address, and that the server runs"
            )
        if is_remote:
            relay = ", which passes it on to another machine" if self.is_loopback else ""
            raise ThreadlineError(
                f"local-only is set, so no text may go to {self.model} at {self.host}{relay}"
            )

    def _is_relayed(self, timeout_s: float) -> bool | None:
        return ollama.is_relayed(self.provider.url, self.model, self.key, timeout_s)

    @property
    def destination(self) -> str:
        where = "a server on this machine" if self.is_local else "outside this machine"
        return f"Text goes to {self.model} at {self.host}, {where}."


_HOSTED = Profile(slots=30, window=64_000)
_ON_THIS_MACHINE = Profile(
    slots=4, lines_with_examples=1, window=8192, timeout_s=600, reads=300, writes=20, limits_replies=False
)
EMBEDDED_PROFILE = Profile(
    slots=4, window=4096, passage_lines=16, lines_with_examples=1, timeout_s=900, delay_s=0, reads=9, writes=6
)
PROVIDERS = {
    "openai": Provider(
        "https://api.openai.com/v1",
        "OPENAI_API_KEY",
        _HOSTED,
        {"store": False, "reasoning_effort": "none"},
        "max_completion_tokens",
    ),
    "anthropic": Provider("https://api.anthropic.com/v1", "ANTHROPIC_API_KEY", replace(_HOSTED, slots=16)),
    "deepseek": Provider(
        "https://api.deepseek.com/v1", "DEEPSEEK_API_KEY", _HOSTED, {"thinking": {"type": "disabled"}}
    ),
    "gemini": Provider(
        "https://generativelanguage.googleapis.com/v1beta/openai",
        "GEMINI_API_KEY",
        replace(_HOSTED, slots=16),
    ),
    "openrouter": Provider(
        "https://openrouter.ai/api/v1",
        "OPENROUTER_API_KEY",
        replace(_HOSTED, window=16_384),
        {"plugins": [{"id": "context-compression", "enabled": False}]},
    ),
    # Ollama serves one request at a time, and cuts a prompt past its default window without a word.
    "ollama": Provider(
        "http://127.0.0.1:11434/v1",
        profile=replace(_ON_THIS_MACHINE, slots=1, window=4096, passage_lines=8, timeout_s=900),
        fields={"reasoning_effort": "none"},
    ),
}


def provider_of(model: str | None) -> str | None:
    """Returns the name's prefix, or None for a bare name, which may hold a colon too, as Ollama's do."""
    prefix = (model or "").partition(":")[0]
    return prefix if prefix == EMBEDDED or prefix in PROVIDERS else None


def is_embedded(options: Options) -> bool:
    return provider_of(options.model) == EMBEDDED or not (options.model or options.base_url)


def address(name: str | None, url: str | None, key: str | None, local_only: bool) -> Address:
    """Returns where a model or an embedder is. A provider's key variable is read only for its own URL."""
    prefix, _, model = (name or "").partition(":")
    provider = PROVIDERS.get(prefix) if model else None
    if url:
        _require_url(url)
        if not name:
            raise ThreadlineError("--base-url needs --model, with the name that the server knows it by")
        base = provider or Provider(url)
        found = Address(model if provider else name, replace(base, url=url, key_variable=""), key or "")
        if not provider and found.is_loopback:
            found = replace(found, provider=replace(found.provider, profile=_ON_THIS_MACHINE))
    elif provider:
        found = Address(model, provider, os.environ.get(provider.key_variable, "").strip())
    else:
        known = ", ".join(f"{prefix}:" for prefix in (*PROVIDERS, EMBEDDED))
        raise ThreadlineError(
            f"Where is the model '{name}'? Start its name with one of {known} or add --base-url"
        )
    if not (found.key.isascii() and found.key.isprintable()):
        raise ThreadlineError("The API key holds characters that no key has. Copy it again")
    if local_only:
        found.require_local()
    return found


def _require_url(url: str) -> None:
    try:
        parts = urlsplit(url)
        is_valid = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        is_valid = False
    if not is_valid:
        raise ThreadlineError(f"'{url}' is not a server's address, such as http://localhost:8000/v1")


def adjusted(profile: Profile, options: Options) -> Profile:
    """Returns the profile with what the options override."""
    return replace(
        profile,
        slots=options.concurrency or profile.slots,
        window=options.context_window or profile.window,
        passage_lines=1 if options.paper else options.passage_size or profile.passage_lines,
        timeout_s=options.timeout or profile.timeout_s,
    )
