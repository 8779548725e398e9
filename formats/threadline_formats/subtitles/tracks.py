"""Opens a subtitle file as the format that it really is."""

from __future__ import annotations

import re
from pathlib import Path

from threadline_formats.document import ReadOptions
from threadline_formats.errors import FormatError
from threadline_formats.files import decode, read_bytes
from threadline_formats.subtitles.ass import parse_ass
from threadline_formats.subtitles.blocks import parse_sbv, parse_srt, parse_vtt
from threadline_formats.subtitles.cues import Track
from threadline_formats.subtitles.textfile import BrokenTimingError, Encoding, TextTrack
from threadline_formats.subtitles.ttml import TtmlTrack

FORMATS = {
    ".srt": "SRT",
    ".vtt": "WebVTT",
    ".ass": "ASS",
    ".ssa": "SSA",
    ".sbv": "SBV",
    ".ttml": "TTML",
    ".dfxp": "TTML",
}
_PARSERS = {"SRT": parse_srt, "WebVTT": parse_vtt, "ASS": parse_ass, "SSA": parse_ass, "SBV": parse_sbv}
_OPENINGS = {
    "WebVTT": re.compile(r"\s*WEBVTT"),
    "ASS": re.compile(r"\s*\[Script Info\]", re.IGNORECASE),
    "TTML": re.compile(r"\s*<(?:\?xml|(?:\w+:)?tt\b)"),
    "SRT": re.compile(r"\s*\d+\s+\d+:\d+:\d+,\d+ *-->"),
    "SBV": re.compile(r"\s*\d+:\d+:\d+\.\d+,\d+:"),
}


def open_track(path: Path, options: ReadOptions) -> Track:
    data, named = read_bytes(path), FORMATS[path.suffix.lower()]
    if named == "TTML":
        return TtmlTrack(data, path.name)
    text, codec = decode(data, path.name, options.encoding)
    text = text.removeprefix("\ufeff")
    if not text.strip():
        raise FormatError(f"{path.name}: the file is empty")
    declared = next((name for name, opening in _OPENINGS.items() if opening.match(text)), None)
    found = declared if declared and _PARSERS.get(declared) is not _PARSERS[named] else named
    track: Track
    if found == "TTML":
        track = TtmlTrack(data, path.name)
    else:
        try:
            track = TextTrack(path, found, text, Encoding.of(data, text, codec), _PARSERS[found](text))
        except BrokenTimingError as error:
            raise FormatError(f"{path.name}, {error}") from error
    if not track.cues and not declared:
        raise FormatError(f"{path.name}: no {named} cue was found, so this is not what its extension says")
    if found != named:
        track.warnings.append(f"{path.name}: this is {found}, not {named}, and is read as {found}")
    return track
