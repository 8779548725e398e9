"""Puts a segment's codes into a translation that came back without them."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence

from threadline_formats.text.segment import Code, Content, Role, content, has_words, is_legal

TranslateSpans = Callable[[Sequence[str]], list[str]]


def place_codes(source: Content, target: Content, translate: TranslateSpans) -> Content:
    """Translates each marked span and finds it in the translation; failing that, goes piece by piece."""
    words = (part if isinstance(part, str) else " " for part in target if isinstance(part, str) or part.text)
    text = re.sub(" {2,}", " ", "".join(words))
    return _by_spans(source, text.strip(), translate) or _by_pieces(source, translate)


def _by_spans(source: Content, text: str, translate: TranslateSpans) -> Content | None:
    flat, offsets = "", {}
    for part in source:
        if isinstance(part, str):
            flat += part
        else:
            offsets[part] = len(flat)
    # Where an offset of the source is known to lie in the translation.
    known = {len(flat) - len(flat.lstrip()): 0, 0: 0, len(flat.rstrip()): len(text), len(flat): len(text)}
    starts = {code.id: offset for code, offset in offsets.items() if code.role is Role.OPEN}
    spans = [(starts[code.id], offset) for code, offset in offsets.items() if code.role is Role.CLOSE]
    spans = [
        span for span in dict.fromkeys(spans) if not set(span) <= known.keys() and flat[slice(*span)].strip()
    ]
    loose = {offset for code, offset in offsets.items() if code.kind == "placeholder"}
    if loose - known.keys() - {edge for span in spans for edge in span}:
        return None
    words = [flat[start:end].strip() for start, end in spans]
    for (start, end), word, translated in zip(spans, words, _translated(words, translate), strict=True):
        expected = start * len(text) // len(flat)
        found = _find(translated, text, expected) or _find(word, text, expected)
        if not found:
            return None
        known.setdefault(start, found[0])
        known.setdefault(end, found[1])
    places = [
        known[at] if at in known else _gap_near(text, at * len(text) // len(flat)) for at in offsets.values()
    ]
    parts: list[str | Code] = []
    done = 0
    for place, code in sorted(zip(places, offsets, strict=True), key=lambda pair: pair[0]):
        parts += [text[done:place], code]
        done = place
    placed = content([*parts, text[done:]])
    return placed if is_legal(source, placed) and has_words(placed) else None


def _find(span: str, text: str, near: int) -> tuple[int, int] | None:
    """The span's nearest place: as whole words, else with an ending, else anywhere, for unspaced scripts."""
    wanted = re.escape(span)
    for pattern in (rf"(?<!\w){wanted}(?!\w)", rf"(?<!\w){wanted}[^\W\d]{{1,3}}\b", wanted):
        for flags in (re.NOFLAG, re.IGNORECASE):
            if found := [match.span() for match in re.finditer(pattern, text, flags)]:
                return min(found, key=lambda place: abs(place[0] - near))
    return None


def _gap_near(text: str, offset: int) -> int:
    gaps = [match.end() for match in re.finditer(r"\s+|[，、。]", text)]
    return min(gaps, key=lambda gap: abs(gap - offset), default=offset)


def _by_pieces(source: Content, translate: TranslateSpans) -> Content:
    translated = iter(_translated([part.strip() for part in source if isinstance(part, str)], translate))
    return content(
        part.replace(part.strip(), next(translated), 1) if isinstance(part, str) else part for part in source
    )


def _translated(texts: list[str], translate: TranslateSpans) -> list[str]:
    due = list(dict.fromkeys(text for text in texts if has_words((text,))))
    answers = dict(zip(due, translate(due), strict=True)) if due else {}
    return [answers.get(text, text) for text in texts]
