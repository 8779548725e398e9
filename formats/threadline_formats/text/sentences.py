"""Splits text into sentences, cuts overlong ones, and joins their translations."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Sequence
from itertools import accumulate
from math import ceil

from threadline_formats.text import languages
from threadline_formats.text.codes import trim
from threadline_formats.text.scripts import is_unspaced
from threadline_formats.text.segment import Code, Content, Role, content, has_words, plain
from threadline_formats.text.words import line_starts

# ICU's rules break after any full stop that a capital or a figure follows.
_ABBREVIATIONS = {
    "": "dr prof st mr mrs ms fig vs cf e.g i.e approx ca art vol ref tel",
    "en": "jr sr messrs rev gen sen gov col capt lt sgt mt figs sec ch eq dept u.s u.k",
    "de": "z.b bzw vgl ggf inkl evtl nr abb abs tab kap hr fr d.h u.a sog bspw zzgl gem",
    "fr": "m mm mme mlle ex env chap av",
    "es": "sr sra srta dra ud uds núm pág ej",
    "it": "sig dott ing avv pag es",
    "nl": "dhr mevr bijv nr blz",
    "pt": "sr sra dra pág ex",
    "ru": "т.е т.к им ул рис см напр",
}
_LAST_WORD = re.compile(r"(?:^|[\s(\[\"“‘])([^\s(\[\"“‘]{1,12})\.\s*$")
_INNER_STOP = re.compile(r"[.!?…؟।]\S{0,3}\s+\S|[。！？].")
# With no space after a stop, ICU leaves the next sentence's opening marks with the one before.
_OPENING_MARKS = re.compile(r"[。！？][”’」』）》]*([“‘《〈「『（【〔［(]+)$")
# The marks after which an overlong sentence is cut, best first. Burmese, Khmer and Tibetan have their own.
_PAUSES = (".!?…。！？؟।۔։።။។៕།", ";:；：؛៖", ",，、،၊–—")
_STAND_IN = "\ufffc"
_STEPS = {Role.OPEN: 1, Role.CLOSE: -1, Role.SINGLE: 0}


def sentence_ends(text: str, language: str | None) -> list[int]:
    """Offsets at which a further sentence starts; the space between two belongs to the first."""
    if not _INNER_STOP.search(text):
        return []
    from icu4py.breakers import SentenceBreaker

    base = languages.parse(language).base if language else "en"
    known = {*_ABBREVIATIONS[""].split(), *_ABBREVIATIONS.get(base, "").split()}
    ends: list[int] = []
    for end in list(accumulate(map(len, SentenceBreaker(re.sub(r"[\r\n]", " ", text), "en"))))[:-1]:
        start = ends[-1] if ends else 0
        if marks := _OPENING_MARKS.search(text, max(start, end - 10), end):
            end = marks.start(1)
        last = _LAST_WORD.search(text, max(start, end - 40), end) or _LAST_WORD.search(text[start:end][:40])
        word = last[1] if last and last.end() in (end, end - start) else ""
        is_initial = len(word) == 1 and (word.isupper() or (base == "de" and word.isalpha()))
        is_ordinal = base == "de" and word.isdigit() and len(word) < 3
        is_numbering = word.lower() in ("no", "p", "pp") and text[end].isdigit()
        is_short = word.lower() in known or is_initial or is_ordinal or is_numbering
        if not is_short and any(map(str.isalpha, text[start:end])):
            ends.append(end)
    return ends


def split_sentences(text: Content, language: str | None) -> list[Content]:
    """Pieces that join up to `text` again. No pair is cut, and each piece keeps its codes' ids."""
    readings = [_reading(part) for part in text]
    return _split_at(text, readings, sentence_ends("".join(readings), language))


def cut_sentence(text: Content, longest: int) -> list[Content]:
    """Pieces of at most about `longest` characters, cut at the strongest pauses, that join up to `text`.

    It is for text in which `split_sentences` finds no end, such as Thai. No word or pair is cut.
    """
    readings = [_reading(part) for part in text]
    whole = "".join(readings)
    if len(whole) <= longest:
        return [text]
    places = sorted(line_starts(whole) - _inside_pairs(text, readings))
    cuts, start = [], 0
    while (left := len(whole) - start) > longest and places and start < places[-1]:
        even = start + left / ceil(left / longest)
        first, middle, last = (bisect_right(places, start + n) for n in (0, longest / 3, longest))
        near = places[middle:last] or [places[max(first, last - 1)]]
        start = min((_pause_rank(whole, place), abs(place - even), place) for place in near)[2]
        cuts.append(start)
    return _split_at(text, readings, cuts)


def _inside_pairs(text: Content, readings: Sequence[str]) -> set[int]:
    inside: set[int] = set()
    offset = depth = opened = 0
    for part, reading in zip(text, readings, strict=True):
        if depth == 0:
            opened = offset
        depth += 0 if isinstance(part, str) else _STEPS[part.role]
        if depth == 0 and not isinstance(part, str):
            inside.update(range(opened + 1, offset))
        offset += len(reading)
    return inside


def _pause_rank(text: str, place: int) -> int:
    """How good a place is for a cut; lower is better."""
    before = text[max(0, place - 8) : place]
    last = before.rstrip()[-1:] or " "
    for rank, marks in enumerate(_PAUSES):
        if last in marks:
            return rank
    if not before[-1].isspace():
        return len(_PAUSES) + 2
    # Thai ends a sentence or clause with a space, but also puts spaces around figures and Latin words.
    return len(_PAUSES) if is_unspaced(last) and is_unspaced(text[place]) else len(_PAUSES) + 1


def join_sentences(pieces: Sequence[Content], target_language: str | None) -> Content:
    """One text, spaced as the language wants. A piece may end with the gap that followed it in the source.

    Codes keep their ids: pieces of several segments need `codes.separate_ids` first.
    """
    parts: list[str | Code] = []
    for number, piece in enumerate(pieces, 1):
        parts += piece if number == len(pieces) else with_gap(piece, target_language)
    return content(parts)


def with_gap(piece: Content, target_language: str | None) -> Content:
    """A sentence that another follows, ending with the space that the language wants there."""
    before, core, after = trim(piece)
    # It may end with a line break, or with a space inside its tags, as a bold lead-in often does.
    if not core or plain(core)[-1:].isspace():
        return piece
    return content((before, *core, sentence_gap(after, target_language)))


def sentence_gap(source_gap: str, target_language: str | None) -> str:
    """The spaces between two translated sentences, given those between their sources."""
    if target_language and not languages.has_sentence_spaces(target_language):
        return ""
    return source_gap.replace("\u3000", "") or " "


def _split_at(text: Content, readings: Sequence[str], offsets: Sequence[int]) -> list[Content]:
    if not offsets:
        return [text]
    ends = list(reversed(offsets))
    parted: list[list[str | Code]] = [[]]
    offset = depth = 0
    # Codes that read as nothing lie between two sentences: the cut is the last place outside any pair.
    free: int | None = None
    for part, reading in zip(text, readings, strict=True):
        free = len(parted[-1]) if depth == 0 else free
        done = 0
        while ends and ends[-1] < offset + len(reading):
            cut = ends.pop() - offset
            if cut == 0 and free is not None:
                parted[-1:] = parted[-1][:free], parted[-1][free:]
            elif cut and depth == 0:
                parted[-1].append(reading[done:cut])
                parted.append([])
                done = cut
        parted[-1].append(part[done:] if isinstance(part, str) else part)
        offset, free = offset + len(reading), None if reading else free
        depth += 0 if isinstance(part, str) else _STEPS[part.role]
    pieces = [content(parts) for parts in parted]
    if len(pieces) > 1 and not has_words(pieces[-1]):
        pieces[-2:] = [content(pieces[-2] + pieces[-1])]
    return pieces


def _reading(part: str | Code) -> str:
    if isinstance(part, str):
        return part
    return part.text and (" " if part.text.isspace() else _STAND_IN)
