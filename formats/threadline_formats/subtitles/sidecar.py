"""Notes in a file beside subtitles whose format has no comments."""

from __future__ import annotations

import os
import re
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from threadline_formats.errors import FormatError
from threadline_formats.files import read_bytes
from threadline_formats.staging import atomic_write, remove_file
from threadline_formats.subtitles.clock import clock
from threadline_formats.subtitles.cues import OUR_NOTE, Cue

# Bytes, so that a person's lines are kept in whichever encoding their editor used.
_OUR_LINE = re.compile(rf"(?:\xef\xbb\xbf)?([\d:.]+  cue \S+  ){OUR_NOTE}".encode())


def notes_path(subtitles: Path) -> Path:
    return subtitles.with_name(f"{subtitles.name}.notes.txt")


def has_notes(subtitles: Path) -> bool:
    return os.path.isfile(notes_path(subtitles))  # noqa: PTH113 (Path.is_file raises for an overlong name)


def _lines(subtitles: Path) -> list[bytes]:
    return read_bytes(notes_path(subtitles)).splitlines() if has_notes(subtitles) else []


class Sidecar:
    def __init__(self, subtitles: Path) -> None:
        self._notes: dict[bytes, list[bytes]] = defaultdict(list)
        for line in _lines(subtitles):
            if ours := _OUR_LINE.match(line):
                self._notes[ours[1]].append(line[ours.start(1) :])

    def replace(self, cue: Cue, notes: Sequence[str]) -> None:
        place = f"{clock(cue.start)}  cue {cue.label}  ".encode()
        self._notes[place] = [place + note.encode() for note in notes]

    def clear(self) -> int:
        count = sum(map(len, self._notes.values()))
        self._notes.clear()
        return count

    def save(self, subtitles: Path) -> list[str]:
        """Writes the notes, keeping lines that a person added. Returns a warning if that fails."""
        path = notes_path(subtitles)
        try:
            lines = [line for line in _lines(subtitles) if not _OUR_LINE.match(line)]
            lines += [line for place in sorted(self._notes) for line in self._notes[place]]
            if lines:
                with atomic_write(path) as file:
                    file.write(b"\n".join(lines) + b"\n")
            elif has_notes(subtitles):
                remove_file(path)
        except FormatError as error:
            return [f"the notes on {subtitles.name} were not saved: {error}"]
        return []
