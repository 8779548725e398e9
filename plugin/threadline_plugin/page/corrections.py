"""A translator's corrections, laid over a job's result."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace

from threadline.checks.checks import Checker
from threadline.events import ignore
from threadline.memory.glossary import Glossary
from threadline.options import Options
from threadline.results import JobResult, Outcome, SegmentResult, Trace
from threadline.segments import wire
from threadline.segments.journal import SHORT_WORDS
from threadline.segments.nodes import trim
from threadline_formats.errors import ThreadlineError
from threadline_formats.text.segment import Content, Kind, Segment, Status, content, is_legal, plain, prose
from threadline_formats.text.words import words
from threadline_plugin.cat.projects import usable_glossaries


class Drafts:
    """A job's result before any correction."""

    def __init__(self, result: JobResult, options: Options) -> None:
        [file] = result.files
        self.result, self.segments = result, file.segments
        pair = file.source_language, file.target_language
        # The server may since have been started with another job's glossary.
        glossaries = usable_glossaries(options.glossaries, pair, ignore)
        self._checker = Checker(*pair, Glossary.open(glossaries, *pair) if glossaries else None)
        self._by_text: dict[str, list[int]] = defaultdict(list)
        for position, each in enumerate(self.segments):
            self._by_text[plain(each.segment.source).strip()].append(position)

    def alike(self, position: int) -> list[int]:
        """This segment and its repeats that have the same draft."""
        own = _likeness(self.segments[position], position)
        same_text = self._by_text[plain(self.segments[position].segment.source).strip()]
        return [at for at in same_text if _likeness(self.segments[at], at) == own]

    def corrected(self, position: int, line: str) -> SegmentResult:
        """Raises if the file could not hold it. Any other doubt becomes a flag."""
        result = self.segments[position]
        target = _target(result.segment, line)
        flags = tuple(finding.message for finding in self._checker.check(result.segment, target))
        return replace(
            result,
            outcome=Outcome.KEPT,
            target=target,
            percent=None,
            flags=flags,
            problem="",
            is_reviewed=True,
        )

    def changes(self, lines: Mapping[int, str], spreading: Sequence[int]) -> dict[int, SegmentResult]:
        """The corrected segments, and the repeats of those in `spreading`, which follow the last of them."""
        changed = {at: self.corrected(at, line) for at, line in lines.items()}
        leaders = {_likeness(self.segments[at], at): at for at in spreading if at in lines}
        for leader in leaders.values():
            for at in self.alike(leader):
                if at not in lines and not _is_persons(self.segments[at]):
                    follower = self.corrected(at, lines[leader])
                    changed[at] = replace(follower, outcome=Outcome.REPEAT, trace=Trace(repeats=leader))
        return changed


def _is_persons(result: SegmentResult) -> bool:
    return result.outcome is Outcome.KEPT and result.segment.status in (Status.TRANSLATED, Status.PROTECTED)


def _likeness(result: SegmentResult, position: int) -> object:
    """Equal for repeats with one draft. A cue or a lone word has only those that the engine found."""
    segment, tags = result.segment, wire.tags_of(result.segment.source)
    is_short = (
        segment.kind is not Kind.HEADING and sum(map(bool, words(prose(segment.source)))) <= SHORT_WORDS
    )
    place = position if result.trace.repeats is None else result.trace.repeats
    return (
        (wire.encode(segment.source, tags), wire.encode(result.target, tags)),
        tuple((code.text, code.fixed) for code in tags),
        (segment.notes, segment.max_length, segment.languages),
        place if is_short or segment.kind is Kind.CUE else None,
    )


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
