"""A reviewed translation of an earlier version of the document."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path

from threadline.memory.match import Match
from threadline.memory.memory import Memory
from threadline.results import Change, Outcome
from threadline.segments.nodes import Node
from threadline_formats.document import ReadOptions, read_document
from threadline_formats.errors import ThreadlineError
from threadline_formats.file_languages import resolve_languages
from threadline_formats.text.segment import Content, Status, has_words, plain
from threadline_formats.units import Unit


class Previous:
    """Every target is kept, confirmed or not, since people edit a draft without changing its state."""

    def __init__(self, path: Path, source_language: str | None, target_language: str) -> None:
        document = read_document(path, ReadOptions(source_language, target_language))
        resolve_languages(path, document.languages, source_language, target_language)
        self._segments = [segment for segment in document.segments if has_words(segment.source)]
        texts = ["", *(plain(segment.source) for segment in self._segments), ""]
        units = [
            Unit(segment.source, segment.target, before=texts[number], after=texts[number + 2])
            for number, segment in enumerate(self._segments)
            if segment.target and segment.status is not Status.OPEN
        ]
        if not units:
            raise ThreadlineError(
                f"{path.name} holds no translations. --previous takes the reviewed XLIFF."
                " From two documents, `threadline align` makes a memory for --tm"
            )
        self.memory = Memory.of_units(units)
        self._befores: dict[str, set[str]] = defaultdict(set)
        for before, text in pairwise(["", *(_text(segment.source) for segment in document.segments)]):
            self._befores[text].add(before)
        self._reviewed = {_text(s.target) for s in self._segments if s.status is not Status.DRAFT}

    def is_reviewed(self, match: Match) -> bool:
        return _text(match.target) in self._reviewed

    def has_new_neighbour(self, source: Content, before: str) -> bool:
        """Returns whether a segment now follows other text than it did. Either may be a whole paragraph."""
        now = _text((before,))
        return not any(
            now == old or (now and old and (now.endswith(old) or old.endswith(now)))
            for old in self._befores.get(_text(source), [now])
        )

    def changes(self, nodes: Sequence[Node]) -> list[Change]:
        """What was changed, added and removed, in that order."""
        old = {_text(segment.source): segment.label for segment in self._segments}
        current = [node for node in nodes if has_words(node.core) and node.state.outcome is not Outcome.KEPT]
        gone = old.keys() - {_text(node.segment.source) for node in nodes}
        changes = []
        for node in current:
            text = _text(node.segment.source)
            if text not in old:
                was = next((source for match in node.matches if (source := _text(match.source)) in gone), "")
                gone.discard(was)
                changes.append(Change(node.segment.label, was, text))
        changes.sort(key=lambda change: not change.old)
        return changes + [Change(label, text, "") for text, label in old.items() if text in gone]


def _text(text: Content) -> str:
    return " ".join(plain(text).split())
