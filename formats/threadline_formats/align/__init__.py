"""Pairs the sentences of a document with those of its translation."""

from threadline_formats.align.to_tmx import align_to_tmx

__all__ = ["align_to_tmx"]
