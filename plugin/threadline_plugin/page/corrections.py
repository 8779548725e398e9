"""A translator's corrections, laid over a job's result."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable
from dataclasses import replace
from functools import cached_property

from threadline.events import ignore
from threadline.interface import Checker, open_references, repeat_keys, wire
from threadline.options import Options
from threadline.results import JobResult, Outcome, SegmentResult, Trace
from threadline_formats.errors import ThreadlineError
from threadline_formats.text.codes import trim
from threadline_formats.text.segment import Content, Segment, Status, content, is_legal, prose
from threadline_plugin.page.schema import Correction, Corrections, loaded_content, stored_content


class Drafts:
    """A job's result before any correction."""

    def __init__(self, result: JobResult, options: Options) -> None:
        [file] = result.files
        self.result, self.segments = result, file.segments
        pair = file.source_language, file.target_language
        # The server may since have been started with another job's glossary.
        own = Options(encoding=options.encoding)
        glossary = open_references(own, *pair, ignore, further_glossaries=options.glossaries).glossary
        self._checker = Checker(*pair, glossary)

    def corrected(self, corrections: Corrections) -> dict[int, SegmentResult]:
        """Returns the corrected segments by position, each checked again."""
        changed = {}
        for position, correction in corrections.items():
            draft, target = self.segments[position], loaded_content(correction.target)
            is_typed = correction.follows is None
            changed[position] = replace(
                draft,
                outcome=Outcome.KEPT if is_typed else Outcome.REPEAT,
                target=target,
                percent=None,
                flags=tuple(finding.message for finding in self._checker.check(draft.segment, target)),
                trace=draft.trace if is_typed else Trace(repeats=correction.follows),
                problem="",
                is_reviewed=True,
            )
        return changed

    def group(self, position: int, corrections: Corrections) -> set[int]:
        """Returns a segment, its repeats that have the same draft, and any that already follow it."""
        draft = _line(self.segments[position].segment, self.segments[position].target)
        repeats = ((at, self.segments[at]) for at in self._repeats[position])
        alike = {at for at, each in repeats if _line(each.segment, each.target) == draft}
        return alike | {at for at, each in corrections.items() if each.follows == position}

    def revised(
        self, corrections: Corrections, position: int, line: str | None, group: set[int]
    ) -> Corrections:
        """Returns the corrections with one saved, or taken back if `line` is None.

        The rest of its group follows the latest correction among them. Raises if the file cannot hold it.
        """
        revised = {
            at: each
            for at, each in corrections.items()
            if at != position and (each.follows is None or at not in group)
        }
        if line is not None:
            revised[position] = Correction(stored_content(_target(self.segments[position].segment, line)))
        leader = next((at for at in reversed(revised) if at in group), None)
        if leader is not None:
            shared = _line(self.segments[leader].segment, loaded_content(revised[leader].target))
            for at in sorted(group - revised.keys()):
                if not _is_persons(self.segments[at]):
                    revised[at] = Correction(
                        stored_content(_target(self.segments[at].segment, shared)), leader
                    )
        return revised

    @cached_property
    def _repeats(self) -> list[list[int]]:
        """Lists for each segment those that may share its translation, itself included."""
        keys = repeat_keys([each.segment for each in self.segments], self.result.files[0].source_language)
        positions: dict[Hashable, list[int]] = defaultdict(list)
        for position, key in enumerate(keys):
            positions[key].append(position)
        return [positions[key] for key in keys]


def _is_persons(result: SegmentResult) -> bool:
    return result.outcome is Outcome.KEPT and result.segment.status in (Status.TRANSLATED, Status.PROTECTED)


def _line(segment: Segment, target: Content) -> str:
    """Returns a target with its codes as tags, which read the same in every repeat."""
    return wire.encode(target, wire.tags_of(segment.source))


def _target(segment: Segment, line: str) -> Content:
    if segment.status is Status.PROTECTED:
        raise ThreadlineError("This segment is locked or approved in the file, so it cannot be changed")
    before, source, after = trim(segment.source)
    target, has_invented = wire.decode(line.strip(), source, wire.tags_of(source))
    if has_invented or not is_legal(source, target):
        raise ThreadlineError("Not saved. It needs each code of the source once, nested as in the source")
    if not prose(target).strip() and prose(source).strip():
        raise ThreadlineError("Not saved. The translation is empty")
    return content([before, *target, after])
