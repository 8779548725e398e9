"""Judges one line of a reply. Each kind of doubt is one function in DOUBTS."""

from __future__ import annotations

import html
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from threadline.checks.faults import FAULTS, Fault, Pair, is_unchanged
from threadline.checks.measures import are_alike, is_sentence, weight, wording
from threadline.checks.numbers import changed_figures
from threadline.checks.refusals import Refusal, refusal
from threadline_formats.text import languages

_TAG = re.compile(r"</?[a-z]+\d+/?>")
_NOTE_WORDS = (
    "note|notes|nb|translation|translator['’]s note|translated|literally|explanation|hinweis|anmerkung"
    "|übersetzung|wörtlich|remarque|traduction|nota|traducción|traduzione|tradução|opmerking|vertaling"
    "|uwaga|примечание|перевод|注|注意|注释|註|译注|译文|翻译|翻譯|訳注|翻訳|참고|번역|ملاحظة|หมายเหตุ"
)
_NOTE = re.compile(rf"(?:^|[(\[（【*]|[.!?。] ?)(?:{_NOTE_WORDS})\s?[:：]", re.I)
_SOURCE_NOTE = re.compile(rf"[:：(\[（【]|\b(?:{_NOTE_WORDS})", re.I)
_LABEL = re.compile(r"\[\d+\]")
_CHATTER = re.compile(
    r"(?:I['’](?:m|d|ll)|I (?:am|can|cannot|do|don|have|need|will|would)|Sure|Certainly|Of course|Sorry"
    r"|Here(?: is| are|['’]s)|Please|It (?:seems|looks)|Understood)\b"
)
_ABOUT_THE_TASK = re.compile(r"\b(?:the|your) (?:translation|text (?:you|to))\b|\bto translate\b")
_OTHER_NUMBERING = re.compile(r"\W*(\d+)[.):\]]")
_STOPS = tuple(".!?。！？")
_WITHOUT_STOPS = ("Thai", "Laoo")
# Two sources may well share a translation that is shorter than this, as "Yes" and "Yeah" do.
_TELLING_WEIGHT = 30


@dataclass(frozen=True)
class Answer:
    """A line of a reply and what it is judged against. All texts are without tags."""

    pair: Pair
    shown: Sequence[tuple[str, str]] = ()
    """The sources and translations that the prompt showed."""
    others: Sequence[tuple[str, str]] = ()
    """The sources and translations of the whole reply."""
    also_given_for: Sequence[str] = ()
    """Other sources of the job that got this very text."""
    ends_reply: bool = False
    was_led_by_source: bool = False


class Doubt(NamedTuple):
    is_in: Callable[[Answer], bool]
    flag: str
    """What the translator is told if asking again does not help. Empty if the line may well be right."""


def untagged(line: str) -> str:
    """The text of a line as it was sent or received."""
    text = _TAG.sub("", line).strip() if "<" in line else line
    return html.unescape(text) if "&" in text else text


def is_refusal(answer: Answer) -> bool:
    verdict = refusal(*answer.pair)
    return verdict is Refusal.CERTAIN or (verdict is Refusal.POSSIBLE and serves_other_sources(answer))


def is_unchanged_title(answer: Answer) -> bool:
    source = answer.pair.source
    is_long = source.count(" ") >= 3 or (not source.isascii() and len(source) > 12)
    return is_long and source == answer.pair.target and is_unchanged(answer.pair) and not is_sentence(source)


def was_led_by_source(answer: Answer) -> bool:
    return answer.was_led_by_source


def holds_source(answer: Answer) -> bool:
    source, target = answer.pair.source, answer.pair.target
    return len(target) > 1.3 * len(source) and source in target and is_sentence(source)


def has_added_note(answer: Answer) -> bool:
    source, target = answer.pair.source, answer.pair.target
    if (":" not in target and "：" not in target) or not _NOTE.search(target):
        return False
    return not _SOURCE_NOTE.search(source) or weight(target) > 1.5 * weight(source) + 30


def has_stray_number(answer: Answer) -> bool:
    source, target = answer.pair.source, answer.pair.target
    return "[" in target and any(label[1:-1] not in source for label in _LABEL.findall(target))


def serves_other_sources(answer: Answer) -> bool:
    source, target = answer.pair.source, answer.pair.target
    unlike = [other for other in answer.also_given_for if not are_alike(source, other)]
    if not unlike:
        return False
    count = sum(text == target for _, text in answer.others)
    fills_reply = count >= 4 and 2 * count > len(answer.others)
    return fills_reply or max(map(weight, (source, target, *unlike))) >= _TELLING_WEIGHT


def repeats_context(answer: Answer) -> bool:
    source, target = answer.pair.source, answer.pair.target
    return any(
        max(weight(translation), weight(source) if translation == target else 0) >= _TELLING_WEIGHT
        and not are_alike(source, shown)
        for shown, translation in answer.shown
        if translation in target
    )


def copies_match(answer: Answer) -> bool:
    source, target = answer.pair.source, answer.pair.target
    sources = [shown for shown, translation in answer.shown if translation == target]
    return (
        bool(sources)
        and wording(source) not in map(wording, sources)
        and any(are_alike(source, shown) for shown in sources)
    )


def is_cut_off(answer: Answer) -> bool:
    """Whether the reply stops in mid-sentence: it is short, or the only line to lose its full stop."""
    source, target = answer.pair.source, answer.pair.target
    if not (answer.ends_reply and source.endswith(_STOPS) and _ends_open(target) and is_sentence(source)):
        return False
    if languages.parse(answer.pair.target_language).written_in in _WITHOUT_STOPS:
        return weight(target) < 0.5 * weight(source)
    ends = [
        text for other, text in (*answer.shown, *answer.others) if other != source and other.endswith(_STOPS)
    ]
    if any(map(_ends_open, ends)):
        return weight(target) < 0.5 * weight(source)
    return len(ends) >= 2 or weight(target) < 0.8 * weight(source)


def _ends_open(text: str) -> bool:
    return text[-1:].isalnum() or text.endswith((",", "，", "、", "-")) or "\u0900" <= text[-1:] < "\u0964"


def _visible(fault: Fault) -> Doubt:
    # The flag is the checker's own message, so a segment carries it once.
    return Doubt(lambda answer: fault.is_in(answer.pair), fault.message)


REFUSAL = Doubt(is_refusal, "the model refused to translate it")
UNCHANGED_TITLE = Doubt(is_unchanged_title, "")
LED_BY_SOURCE = Doubt(was_led_by_source, "the model put the source before its translation; it was removed")
COPIED_MATCH = Doubt(copies_match, "the translation is that of a similar source, unchanged")
DOUBTS = (
    *map(_visible, FAULTS),
    UNCHANGED_TITLE,
    LED_BY_SOURCE,
    Doubt(holds_source, "the translation also holds the source"),
    Doubt(has_added_note, "the model may have added a note of its own"),
    Doubt(has_stray_number, "the translation has a number in brackets that the source lacks"),
    Doubt(serves_other_sources, "the model gave the same text for a different source"),
    Doubt(repeats_context, "the translation repeats that of another segment"),
    COPIED_MATCH,
    Doubt(is_cut_off, "the translation seems to be cut off"),
)


def doubts_about(answer: Answer) -> tuple[Doubt, ...]:
    """Every doubt that applies. A refusal stands alone."""
    found = tuple(doubt for doubt in DOUBTS if doubt.is_in(answer))
    return (REFUSAL,) if found and REFUSAL.is_in(answer) else found


def may_be_chatter(pair: Pair) -> bool:
    """Whether a reply without a line number could be anything other than the translation."""
    source, target = pair.source, pair.target
    numbering = _OTHER_NUMBERING.match(target)
    opening = _CHATTER.match(target)
    is_into_english = languages.parse(pair.target_language).base == "en"
    return bool(
        (numbering and numbering[1] not in source)
        or (opening and not is_into_english and not source.startswith(opening[0]))
        or _ABOUT_THE_TASK.search(target)
        or (target.endswith((":", "：")) and not source.endswith((":", "：")))
        or not weight(source) / 3 < weight(target) < 2 * weight(source) + 15
        or any(changed_figures(source, target))
    )
