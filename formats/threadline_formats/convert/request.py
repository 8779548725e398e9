"""What a conversion is asked for, and what it reports."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from threadline_formats.bitext import Bitext
from threadline_formats.document import ReadOptions
from threadline_formats.file_languages import FileLanguages, resolve_languages
from threadline_formats.xliff.export import write_xliff

PLAIN_XLIFF = (".xlf", ".xliff")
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

    def languages(self, declared: tuple[str | None, str | None]) -> FileLanguages:
        return resolve_languages(
            self.source, declared, self.options.source_language, self.options.target_language
        )

    def write_xliff(
        self, bitexts: Sequence[Bitext], warnings: Sequence[str] = (), default: str = "1.2"
    ) -> Report:
        version = self.xliff_version or default
        write_xliff(self.output, bitexts, version, self.copy_source)
        count = sum(bool(part.stage) for bitext in bitexts for row in bitext.rows for part in row.parts)
        return Report(self.output, count, f"{counted(count, 'segment')}, XLIFF {version}", warnings)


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
    """Counts and lists segments, as in "3 segments: 4, 7, 9"."""
    more = f" and {len(labels) - _MOST_LABELS:,} more" if len(labels) > _MOST_LABELS else ""
    return f"{counted(len(labels), 'segment')}: {', '.join(labels[:_MOST_LABELS])}{more}"
