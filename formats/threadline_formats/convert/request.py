"""What a conversion is asked for, and what it reports."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from threadline_formats.document import ReadOptions
from threadline_formats.errors import FormatError, Remedy
from threadline_formats.text import languages
from threadline_formats.text.segment import Segment, prose

_MOST_LABELS = 40


@dataclass(frozen=True)
class Conversion:
    source: Path
    output: Path
    claim_output: Callable[..., None]
    """Raises unless the output may be written. It is given any further file that is being read."""
    options: ReadOptions = ReadOptions()  # noqa: RUF009
    original: Path | None = None
    xliff_version: str | None = None
    copy_source: bool = False
    drafts: bool = False
    review: bool = False

    def target_language(self, declared: str | None) -> str | None:
        """What the user typed must not contradict the file."""
        typed = self.options.target_language
        if declared and typed and languages.fit(declared, typed) is not languages.Fit.SAME:
            raise FormatError(f"{self.source.name}: is in {declared}, not {typed}", Remedy.OMIT_TARGET)
        return declared or typed


@dataclass(frozen=True)
class Report:
    output: Path
    segments: int
    """How many were written."""
    summary: str
    warnings: Sequence[str] = ()
    problems: Sequence[str] = ()
    """Segments that need attention before the output is delivered."""


def counted(number: int, thing: str) -> str:
    return f"{number:,} {thing}{'' if number == 1 else 's'}"


def named(labels: Sequence[str]) -> str:
    """As in "3 segments: 4, 7, 9"."""
    more = f" and {len(labels) - _MOST_LABELS:,} more" if len(labels) > _MOST_LABELS else ""
    return f"{counted(len(labels), 'segment')}: {', '.join(labels[:_MOST_LABELS])}{more}"


def language_of(
    name: str, known: str | None, segments: Sequence[Segment], option: str = "--from"
) -> tuple[str, list[str]]:
    """XLIFF and TMX must name a language, so a missing one is guessed, with a warning."""
    if known:
        return known, []
    guess = languages.likely([prose(each.source) for each in segments])
    return guess, [languages.guess_warning(name, guess, option)]
