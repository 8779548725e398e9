"""A cue as every subtitle format reads it, and the file that holds the cues."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from threadline_formats.document import FLAG_AUTHOR, NOTE_AUTHOR
from threadline_formats.text.segment import Role
from threadline_formats.xmlfile import Element

OUR_NOTE = f"(?:{NOTE_AUTHOR}|{FLAG_AUTHOR}): "
"""A pattern for how each of our notes begins."""


@dataclass(frozen=True, slots=True)
class CueMarkup:
    """Anything in a cue that is not its words."""

    raw: str
    """As the file spells it. Opening tags that are spelled alike look alike."""
    role: Role = Role.SINGLE
    kind: str = ""
    text: str = ""
    """What it reads as."""
    name: str = ""
    """What the two ends of a pair share."""
    node: Element | None = None


BREAK = CueMarkup("\n", kind="break", text="\n")

CueToken = str | CueMarkup


@dataclass(frozen=True, slots=True)
class Cue:
    label: str
    start: float
    end: float
    """Equals `start` when the file does not say."""
    tokens: tuple[CueToken, ...]
    speaker: str = ""
    comments: tuple[str, ...] = ()


class Track(Protocol):
    """A subtitle file. Cues are addressed by their position in `cues`, empty ones included."""

    format: str
    language: str | None
    warnings: list[str]

    @property
    def cues(self) -> Sequence[Cue]: ...

    @property
    def extras(self) -> Sequence[str]:
        """Names of what the file holds outside its cues' text and times."""

    def replace(self, position: int, tokens: Sequence[CueToken], notes: Sequence[str]) -> None:
        """Replaces a cue's words, and our earlier notes on it. Each note is one line."""

    def remove_notes(self) -> int: ...

    def save(self, output: Path, language: str | None) -> None: ...


def shown(tokens: Iterable[CueToken]) -> str:
    return "".join([token if isinstance(token, str) else token.text for token in tokens])
