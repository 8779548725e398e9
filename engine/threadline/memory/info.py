"""What a memory file holds, for someone who has just been sent it."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from threadline.memory.sources import files_at
from threadline_formats.errors import ThreadlineError
from threadline_formats.tmx.memories import MEMORY_SUFFIXES, read_languages, read_units
from threadline_formats.units import ReadCounts, implied_source, listed


@dataclass(frozen=True)
class PairSummary:
    source_language: str
    target_language: str
    units: int
    examples_only: int
    """Machine drafts, automatic alignments and another region's text: never exact matches."""
    broken: int
    is_cut_short: bool


@dataclass(frozen=True)
class Summary:
    path: Path
    languages: dict[str, int]
    """Variants in each, the commonest language first."""
    pair: PairSummary | None
    """None where neither the file nor the caller settles the pair."""


def summarise(
    paths: Sequence[Path], source_language: str | None = None, target_language: str | None = None
) -> Iterator[Summary]:
    """Reads the files through, and builds no index."""
    for file in (file for path in paths for file in files_at(path, MEMORY_SUFFIXES)):
        declared, spelled = read_languages(file)
        spellings = {code.lower(): code for code in reversed(spelled)}
        languages: Counter[str] = Counter()
        for code, count in spelled.items():
            languages[spellings[code.lower()]] += count
        source, target = _implied(declared, languages, source_language, target_language)
        pair = _pair(file, source, target) if source and target else None
        yield Summary(file, dict(languages.most_common()), pair)


def implied_pair(path: Path, source: str | None, target: str | None) -> tuple[str | None, str]:
    """Returns the languages to search in. With no target given, the first memory must have just one."""
    if target:
        return source, target
    file = files_at(path, MEMORY_SUFFIXES)[0]
    declared, languages = read_languages(file, is_thorough=False)
    source, target = _implied(declared, languages, source, None)
    if not target:
        raise ThreadlineError(
            f"{file.name}: has {listed(languages) or 'no units'}. Name the target with --to"
        )
    return source, target


def _implied(
    declared: str | None, languages: Counter[str], source: str | None, target: str | None
) -> tuple[str | None, str | None]:
    source = source or implied_source(declared, languages, target)
    return source, target or (source and implied_source(None, languages, source))


def _pair(file: Path, source: str, target: str) -> PairSummary:
    tally = ReadCounts()
    units = read_units(file, source, target, tally)
    trusted = Counter(unit.is_reviewed and not unit.is_other_region for unit in units)
    return PairSummary(source, target, trusted.total(), trusted[False], tally.broken, tally.is_cut_short)
