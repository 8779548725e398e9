"""Breaks a translated cue into balanced lines, at places where a reader expects a pause."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import accumulate

from threadline_formats.subtitles import lines
from threadline_formats.subtitles.cues import BREAK, CueMarkup, CueToken, shown
from threadline_formats.text import languages, scripts
from threadline_formats.text.segment import Role, join_strings
from threadline_formats.text.words import line_starts

LINE_WIDTH = 42
WIDE_LINE_WIDTH = 16
"""In Chinese, Japanese and Korean characters."""

_UNSPACED = re.compile(f"[{scripts.UNSPACED}{scripts.WIDE_PUNCTUATION}]")
_STOP = re.compile(r"[.!?…。！？؟।][\"'”’»)」』）]*$")
_PAUSE = re.compile(r"[,;:，、；：،)）]$")
_CLINGS_BACK = re.compile(r"[!?:;»%…)”\u3041-\u309f的了着过们吗呢吧]")
# Words that belong with what follows: a line may start with one, but should not end with one.
_LEADING_WORDS = {
    "en": "a an the and or but of to in on at for with from by that which who because if when my your his our"
    " their i we they he she",
    "de": "der die das den dem des ein eine einen einem einer und oder aber dass weil wenn als in im am"
    " von vom mit für zu zum zur bei nach über",
    "fr": "le la les un une des du de et ou mais que qui à au aux en dans pour par sur avec je tu il ne"
    " ce ces mon ma mes son sa ses",
    "es": "el la los las un una y o pero que de del a al en con por para mi tu su se no",
    "it": "il lo la i gli le un una e o ma che di del della a al in con per su da non",
    "pt": "o a os as um uma e ou mas que de do da em no na com por para não",
    "nl": "de het een en of maar dat omdat als van in op met voor naar te",
    "ru": "и а но что в во на с со к по из за от до для о у не",
}
# What a break costs, in letters by which it may miss the middle.
_SENTENCE, _COMMA, _LEADING, _SPACE, _WORD, _STRANDING, _CLINGING, _NEVER = -13, -9, -4, 0, 6, 9, 40, 80


def width(text: str) -> float:
    """The room that the text takes on a line, in Latin letters."""
    return scripts.width(text, LINE_WIDTH / WIDE_LINE_WIDTH)


_character_width = lru_cache(maxsize=8192)(width)


def wrap(tokens: Sequence[CueToken], most_lines: int, language: str | None) -> list[CueToken]:
    """Keeps the breaks that are there, and adds those that long lines need, up to `most_lines` in all."""
    parts = lines.split(tokens)
    spare = most_lines - len(shown(tokens).split("\n"))
    widths = [0 if "\n" in (text := shown(part)) else width(text) for part in parts]
    counts = [1] * len(parts)
    for _ in range(spare):
        widest = max(range(len(parts)), key=lambda n: widths[n] / counts[n])
        if widths[widest] / counts[widest] > LINE_WIDTH:
            counts[widest] += 1
    base = languages.parse(language).base if language else ""
    broken = (line for part, count in zip(parts, counts, strict=True) for line in _broken(part, count, base))
    return [token for line in broken for token in (BREAK, *line)][1:]


def _broken(line: list[CueToken], count: int, language: str) -> Iterator[list[CueToken]]:
    """The line as `count` lines, or fewer where there is no place to break."""
    text = "".join(token if isinstance(token, str) else "\xa0" * len(token.text) for token in line)
    costs = _break_costs(text, language) if count > 1 else {}
    if not costs:
        yield line
        return
    edges = [0, *accumulate(map(_character_width, text))]

    def badness(place: int) -> float:
        upper, lower = edges[place] - (text[place - 1] == " "), (edges[-1] - edges[place]) / (count - 1)
        overflow = sum(max(0, side - LINE_WIDTH) for side in (upper, lower))
        # A shorter upper line covers less of the picture.
        return abs(upper - lower + 1) / 2 + 2 * overflow + costs[place]

    upper, lower = lines.split(_cut(line, min(costs, key=badness)))
    yield upper
    yield from _broken(lower, count - 1, language)


def _cut(line: Sequence[CueToken], place: int) -> list[CueToken]:
    """The line with a break before the character at `place`, and before the tags that open on it."""
    atoms = [atom for token in line for atom in (token if isinstance(token, str) else [token])]
    ends = accumulate(1 if isinstance(atom, str) else len(atom.text) for atom in atoms)
    at = next(n for n, end in enumerate(ends) if end > place)
    while isinstance(before := atoms[at - 1], CueMarkup) and before.role is Role.OPEN:
        at -= 1
    return join_strings([*atoms[:at], BREAK, *atoms[at:]])


def _break_costs(text: str, language: str) -> dict[int, float]:
    """What a break costs, by the offset at which a line could start."""
    places = {match.end(): _SPACE for match in re.finditer(r"(?<=\S)[ \u3000]+(?=\S)", text)}
    if _UNSPACED.search(text):
        # Among words that run together, a space is itself a pause.
        starts = (place for place in line_starts(text) if _UNSPACED.search(text, place - 1, place + 1))
        places = {**dict.fromkeys(starts, _WORD), **dict.fromkeys(places, _LEADING)}
    leading = set(_LEADING_WORDS.get(language, "").split())
    return {
        place: _cost(
            text[max(0, place - LINE_WIDTH) : place].rstrip(), text[place : place + LINE_WIDTH], cost, leading
        )
        for place, cost in places.items()
    }


def _cost(before: str, after: str, usual: float, leading: set[str]) -> float:
    last, following = before.rpartition(" ")[2], after.partition(" ")[0]
    is_title = len(last) <= 4 and last.istitle() and last.endswith(".")
    if _STOP.search(before) and not is_title and not _CLINGS_BACK.match(after) and not after[0].islower():
        return _SENTENCE
    # A dash at the start of a line would announce another speaker.
    if lines.DASH.match(after) or last in ("-", "–", "—", "«", "¿", "¡"):
        return _NEVER
    if _PAUSE.search(before):
        return _COMMA
    if _CLINGS_BACK.match(after):
        return _CLINGING
    if (
        last.lower() in leading
        or is_title
        or last.isdigit()
        or (not leading and len(last) <= 2 and last.islower())
    ):
        return usual + _STRANDING
    return usual + _LEADING if following.lower() in leading else usual
