"""What a job reports while it works. Every interface listens to the same events."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass


@dataclass(frozen=True)
class Progress:
    """How many of the lines that are due have been translated."""

    done: int
    total: int


@dataclass(frozen=True)
class Notice:
    """One line for the user. Its class says what it is about; its wording may change."""

    message: str


class Destination(Notice):
    """Says where text is about to go."""


class Preparing(Notice):
    """Announces slow work before translation: indexing, downloading or converting."""


class RuntimeInUse(Notice):
    """Says which build of llama.cpp runs the embedded model, and on which hardware."""


class Waiting(Notice):
    """Says that the service is silent, failing or limiting the rate."""


class Caution(Notice):
    """Says that an input was left out, or read in a way that the user may not expect."""


Event = Progress | Notice
Listener = Callable[[Event], None]


def ignore(event: Event) -> None:
    """Listens to nothing."""
