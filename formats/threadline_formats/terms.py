"""A glossary entry, for one language pair."""

from __future__ import annotations

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Term:
    source: str
    targets: tuple[str, ...] = ()
    """Accepted translations, the preferred one first. A do-not-translate term has its source here."""
    forbidden: tuple[str, ...] = ()
    note: str = ""
