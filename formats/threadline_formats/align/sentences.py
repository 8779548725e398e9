"""A document as the sentences that get aligned, each with what can be known without a dictionary."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from threadline_formats.text.codes import separate_ids
from threadline_formats.text.scripts import FUSED, count_wide
from threadline_formats.text.segment import Content, Kind, Role, Segment, codes, has_words, plain
from threadline_formats.text.sentences import join_sentences, split_sentences

SentenceTimes = Sequence[tuple[float, float]]

_MOST_JOINED_CUES = 6
_STEM = 5
# An ideograph or a syllable says as much as this many letters.
_WIDE_WEIGHT = 3
_TOKEN = re.compile(rf"([{FUSED}]+)|(\d+(?:[.,]\d{{3}}(?!\d))*)|([^\W\d_{FUSED}]+)|([^\w\s.,。、'’-])")
_ACCENTS = re.compile("[\u0300-\u036f]")
_SIGNS = {**dict.fromkeys("“”„«»「」『』", '"'), "؟": "?", "–": "—"}


class Sentence(NamedTuple):
    text: Content
    length: int
    tokens: frozenset[str]
    """Word stems, figures, signs and features of the layout."""
    ends_paragraph: bool
    span: tuple[float, float] | None
    """When a subtitle says it."""


def pieces_of(
    segments: Sequence[Segment], language: str, times: SentenceTimes | None = None
) -> list[Sentence]:
    pieces = []
    for first, last in _runs(segments):
        segment = segments[first]
        text = joined([each.source for each in segments[first : last + 1]], language)
        sentences = [each for each in split_sentences(text, language) if has_words(each)]
        lengths = [_length(plain(sentence)) for sentence in sentences]
        done, total = 0, sum(lengths)
        for sentence, length in zip(sentences, lengths, strict=True):
            span = None
            if times:
                start, pace = times[first][0], (times[last][1] - times[first][0]) / total
                span = start + pace * done, start + pace * (done + length)
            done += length
            tokens = frozenset([*_tokens(plain(sentence)), *_layout(segment, sentence)])
            pieces.append(Sentence(sentence, length, tokens, done == total, span))
    return pieces


def _runs(segments: Sequence[Segment]) -> Iterator[tuple[int, int]]:
    """The first and last of each run of cues that share a sentence. Its halves seldom correspond."""
    first = 0
    for last, segment in enumerate(segments):
        if not segment.continues or last - first + 1 == _MOST_JOINED_CUES or last == len(segments) - 1:
            yield first, last
            first = last + 1


def joined(texts: Sequence[Content], language: str) -> Content:
    """The texts as one, in which the codes of each have ids of their own."""
    return texts[0] if len(texts) == 1 else join_sentences(separate_ids(texts), language)


def _length(text: str) -> int:
    letters = "".join(text.split())
    return max(1, len(letters) + (_WIDE_WEIGHT - 1) * count_wide(letters))


def _tokens(text: str) -> Iterator[str]:
    if not text.isascii():
        text = unicodedata.normalize("NFC", _ACCENTS.sub("", unicodedata.normalize("NFKD", text)))
    for unspaced, figure, word, sign in _TOKEN.findall(text.lower()):
        if unspaced:
            yield from unspaced
            yield from (unspaced[n : n + 2] for n in range(len(unspaced) - 1))
        elif figure:
            yield "".join(str(int(digit)) for digit in figure if digit.isdecimal()).lstrip("0") or "0"
        else:
            yield word[:_STEM] or _SIGNS.get(sign, sign)


def _layout(segment: Segment, sentence: Content) -> Iterator[str]:
    if segment.kind is Kind.HEADING:
        yield "<heading>"
    if segment.kind is not Kind.CUE and segment.label[:1].isalpha():
        yield f"<{segment.label.split()[0]}>"
    yield from (f"<{code.kind}>" for code in codes(sentence) if code.kind and code.role is not Role.CLOSE)
