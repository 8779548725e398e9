"""Moves work between formats, on top of the adapters."""

from threadline_formats.convert.draft import as_bilingual
from threadline_formats.convert.request import Report, Request
from threadline_formats.convert.routes import convert

__all__ = ["Report", "Request", "as_bilingual", "convert"]
