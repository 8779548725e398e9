"""The user's translation memories for one language pair, searched as one."""

from __future__ import annotations

import random
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple

from threadline.events import Listener, ignore
from threadline.memory.index import UnitIndex
from threadline.memory.index_cache import open_index
from threadline.memory.match import Match
from threadline.memory.matching import as_match, comparable, similarity
from threadline.memory.sources import files_at, lacks_pair, needs_source
from threadline_formats.errors import FormatError
from threadline_formats.text.languages import fit
from threadline_formats.text.segment import Content, plain, prose
from threadline_formats.tmx.memories import MEMORY_SUFFIXES, read_languages
from threadline_formats.units import ReadCounts, Unit, implied_source

# A look-up scores the units that BM25 ranks highest on a segment's rarest words. Its common words
# would take most of the time, and change little.
_CANDIDATES = 40
_RAREST_WORDS = 10
# A text that finds this many units is not looked up again for each of its repeats.
_FREQUENT = 20


class _Found(NamedTuple):
    match: Match
    rank: int
    """Of its memory: 0 for the first."""
    row: int
    unit: Unit
    place: int = 0
    """Among all that was found, when neighbours are left aside."""


class _Ranking(NamedTuple):
    """What a source text finds, wherever it stands."""

    best: list[_Found]
    by_neighbours: dict[tuple[str, str], list[_Found]]
    """The exact matches that stood between these texts. An empty text stands for any."""
    conflicts: set[int]
    """The ranks of the memories whose exact matches differ."""


@dataclass(eq=False)
class Memory:
    """Safe to use from several threads."""

    _indexes: list[UnitIndex]
    source_language: str | None = None
    warnings: list[str] = field(default_factory=list)
    names: tuple[str, ...] = ()
    """Of its files or folders, as the user gave them."""
    _hidden: frozenset[str] = frozenset()
    _frequent: dict[tuple[Content, int, int], _Ranking] = field(default_factory=dict, init=False)

    @classmethod
    def open(
        cls,
        paths: Sequence[Path],
        source_language: str | None,
        target_language: str,
        cache: Path,
        emit: Listener = ignore,
    ) -> Memory:
        """Files or folders, the most trusted first."""
        groups = {path: files_at(path, MEMORY_SUFFIXES) for path in paths}
        memory = cls([], source_language, names=tuple(path.name for path in paths))
        for path, files in groups.items():
            memory.source_language = source = memory.source_language or _source_of(
                path, files, target_language
            )
            languages: list[str] = []
            had = len(memory._indexes)
            for file in files:
                try:
                    index, tally = open_index(file, source, target_language, cache, emit)
                except FormatError as error:
                    if len(files) == 1:
                        raise
                    memory.warnings.append(f"{error}. This memory was left out")
                    continue
                languages += tally.languages
                memory.warnings += _warnings(file.name, tally)
                memory._indexes += [index] if len(index) else []
            if len(memory._indexes) == had:
                raise lacks_pair(path, source, target_language, languages)
        return memory

    @classmethod
    def of_units(cls, units: Iterable[Unit]) -> Memory:
        return cls([UnitIndex.in_ram(units)])

    @classmethod
    def joined(cls, memories: Sequence[Memory]) -> Memory | None:
        """Returns these as one, the most trusted first; None if there are none."""
        if not memories:
            return None
        indexes = [index for memory in memories for index in memory._indexes]
        warnings = [line for memory in memories for line in memory.warnings]
        return cls(indexes, memories[0].source_language, warnings, sum((each.names for each in memories), ()))

    def __len__(self) -> int:
        return sum(1 for _ in self.units()) if self._hidden else sum(map(len, self._indexes))

    def lookup(
        self, source: Content, before: str = "", after: str = "", limit: int = 3, minimum: int = 50
    ) -> list[Match]:
        """Returns matches, best first. `before` and `after` are the neighbours' plain text."""
        ranking = self._frequent.get((source, limit, minimum)) or self._ranking(source, limit, minimum)
        before, after = _spaced_once(before), _spaced_once(after)
        shared = {one.place: 0 for one in ranking.best}
        found = [*ranking.best]
        for neighbours in ((before, ""), ("", after), (before, after)):
            for one in ranking.by_neighbours.get(neighbours, ()):
                found.append(one)
                shared[one.place] = sum(map(bool, neighbours))
        found.sort(
            key=lambda one: (
                (0, one.rank, -shared[one.place], one.place) if one.match.is_exact else (1, one.place)
            )
        )
        return [
            replace(one.match, conflict=one.match.is_exact and one.rank in ranking.conflicts)
            for one in _distinct(found, limit)
        ]

    def _ranking(self, source: Content, limit: int, minimum: int) -> _Ranking:
        found = [
            _Found(match, rank, row, unit)
            for rank, index in enumerate(self._indexes)
            for row, unit in self._nearest(index, source, limit, minimum)
            if (match := as_match(source, unit)).percent >= minimum
        ]
        found.sort(key=lambda one: (one.unit.changed, one.row), reverse=True)
        found = [one._replace(place=place) for place, one in enumerate(sorted(found, key=_standing))]
        by_neighbours, targets = defaultdict(list), defaultdict(set)
        for one in found:
            if one.match.is_exact:
                before, after = self._neighbours(one)
                for neighbours in {(before, ""), ("", after), (before, after)} - {("", "")}:
                    by_neighbours[neighbours].append(one)
                targets[one.rank].add(one.match.target)
        ranking = _Ranking(
            _distinct(found, limit),
            {neighbours: _distinct(ones, limit) for neighbours, ones in by_neighbours.items()},
            {rank for rank, differing in targets.items() if len(differing) > 1},
        )
        if len(found) >= _FREQUENT:
            self._frequent[source, limit, minimum] = ranking
        return ranking

    def _neighbours(self, found: _Found) -> list[str]:
        """Returns the texts before and after a unit, as recorded or else by the memory's order."""
        index = self._indexes[found.rank]
        recorded = zip((found.unit.before, found.unit.after), (found.row - 1, found.row + 1), strict=True)
        return [
            _spaced_once(text or (plain(index[n].source) if 0 <= n < len(index) else ""))
            for text, n in recorded
        ]

    def candidates(self, text: str, limit: int, *rarest: int) -> list[Unit]:
        """Returns units in order of BM25, going by all the text's words or by so many of the `rarest`."""
        hits = [hit for index in self._indexes for hit in self._search(index, text, limit, *rarest)]
        return [unit for _, _, unit in sorted(hits, key=lambda hit: -hit[0])[:limit]]

    def concordance(self, words: str, limit: int, among: int | None = None) -> list[Unit]:
        """A concordance: of the units that BM25 ranks highest, those whose source has these words."""
        wanted = _spaced_once(words).lower()
        units = self.candidates(words, among or max(_CANDIDATES, 2 * limit))
        return [unit for unit in units if wanted in _spaced_once(prose(unit.source)).lower()][:limit]

    def has(self, source: str, target: str) -> bool:
        """Returns whether it holds a unit with these texts, which are without codes."""
        units = (index[row] for index in self._indexes for row in index.same_text((source,)))
        return any(prose(unit.target) == target for unit in units)

    def units(self) -> Iterator[Unit]:
        return filter(self._shows, (index[row] for index in self._indexes for row in range(len(index))))

    def sample(self, rng: random.Random, count: int) -> list[Unit]:
        """Returns `count` different units, or all of them if there are fewer."""
        total, size = sum(map(len, self._indexes)), count
        while True:
            shown = [*filter(self._shows, map(self._at, rng.sample(range(total), min(size, total))))]
            if len(shown) >= count or size >= total:
                return shown[:count]
            size *= 4

    def without(self, sources: Collection[str]) -> Memory:
        """A view that never gives a unit whose plain source is one of these, whitespace aside."""
        return replace(self, _hidden=self._hidden | set(map(_spaced_once, sources)))

    def _at(self, position: int) -> Unit:
        for index in self._indexes:
            if position < len(index):
                break
            position -= len(index)
        return index[position]

    def _shows(self, unit: Unit) -> bool:
        return not self._hidden or _spaced_once(plain(unit.source)) not in self._hidden

    def _search(self, index: UnitIndex, text: str, limit: int, *rarest: int) -> list[tuple[float, int, Unit]]:
        size = limit
        while True:
            hits = index.search(text, size, *rarest)
            shown = [(score, row, unit) for score, row in hits if self._shows(unit := index[row])]
            if len(shown) >= limit or len(hits) < size:
                return shown[:limit]
            size *= 4

    def _nearest(self, index: UnitIndex, source: Content, limit: int, minimum: int) -> list[tuple[int, Unit]]:
        """All units with the same text, and the few others that are worth mapping codes for."""
        nearest = {row: unit for row in index.same_text(source) if self._shows(unit := index[row])}
        wanted = comparable(source)
        hits = self._search(index, prose(source), max(_CANDIDATES, 2 * limit), _RAREST_WORDS)
        scored = [(similarity(wanted, comparable(unit.source)), row, unit) for _, row, unit in hits]
        scores = sorted({score for score, _, _ in scored}, reverse=True)[: limit + 1]
        lowest = max(min(scores, default=0), minimum / 100 - 1e-9)
        return [*(nearest | {row: unit for score, row, unit in scored if score >= lowest}).items()]


def _standing(found: _Found) -> tuple[int, ...]:
    """Returns a key by which better matches sort first."""
    match, unit = found.match, found.unit
    if match.is_exact:
        return 0, found.rank, -match.percent
    return 1, -match.percent, not unit.is_reviewed, unit.is_other_region, found.rank


def _distinct(found: Iterable[_Found], limit: int) -> list[_Found]:
    firsts: dict[tuple[Content, Content], _Found] = {}
    for one in found:
        firsts.setdefault((one.match.source, one.match.target), one)
    return list(firsts.values())[:limit]


def _source_of(path: Path, files: Sequence[Path], target_language: str) -> str:
    """The start of a file nearly always tells; only if not are the files read through."""
    for is_thorough in (False, True):
        seen: list[str] = []
        for file in files:
            try:
                declared, languages = read_languages(file, is_thorough)
            except FormatError:
                if len(files) == 1:
                    raise
                continue
            seen += languages
            has_target = any(fit(code, target_language) for code in languages)
            if has_target and (source := implied_source(declared, languages, target_language)):
                return source
    if any(fit(code, target_language) for code in seen) and len(set(seen)) > 1:
        raise needs_source(path, seen)
    raise lacks_pair(path, None, target_language, seen)


def _warnings(name: str, tally: ReadCounts) -> Iterator[str]:
    if tally.broken:
        yield f"{name}: skipped {tally.broken:,} broken unit{'' if tally.broken == 1 else 's'}"
    if tally.is_cut_short:
        yield f"{name}: the file is cut short or damaged at its end; the units before that are used"


def _spaced_once(text: str) -> str:
    return " ".join(text.split())
