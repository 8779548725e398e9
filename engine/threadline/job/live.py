"""A job that a translator works in: each confirmed segment becomes context, and outdates some drafts."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from difflib import SequenceMatcher
from functools import cached_property

from threadline.job.job import Job
from threadline.results import Outcome
from threadline.segments import states, wire
from threadline.segments.nodes import Node, Reply
from threadline_formats.text.segment import Content, prose
from threadline_formats.text.words import FUNCTION_WORD, commonness, words

Outdates = Callable[[str], bool]


class LiveJob(Job):
    """It has one document."""

    @cached_property
    def _corrections(self) -> list[tuple[set[Node], Outdates]]:
        """Each correction so far: the nodes that it concerns, and which of their texts it outdates."""
        return []

    def _validator(self) -> Callable[[Mapping[Node, Reply]], Mapping[Node, Reply]]:
        begun = len(self._corrections)

        def still_valid(replies: Mapping[Node, Reply]) -> Mapping[Node, Reply]:
            later = self._corrections[begun:]
            stale = {
                node
                for node, reply in replies.items()
                if any(node in concerned and outdates(reply.line) for concerned, outdates in later)
            }
            self.journal.forget(stale)
            return {node: reply for node, reply in replies.items() if node not in stale}

        return still_valid

    def confirm(self, position: int, target: Content) -> list[int]:
        """Takes a person's translation as the truth. Returns the positions of the drafts that this drops."""
        pieces, source = self._pieces[0][position], self.sources[0].segments[position].source
        tags = wire.tags_of(source)
        # A translation cannot be cut as its source was, so each piece of a segment stands for all of it.
        turn = (wire.encode(source, tags), wire.encode(target, tags)) if len(pieces) > 1 else None
        with self._lock:
            earlier = self._result(position, 0).target
            for node in pieces:
                states.settle(node, Outcome.KEPT, target, is_reviewed=True, turn=turn)
                self._analysis.learn(node)
            if wire.encode(earlier, tags) == wire.encode(target, tags):
                return []
            return self._drop_drafts(pieces, outdated_by(prose(earlier), prose(target), self.target_language))

    def _drop_drafts(self, corrected: list[Node], outdates: Outdates) -> list[int]:
        entries = [entry for node in corrected for entry in self._analysis.sheet.of.get(node, ())]
        for entry in entries:
            if outdates(entry.rendering or ""):
                entry.rendering = None
        related = [
            *(other for entry in entries for other in entry.nodes),
            *self._nodes[corrected[-1].index + 1 : corrected[-1].index + 2],
            *(n for n in self._nodes if any(shown.node in corrected for shown in n.state.sent.context)),
        ]
        repeats = {each: node for node in corrected for each in node.repeats}
        affected = {each for node in related for each in node.repeats}.union(repeats)
        concerned = {node for node in affected if node.key and not node.state.is_reviewed}
        self._corrections.append((concerned, outdates))
        stale = [node for node in concerned if node in repeats or outdates(prose(node.state.target))]
        dropped = sorted({node.position for node in stale if not node.is_open})
        self.journal.forget(stale)
        for node in stale:
            states.reopen(node)
        for repeat, model in repeats.items():
            states.share(model, repeat)
        return dropped


def outdated_by(draft: str, confirmed: str, language: str) -> Outdates:
    """Returns a test for texts with a word that an edit replaced or qualified. A rewrite outdates all."""
    from threadline.memory.wordforms import has_form_of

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
