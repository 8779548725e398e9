"""Moves work between formats, on top of the adapters."""

from threadline_formats.convert.request import Conversion, Report
from threadline_formats.convert.routes import convert

__all__ = ["Conversion", "Report", "convert"]
