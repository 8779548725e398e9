"""Converting and aligning files, under the same rules for outputs as translating."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import replace
from os import PathLike
from pathlib import Path

from threadline.files.claims import Claim, Completeness, sweep_beside
from threadline.files.documents import file_completeness
from threadline.files.record import digest
from threadline_formats.convert import Conversion, Report, convert
from threadline_formats.document import TMX, ReadOptions, read_document
from threadline_formats.errors import FormatError
from threadline_formats.files import named_os_errors
from threadline_formats.staging import Staging
from threadline_formats.text import languages

File = str | PathLike[str]


@named_os_errors()
def convert_file(
    source: File,
    output: File,
    *,
    source_language: str | None = None,
    target_language: str | None = None,
    original: File | None = None,
    xliff_version: str | None = None,
    copy_source: bool = False,
    drafts: bool = False,
    review: bool = False,
    encoding: str | None = None,
    comments: bool = False,
    hidden: bool = False,
    force: bool = False,
) -> Report:
    """Converts as `threadline convert` does. The report's `problems` name segments that need attention."""
    options = _read_options(source_language, target_language, encoding, comments, hidden)
    into = Path(original) if original else None
    source, output = Path(source), Path(output)
    claim = Claim(output, "convert", [source], force)
    with claim.writing() as staging:

        def check(*further: Path) -> None:
            claim.references = further
            claim.check()
            staging.inputs = [source, *further]

        report = convert(
            Conversion(source, output, check, options, into, xliff_version, copy_source, drafts, review)
        )
        coverage = replace(_completeness(source, options), is_memory=output.suffix.lower() in TMX.suffixes)
        return _committed(claim, staging, coverage, report)


@named_os_errors()
def align_files(
    source: File,
    target: File,
    output: File | None = None,
    *,
    source_language: str | None = None,
    target_language: str | None = None,
    min_confidence: int | None = None,
    encoding: str | None = None,
    comments: bool = False,
    hidden: bool = False,
    force: bool = False,
) -> Report:
    """Aligns as `threadline align` does."""
    from threadline_formats.align import align_to_tmx

    options = _read_options(source_language, target_language, encoding, comments, hidden)
    memory = Path(output) if output else Path(target).with_suffix(".tmx")
    source, target = Path(source), Path(target)
    claim = Claim(memory, "align", [source, target], force)
    claim.check()
    with claim.writing() as staging:
        report = align_to_tmx(source, target, memory, options, min_confidence)
        return _committed(claim, staging, _completeness(source, options), report)


def _read_options(
    source: str | None, target: str | None, encoding: str | None, comments: bool, hidden: bool
) -> ReadOptions:
    pair = source and languages.typed(source), target and languages.typed(target)
    return ReadOptions(*pair, encoding, bool(comments), bool(hidden))


def _completeness(source: Path, options: ReadOptions) -> Completeness:
    """Returns what a conversion of this file holds. A memory or a PO file counts as one whole."""
    if source.suffix.lower() not in TMX.suffixes:
        with suppress(FormatError):
            return file_completeness(source, read_document(source, options))
    return Completeness([digest(source)])


def _committed(claim: Claim, staging: Staging, coverage: Completeness, report: Report) -> Report:
    sweep_beside([claim.output])
    output, warnings = claim.commit(staging, replace(coverage, units=report.segments))
    return replace(report, output=output, warnings=[*report.warnings, *warnings])
