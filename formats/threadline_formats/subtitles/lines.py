"""Tells the line breaks that mean something from those that only wrap."""

from __future__ import annotations

import re
from collections.abc import Sequence
from itertools import pairwise

from threadline_formats.subtitles.cues import BREAK, CueMarkup, CueToken, shown
from threadline_formats.text.codes import trim
from threadline_formats.text.segment import Role, join_strings
from threadline_formats.xmlfile import legal_text

# More lines than this are a list, such as credits.
_MOST_WRAPPED_LINES = 4

DASH = re.compile(r"\s*[\u200e\u200f\u202a\u202b]*(?:[-‐‑–—―－](?![-\d])|>>)")
_SPACES = re.compile(r"[^\S\xa0\u202f\u3000]+")
_NAME = r"[^\W\d_][\w .'#]{0,24}"
_SPEAKER = re.compile(rf"({_NAME})[:：](?:\s|$)")
_ASIDE = re.compile(r"[-–—]? ?(?:\[[^\]]*\]|\([^)]*\)|（[^）]*）):?|[♪♫].*[♪♫]")
_NEW_TURN = re.compile(r"(?<=[.?!…。？！])\s*(?=[-–—－][^-\d])|\s(?=[-–—－] )")


def squeezed(text: str) -> str:
    """The text on one line. No-break and ideographic spaces are wording, and stay."""
    return _SPACES.sub(" ", legal_text(_SPACES.sub(" ", text)))


def split(tokens: Sequence[CueToken]) -> list[list[CueToken]]:
    """The lines between plain breaks, without spaces at their ends."""
    lines: list[list[CueToken]] = [[]]
    for token in tokens:
        if token is BREAK:
            lines.append([])
        else:
            lines[-1].append(squeezed(token) if isinstance(token, str) else token)
    return [list(trim(join_strings(line))[1]) for line in lines]


def unwrap(tokens: Sequence[CueToken], line_before: str) -> list[CueToken]:
    """The cue with a space for each break that only wraps."""
    lines = split(tokens)
    unwrapped = list(lines[0])
    for upper, lower in pairwise(lines):
        # Rolling captions show the last line again, above the new one.
        is_kept = (
            len(lines) > _MOST_WRAPPED_LINES or shown(upper).strip() == line_before or _is_meant(upper, lower)
        )
        unwrapped += [BREAK if is_kept else " ", *lower]
    return join_strings(unwrapped)


def _is_meant(upper: Sequence[CueToken], lower: Sequence[CueToken]) -> bool:
    above, below = shown(upper).strip(), shown(lower).strip()
    if not above or not below:
        return True
    label = _SPEAKER.fullmatch(above) or _SPEAKER.match(below)
    restyles = isinstance(lower[0], CueMarkup) and (
        lower[0].role is Role.SINGLE or isinstance(upper[-1], CueMarkup)
    )
    return bool(
        DASH.match(below)
        or (label and label[1].isupper())
        or _ASIDE.fullmatch(above)
        or _ASIDE.fullmatch(below)
        or restyles
        or _is_set_apart(upper)
        or _is_set_apart(lower)
    )


def _is_set_apart(line: Sequence[CueToken]) -> bool:
    """Whether a line has a style of its own, which marks another voice."""
    return [t.role for t in (line[0], line[-1]) if isinstance(t, CueMarkup)] == [Role.OPEN, Role.CLOSE]


def with_dashes_at_line_starts(tokens: Sequence[CueToken], original: Sequence[CueToken]) -> list[CueToken]:
    """Moves a dialogue's break back to its dash, where a translation has parted the two."""
    tokens = list(tokens)
    turns = [line for line in split(original)[1:] if DASH.match(shown(line))]
    breaks = [n for n, token in enumerate(tokens) if token is BREAK]
    if len(turns) != 1 or len(breaks) != 1 or DASH.match(shown(tokens[breaks[0] + 1 :])):
        return tokens
    joined = join_strings(" " if token is BREAK else token for token in tokens)
    for n, token in enumerate(joined):
        if isinstance(token, str) and (turn := _NEW_TURN.search(token, len(token) - len(token.lstrip()))):
            return [*joined[:n], token[: turn.start()], BREAK, token[turn.end() :], *joined[n + 1 :]]
    return tokens
