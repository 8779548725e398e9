"""A translation memory's unit, for one language pair."""

from __future__ import annotations

from typing import NamedTuple

from threadline_formats.segment import Content


class Unit(NamedTuple):
    source: Content
    target: Content
    """Where a code is one of the source's, it has that code's id. Ids count from 1 in source order."""
    is_reviewed: bool = True
    """False for a machine draft or an automatic alignment: an example, never an exact match."""
    is_other_region: bool = False
    """The target is `fr-CA` where `fr-FR` was asked for: an example too."""
    changed: str = ""
    """As TMX writes dates (20270104T120000Z), so that later sorts higher."""
    before: str = ""
    after: str = ""
    """The neighbouring source segments as plain text, where the memory records them."""
