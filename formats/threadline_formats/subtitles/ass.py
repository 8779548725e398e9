"""ASS and SSA."""

from __future__ import annotations

import re

from threadline_formats.document import NOTE_AUTHOR
from threadline_formats.subtitles import syntax
from threadline_formats.subtitles.clock import CLOCK, parse_clock
from threadline_formats.subtitles.cues import OUR_NOTE, Cue
from threadline_formats.subtitles.textfile import (
    BrokenTimingError,
    CueLocation,
    Line,
    ParsedText,
    split_lines,
)

_USUAL_COLUMNS = ["layer", "start", "end", "style", "name", "marginl", "marginr", "marginv", "effect", "text"]
_ENTRY = re.compile(r"\s*(Format|Dialogue|Comment|Style|fontname|filename)\s*:\s*(.*)", re.IGNORECASE)
_EXTRAS = {"style": "styles", "fontname": "attached fonts", "filename": "attached pictures"}


def parse_ass(text: str) -> ParsedText:
    layout = ParsedText(syntax.ASS)
    columns = _USUAL_COLUMNS
    for number, line in enumerate(split_lines(text), 1):
        if not (entry := _ENTRY.fullmatch(line.text)):
            continue
        keyword = entry[1].lower()
        values = entry[2].split(",", len(columns) - 1)
        is_whole = len(values) == len(columns)
        if keyword == "format":
            named = [name.strip().lower().replace("actor", "name") for name in entry[2].split(",")]
            columns = named if named[-1] == "text" else columns
        elif (
            keyword == "dialogue" and dict(zip(columns, values, strict=False)).get("start", "").count(":") > 3
        ):
            raise BrokenTimingError(number)  # the comma is missing, so every later column would shift
        elif keyword == "dialogue" and is_whole:
            layout.slots.append(_slot(line, columns, values, len(layout.slots) + 1))
        elif keyword == "dialogue":
            layout.warnings.append(f"line {number} has too few commas for a cue, and is left as it is")
        elif keyword == "comment" and is_whole and re.match(OUR_NOTE, values[-1]):
            layout.our_notes.setdefault(len(layout.slots), []).append((line.start, line.after))
        else:
            layout.extras.append(_EXTRAS.get(keyword, "comments"))
    return layout


def _slot(line: Line, columns: list[str], values: list[str], number: int) -> CueLocation:
    event = dict(zip(columns, values, strict=True))
    times = [re.search(CLOCK, event.get(column, "")) for column in ("start", "end")]
    start, end = (parse_clock(time[0]) if time else 0.0 for time in times)
    tokens = syntax.tokenize(values[-1], syntax.ASS)
    cue = Cue(str(number), start, end, tokens, event.get("name", "").strip())
    # A comment with an effect can be a karaoke template, which editors run.
    changed = {"name": NOTE_AUTHOR, "effect": "", "text": ""}
    comment = ",".join(changed.get(column, value) for column, value in zip(columns, values, strict=True))
    around_note = (f"Comment: {comment}", line.ending or "\n")
    return CueLocation(cue, (line.end - len(values[-1]), line.end), "\\N", line.start, "", around_note)
