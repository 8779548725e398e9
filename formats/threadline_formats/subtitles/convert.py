"""Converts between subtitle formats. Every cue and all of its text arrive; what does not is named."""

from __future__ import annotations

import re
import warnings
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import groupby
from pathlib import Path
from typing import NamedTuple
from xml.sax.saxutils import escape, quoteattr

import pysubs2

from threadline_formats.document import ReadOptions
from threadline_formats.errors import FormatError
from threadline_formats.files import atomic_write
from threadline_formats.subtitles import lines, syntax
from threadline_formats.subtitles.clock import clock
from threadline_formats.subtitles.cues import BREAK, Cue, CueMarkup, CueToken, shown
from threadline_formats.subtitles.textfile import TextTrack
from threadline_formats.subtitles.tracks import FORMATS, open_track
from threadline_formats.subtitles.ttml import LOOKS
from threadline_formats.text.segment import Role

UNTIMED_SECONDS = 5
_SUBSTATION = ("ASS", "SSA")
_SUBSTATION_LIMIT_SECONDS = 10 * 3600
_LETTERS = {kind: letter for letter, kind in syntax.STYLE_TAGS.items()}
_SWITCH = re.compile(r"\\([ibu])(\d*)(?![a-z])|\\r")
_ALIGNMENT = re.compile(r"\\an[1-9]")
_OWN_SETTINGS = {
    "SSA": "layers, and the style settings that only ASS has",
    "ASS": "marks, and the style settings that only SSA has",
}
_LOSSES = {
    "timing": "times of single words",
    "drawing": "drawings",
    "ruby": "ruby placement",
    "strike": "strike-through",
    "voice": "speaker names",
    "style": "colours, fonts and effects",
}


class _SubtitleSyntax(NamedTuple):
    write: Callable[[Sequence[Cue], str], str]
    tags: tuple[str, str] | None
    """How a look opens and closes."""
    without_escapes: syntax.Syntax | None = None
    has_alignment: bool = False
    has_speakers: bool = False


def convert_subtitles(source: Path, output: Path, options: ReadOptions) -> list[str]:
    """Writes subtitles in another format. Returns a line for each kind of thing that is lost."""
    for path in (source, output):
        if path.suffix.lower() not in FORMATS:
            raise FormatError(f"{path.name}: not a subtitle format ({' '.join(FORMATS)})")
    track, wanted = open_track(source, options), FORMATS[output.suffix.lower()]
    if track.format == wanted:
        track.save(output, None)
        return track.warnings
    lost = Counter[str]()
    text = None
    if isinstance(track, TextTrack) and track.format in _SUBSTATION and wanted in _SUBSTATION:
        text = _between_substation_versions(track, wanted)
        extras = [_OWN_SETTINGS[wanted]]
    if text is None:
        target, extras = _TARGETS[wanted], list(track.extras)
        cues = [_portable(cue, target, lost) for cue in sorted(track.cues, key=lambda cue: cue.start)]
        text = target.write(cues, options.source_language or track.language or "")
    with atomic_write(output) as file:
        file.write(text.encode())
    named = [*extras, *(f"{what} ({_cues(count)})" for what, count in lost.items() if what not in extras)]
    return [
        *track.warnings,
        *(f"Not kept in {wanted}: {what}" for what in named),
        *_changed_times(track.cues, wanted),
    ]


def _cues(count: int) -> str:
    return "1 cue" if count == 1 else f"{count} cues"


def _changed_times(cues: Sequence[Cue], wanted: str) -> Iterator[str]:
    if early := sum(cue.start < 0 for cue in cues):
        yield f"Times before zero became zero ({_cues(early)})"
    if untimed := sum(map(_is_untimed, cues)):
        yield f"Cues without times last {UNTIMED_SECONDS} seconds ({_cues(untimed)})"
    if wanted in _SUBSTATION:
        if late := sum(cue.end >= _SUBSTATION_LIMIT_SECONDS for cue in cues):
            yield f"{wanted} cannot hold times of ten hours or more ({_cues(late)})"
        if any(round(time * 1000) % 10 for cue in cues for time in (cue.start, cue.end)):
            yield f"{wanted} rounds times to hundredths of a second"


def _is_untimed(cue: Cue) -> bool:
    return cue.start == cue.end == 0


def _between_substation_versions(track: TextTrack, wanted: str) -> str | None:
    """Converts between ASS and SSA with styles and tags; None if pysubs2 cannot read it all."""
    try:
        with warnings.catch_warnings(action="ignore"):
            script = pysubs2.SSAFile.from_string(re.sub(r"\r*\n|\r", "\n", track.text))
    except (pysubs2.Pysubs2Error, ValueError, NotImplementedError):
        return None
    read = [
        shown(syntax.tokenize(event.text, syntax.ASS)).strip() for event in script if not event.is_comment
    ]
    is_whole = read == [shown(cue.tokens).strip() for cue in track.cues]
    return script.to_string(wanted.lower()) if is_whole else None


def _portable(cue: Cue, target: _SubtitleSyntax, lost: Counter[str]) -> Cue:
    """A cue with only the markup that the target has, spelled its way and closed on each line."""
    dropped = {"speaker names"} if cue.speaker and not target.has_speakers else set()
    markup = [token for token in cue.tokens if isinstance(token, CueMarkup)]
    for token in markup:
        is_carried = (token.kind == "voice" and cue.speaker) or _is_only_looks(token)
        dropped |= {_LOSSES[token.kind]} if token.kind in _LOSSES and not is_carried else set()
    tokens: list[CueToken] = []
    for line in _looks_by_line(cue.tokens):
        tokens += [BREAK] if tokens else []
        for looks, run in groupby(line, lambda character: character[1]):
            tokens += _dressed("".join(character for character, _ in run), looks, target)
            dropped |= {"italics, bold and underline"} if looks and not target.tags else set()
    alignment = _ALIGNMENT.search("".join(token.raw for token in markup))
    if alignment and target.has_alignment:
        tokens.insert(0, CueMarkup(f"{{{alignment[0]}}}"))
    elif alignment:
        dropped.add("positions")
    if target.without_escapes and target.without_escapes.unsafe.search(shown(tokens)):
        dropped.add("characters that would be read as markup, which became look-alikes")
    lost.update(sorted(dropped))
    return replace(cue, tokens=tuple(tokens), end=UNTIMED_SECONDS if _is_untimed(cue) else cue.end)


def _is_only_looks(token: CueMarkup) -> bool:
    return token.raw.startswith("{") and _SWITCH.sub("", _ALIGNMENT.sub("", token.raw)) == "{}"


def _looks_by_line(tokens: Sequence[CueToken]) -> Iterator[list[tuple[str, tuple[str, ...]]]]:
    """Each line that shows something, as characters with their formatting."""
    looks: set[str] = set()
    characters: list[tuple[str, tuple[str, ...]]] = []
    for token in tokens:
        if isinstance(token, CueMarkup):
            looks = _switched(looks, token)
        current = tuple(sorted(looks))
        for character in lines.squeezed(token) if isinstance(token, str) else token.text:
            if character != " " or (characters and characters[-1][0] not in " \n"):
                characters.append((character, current))
    for _, run in groupby(characters, lambda character: character[0] == "\n"):
        line = list(run)
        while line and line[-1][0].isspace():
            line.pop()
        if line:
            yield line


def _switched(looks: set[str], token: CueMarkup) -> set[str]:
    if token.kind in _LETTERS:
        return looks | {token.kind} if token.role is Role.OPEN else looks - {token.kind}
    for letter, value in _SWITCH.findall(token.raw) if token.raw.startswith("{") else ():
        kinds = {syntax.STYLE_TAGS[letter]} if letter else looks
        looks = looks | kinds if value.strip("0") else looks - kinds
    return looks


def _dressed(text: str, looks: Sequence[str], target: _SubtitleSyntax) -> list[CueToken]:
    if not target.tags:
        return [text]
    opening, closing = (
        [CueMarkup(tag.format(letter=_LETTERS[kind], style=LOOKS[kind])) for kind in looks]
        for tag in target.tags
    )
    return [*opening, text, *reversed(closing)]


def _block(*parts: str) -> str:
    return "\n".join(filter(None, parts)) + "\n\n"


def _srt(cues: Sequence[Cue], language: str) -> str:
    return "".join(
        _block(
            str(n), f"{clock(c.start, ',')} --> {clock(c.end, ',')}", syntax.spell(c.tokens, syntax.SRT, "\n")
        )
        for n, c in enumerate(cues, 1)
    )


def _sbv(cues: Sequence[Cue], language: str) -> str:
    return "".join(
        _block(f"{clock(c.start, '.', 1)},{clock(c.end, '.', 1)}", syntax.spell(c.tokens, syntax.SBV, "\n"))
        for c in cues
    )


def _vtt(cues: Sequence[Cue], language: str) -> str:
    def words(cue: Cue) -> str:
        voice = f"<v {escape(cue.speaker).rstrip('-')}>" if cue.speaker and cue.tokens else ""
        return voice + syntax.spell(cue.tokens, syntax.VTT, "\n")

    return "WEBVTT\n\n" + "".join(_block(f"{clock(c.start)} --> {clock(c.end)}", words(c)) for c in cues)


def _substation(version: str, cues: Sequence[Cue], language: str) -> str:
    def milliseconds(seconds: float) -> int:
        return round(min(max(0, seconds), _SUBSTATION_LIMIT_SECONDS - 0.01) * 1000)

    script = pysubs2.SSAFile()
    for cue in cues:
        text, name = syntax.spell(cue.tokens, syntax.ASS, "\\N"), cue.speaker.replace(",", ";")
        script.append(pysubs2.SSAEvent(milliseconds(cue.start), milliseconds(cue.end), text, name=name))
    return script.to_string(version)


def _ttml(cues: Sequence[Cue], language: str) -> str:
    def paragraph(cue: Cue) -> str:
        words = (escape(t) if isinstance(t, str) else "<br/>" if t is BREAK else t.raw for t in cue.tokens)
        return f'      <p begin="{clock(cue.start)}" end="{clock(cue.end)}">{"".join(words)}</p>\n'

    return (
        '<?xml version="1.0" encoding="UTF-8"?>\n'
        '<tt xmlns="http://www.w3.org/ns/ttml" xmlns:tts="http://www.w3.org/ns/ttml#styling"'
        f" xml:lang={quoteattr(language)}>\n"
        f"  <body>\n    <div>\n{''.join(map(paragraph, cues))}    </div>\n  </body>\n</tt>\n"
    )


_ANGLE_TAGS = ("<{letter}>", "</{letter}>")
_BRACE_TAGS = ("{{\\{letter}1}}", "{{\\{letter}0}}")
_TARGETS = {
    "SRT": _SubtitleSyntax(_srt, _ANGLE_TAGS, syntax.SRT, has_alignment=True),
    "SBV": _SubtitleSyntax(_sbv, None, syntax.SBV),
    "WebVTT": _SubtitleSyntax(_vtt, _ANGLE_TAGS, has_speakers=True),
    "ASS": _SubtitleSyntax(
        partial(_substation, "ass"), _BRACE_TAGS, syntax.ASS, has_alignment=True, has_speakers=True
    ),
    "SSA": _SubtitleSyntax(partial(_substation, "ssa"), _BRACE_TAGS, syntax.ASS, has_speakers=True),
    "TTML": _SubtitleSyntax(_ttml, ('<span tts:{style[0]}="{style[1]}">', "</span>")),
}
