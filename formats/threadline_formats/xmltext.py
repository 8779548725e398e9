"""XML spelled as text, for output that is written piece by piece."""

from __future__ import annotations

from collections.abc import Mapping
from xml.sax.saxutils import escape, quoteattr

from threadline_formats.xmlfile import legal_text

Attributes = Mapping[str, str | None]


def text(value: str) -> str:
    return escape(legal_text(value), {"\r": "&#13;"})


def tag(name: str, attributes: Attributes, inside: str) -> str:
    """Spells a whole element. Empty attributes are left out."""
    listed = "".join([f" {key}={quoteattr(legal_text(value))}" for key, value in attributes.items() if value])
    return f"<{name}{listed}>{inside}</{name}>" if inside else f"<{name}{listed}/>"
