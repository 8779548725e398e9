"""Suggestions for tools that send bare segments: each is first found in the watched documents."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path

from threadline.events import Caution
from threadline.interface import key_of
from threadline_formats.text import languages
from threadline_formats.text.codes import recode, separate_ids, trim
from threadline_formats.text.segment import Content, Segment, Status, content, has_words, is_legal
from threadline_formats.text.sentences import join_sentences
from threadline_plugin.cat import projects, tool_tags
from threadline_plugin.cat.open_documents import MOST_DOCUMENTS, DocumentSpec, OpenDocuments, Opening
from threadline_plugin.cat.prefetch import LiveDocument
from threadline_plugin.cat.projects import LanguagePair, Project
from threadline_plugin.cat.watcher import Library, Place, Watched

# The segments before it that go with a text which the tool has split or tagged in its own way.
_WINDOW = 30
# Translators move forwards, so a repeat behind the cursor counts as further off.
_BACKWARDS = 1.5


@dataclass(frozen=True)
class _Order:
    """The segments of an open document whose translations, joined, answer a request."""

    live: LiveDocument
    positions: range
    found: tuple[Watched, Place] | None = None
    """Set if they are a watched document's own segments, with its own codes."""


class Finder:
    def __init__(self, open_documents: OpenDocuments, library: Library) -> None:
        self.open_documents, self.library = open_documents, library
        self._cursors: dict[Path, int] = {}
        self._latest: Path | None = None
        self._spec = lru_cache(MOST_DOCUMENTS)(_spec)

    def translate(
        self, texts: Sequence[tool_tags.Tagged], pair: LanguagePair, project_name: str = ""
    ) -> list[str]:
        """Returns the translations. `project_name`, if given, is the only project that is searched."""
        deadline = self.open_documents.deadline()
        orders = self._order(texts, pair, project_name, deadline, moves_cursor=True)
        return [
            text.write(self._collect(text.source, order, deadline) if order else text.source)
            for text, order in zip(texts, orders, strict=True)
        ]

    def prepare(self, texts: Sequence[tool_tags.Tagged], pair: LanguagePair, project_name: str) -> None:
        """Starts on segments that a tool says are coming."""
        self._order(texts, pair, project_name, self.open_documents.deadline(), moves_cursor=False)

    def _order(
        self,
        texts: Sequence[tool_tags.Tagged],
        pair: LanguagePair,
        project_name: str,
        deadline: float,
        moves_cursor: bool,
    ) -> list[_Order | None]:
        files = [
            file
            for file in self.library.files.values()
            if _is_in(file, project_name)
            and all(map(_suits, (file.source_language, file.target_language), pair))
        ]
        cursors = self._cursors if moves_cursor else dict(self._cursors)
        orders = [
            self._locate(text.source, pair, files, project_name, cursors, deadline)
            if has_words(text.source)
            else None
            for text in texts
        ]
        wanted: dict[LiveDocument, list[int]] = defaultdict(list)
        for order in filter(None, orders):
            wanted[order.live] += order.positions
        for live, positions in wanted.items():
            live.order(positions)
        return orders

    def _locate(
        self,
        source: Content,
        pair: LanguagePair,
        files: Sequence[Watched],
        project_name: str,
        cursors: dict[Path, int],
        deadline: float,
    ) -> _Order:
        key = tool_tags.bare(source)
        found = [(file, place) for file in files for place in file.places(key)]
        found = [each for each in found if each[1].is_whole] or found
        owners = {file.project.scope for file, _ in found}
        if len(owners) != 1:
            where = "in several projects" if owners else "in no document"
            self.open_documents.engine.emit(
                Caution(f"A segment of {len(key)} characters is {where}: it gets no document context")
            )
            project = self._fallback(files if project_name else [], [file for file, _ in found])
            return self._loose(project, "", _refined(pair, project), [Segment(source)], deadline)

        def distance(candidate: tuple[Watched, Place]) -> tuple[bool, float]:
            file, place = candidate
            steps = place.first - cursors.get(file.path, -1) - 1
            return file.path != self._latest, max(steps, -steps * _BACKWARDS)

        file, place = min(found, key=distance)
        cursors[file.path], self._latest = place.last, file.path
        live = self._open(file, pair).wait(deadline)
        order = _Order(live, range(place.first, place.last + 1), (file, place))
        is_locked = any(_is_hidden(file.segments[position]) for position in order.positions)
        ours = _joined([file.segments[position].source for position in order.positions])
        if place.is_whole and not is_locked and tool_tags.counterparts(source, ours) is not None:
            return order
        return self._in_place_of(source, live, file, place, deadline)

    def _open(self, file: Watched, pair: LanguagePair) -> Opening:
        own = file.source_language or pair[0], file.target_language or _refined(pair, file.project)[1]
        return self.open_documents.documents.open(
            key_of("watched", str(file.path), own), self._spec(file, own)
        )

    def _fallback(self, named: Sequence[Watched], holders: Sequence[Watched]) -> Project:
        """The project that the tool named; else none, but as strict as any that the text may be from."""
        if len({file.project.scope for file in named}) == 1:
            return named[0].project
        options = projects.options_at(None, self.open_documents.settings)
        # Text that is found nowhere may be any project's, edited or read otherwise by the tool.
        known = [file.project.options.local_only for file in named or holders]
        is_local = any(known) if known else self.library.has_local_only
        return projects.project("", replace(options, local_only=options.local_only or is_local))

    def _in_place_of(
        self, source: Content, live: LiveDocument, file: Watched, place: Place, deadline: float
    ) -> _Order:
        """The tool's own reading of the text, after what precedes it in the document."""
        before = []
        for position in range(max(0, place.first - _WINDOW), place.first):
            result = live.job.result(position)
            segment = replace(result.segment, target=result.target, status=Status.TRANSLATED)
            before.append(segment if result.target else result.segment)
        pair = live.job.source_language, live.job.target_language
        return self._loose(
            file.project, str(file.path), pair, [*before, Segment(source)], deadline, place.first
        )

    def _loose(
        self,
        project: Project,
        name: str,
        pair: LanguagePair,
        segments: Sequence[Segment],
        deadline: float,
        at: int = 0,
    ) -> _Order:
        """The last of these segments, translated apart from any open document. `at` tells repeats apart."""
        key = key_of(project.scope, name, pair, at, segments[-1].source)
        live = self.open_documents.loose.open(key, DocumentSpec(project, name, pair, segments)).wait(deadline)
        return _Order(live, range(len(segments) - 1, len(segments)))

    def _collect(self, source: Content, order: _Order, deadline: float) -> Content:
        results = [order.live.suggest(position, deadline) for position in order.positions]
        if not order.found:
            return results[0].target
        codes = tool_tags.counterparts(source, _joined([result.segment.source for result in results])) or {}
        joined = _joined([result.target for result in results], order.live.job.target_language)
        target = trim(recode(joined, codes))[1]
        if is_legal(source, target):
            before, _, after = trim(source)
            return content([before, *target, after])
        # The tool could not take the tags in this order.
        return self._collect(source, self._in_place_of(source, order.live, *order.found, deadline), deadline)


def _spec(file: Watched, pair: LanguagePair) -> DocumentSpec:
    return DocumentSpec(file.project, str(file.path), pair, file.segments)


def _joined(texts: Sequence[Content], language: str | None = None) -> Content:
    return join_sentences([trim(text)[1] for text in separate_ids(texts)], language)


def _is_hidden(segment: Segment) -> bool:
    return segment.status is not Status.OPEN and not segment.target


def _is_in(file: Watched, project_name: str) -> bool:
    return not project_name or f"{file.project_name}/".startswith(f"{project_name}/")


def _suits(declared: str | None, asked: str | None) -> bool:
    """Trados names no region or script, so its `zh` stands for `zh-TW` too."""
    if not declared or not asked:
        return True
    return languages.parse(declared).base == asked or languages.fit(declared, asked) is languages.Fit.SAME


def _refined(pair: LanguagePair, project: Project) -> LanguagePair:
    """Returns a tool's languages in the project's detail: with `--to pt-BR`, `pt` means that."""
    named = (code for code in project.options.target_languages if languages.parse(code).base == pair[1])
    return pair[0] or project.options.source_language, next(named, pair[1])
