"""What a translator's correction says about other drafts."""

from __future__ import annotations

from collections.abc import Callable
from difflib import SequenceMatcher

from threadline.memory.wordforms import has_form_of
from threadline_formats.text.words import FUNCTION_WORD, commonness, words


def outdated_by(draft: str, confirmed: str, language: str) -> Callable[[str], bool]:
    """Which texts an edit outdates: those with a word that it replaced or qualified; all after a rewrite."""
    old, new = ([word.casefold() for word in words(text) if word] for text in (draft, confirmed))
    edit = SequenceMatcher(None, old, new, autojunk=False)
    if edit.ratio() < 0.5:
        return lambda text: True
    telling = {word for word in (*old, *new) if commonness(language).get(word, 0) < FUNCTION_WORD}
    touched = set(old) - set(new)
    for kind, at, _, start, end in edit.get_opcodes():
        if kind == "insert" and telling.intersection(new[start:end]).difference(old):
            touched.update(old[max(0, at - 1) : at + 1])
    touched &= telling
    return lambda text: any(has_form_of(text, word, language) for word in touched)
