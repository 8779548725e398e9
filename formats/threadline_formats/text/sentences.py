"""Sentence boundaries, in plain text and in text with codes."""

from __future__ import annotations

import re
from itertools import accumulate

from threadline_formats.text import languages
from threadline_formats.text.segment import Code, Content, Role, content, has_words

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
_STAND_IN = "\ufffc"
_STEPS = {Role.OPEN: 1, Role.CLOSE: -1, Role.SINGLE: 0}


def sentence_ends(text: str, language: str | None, as_in_0_1: bool = False) -> list[int]:
    """Offsets at which a further sentence starts; the space between two belongs to the first.

    `as_in_0_1` gives the boundaries in XLIFF files that release 0.1 wrote, which must still merge.
    """
    if not _INNER_STOP.search(text):
        return []
    from icu4py.breakers import SentenceBreaker

    base = languages.parse(language).base if language else "en"
    known = {*_ABBREVIATIONS[""].split(), *_ABBREVIATIONS.get(base, "").split()}
    ends: list[int] = []
    for end in list(accumulate(map(len, SentenceBreaker(re.sub(r"[\r\n]", " ", text), "en"))))[:-1]:
        start = ends[-1] if ends else 0
        if not as_in_0_1 and (marks := _OPENING_MARKS.search(text, max(start, end - 10), end)):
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


def split_sentences(text: Content, language: str | None, as_in_0_1: bool = False) -> list[Content]:
    """Pieces that join up to `text` again. No pair is cut, and each piece keeps its codes' ids."""
    readings = [part if isinstance(part, str) else _reading(part) for part in text]
    ends = sentence_ends("".join(readings), language, as_in_0_1)[::-1]
    if not ends:
        return [text]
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


def _reading(code: Code) -> str:
    return code.text and (" " if code.text.isspace() else _STAND_IN)
