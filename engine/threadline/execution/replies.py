"""The reply checker: a reply is accepted on its structure alone."""

from __future__ import annotations

import re
from collections.abc import Mapping
from itertools import pairwise

from threadline.models.errors import UnusableError

_NUMBERED = re.compile(r"[\s*>`-]*[\[［【](\d{1,6})[\]］】](?:\*\*)?[ \t:]?(.*)")
_REASONING = re.compile(r"\A.*</(?:think|thinking|reasoning)>", re.S)
_OPEN_REASONING = re.compile(r"\s*<(?:think|thinking|reasoning)>")
_FIGURE = re.compile(r"\d(?<![\w<]\d)\d+")
_LOOP = re.compile(r"(.{2,60}?)\1{7}")
# Among lines this long, none is this many times longer or shorter than the rest, unless text has moved.
_TELLING_BYTES, _MOST_DISPROPORTION = 60, 3.0


def without_reasoning(reply: str) -> str:
    reply = _REASONING.sub("", reply) if "</" in reply else reply
    if _OPEN_REASONING.match(reply):
        raise UnusableError("the reply was cut off")
    return reply


def read_lines(reply: str, asked: Mapping[int, str], may_share_words: bool = False) -> list[str]:
    """The text for each number asked. If one is amiss the others may have shifted, so all are distrusted.

    Lines of one sentence, such as cues, `may_share_words`, which makes their lengths meaningless.
    """
    found: dict[int, str] = {}
    previous, has_chatter = "", False
    for line in re.split(r"\r?\n", without_reasoning(reply)):
        if match := _NUMBERED.fullmatch(line):
            if int(match[1]) in found or has_chatter:
                raise UnusableError("the reply's lines are mixed up")
            found[int(match[1])] = match[2].strip()
        elif line.strip("`- \t") and found:
            # Straight after a numbered line it may be the rest of that line; after a gap it is chatter.
            if _NUMBERED.fullmatch(previous):
                raise UnusableError("the reply breaks a line in two")
            has_chatter = True
        previous = line
    if list(found) != list(asked) or not all(found.values()):
        raise UnusableError("the reply lacks a line or has one too many")
    pairs = [(asked[number], text) for number, text in found.items()]
    if any(_runs_away(source, target) for source, target in pairs):
        raise UnusableError("the reply repeats itself")
    if len(pairs) > 1 and not may_share_words and (_is_lopsided(pairs) or _has_strays(pairs)):
        raise UnusableError("the reply's lines seem shifted")
    return list(found.values())


def _runs_away(source: str, target: str) -> bool:
    return (
        len(target) > 2 * len(source) + 30 and bool(_LOOP.search(target[-2000:])) and not _LOOP.search(source)
    )


def _is_lopsided(pairs: list[tuple[str, str]]) -> bool:
    sizes = [
        (len(source.encode(errors="replace")), len(target.encode(errors="replace")))
        for source, target in pairs
    ]
    usual = sum(target for _, target in sizes) / sum(source for source, _ in sizes)
    return any(
        max(source, target / usual) >= _TELLING_BYTES
        and not 1 / _MOST_DISPROPORTION < target / usual / source < _MOST_DISPROPORTION
        for source, target in sizes
    )


def _has_strays(pairs: list[tuple[str, str]]) -> bool:
    """Whether a line has lost all its words, or its figures to the line beside it."""
    if any(len(source.split()) > 2 and not any(map(str.isalnum, target)) for source, target in pairs):
        return True
    figures = [(set(_FIGURE.findall(source)), set(_FIGURE.findall(target))) for source, target in pairs]
    changes = [(source - target, target - source) for source, target in figures]
    return any(
        lost & next_gained or gained & next_lost
        for (lost, gained), (next_lost, next_gained) in pairwise(changes)
    )
