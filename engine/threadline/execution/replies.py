"""Takes a reply apart into the lines that were asked for, or distrusts all of it."""

from __future__ import annotations

import re
from collections.abc import Collection, Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple

from threadline.checks.faults import CONTROL_TOKEN
from threadline.models.errors import UnusableError

_NUMBERED = re.compile(r"[\s*>`-]*[\[［【](\d{1,6})[\]］】](?:\*\*)?[ \t:]?(.*)")
_REASONING = re.compile(r"\A.*</(?:think|thinking|reasoning)>", re.S)
_OPEN_REASONING = re.compile(r"\s*<(?:think|thinking|reasoning)>")
_FIGURE = re.compile(r"\d(?<![\w<]\d)\d+")
_LOOP = re.compile(r"(.{2,60}?)\1{7}")
# Among lines this long, none is this many times longer or shorter than the rest, unless text has moved.
_TELLING_BYTES, _MOST_DISPROPORTION = 60, 3.0


class Lines(NamedTuple):
    texts: list[str]
    """One for each number asked, in that order."""
    is_numbered: bool


def without_reasoning(reply: str) -> str:
    """The reply after its reasoning block. Raises UnusableError if the block never ends."""
    reply = _REASONING.sub("", reply) if "</" in reply else reply
    if _OPEN_REASONING.match(reply):
        raise UnusableError("the reply was cut off")
    return reply


def shown_pairs(messages: Sequence[Mapping[str, str]]) -> dict[int, tuple[str, str]]:
    """Each source and translation that a prompt shows in its earlier turns, by number."""
    sides: dict[str, dict[int, str]] = {"user": {}, "assistant": {}}
    for message in messages[:-1]:
        if (side := sides.get(message["role"])) is not None:
            matches = map(_NUMBERED.fullmatch, message["content"].split("\n"))
            side.update((int(match[1]), match[2]) for match in matches if match)
    return {
        n: (source, sides["assistant"][n]) for n, source in sides["user"].items() if n in sides["assistant"]
    }


def read_lines(
    reply: str, asked: Mapping[int, str], shown: Collection[int] = (), may_share_words: bool = False
) -> Lines:
    """The text for each number asked. If one is amiss the others may have shifted, so all are distrusted.

    A line under a number that the prompt has `shown` is ignored. Lines of one sentence, such as cues,
    `may_share_words`, which makes their lengths meaningless.
    """
    lines = re.split(r"\r?\n", without_reasoning(reply))
    numbered = _numbered(lines)
    if not numbered and len(asked) == 1:
        found = dict(enumerate((line.strip() for line in lines if _has_text(line)), min(asked)))
    else:
        found = {number: text for number, text in numbered.items() if number in asked or number not in shown}
    if list(found) != list(asked) or not all(found.values()):
        raise UnusableError("the reply lacks a line or has one too many")
    pairs = [(asked[number], text) for number, text in found.items()]
    if any(_runs_away(source, target) for source, target in pairs):
        raise UnusableError("the reply repeats itself")
    if len(pairs) > 1 and not may_share_words and (_is_lopsided(pairs) or _has_strays(pairs)):
        raise UnusableError("the reply's lines seem shifted")
    return Lines(list(found.values()), bool(numbered))


def _numbered(lines: list[str]) -> dict[int, str]:
    """The numbered lines, without the chatter before and after them."""
    found: dict[int, str] = {}
    previous, has_chatter = "", False
    for line in lines:
        if match := _NUMBERED.fullmatch(line):
            if int(match[1]) in found or has_chatter:
                raise UnusableError("the reply's lines are mixed up")
            found[int(match[1])] = match[2].strip()
        elif found and _has_text(line):
            # Straight after a numbered line it may be the rest of that line; after a gap it is chatter.
            if _NUMBERED.fullmatch(previous):
                raise UnusableError("the reply breaks a line in two")
            has_chatter = True
        previous = line
    return found


def _has_text(line: str) -> bool:
    return bool(CONTROL_TOKEN.sub("", line).strip("`- \t"))


def _runs_away(source: str, target: str) -> bool:
    return (
        len(target) > 2 * len(source) + 30 and bool(_LOOP.search(target[-2000:])) and not _LOOP.search(source)
    )


def _is_lopsided(pairs: list[tuple[str, str]]) -> bool:
    """Whether one line grew or shrank far more than the others."""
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
