"""What a memory offers for a segment."""

from __future__ import annotations

from dataclasses import dataclass

from threadline_formats.text.segment import Content


@dataclass(frozen=True)
class Match:
    source: Content
    target: Content
    """Both hold only codes of the segment that was looked up."""
    percent: int
    """100 only for a reviewed unit with the same text and codes."""
    is_exact: bool
    """Safe to reuse without a model. The target then has the segment's own outer whitespace."""
    conflict: bool = False
    """The same memory has other exact matches that differ from this one."""
