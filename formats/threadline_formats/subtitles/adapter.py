"""A subtitle file as a document: each cue that shows text is a segment."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from pathlib import Path

from threadline_formats.document import FLAG_AUTHOR, NOTE_AUTHOR, Document, ReadOptions
from threadline_formats.subtitles import continuation, lines, wrapping
from threadline_formats.subtitles.coding import CodedCue, encode
from threadline_formats.subtitles.cues import Cue, shown
from threadline_formats.subtitles.tracks import open_track
from threadline_formats.text.segment import Kind, Segment, Translation, codes, plain

_SELF_WRAPPING = ("ASS", "SSA")


class Subtitles(Document):
    def __init__(self, path: Path, options: ReadOptions) -> None:
        self._track = track = open_track(path, options)
        self._coded: list[tuple[int, CodedCue]] = []
        line_before = ""
        for position, cue in enumerate(track.cues):
            if (coded := encode(cue.tokens, line_before)).source:
                self._coded.append((position, coded))
                line_before = lines.squeezed(shown(cue.tokens).strip().rpartition("\n")[2]).strip()
        cues = [track.cues[position] for position, _ in self._coded]
        self.source_language = track.language
        self.warnings = track.warnings
        self.times = [(cue.start, cue.end) for cue in cues]
        run_ons = continuation.run_ons([plain(coded.source) for _, coded in self._coded], self.times)
        self.segments = [
            Segment(
                coded.source,
                label=cue.label,
                kind=Kind.CUE,
                starts_section=starts_scene,
                continues=continues,
                notes=(*_speaker(cue), *cue.comments),
                seconds=round(cue.end - cue.start, 3) if cue.end > cue.start else None,
            )
            for (_, coded), cue, starts_scene, continues in zip(
                self._coded, cues, continuation.scene_starts(self.times), run_ons, strict=True
            )
        ]
        timed = [s.label for s in self.segments if any(code.kind == "timing" for code in codes(s.source))]
        if timed:
            track.warnings.append(
                f"{path.name}: words or syllables have their own times, first in cue {timed[0]}."
                " The times are kept in order, but will not match the translated words"
            )

    def shared_notes(self, position: int) -> Sequence[str]:
        """Returns who speaks. The file's comments are not passed on."""
        return _speaker(self._track.cues[self._coded[position][0]])

    def remove_notes(self) -> int:
        return self._track.remove_notes()

    def write(self, output: Path, translations: Mapping[int, Translation], language: str | None) -> None:
        for number, translation in translations.items():
            position, coded = self._coded[number]
            cue = self._track.cues[position]
            words = lines.with_dashes_at_line_starts(coded.tokens(translation.target), cue.tokens)
            words = wrapping.wrap(words, self._most_lines(cue), language)
            self._track.replace(position, [*coded.lead, *words, *coded.trail], _notes(translation))
        self._track.save(output, language)

    def _most_lines(self, cue: Cue) -> int:
        """How many lines a cue may have: at least two, unless it leaves wrapping to the player."""
        had = shown(cue.tokens).strip().split("\n")
        is_paragraph = wrapping.width(lines.squeezed(had[0])) > 2 * wrapping.LINE_WIDTH
        return len(had) if is_paragraph or self._track.format in _SELF_WRAPPING else max(2, len(had))


def _speaker(cue: Cue) -> list[str]:
    return [f"Speaker: {cue.speaker}"] if cue.speaker else []


def _notes(translation: Translation) -> list[str]:
    notes = [f"{NOTE_AUTHOR}: {translation.note}"] if translation.note and translation.opens_passage else []
    notes += [f"{FLAG_AUTHOR}: {flag}" for flag in translation.flags]
    return [lines.squeezed(note) for note in notes]
