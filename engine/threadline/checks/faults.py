"""Faults that a reader can see in any translation, whoever wrote it. Each is one function in FAULTS."""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import NamedTuple

from threadline.checks.measures import is_sentence, wording
from threadline.checks.refusals import Refusal, refusal
from threadline.checks.scripts import is_in_wrong_script
from threadline_formats.text import languages

CONTROL_TOKEN = re.compile(
    r"<[|｜][\w▁]{1,30}[|｜]>|</s>|<(?:eos|bos|pad|unk|(?:start|end)_of_turn)>|\[/?INST\]"
)


class Pair(NamedTuple):
    """A source and its translation, without their codes."""

    source: str
    target: str
    source_language: str | None
    target_language: str


class Fault(NamedTuple):
    check: str
    is_in: Callable[[Pair], bool]
    message: str


def is_echo(pair: Pair) -> bool:
    """Whether a sentence came back with at most its quotes, punctuation, case or spacing changed."""
    return is_unchanged(pair) and is_sentence(pair.source)


def is_unchanged(pair: Pair) -> bool:
    """Whether the wording is the source's, although the languages differ."""
    # Most translations differ in their first letters, which spares reading the rest.
    if any(map(str.__ne__, wording(pair.source[:12]), wording(pair.target[:12]))):
        return False
    is_one_language = pair.source_language and languages.fit(pair.source_language, pair.target_language)
    return not is_one_language and wording(pair.source) == wording(pair.target)


def has_wrong_script(pair: Pair) -> bool:
    return is_in_wrong_script(pair.source, pair.target, pair.target_language) and not is_echo(pair)


def has_broken_character(pair: Pair) -> bool:
    return "\ufffd" in pair.target and "\ufffd" not in pair.source


def has_control_token(pair: Pair) -> bool:
    return any(token not in pair.source for token in CONTROL_TOKEN.findall(pair.target))


def reads_as_refusal(pair: Pair) -> bool:
    return refusal(*pair) is not Refusal.NONE


FAULTS = (
    Fault("untranslated", is_echo, "the translation is the same as the source"),
    Fault("script", has_wrong_script, "the translation is not in the script of its language"),
    Fault("characters", has_broken_character, "the translation has a broken character (U+FFFD)"),
    Fault("characters", has_control_token, "the translation has a model's control token"),
    Fault("refusal", reads_as_refusal, "this reads like a model's refusal, not a translation"),
)
