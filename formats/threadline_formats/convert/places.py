"""Where a document's sentences lie: cutting paragraphs at offsets, and joining their translations.

An offset counts characters. A code counts as the text that it reads as, and at least as one.
"""

from __future__ import annotations

import re
from collections import defaultdict, deque
from collections.abc import Mapping, Sequence
from itertools import groupby, islice
from typing import NamedTuple

from threadline_formats.bitext import Row, squeezed
from threadline_formats.text.codes import trim_breaks
from threadline_formats.text.segment import Code, Content, Role, Segment, codes, content
from threadline_formats.text.sentences import split_sentences, with_gap

Places = Mapping[int, Sequence[int]]
"""The offsets at which units end, by the position of their paragraph. A unit includes the gap after it."""

_CODE, _BREAK, _REST = "\ufffc", "\x01", "\0"
_MARK = re.compile(rf"\S{_REST}*")


class PlacedSentence(NamedTuple):
    position: int
    """Of its paragraph or cue in the document."""
    end: int
    text: Content
    gap: Content
    """The spaces, tabs and line breaks after it."""


def find_sentences(
    paragraphs: Sequence[Segment], language: str | None, places: Places
) -> list[PlacedSentence]:
    """Cuts each paragraph at its `places`, or by today's rules if it has none that fit it."""
    sentences = []
    for position, paragraph in enumerate(each.source for each in paragraphs):
        *firsts, last = _cut(paragraph, places.get(position, ())) or split_sentences(paragraph, language)
        end = 0
        for piece in firsts:
            lead, core, gap = trim_breaks(piece)
            sentences.append(PlacedSentence(position, end := end + _length(piece), content(lead + core), gap))
        sentences.append(PlacedSentence(position, end + _length(last), last, ()))
    return sentences


def uncut(segments: Sequence[Segment]) -> Places:
    return {position: [_length(each.source)] for position, each in enumerate(segments)}


def rejoined(
    sentences: Sequence[PlacedSentence], targets: Sequence[Content], language: str | None
) -> Content:
    """One paragraph from its sentences' targets. A sentence without a target stays as it was."""
    parts: list[str | Code] = []
    for sentence, target in zip(sentences[:-1], targets, strict=False):
        parts += (
            with_gap(content(target + sentence.gap), language) if target else sentence.text + sentence.gap
        )
    return content([*parts, *(targets[-1] or sentences[-1].text)])


def _length(text: Content) -> int:
    return sum([len(part) if isinstance(part, str) else len(part.text) or 1 for part in text])


def _cut(paragraph: Content, ends: Sequence[int]) -> list[Content]:
    """The pieces that end at these offsets; none unless they end there exactly, with every pair whole."""
    pieces: list[Content] = []
    parts, done = deque(paragraph), 0
    for end in ends:
        piece = []
        while parts and done < end:
            if isinstance(part := parts.popleft(), str) and len(part) > end - done:
                parts.appendleft(part[end - done :])
                part = part[: end - done]
            piece.append(part)
            done += _length((part,))
        roles = [code.role for code in codes(tuple(piece))]
        if not piece or done != end or roles.count(Role.OPEN) != roles.count(Role.CLOSE):
            return []
        pieces.append(tuple(piece))
    return [] if parts else pieces


def inferred_places(paragraphs: Sequence[Segment], rows: Sequence[Row]) -> Places:
    """The places that an XLIFF without a record of them shows by its groups, each of which is a paragraph."""
    groups: dict[str, deque[list[Content]]] = defaultdict(deque)
    for _, group in groupby(rows, lambda row: row.groups):
        sources = [row.source for row in group]
        groups["".join(map(squeezed, sources))].append(sources)
    places = {}
    for position, paragraph in enumerate(each.source for each in paragraphs):
        if waiting := groups.get(squeezed(paragraph)):
            ends = _ends_like(paragraph, sources := waiting.popleft())
            if [*map(squeezed, _cut(paragraph, ends))] == [*map(squeezed, sources)]:
                places[position] = ends
    return places


def _ends_like(paragraph: Content, sources: Sequence[Content]) -> list[int]:
    """Gives each source as many of the paragraph's codes and visible characters as it has itself."""
    shape = "".join(
        p if isinstance(p, str) else (_BREAK if p.text.isspace() else _CODE).ljust(len(p.text), _REST)
        for p in paragraph
    )
    marks, ends = islice(_MARK.finditer(shape), 1, None), []
    for source in sources[:-1]:
        # Each source's first mark has been taken already.
        later = islice(marks, max(0, len(squeezed(source)) + len(codes(source)) - 1), None)
        ends.append(next((mark.start() for mark in later if mark[0][0] != _BREAK), 0))
    return [*ends, len(shape)]
