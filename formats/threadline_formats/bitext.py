"""What a new XLIFF is made from, and what an existing one is read into for converting or merging."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from types import MappingProxyType
from typing import NamedTuple

from threadline_formats.text.segment import Code, Content, Kind
from threadline_formats.xliff.units import OwnNote, Stage


class Native(NamedTuple):
    """How a file spells a code."""

    id: str = ""
    data: str = ""
    """The original format's markup."""
    shown: str = ""


Natives = Mapping[Code, Native]
NO_NATIVES: Natives = MappingProxyType({})


class Part(NamedTuple):
    """A segment of a unit, or what lies between two. Each of its codes is written as an inline element."""

    source: Content
    target: Content = ()
    stage: Stage | None = Stage.NEW
    """None for what lies between two segments."""
    percent: int | None = None
    """The value of the match that the target was made from."""


class Remark(NamedTuple):
    text: str
    author: str | None = None


class Group(NamedTuple):
    number: int
    name: str = ""


class Row(NamedTuple):
    """A unit."""

    id: str
    parts: Sequence[Part]
    name: str = ""
    groups: tuple[Group, ...] = ()
    """From the outside in."""
    remarks: Sequence[Remark] = ()
    kind: Kind = Kind.TEXT
    max_length: int | None = None
    keeps_space: bool = True
    source_natives: Natives = NO_NATIVES
    target_natives: Natives = NO_NATIVES
    own_notes: Sequence[OwnNote] = ()

    @property
    def source(self) -> Content:
        return tuple([piece for part in self.parts for piece in part.source])


@dataclass(frozen=True)
class Bitext:
    """One `file` element."""

    original: str
    source_language: str
    target_language: str | None
    rows: Sequence[Row]
    remarks: Sequence[Remark] = ()


def squeezed(text: Content) -> str:
    """The text without codes or white space, which any tool's re-saving leaves the same."""
    return "".join("".join([part for part in text if isinstance(part, str)]).split())
