"""SRT, WebVTT, ASS/SSA, TTML and SBV, edited in place."""

from threadline_formats.subtitles.adapter import Subtitles, read

__all__ = ["Subtitles", "read"]
