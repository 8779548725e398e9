"""Everything that a user can choose about a job."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from threadline_formats.errors import ThreadlineError

METHODS = ("graph", "cap", "sentence", "window", "semantic", "random", "bm25", "similar")
EXAMPLES = ("coverage", "matches", "none", "random", "bm25", "similar", "summary")
CHOICES = {
    "method": METHODS,
    "examples": EXAMPLES,
    "notes": ("all", "flags", "none"),
    "cap_context": ("attention", "fixed"),
    "cap_pooling": ("max", "mean"),
}
FORMALITIES = ("formal", "informal")
EVERY_LANGUAGE = "*"
_AT_LEAST = {
    "paths": 1,
    "context_size": 1,
    "concurrency": 1,
    "passage_size": 1,
    "context_window": 512,
    "timeout": 0.1,
    "bias": 0,
    "keep_days": 0,
}


@dataclass(frozen=True)
class Options:
    source_language: str | None = None
    target_languages: tuple[str, ...] = ()
    memories: tuple[Path, ...] = ()
    glossaries: tuple[Path, ...] = ()
    previous: Path | None = None
    """A reviewed translation of an earlier version."""
    instructions: str = ""
    formality: Mapping[str, str] = field(default_factory=dict)
    """By target language, or under `EVERY_LANGUAGE`; so too `style_guides`."""
    style_guides: Mapping[str, Path] = field(default_factory=dict)

    method: str = "graph"
    examples: str | None = None
    """How examples are chosen from the memory; None leaves that to the method."""
    paper: bool = False
    paths: int = 1
    seed: int = 0
    context_size: int = 4
    """Segments in a path, a window or CAP's context."""
    weights: tuple[float, float, float] = (0.2, 0.3, 0.5)
    """Of semantic, adjacent and keyword edges."""
    bias: float = 2.0
    cap_context: str = "attention"
    cap_pooling: str = "max"
    attention_model: str | None = None

    model: str | None = None
    base_url: str | None = None
    api_key: str | None = field(default=None, repr=False)
    embedder: str | None = None
    embedder_url: str | None = None
    concurrency: int | None = None
    passage_size: int | None = None
    context_window: int | None = None
    timeout: float | None = None
    request_fields: Mapping[str, Any] = field(default_factory=dict)
    price: tuple[float, float] | None = None
    """For a million tokens in, and out."""
    local_only: bool = False

    retranslate: bool = False
    notes: str = "all"
    report: Path | None = None
    dry_run: bool = False
    force: bool = False
    encoding: str | None = None
    comments: bool = False
    hidden: bool = False
    xliff_version: str = "1.2"
    keep_days: float = 30
    """How long the journal holds an unused entry."""

    def __post_init__(self) -> None:
        for name, allowed in CHOICES.items():
            if getattr(self, name) not in (None, *allowed):
                raise ThreadlineError(f"{_flag(name)} must be one of {', '.join(allowed)}")
        for name, least in _AT_LEAST.items():
            if getattr(self, name) is not None and not getattr(self, name) >= least:
                raise ThreadlineError(f"{_flag(name)} must be at least {least}")
        if not set(self.formality.values()) <= set(FORMALITIES):
            raise ThreadlineError("--formality must be formal or informal, as in de=formal")
        if len(self.weights) != 3 or not min(self.weights) >= 0:
            raise ThreadlineError("--weights takes three numbers, none negative, as in 0.2,0.3,0.5")
        if self.price and (len(self.price) != 2 or not min(self.price) >= 0):
            raise ThreadlineError("--price takes the cost of a million tokens in and out, as in 0.4,1.6")
        if self.paths > 1 and self.method != "graph":
            raise ThreadlineError("--paths needs --method graph")

        from threadline_formats.text import languages  # not at the top, where it would slow down --help

        for code in {*self.formality, *self.style_guides} - {EVERY_LANGUAGE}:
            languages.typed(code)
        targets = dict.fromkeys(map(languages.typed, self.target_languages))
        object.__setattr__(self, "target_languages", tuple(targets))
        if self.source_language:
            object.__setattr__(self, "source_language", languages.typed(self.source_language))


def _flag(name: str) -> str:
    return "--" + name.replace("_", "-")
