"""Checking a translated file."""

from __future__ import annotations

from dataclasses import dataclass, replace
from pathlib import Path

from threadline.checks.checks import Checker, Finding, inconsistencies
from threadline.files.documents import read_options
from threadline.memory.glossary import Glossary
from threadline.options import Options
from threadline_formats.document import Document, format_of, read_document
from threadline_formats.errors import Remedy, ThreadlineError
from threadline_formats.file_languages import resolve_languages
from threadline_formats.text.segment import Content, Segment, Status, content, has_words, plain


@dataclass(frozen=True)
class Reviewed:
    segment: Segment
    target: Content
    findings: list[Finding]


def check_file(path: Path, options: Options, original: Path | None = None) -> list[Reviewed]:
    """Checks every segment that is due a translation. A file in one language needs its `original`.

    Without that, a timed file is checked for reading speed alone.
    """
    named = options.target_languages
    document = read_document(path, read_options(options, named[0] if len(named) == 1 else None))
    is_bilingual, declared = format_of(path).is_bilingual, document.languages
    if not is_bilingual:
        if not original and document.times is None:
            raise ThreadlineError(f"{path.name} holds one language only. Name its source with --original")
        sources = read_document(original, read_options(options, None)) if original else document
        declared = sources.source_language if original else None, None
    source, target, _ = resolve_languages(path, declared, options.source_language, *named)
    if not (target := target if is_bilingual else target or document.source_language):
        raise ThreadlineError(
            f"{path.name} does not say what language it was translated into", Remedy.NAME_TARGET
        )
    if is_bilingual and len(named) > 1 and not document.target_language:  # it may hold several
        document = read_document(path, read_options(options, target))
    pairs = (
        [(s, s.target) for s in document.segments] if is_bilingual else _side_by_side(sources, document, path)
    )
    pairs = [
        (s, text) for s, text in pairs if has_words(s.source) and (text or s.status is not Status.PROTECTED)
    ]
    checkers = {
        pair: _checker(*(pair or (source, target)), options) for pair in {s.languages for s, _ in pairs}
    }
    is_alone = not is_bilingual and not original
    differing = {} if is_alone else inconsistencies(pairs)
    reviewed = []
    for position, (segment, text) in enumerate(pairs):
        findings = [Finding("untranslated", "No translation")]
        if text:
            findings = checkers[segment.languages].check(segment, text)
        if position in differing:
            findings.append(differing[position])
        reviewed.append(
            Reviewed(segment, text, [f for f in findings if not is_alone or f.check == "reading-speed"])
        )
    return reviewed


def _checker(source: str | None, target: str, options: Options) -> Checker:
    glossary = (
        Glossary.open(options.glossaries, source, target, options.encoding) if options.glossaries else None
    )
    return Checker(source, target, glossary)


def _side_by_side(original: Document, translation: Document, path: Path) -> list[tuple[Segment, Content]]:
    """Pairs the two files' segments as plain text, since each file numbers its own codes."""
    if len(original.segments) != len(translation.segments):
        raise ThreadlineError(
            f"{path.name} has {len(translation.segments)} segments and its original {len(original.segments)},"
            " so they cannot be paired. Use threadline align, and check the result"
        )
    return [
        (replace(source, source=content([plain(source.source)])), content([plain(target.source)]))
        for source, target in zip(original.segments, translation.segments, strict=True)
    ]
