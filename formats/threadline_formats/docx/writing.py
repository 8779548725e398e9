"""From nodes back to the XML of a paragraph."""

from __future__ import annotations

from collections.abc import Sequence
from copy import copy

from threadline_formats.docx.inlines import Atom, Inline, KeptElement, Text
from threadline_formats.docx.language import LEFT_TO_RIGHT_STRETCH, ProofingLanguage, mark_run
from threadline_formats.docx.properties import (
    attribute,
    beside,
    is_drawing,
    make,
    remove,
    set_attribute,
    short,
    unused_id,
)
from threadline_formats.docx.run_format import RunFormat
from threadline_formats.docx.scanning import NO_BREAK_HYPHEN, SETTINGS
from threadline_formats.xmlfile import XML_SPACE, Element, legal_text

_RANGES = ("bookmark", "commentRange", "perm", "moveFromRange", "moveToRange")


class Writer:
    def __init__(self, target: ProofingLanguage | None) -> None:
        self._target = target
        self._blank_runs: dict[tuple[RunFormat, object, bool], Element] = {}
        self._has_hyphen_elements = False

    def fill(self, paragraph: Element, nodes: Sequence[Inline]) -> None:
        hyphens = paragraph.iter(beside(paragraph.tag, "noBreakHyphen"))
        self._has_hyphen_elements = next(hyphens, None) is not None
        for element in list(paragraph):
            if short(element.tag) != "pPr":
                paragraph.remove(element)
        self._append(paragraph, nodes)
        if not all(isinstance(node, Text) for node in nodes):
            _put_starts_first(paragraph)

    def _append(self, parent: Element, nodes: Sequence[KeptElement | Inline]) -> None:
        for node in nodes:
            if isinstance(node, Text):
                self._append_text(parent, node)
            elif isinstance(node, KeptElement):
                container = parent
                if node.run_format:
                    parent.append(container := _empty_run(parent, node.run_format))
                container.append(node.element)
            elif isinstance(node, Atom):
                self._append(parent, node.parts)
            else:
                self._append(parent, node.opening)
                if node.inner is not None:
                    kept = [e for e in node.inner if short(e.tag) in SETTINGS]
                    node.inner[:] = kept
                self._append(parent if node.inner is None else node.inner, node.children)
                self._append(parent, node.closing)

    def _append_text(self, parent: Element, node: Text) -> None:
        # Word lays out the words of a right-to-left run from the right, even if they are Latin.
        is_mixed = self._target is not None and self._target.is_right_to_left
        text = legal_text(node.text)
        for number, stretch in enumerate(LEFT_TO_RIGHT_STRETCH.split(text) if is_mixed else (text,)):
            if not stretch:
                continue
            run = copy(self._blank_run(parent, node.run_format, is_mixed and number % 2 == 0))
            first, *others = stretch.split(NO_BREAK_HYPHEN) if self._has_hyphen_elements else (stretch,)
            run[-1].text = first
            for other in others:
                run.extend([make(run, "noBreakHyphen"), copy(run[-1])])
                run[-1].text = other
            parent.append(run)

    def _blank_run(self, parent: Element, run_format: RunFormat, is_right_to_left: bool) -> Element:
        key = (run_format, parent.tag, is_right_to_left)
        if key not in self._blank_runs:
            run = self._blank_runs[key] = _empty_run(parent, run_format)
            if self._target:
                mark_run(run, self._target, is_right_to_left)
            run.append(make(run, "t"))
            if not is_drawing(run):
                run[-1].set(XML_SPACE, "preserve")
        return self._blank_runs[key]


def _empty_run(like: Element, run_format: RunFormat) -> Element:
    run = make(like, "r")
    if run_format.properties is not None:
        run.append(copy(run_format.properties))
    return run


def _put_starts_first(paragraph: Element) -> None:
    """Puts the start of a bookmark or comment before its end, where a new word order swapped them."""
    ends: dict[tuple[str, str], Element] = {}
    for mark in list(
        paragraph.iter(*(f"{{*}}{kind}{side}" for kind in _RANGES for side in ("Start", "End")))
    ):
        name = short(mark.tag)
        key = (name.removesuffix("Start").removesuffix("End"), attribute(mark, "id"))
        if name.endswith("End"):
            ends[key] = mark
        elif key in ends:
            mark.addnext(place := make(mark, "place"))
            ends[key].addprevious(mark)
            place.addprevious(ends[key])
            remove(place)


def renumber_format_changes(root: Element) -> None:
    """Gives each tracked change of formatting its own id, since a run may have been cut in two."""
    seen: set[str] = set()
    fresh = 0
    for change in root.iter(beside(root.tag, "rPrChange")):
        if attribute(change, "id") in seen:
            fresh = fresh + 1 if fresh else unused_id(root)
            set_attribute(change, "id", str(fresh))
        seen.add(attribute(change, "id"))
