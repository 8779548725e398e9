"""The rule for which segments may share one translation."""

from __future__ import annotations

import re
from collections.abc import Hashable, Sequence
from functools import lru_cache

from threadline_formats.text import languages
from threadline_formats.text.codes import trim
from threadline_formats.text.segment import Code, Content, Kind, Segment, plain, prose
from threadline_formats.text.words import words

# What a lone word means depends on where it stands. Longer labels gain more from being the same throughout.
_LONE_WORD_CHARACTERS = 40
# Words that stand for something in an earlier sentence, whose gender or number the translation may need.
_ANAPHORS = {
    "en": r"its?|itself|they|them|their|theirs|themselves|ones|latter|former"
    r"|(?:this|that|these|those)(?= (?:one|is|are|was|were|can|will|must|may|should|has|have)\b|\W*$)",
    "de": r"er|es|ihn|ihm|(?-i:sie|ihre?[mnrs]?)|^sie(?= (?:ist|muss|kann|darf|hat|wird)\b)|seine?[mnrs]?"
    r"|dessen|deren|diese[mnrs]?",
    "fr": r"ils?|elles?|lui|leurs?|eux|celui|celles?|ceux|(?<=-)(?:les?|la)|sa|son|ses",
    "es": r"él|ellas?|ellos?|sus?|lo|les?|\w{3,}(?:ar|er|ir|e|a)l[ao]s?",
    "it": r"ess[aeio]|lui|loro|su[aeo]|suoi|li|ne|\w{3,}(?:ar|er|ir)l[aeio]",
    "pt": r"el[ae]s?|del[ae]s?|seus?|suas?|(?<=-)l?[ao]s?",
    "nl": r"hij|zij|ze|hem|haar|hun|deze|ervan",
    "ru": r"он[аои]?|н?его|н?е[её]|н?их|н?ему|н?ей|н?им",
    "uk": r"він|вон[аои]|його|її|їх|йому|їй",
    "pl": r"on[aeio]?|jego|go|jej|ją|ich|je",
    "cs": r"on[aioy]?|jeho|ho|její|jejich|ji|jej",
}
_UNSPACED_ANAPHORS = {"zh": "[它他她其该該]", "ja": "それ|その|これ|彼", "ko": "그것|이것|그들|해당"}


def leans_on_context(text: str, language: str | None) -> bool:
    """Returns whether a text may refer to the one before it, as "It must be dry" does."""
    return bool(_anaphors(language or "en").search(text))


@lru_cache(maxsize=32)
def _anaphors(language: str) -> re.Pattern[str]:
    base = languages.parse(language).base
    if base in _ANAPHORS:
        return re.compile(rf"\b(?:{_ANAPHORS[base]})\b", re.I)
    # With no list for the language, any sentence may.
    return re.compile(_UNSPACED_ANAPHORS.get(base, r"[.!?।؟]\s*$"))


def stands_alone(segment: Segment, text: str) -> bool:
    """Returns whether a segment means the same between any neighbours. Cues and lone words do not."""
    if segment.kind in (Kind.CUE, Kind.HEADING):
        return segment.kind is Kind.HEADING
    return len(text) > _LONE_WORD_CHARACTERS or sum(map(bool, words(text))) > 1


def wording(text: Content) -> tuple[object, ...]:
    """Returns a text with its codes numbered in order, so that it reads the same in any file."""
    numbers: dict[int, int] = {}

    def spelled(code: Code) -> tuple[object, ...]:
        return numbers.setdefault(code.id, len(numbers)), code.role.value, code.kind, code.text, code.fixed

    return tuple([part if isinstance(part, str) else spelled(part) for part in trim(text)[1]])


def repeat_keys(segments: Sequence[Segment], source_language: str | None) -> list[Hashable]:
    """Returns a key for each of a document's segments. Those with equal keys may share a translation."""
    texts = ["", *(plain(segment.source).strip() for segment in segments), ""]
    keys: list[Hashable] = []
    for position, segment in enumerate(segments):
        text, before, after = prose(segment.source), texts[position], texts[position + 2]
        if not stands_alone(segment, text):
            neighbours: tuple[str, ...] = (before, after)
        else:
            neighbours = (before,) if leans_on_context(text, source_language) else ()
        limits = segment.notes, segment.max_length, segment.languages
        keys.append((wording(segment.source), segment.kind.value, limits, neighbours))
    return keys
