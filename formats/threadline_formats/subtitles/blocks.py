"""SRT, SBV and WebVTT. Cues are found by their timing lines, since real files misplace blank ones."""

from __future__ import annotations

import html
import re
from collections.abc import Iterator, Sequence
from itertools import groupby, takewhile
from typing import NamedTuple

from threadline_formats.subtitles import syntax
from threadline_formats.subtitles.clock import CLOCK, parse_clock
from threadline_formats.subtitles.cues import OUR_NOTE, Cue
from threadline_formats.subtitles.textfile import (
    BrokenTimingError,
    CueLocation,
    Line,
    ParsedText,
    Span,
    split_lines,
)

# A damaged timing still starts a cue, so that it is never translated as text.
_ARROW_TIMING = re.compile(
    rf"[\s\ufeff]*(?:\d+\s+)?({CLOCK})\s*-+ ?>\s*({CLOCK})(.*)|(?=.*\d:\d).*-->|[\s\d:.,]*\d\s*-->[\s\d:.,]+$"
)
_TIME = r"\d{1,9}(?::\d\d?){1,3}([.,]\d{1,9})?"
_TWO_TIMES = re.compile(rf"[\s\ufeff]*(?:\d+\s+)?{_TIME}\s*+\D{{0,8}}?\s*+{_TIME}(.*)")
_FULL_TIME = re.compile(r"\d:\d\d:\d\d[.,]\d{3}")
_COMMA_TIMING = re.compile(
    r"[\s\ufeff]*(\d{1,9}:\d\d?:\d\d?\.\d{1,9}) ?, ?(\d{1,9}:\d\d?:\d\d?\.\d{1,9})(\s*)$"
)
_NUMBER = re.compile(r"[\s\ufeff]*(\d+)\s*")
_TYPED_NUMBER = re.compile(r"[\s\ufeff]*(#?)(\d+)([.):]?)\s*")
_VTT_BLOCK = re.compile(r"(NOTE|STYLE|REGION|WEBVTT)(?:\s|$)|(Region):")
_VTT_EXTRAS = {"NOTE": "comments", "STYLE": "styles", "REGION": "regions"}
_OUR_VTT_NOTE = re.compile(rf"NOTE {OUR_NOTE}.*?(?: \[on cue (\d{{1,9}})\])?$")
_VOICE = re.compile(r"<v(?:\.[^\s>]*)?\s+([^>]+)>")


class _Timing(NamedTuple):
    line: Line
    start: float
    end: float
    above: list[Line]
    """The lines since the timing before."""
    below: list[Line]
    """The lines up to the next timing: the same list as its `above`."""


def _timings(text: str, pattern: re.Pattern[str], layout: ParsedText) -> Iterator[_Timing]:
    between: list[Line] = []
    end, is_first = 0.0, True
    for number, line in enumerate(split_lines(text), 1):
        if not (match := pattern.match(line.text)):
            if _is_broken_timing(line.text, between, is_first):
                raise BrokenTimingError(number)
            between.append(line)
            continue
        if match[1]:
            start, end = parse_clock(match[1]), parse_clock(match[2])
            layout.extras += ["positions"] if match[3].strip() else []
        else:
            start = end
            layout.warnings.append(f"the timing on line {number} cannot be read, and is left as it is")
        above, between, is_first = between, [], False
        yield _Timing(line, start, end, above, between)


def _is_broken_timing(text: str, above: Sequence[Line], is_first: bool) -> bool:
    """Whether a line of two times stands as a timing does, and so is not dialogue or a comment.

    `above` are the lines since the last timing or, if `is_first`, since the start of the file.
    """
    if not (times := _TWO_TIMES.match(text)) or not (above or is_first):
        return False
    block = [line.text for line in takewhile(lambda line: line.text.strip(), reversed(above))]
    if block and block[-1].startswith("NOTE"):
        return False
    opens_block = len(block) < 2 and (is_first or len(block) < len(above))
    has_number = bool(block and _TYPED_NUMBER.fullmatch(block[0]))
    has_only_settings = all(":" in word for word in times[3].split())
    if times[1] and times[2] and has_only_settings:
        return opens_block or has_number or len(_FULL_TIME.findall(text)) == 2
    return opens_block and has_number


def _words(text: str, lines: Sequence[Line], timing: _Timing) -> tuple[Span, str]:
    filled = [line for line in lines if line.text.strip("\x00\x1a \t")]
    start = filled[0].start if filled else timing.line.after
    end = filled[-1].start + len(filled[-1].text.rstrip("\x00\x1a")) if filled else start
    return (start, end), text[start:end]


def _take_number(above: list[Line], due: str, has_numbers: bool, is_double_spaced: bool) -> str:
    """Removes a cue's number from the lines above its timing."""
    filled = [n for n, line in enumerate(above) if line.text.strip()]
    number = _TYPED_NUMBER.fullmatch(above[filled[-1]].text) if filled else None
    if not number:
        return ""
    opens_block = has_numbers and filled[-1] > 0 and filled[-1] - 1 not in filled
    is_next_to_timing = filled[-1] == len(above) - 1
    # "1984." may be the last line of the cue before.
    is_prose = (number[1] or number[3]) and not (opens_block and is_next_to_timing) and number[2] != due
    if is_prose or not (is_double_spaced or opens_block or is_next_to_timing):
        return ""
    del above[filled[-1] :]
    return number[2]


def _parse_plain(text: str, pattern: re.Pattern[str], layout: ParsedText, is_numbered: bool) -> ParsedText:
    timings = list(_timings(text, pattern, layout))
    opening = timings[0].above if timings else []
    has_numbers = any(line.text.strip() for line in opening)
    is_double_spaced = has_numbers and not opening[-1].text
    numbers = [
        _take_number(timing.above, str(count), has_numbers, is_double_spaced) if is_numbered else ""
        for count, timing in enumerate(timings, 1)
    ]
    for count, (timing, number) in enumerate(zip(timings, numbers, strict=True), 1):
        span, words = _words(text, timing.below, timing)
        cue = Cue(number or str(count), timing.start, timing.end, syntax.tokenize(words, layout.syntax))
        layout.slots.append(CueLocation(cue, span, timing.line.ending))
    return layout


def parse_srt(text: str) -> ParsedText:
    return _parse_plain(text, _ARROW_TIMING, ParsedText(syntax.SRT, has_comments=False), is_numbered=True)


def parse_sbv(text: str) -> ParsedText:
    return _parse_plain(text, _COMMA_TIMING, ParsedText(syntax.SBV, has_comments=False), is_numbered=False)


def parse_vtt(text: str) -> ParsedText:
    layout = ParsedText(syntax.VTT)
    timings = list(_timings(text, _ARROW_TIMING, layout))
    if not text.lstrip().startswith("WEBVTT"):
        layout.warnings.append("the first line is not WEBVTT, so browsers will not show this file")
    names = [_take_identifier(timing.above) for timing in timings]
    comments = _read_blocks(text, _paragraphs(timings[0].above if timings else split_lines(text)), layout)
    for count, (timing, name) in enumerate(zip(timings, names, strict=True), 1):
        payload, rest = _split_payload(timing.below)
        span, words = _words(text, payload, timing)
        label = name.text.strip() if name and name.text.strip().isdigit() else str(count)
        layout.extras += ["cue names"] if name and name.text.strip() != label else []
        speaker = html.unescape(", ".join(dict.fromkeys(_VOICE.findall(words))))
        tokens = syntax.tokenize(words, layout.syntax)
        cue = Cue(label, timing.start, timing.end, tokens, speaker, comments)
        layout.slots.append(_vtt_slot(cue, span, timing, name or timing.line, layout.slots))
        comments = _read_blocks(text, rest, layout)
    return layout


def _vtt_slot(
    cue: Cue, words: Span, timing: _Timing, first: Line, earlier: Sequence[CueLocation]
) -> CueLocation:
    """Where a cue's words and notes go. With no empty line above it, its notes go higher up and name it."""
    ending = timing.line.ending or "\n"
    has_room = bool(timing.above) and not timing.above[-1].text
    if has_room or not earlier:
        return CueLocation(cue, words, ending, first.start, "" if has_room else ending, ("NOTE ", ending * 2))
    around_note = ("NOTE ", f" [on cue {len(earlier) + 1}]{ending * 2}")
    return CueLocation(cue, words, ending, earlier[-1].notes_at, earlier[-1].before_notes, around_note)


def _take_identifier(above: list[Line]) -> Line | None:
    if not above or not above[-1].text.strip() or _VTT_BLOCK.match(above[-1].text):
        return None
    stands_alone = not above[-2].text.strip() if len(above) > 1 else above[-1].start == 0
    return above.pop() if stands_alone or _NUMBER.fullmatch(above[-1].text) else None


def _paragraphs(lines: Sequence[Line]) -> list[list[Line]]:
    return [list(run) for is_filled, run in groupby(lines, lambda line: bool(line.text.strip())) if is_filled]


def _split_payload(below: Sequence[Line]) -> tuple[list[Line], list[list[Line]]]:
    """A cue's own lines, and the paragraphs after them. A line of spaces does not end a cue."""
    paragraphs = _paragraphs(below)
    payload: list[Line] = []
    while paragraphs:
        first = paragraphs[0][0]
        is_cut_off = any(not line.text for line in below if line.start < first.start)
        if (payload and is_cut_off) or (first != below[0] and _VTT_BLOCK.match(first.text)):
            break
        payload += paragraphs.pop(0)
    return payload, paragraphs


def _read_blocks(text: str, paragraphs: Sequence[Sequence[Line]], layout: ParsedText) -> tuple[str, ...]:
    """Records what stands between two cues, and gives other people's comments."""
    comments = []
    for lines in paragraphs:
        block = _VTT_BLOCK.match(lines[0].text)
        keyword = (block[1] or block[2]).upper() if block else ""
        if (ours := _OUR_VTT_NOTE.match(lines[0].text)) and len(lines) == 1:
            end, ending = lines[0].after, lines[0].ending
            end += len(ending) if text.startswith(ending, end) else 0
            position = int(ours[1]) - 1 if ours[1] else len(layout.slots)
            layout.our_notes.setdefault(position, []).append((lines[0].start, end))
        elif keyword in _VTT_EXTRAS:
            layout.extras.append(_VTT_EXTRAS[keyword])
            said = " ".join(line.text.removeprefix("NOTE").strip() for line in lines).strip()
            comments += [said] if keyword == "NOTE" and said else []
        elif keyword and len(lines) > 1:
            layout.extras.append("header lines")
        elif not keyword and layout.slots:
            layout.extras.append("text outside cues")
            layout.warnings.append(
                f"the text after cue {layout.slots[-1].cue.label} is in no cue, and stays as it is"
            )
    return tuple(comments)
