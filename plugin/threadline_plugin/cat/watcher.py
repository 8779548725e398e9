"""The documents that the user named, kept up to date as their files and folders change."""

from __future__ import annotations

import threading
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from itertools import accumulate, islice
from pathlib import Path
from typing import NamedTuple

from threadline.events import Caution, Notice
from threadline.interface import Stamp, find_inputs, housekeeping, read_options, stamp
from threadline.settings import PROJECT_FILE, forbids_remote
from threadline_formats.document import SUFFIXES, Document, format_of, read_document
from threadline_formats.errors import ThreadlineError
from threadline_formats.file_languages import resolve_languages
from threadline_formats.text.segment import Kind, Segment, Status
from threadline_formats.text.sentences import split_sentences
from threadline_plugin.cat import projects
from threadline_plugin.cat.open_documents import OpenDocuments
from threadline_plugin.cat.projects import Project
from threadline_plugin.cat.tool_tags import bare

MOST_FILES = 500
POLL_S = 1.0
# A shorter text that is only part of a segment is there by chance.
_SHORTEST_PART, _MOST_PLACES = 15, 1000


class Place(NamedTuple):
    first: int
    last: int
    is_whole: bool
    """The text is just these segments, and not a part of them."""


@dataclass(frozen=True, eq=False)
class Watched:
    path: Path
    project_name: str
    project: Project
    source_language: str | None
    target_language: str | None
    segments: Sequence[Segment]
    stamp: Stamp = field(repr=False)

    @cached_property
    def _index(self) -> tuple[dict[str, list[int]], str, list[int]]:
        keys = [bare(segment.source) for segment in self.segments]
        positions: dict[str, list[int]] = {}
        for position, key in enumerate(keys):
            positions.setdefault(key, []).append(position)
        return positions, "".join(keys), [0, *accumulate(map(len, keys))]

    def places(self, key: str) -> list[Place]:
        """Where this `bare` text stands: as a segment, else across or inside segments."""
        positions, _, _ = self._index
        if key in positions:
            return [Place(position, position, True) for position in positions[key]]
        found = islice(self._occurrences(key), _MOST_PLACES)
        return [place for place in found if place.is_whole or len(key) >= _SHORTEST_PART]

    def _occurrences(self, key: str) -> Iterator[Place]:
        _, text, starts = self._index
        start = -1
        while (start := text.find(key, start + 1)) >= 0:
            end = start + len(key)
            first, last = bisect_right(starts, start) - 1, bisect_left(starts, end) - 1
            yield Place(first, last, (starts[first], starts[last + 1]) == (start, end))


class Library:
    """A file that the user named is a project, and so is each folder in a named one."""

    def __init__(self, open_documents: OpenDocuments, paths: Sequence[Path]) -> None:
        self._open, self._paths = open_documents, [path.resolve() for path in paths]
        self.has_paths = bool(paths)
        self.files: dict[Path, Watched] = {}
        self.has_local_only = False
        """Whether any document's project is, even one that could not be read."""
        self._complaints: set[str] = set()
        for path in self._paths:
            # At the start a mistake stops the server; later on it is only reported.
            open_documents.engine.require_allowed((), projects.options_at(path, open_documents.settings))
            if not _is_folder(path):
                self.files[path] = self._read(path, path.name, self._project(path))
        self._seen = self._stamp()
        self._scan()

    @contextmanager
    def watched(self) -> Iterator[None]:
        stop = threading.Event()

        def watch() -> None:
            while not stop.wait(POLL_S):
                try:
                    self._refresh()
                except OSError as error:
                    self._complain(f"A folder cannot be watched: {error}")

        threading.Thread(target=watch, daemon=True).start()
        try:
            yield
        finally:
            stop.set()

    def _refresh(self) -> None:
        if (now := self._stamp()) != self._seen:
            self._seen = now
            self._scan()

    def _stamp(self) -> Stamp:
        owners = [file.project.options for file in self.files.values()]
        references = {path for options in owners for path in (*options.memories, *options.glossaries)}
        settings = {folder / PROJECT_FILE for path in self._paths for folder in path.parents}
        return stamp([*self._paths, *sorted(references | settings)])

    def _scan(self) -> None:
        found = [(root, path) for root in self._paths for path in self._documents(root)]
        try:
            self.has_local_only = forbids_remote([path for _, path in found])
        except ThreadlineError:  # a project file that cannot be read may say so
            self.has_local_only = True
        if len(found) > MOST_FILES:
            self._complain(f"Only {MOST_FILES} documents are watched. Name a smaller folder")
        files, project_at = {}, cache(self._project)
        for root, path in found[:MOST_FILES]:
            home, known = path if path == root else path.parent, self.files.get(path)
            try:
                files[path] = self._read(path, home.relative_to(root.parent).as_posix(), project_at(home))
            except ThreadlineError as error:
                self._complain(f"Not read: {error}")
                if known:  # a tool may be halfway through saving it
                    files[path] = known
        self.files = files

    def _documents(self, root: Path) -> list[Path]:
        try:
            return [each.path for each in find_inputs([root], ())]
        except ThreadlineError as error:
            self._complain(str(error))
            return []

    def _project(self, home: Path) -> Project:
        return projects.project(str(home), projects.options_at(home, self._open.settings))

    def _read(self, path: Path, project_name: str, project: Project) -> Watched:
        state, known, options = stamp([path]), self.files.get(path), project.options
        if known and known.stamp == state and known.project == project:
            return known
        document = read_document(path, read_options(options, next(iter(options.target_languages), None)))
        if packed := tuple(document.memories(housekeeping.package_folder(str(path)))):
            project = replace(project, options=replace(options, memories=options.memories + packed))
        source, target, _ = resolve_languages(path, document.languages, options.source_language)
        segments = list(_as_a_tool_shows(document, format_of(path).is_bilingual, source))
        if not known:
            self._open.engine.emit(
                Notice(f"Watching {path.name} ({len(segments):,} segments) in {project_name}")
            )
        return Watched(path, project_name, project, source, target, segments, state)

    def _complain(self, message: str) -> None:
        if message not in self._complaints:
            self._complaints.add(message)
            self._open.engine.emit(Caution(message))


def _is_folder(path: Path) -> bool:
    return path.is_dir() and path.suffix.lower() not in SUFFIXES


def _as_a_tool_shows(document: Document, is_bilingual: bool, language: str | None) -> Iterator[Segment]:
    """A bilingual file has the tool's own segments; any other the tool splits into sentences."""
    for segment in document.segments:
        if segment.status is Status.DRAFT and segment.percent is None:
            yield replace(segment, target=(), status=Status.OPEN)
        elif is_bilingual or segment.kind is Kind.CUE:
            yield segment
        else:
            for number, sentence in enumerate(split_sentences(segment.source, language)):
                yield replace(segment, source=sentence, starts_section=segment.starts_section and not number)
