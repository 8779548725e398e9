"""Test sets with one document a line: `{"source": [...], "reference": [...]}`."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from xml.sax.saxutils import unescape

from threadline.evaluation.metrics import ZeroPronoun
from threadline.evaluation.sample import Sample, TestSegment
from threadline_formats.errors import FormatError
from threadline_formats.files import read_bytes
from threadline_formats.terms import Term
from threadline_formats.text import languages
from threadline_formats.text.segment import Role, Segment
from threadline_formats.tmx.tags import Tag, text_tags, to_codes

_TAG = re.compile(r"<(/?)([A-Za-z][\w:.-]*)(?:\s[^<>]*?)?(/?)>")
_CODE = r"[a-z]{2,3}(?:[-_](?:[A-Z][a-z]{3}|[A-Z]{2}))?"
_LANGUAGE_PAIR = re.compile(rf"(?:^|[._])({_CODE})-({_CODE})(?=\.)")


def named_languages(path: Path) -> tuple[str | None, str | None]:
    """Returns the languages in a name such as `en-de.dev.jsonl` or `manual.en-pt_BR.jsonl`."""
    for source, target in _LANGUAGE_PAIR.findall(path.name):
        if languages.is_sound(source) and languages.is_sound(target):
            return languages.typed(source), languages.typed(target)
    return None, None


def read_samples(path: Path) -> Iterator[Sample]:
    for number, line in enumerate(read_bytes(path).splitlines(), 1):
        if not line.strip():
            continue
        try:
            yield _sample(json.loads(line), number)
        except (ValueError, KeyError, TypeError, AttributeError) as error:
            cause = f"{error} is missing" if isinstance(error, KeyError) else error
            raise FormatError(
                f"{path.name}, line {number}: {cause}. Each line is a JSON object, in UTF-8, with"
                ' "source" and "reference": two equally long lists of segments'
            ) from error


def _sample(record: Any, number: int) -> Sample:
    sources, references = record["source"], record["reference"]
    if not (isinstance(sources, list) and isinstance(references, list) and len(sources) == len(references)):
        raise ValueError("its segments do not pair up")
    pairs = []
    for position, texts in enumerate(zip(sources, references, strict=True)):
        source, reference, _ = to_codes(*(list(_parts(text)) for text in texts))
        labels = (label for label in record.get("zero_pronouns", ()) if label["sentence"] == position)
        dropped = tuple(ZeroPronoun(label["pronoun"], label["form"]) for label in labels)
        pairs.append(TestSegment(Segment(source, label=str(position + 1)), reference, dropped))
    terms = tuple(
        Term(source, (targets,) if isinstance(targets, str) else tuple(map(str, targets)))
        for source, targets in record.get("terms", {}).items()
    )
    return Sample(str(record.get("id", number)), tuple(pairs), terms)


def _parts(text: str) -> Iterator[str | Tag]:
    """A tag that nothing closes, such as `<Enter>`, is text."""
    closed = {name for closes, name, _ in _TAG.findall(text) if closes}
    done = 0
    for match in _TAG.finditer(text):
        closes, name, is_empty = match.groups()
        if is_empty or name in closed:
            yield from text_tags(unescape(text[done : match.start()]))
            yield Tag(Role.SINGLE if is_empty else Role.CLOSE if closes else Role.OPEN, name, native=name)
            done = match.end()
    yield from text_tags(unescape(text[done:]))
