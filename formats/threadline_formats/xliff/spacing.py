"""The spaces between the translated segments of a unit, which follow the target language."""

from __future__ import annotations

from collections.abc import Container, Iterator, Mapping, Sequence
from typing import NamedTuple

from threadline_formats.text.languages import has_sentence_spaces
from threadline_formats.text.scripts import is_unspaced
from threadline_formats.text.sentences import sentence_gap
from threadline_formats.xliff import inline, tree
from threadline_formats.xliff.units import Slot
from threadline_formats.xmlfile import Element


class _TextPlace(NamedTuple):
    """An element's `text` or `tail`, and the slot whose target holds it."""

    element: Element
    attribute: str
    slot: Slot | None

    def read(self) -> str:
        return getattr(self.element, self.attribute) or ""

    def write(self, text: str) -> None:
        setattr(self.element, self.attribute, text or None)


def space_segments(
    targets: Sequence[Element], slots: Sequence[Slot], written: Container[Slot], language: str
) -> None:
    """Adds or removes the space beside each target just written. `targets` hold the unit's text, in order."""
    unspaced = {slot for slot in slots if is_unspaced(tree.text_of(slot.source))}
    if not unspaced and has_sentence_spaces(language):
        return
    owners = {slot.target: slot for slot in slots if slot.target is not None}
    run: list[_TextPlace] = []
    for text in (text for target in targets for text in _texts(target, owners, None)):
        if text is None:
            run = []
        elif text.read().strip():
            if run and run[0].slot and text.slot and run[0].slot is not text.slot:
                _respace([*run, text], written, language, run[0].slot in unspaced)
            run = [text]
        elif run:
            run.append(text)


def _texts(
    element: Element, owners: Mapping[Element, Slot], slot: Slot | None
) -> Iterator[_TextPlace | None]:
    """The text in reading order. None stands for what is not a space: a code, or a missing translation."""
    slot = owners.get(element, slot)
    if element in owners and not tree.text_of(element).strip():
        yield None
    yield _TextPlace(element, "text", slot)
    for child in element:
        if inline.holds_text(child):
            yield from _texts(child, owners, slot)
        elif not inline.is_pair_end(child):
            yield None
        yield _TextPlace(child, "tail", slot)


def _respace(
    run: Sequence[_TextPlace], written: Container[Slot], language: str, is_source_unspaced: bool
) -> None:
    """Spaces a run that goes from the last words of one segment to the first of the next."""
    first, *between, last = run
    before, after = first.read().rstrip(), last.read().lstrip()
    spaces = [first.read()[len(before) :], *map(_TextPlace.read, between), last.read().removesuffix(after)]
    gap = "".join(spaces)
    # Line breaks and tabs stay. So does the lack of a gap in a source that has spaces elsewhere.
    if (
        gap.strip(" \u3000")
        or not (gap or is_source_unspaced)
        or (wanted := sentence_gap(gap, language)) == gap
    ):
        return
    free = [n for n, text in enumerate(run) if text.slot is None or text.slot in written]
    if first.slot not in written and last.slot not in written:
        return
    for n in free:
        spaces[n] = ""
    if not any(spaces):
        spaces[min(free, key=lambda n: run[n].slot is not None)] = wanted
    for text, new in zip(run, [before + spaces[0], *spaces[1:-1], spaces[-1] + after], strict=True):
        if new != text.read():
            text.write(new)
