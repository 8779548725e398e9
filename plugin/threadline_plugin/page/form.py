"""What the page lets a user choose, and the options that come of it."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

from threadline.interface import providers
from threadline.options import EVERY_LANGUAGE, Options
from threadline_formats.document import SUFFIXES
from threadline_formats.errors import ThreadlineError
from threadline_formats.glossary import GLOSSARY_SUFFIXES
from threadline_formats.text import languages
from threadline_formats.tmx.memories import MEMORY_SUFFIXES
from threadline_plugin.page.schema import SERVERS_OWN, Choices

ACCEPTED = {"document": tuple(SUFFIXES), "memory": MEMORY_SUFFIXES, "glossary": GLOSSARY_SUFFIXES}

_TITLES = {"openai": "OpenAI", "deepseek": "DeepSeek", "openrouter": "OpenRouter"}
# Only suggestions: any known name or code can be typed.
_LANGUAGES = (
    "af ar bg bn ca cs cy da de de-AT de-CH el en en-GB en-US es es-419 es-MX et eu fa fi fil fr fr-CA ga gl"
    " he hi hr hu id is it ja ko lt lv ms mt nb nl nl-BE pl pt-BR pt-PT ro ru sk sl sq sr sv sw ta th tr uk"
    " ur vi zh-Hans zh-Hant"
)
# Set for the server's own model, these would be wrong for another, or would send text to a second place.
_OF_THE_MODEL = (
    *("base_url", "api_key", "embedder", "embedder_url", "concurrency", "passage_size", "context_window"),
    *("timeout", "request_fields", "price"),
)


def offer(server: Options) -> dict[str, Any]:
    return {
        "providers": _providers(server),
        "local_only": server.local_only,
        "languages": {languages.name(code): code for code in _LANGUAGES.split()},
        "source": server.source_language or "",
        "target": next(iter(server.target_languages), ""),
        "accepted": ACCEPTED,
        "keep_days": server.keep_days,
    }


def _providers(server: Options) -> list[dict[str, Any]]:
    offered: list[dict[str, Any]] = []
    if server.model:
        offered.append({"id": SERVERS_OWN, "title": f"{server.model} (as set for Threadline)"})
    embedded = providers.EMBEDDED if server.model else SERVERS_OWN
    offered.append({"id": embedded, "title": "Built-in model", "is_local": True})
    for name, provider in providers.PROVIDERS.items():
        is_local = providers.Address("", provider).is_local
        if is_local or not server.local_only:
            title = _TITLES.get(name, name.title())
            offered.append({"id": name, "title": title, "is_local": is_local, "is_named": True})
    return offered


def chosen_options(server: Options, choices: Choices) -> Options:
    options = replace(
        server,
        source_language=_code(choices.source) or None,
        target_languages=tuple(filter(None, [_code(choices.target)])),
        formality={EVERY_LANGUAGE: choices.formality} if choices.formality else server.formality,
        instructions="\n".join(filter(None, [server.instructions, choices.instructions.strip()])),
        previous=None,
        report=None,
        dry_run=False,
    )
    if choices.provider == SERVERS_OWN:
        return options
    if choices.provider == providers.EMBEDDED:
        model = providers.EMBEDDED
    elif choices.provider in providers.PROVIDERS and choices.model.strip():
        model = f"{choices.provider}:{choices.model.strip()}"
    else:
        raise ThreadlineError("Choose a service, and type the model's name as that service spells it")
    return replace(options, model=model, **{name: getattr(Options(), name) for name in _OF_THE_MODEL})


def _code(typed: str) -> str:
    return languages.from_name(typed) or typed.strip()


def _address(options: Options) -> providers.Address:
    return providers.address(options.model, options.base_url, options.api_key, local_only=False)


def recipient(options: Options) -> tuple[str, str] | None:
    """Returns the model and the host that text goes to, or None for the built-in model."""
    if providers.is_embedded(options):
        return None
    address = _address(options)
    return address.model, address.host


def stays_local(options: Options) -> bool:
    return providers.is_embedded(options) or _address(options).is_local


def missing_key(options: Options) -> str:
    """Returns the variable that should hold the model's key, if it does not."""
    if providers.is_embedded(options) or _address(options).key:
        return ""
    return _address(options).provider.key_variable


def with_key(options: Options, key: str) -> Options:
    """Returns the options with a pasted key, which goes only to the chosen provider's own address."""
    if not (variable := missing_key(options)):
        return options
    if not key.strip():
        raise ThreadlineError(f"This model needs a key. Paste one, or set {variable} and restart Threadline")
    return replace(options, base_url=_address(options).provider.url, api_key=key.strip())
