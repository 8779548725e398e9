"""Turns a cue into text with as few codes as it can have, and a translation back into a cue."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import count, groupby
from typing import NamedTuple

from threadline_formats.subtitles.cues import CueMarkup, CueToken, shown
from threadline_formats.subtitles.lines import squeezed, unwrap
from threadline_formats.text.codes import OpenTags
from threadline_formats.text.placeholders import protect
from threadline_formats.text.segment import Code, Content, Role, content, join_strings


class _Mark(NamedTuple):
    """The markup that one code stands for."""

    tokens: tuple[CueToken, ...]
    role: Role = Role.SINGLE
    pair: int = 0


@dataclass(frozen=True, slots=True)
class CodedCue:
    source: Content
    lead: tuple[CueToken, ...]
    trail: tuple[CueToken, ...]
    """Markup at the edges applies to any wording, so it is no part of `source`."""
    marks: dict[tuple[int, Role], tuple[CueToken, ...]]

    def tokens(self, target: Content) -> list[CueToken]:
        """What goes between `lead` and `trail`."""
        tokens: list[CueToken] = []
        for part in target:
            tokens += [part] if isinstance(part, str) else self.marks.get((part.id, part.role), [part.text])
        return [squeezed(token) if isinstance(token, str) else token for token in join_strings(tokens)]


def encode(tokens: Sequence[CueToken], line_before: str = "") -> CodedCue:
    """A cue as text with codes. `line_before` is the last line of the cue before."""
    pieces = _paired(unwrap(tokens, line_before))
    lead, trail = _strip_edges(pieces)
    numbers, ids = count(1), dict[int, int]()
    parts: list[str | Code] = []
    marks = {}
    for piece in _with_runs_joined(pieces):
        if isinstance(piece, str):
            parts.append(piece)
            continue
        number = ids[piece.pair] if piece.role is Role.CLOSE else next(numbers)
        ids[piece.pair] = number
        marks[number, piece.role] = piece.tokens
        text, kinds = shown(piece.tokens), [t.kind for t in piece.tokens if isinstance(t, CueMarkup)]
        kind, text = ("break", "\n") if "\n" in text else (kinds[0], text)
        parts.append(Code(number, piece.role, kind, text, fixed=piece.role is Role.SINGLE))
    source = content(re.sub(" +", " ", p) if isinstance(p, str) else p for p in content(parts))
    return CodedCue(protect(source), lead, trail, marks)


def _is_gap(token: CueToken) -> bool:
    return isinstance(token, CueMarkup) or token.isspace()


def _paired(tokens: Sequence[CueToken]) -> list[str | _Mark]:
    """The text and its marks, with tags that nest as pairs."""
    pieces: list[str | _Mark] = []
    opened, tags = OpenTags(), dict[int, CueMarkup]()
    for is_gap, grouped in groupby(tokens, _is_gap):
        run = tuple(grouped)
        if is_gap and _is_seam(run, [tags[place] for place in opened.names]):
            pieces += _single(run)
            continue
        for place, token in enumerate(run, len(pieces)):
            pieces.append(token if isinstance(token, str) else _Mark((token,)))
            if isinstance(token, str):
                continue
            if token.role is Role.OPEN:
                tags[place] = token
                opened.open(place, token.name)
            elif token.role is Role.CLOSE and (start := opened.close(token.name)) is not None:
                pieces[start] = _Mark((tags[start],), Role.OPEN, start + 1)
                pieces[place] = _Mark((replace(token, kind=tags[start].kind),), Role.CLOSE, start + 1)
    return pieces


def _is_seam(run: Sequence[CueToken], unclosed: Sequence[CueMarkup]) -> bool:
    """Whether tags close only to open again, as around each line or each timed word."""
    tags = [token for token in run if isinstance(token, CueMarkup) and token.role is not Role.SINGLE]
    depth = len(tags) // 2
    if not 0 < depth <= len(unclosed):
        return False
    closing, opening, current = tags[:depth], tags[depth:], unclosed[-depth:]
    closes_them = [(t.role, t.name) for t in closing] == [(Role.CLOSE, t.name) for t in reversed(current)]
    return closes_them and [(t.role, t.raw) for t in opening] == [(Role.OPEN, t.raw) for t in current]


def _single(run: Sequence[CueToken]) -> list[str | _Mark]:
    """One mark for a run of markup. A space in the run still separates the words."""
    markup = tuple(token for token in run if isinstance(token, CueMarkup))
    is_spaced = len(markup) < len(run) and "\n" not in shown(markup)
    return [_Mark(markup), " "] if is_spaced else [_Mark(markup)]


def _is_loose(piece: str | _Mark) -> bool:
    return piece.isspace() if isinstance(piece, str) else piece.role is Role.SINGLE


def _tokens(piece: str | _Mark) -> tuple[CueToken, ...]:
    return (piece,) if isinstance(piece, str) else piece.tokens


def _with_runs_joined(pieces: Sequence[str | _Mark]) -> Iterator[str | _Mark]:
    for is_loose, grouped in groupby(pieces, _is_loose):
        run = list(grouped)
        if is_loose and sum(isinstance(piece, _Mark) for piece in run) > 1:
            yield from _single([token for piece in run for token in _tokens(piece)])
        else:
            yield from run


def _strip_edges(pieces: list[str | _Mark]) -> tuple[tuple[CueToken, ...], tuple[CueToken, ...]]:
    lead: tuple[CueToken, ...] = ()
    trail: tuple[CueToken, ...] = ()
    while pieces:
        first, last = pieces[0], pieces[-1]
        if _is_loose(first):
            lead += _tokens(pieces.pop(0))
        elif _is_loose(last):
            trail = _tokens(pieces.pop()) + trail
        elif isinstance(first, _Mark) and isinstance(last, _Mark) and first.pair == last.pair:
            lead, trail = lead + first.tokens, last.tokens + trail
            del pieces[-1], pieces[0]
        elif isinstance(first, str) and first[0].isspace():
            pieces[0], lead = first.lstrip(), (*lead, " ")
        elif isinstance(last, str) and last[-1].isspace():
            pieces[-1], trail = last.rstrip(), (" ", *trail)
        else:
            break
    return lead, trail
