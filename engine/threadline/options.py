"""Everything that a user can choose about a job. The command line and the settings files derive from it."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from pathlib import Path
from types import UnionType
from typing import Any, get_args, get_type_hints

from threadline_formats.errors import ThreadlineError

METHODS = ("graph", "cap", "sentence", "window", "semantic", "random", "bm25", "similar")
EXAMPLES = ("coverage", "matches", "none", "random", "bm25", "similar", "summary")
FORMALITIES = ("formal", "informal")
EVERY_LANGUAGE = "*"


@dataclass(frozen=True)
class Setting:
    """How an option is offered and checked."""

    group: str = ""
    """Its heading in `--help`. Without one, it has no flag."""
    help: str = ""
    metavar: str = ""
    key: str = ""
    """Its name on the command line and in files, if that is not the field's."""
    choices: tuple[str, ...] = ()
    least: float | None = None
    in_project: bool = False
    """A project file may set it. One may come from a client, so it has no say in where text goes."""


def _option(default: Any, *described: Any, **more: Any) -> Any:
    """Returns a field with this default. The other arguments are its `Setting`'s."""
    metadata = {"setting": Setting(*described, **more)}
    if default == {}:
        return field(default_factory=dict, metadata=metadata)
    return field(default=default, metadata=metadata)


@dataclass(frozen=True)
class Options:
    source_language: str | None = _option(
        None, "Languages", "Source language, if the file does not say.", "LANG", key="from", in_project=True
    )
    target_languages: tuple[str, ...] = _option(
        (), "Languages", "Target languages, if the file does not say.", "LANG,...", key="to", in_project=True
    )

    memories: tuple[Path, ...] = _option(
        (), "References", "TMX, .sdltm or a folder; earlier ones win.", "FILE", key="tm", in_project=True
    )
    glossaries: tuple[Path, ...] = _option(
        (), "References", "TBX, MultiTerm XML, CSV, TSV or XLSX.", "FILE", key="glossary", in_project=True
    )
    instructions: str = _option(
        "", "References", "Told to the model with every request.", "TEXT", in_project=True
    )
    formality: Mapping[str, str] = _option(
        {}, "References", "How to address the reader.", "[LANG=]formal|informal", in_project=True
    )
    """By target language, or under `EVERY_LANGUAGE`; so too `style_guides`."""
    style_guides: Mapping[str, Path] = _option(
        {}, "References", "A text file of house rules.", "[LANG=]FILE", key="style-guide", in_project=True
    )

    model: str | None = _option(
        None,
        "Model",
        "openai:, anthropic:, deepseek:, gemini:, openrouter:, ollama: or local:. Default: embedded.",
        "NAME",
    )
    base_url: str | None = _option(
        None, "Model", "Any OpenAI-compatible server; its key is THREADLINE_API_KEY.", "URL"
    )
    api_key: str | None = field(default=None, repr=False)
    concurrency: int | None = _option(None, "Model", "Requests at once.", "N", least=1)
    passage_size: int | None = _option(
        None, "Model", "Most segments in a request.", "N", least=1, in_project=True
    )
    context_window: int | None = _option(
        None, "Model", "What the model holds, reply included.", "TOKENS", least=512
    )
    timeout: float | None = _option(None, "Model", "For one request.", "SECONDS", least=0.1)
    request_fields: Mapping[str, Any] = _option({}, "Model", "Further fields for each request.", "JSON")
    price: tuple[float, float] | None = _option(
        None, "Model", "For a million tokens; shows the cost.", "IN,OUT"
    )
    local_only: bool = _option(
        False, "Model", "Refuse any model that is not on this machine.", in_project=True
    )

    method: str = _option(
        "graph", "Method", "How context is chosen. Default: graph.", choices=METHODS, in_project=True
    )
    examples: str | None = _option(
        None,
        "Method",
        "How examples are chosen. Default: the method's own.",
        choices=EXAMPLES,
        in_project=True,
    )
    paper: bool = _option(
        False, "Method", "As published: a segment a request, no term sheet.", in_project=True
    )

    paths: int = _option(
        1, "Method details", "Translate with K walks and keep the most central.", "K", least=1
    )
    seed: int = _option(0, "Method details", "For the walks.", "N", in_project=True)
    context_size: int = _option(
        4, "Method details", "Segments in a path or window. Default: 4.", "N", least=1
    )
    weights: tuple[float, float, float] = _option(
        (0.2, 0.3, 0.5), "Method details", "Of the graph's edges. Default: 0.2,0.3,0.5.", "SEM,ADJ,KEY"
    )
    bias: float = _option(2.0, "Method details", "Of the walk towards depth. Default: 2.", "X", least=0)
    embedder: str | None = _option(
        None, "Method details", "characters, openai:NAME or a sentence-transformers model.", "NAME"
    )
    embedder_url: str | None = _option(None, "Method details", "A compatible server for the embedder.", "URL")
    cap_context: str = _option(
        "attention", "Method details", "CAP's context.", choices=("attention", "fixed")
    )
    cap_pooling: str = _option("max", "Method details", "Over a sentence's tokens.", choices=("max", "mean"))
    attention_model: str | None = _option(None, "Method details", "CAP's local model.", "NAME")

    encoding: str | None = _option(
        None, "Reading", "Of a subtitle file, if detection is wrong.", "NAME", in_project=True
    )
    comments: bool = _option(False, "Reading", "Include reviewers' comments in a DOCX.")
    hidden: bool = _option(False, "Reading", "Include hidden text in a DOCX.")

    previous: Path | None = _option(None, "Job", "The reviewed XLIFF of an earlier version.", "FILE")  # noqa: RUF009
    retranslate: bool = _option(False, "Job", "Redo everything that is not locked or approved.")
    notes: str = _option(
        "all",
        "Job",
        "What to note in the output. Default: all.",
        choices=("all", "flags", "none"),
        in_project=True,
    )
    report: Path | None = _option(None, "Job", "Also write a page for review.", "FILE.html")  # noqa: RUF009
    report_matches: bool = _option(
        False, "Job", "Quote the memory in the report: matches, examples and terms."
    )
    xliff_version: str = _option(
        "1.2", "Job", "For a draft written as XLIFF. Default: 1.2.", choices=("1.2", "2.1"), in_project=True
    )
    dry_run: bool = _option(False, "Job", "Count and estimate; send nothing.")
    force: bool = _option(False, "Job", "Replace the output, whatever it holds.")

    keep_days: float = _option(30, least=0)
    """How long the journal holds an unused entry."""

    def __post_init__(self) -> None:
        for name, setting in SETTINGS.items():
            value = getattr(self, name)
            if value is None:
                continue
            if setting.choices and value not in setting.choices:
                raise ThreadlineError(f"{flag(name)} must be one of {', '.join(setting.choices)}")
            if setting.least is not None and not value >= setting.least:
                raise ThreadlineError(f"{flag(name)} must be at least {setting.least}")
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


SETTINGS: dict[str, Setting] = {
    each.name: each.metadata.get("setting", Setting()) for each in fields(Options)
}
# Each option's type, without the None that means "not given".
TYPES: dict[str, Any] = {
    name: get_args(hint)[0] if isinstance(hint, UnionType) else hint
    for name, hint in get_type_hints(Options).items()
}


def flag(name: str) -> str:
    """Returns the command line's name for a field of `Options`."""
    return "--" + (SETTINGS[name].key or name.replace("_", "-"))
