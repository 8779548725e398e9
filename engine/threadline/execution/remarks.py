"""What the model is told about single lines: what each is, and what limits it."""

from __future__ import annotations

import re
from collections.abc import Iterator

from threadline.checks.checks import reading_speed
from threadline.segments.nodes import Node
from threadline_formats.text.segment import Kind, Role

_LONGEST = 500
_KINDS = {
    Kind.HEADING: "Heading",
    Kind.ITEM: "Step or list item",
    Kind.CELL: "Table cell",
    Kind.CONTROL: "Button, menu or label",
}
_ACCELERATOR = re.compile(r"(?<![&_~])[&_~](?=[^\W_])(?!\w+;)")
# A cue whose source takes less than this share of its characters will fit in any language.
_TIGHT_SHARE = 0.75


def remarks(node: Node, target_language: str) -> Iterator[str]:
    segment = node.segment
    if segment.kind is Kind.CELL and segment.caption:
        yield f"Table cell under “{segment.caption[:80]}”."
    elif segment.kind in _KINDS:
        yield f"{_KINDS[segment.kind]}."
    if segment.caption and segment.kind is not Kind.CELL:
        yield f"Key: {segment.caption[:80]}"
    if segment.kind is Kind.CONTROL and len(marks := _ACCELERATOR.findall(node.text)) == 1:
        yield f"{marks[0]} marks the shortcut letter; put one before a letter of the translation."
    yield from (note[:_LONGEST] for note in segment.notes)
    if limit := segment.max_length or _cue_budget(node, target_language):
        yield f"At most {limit} characters."
    yield from _placeholders(node)


def _cue_budget(node: Node, target_language: str) -> int:
    """Returns the characters that can be read while a cue is shown; 0 if there is room to spare."""
    budget = round((node.segment.seconds or 0) * reading_speed(target_language))
    return budget if len(node.text) > _TIGHT_SHARE * budget else 0


def _placeholders(node: Node) -> Iterator[str]:
    named = {tag: code for code, tag in node.tags.items() if code.kind == "placeholder" and code.text}
    if named:
        yield ", ".join(f"{tag} is {code.text}" for tag, code in named.items())[:_LONGEST]
    fixed = [tag for tag, code in named.items() if code.fixed and code.role is Role.SINGLE]
    if len(fixed) > 1:
        yield f"Word it so that {' comes before '.join(fixed)}."
