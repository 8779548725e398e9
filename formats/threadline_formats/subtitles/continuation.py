"""How cues join up into sentences and scenes."""

from __future__ import annotations

import re
from collections.abc import Sequence
from itertools import accumulate, pairwise

from threadline_formats.subtitles.lines import DASH

SCENE_GAP_SECONDS = 5
PAUSE_SECONDS = 3

_CLOSED = re.compile(r"(?:[.!?…。！？؟।;\u037e♪♫)\]）]|--|—)[\"'”“’»«」』\s]*$")
_TRAILS_OFF = re.compile(r"(?:\.\.\.|…)$")
_PICKS_UP = re.compile(r"\.\.\.|…")
_UNFINISHED = re.compile(r"[,，、،]$")

Times = Sequence[tuple[float, float]]


def scene_starts(times: Times) -> list[bool]:
    latest_ends = accumulate((end for _, end in times), max)
    gaps = (start - end for (start, _), end in zip(times[1:], latest_ends, strict=False))
    return [True, *(gap >= SCENE_GAP_SECONDS for gap in gaps)][: len(times)]


def run_ons(texts: Sequence[str], times: Times) -> list[bool]:
    """Returns for each cue whether its sentence goes on in the next."""
    # Lyrics, and Thai or Japanese subtitles, leave out full stops: there a missing one says nothing.
    is_punctuated = 5 * sum(bool(_CLOSED.search(text)) for text in texts) >= len(texts)
    follows = (
        later[0] - first[0] > 0 and later[0] - first[1] < PAUSE_SECONDS for first, later in pairwise(times)
    )
    joins = (_joins(text.strip(), following.strip(), is_punctuated) for text, following in pairwise(texts))
    return [*map(all, zip(follows, joins, strict=True)), False][: len(texts)]


def _joins(text: str, following: str, is_punctuated: bool) -> bool:
    if not text or not following or following[0] in "[(（":
        return False
    if _TRAILS_OFF.search(text):
        return following[0].islower() or bool(_PICKS_UP.match(following))
    if _CLOSED.search(text):
        return False
    is_plain_run_on = following[0].islower() or bool(_UNFINISHED.search(text))
    return is_plain_run_on or (is_punctuated and not DASH.match(following))
