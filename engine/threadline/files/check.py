"""Checking a translated file."""

from __future__ import annotations

from dataclasses import dataclass, replace
from pathlib import Path

from threadline.checks.checks import Checker, Finding, inconsistencies
from threadline.files.documents import read_options
from threadline.memory.glossary import Glossary
from threadline.options import Options
from threadline_formats.document import Document, format_of, read_document
from threadline_formats.errors import ThreadlineError
from threadline_formats.text.segment import Content, Segment, Status, content, has_words, plain


@dataclass(frozen=True)
class Reviewed:
    segment: Segment
    target: Content
    findings: list[Finding]


def check_file(path: Path, options: Options, original: Path | None = None) -> list[Reviewed]:
    """Checks every segment that is due a translation. A DOCX or subtitle file needs its `original`."""
    typed = next(iter(options.target_languages), None)
    document = read_document(path, read_options(options, typed))
    source_language, target_language = options.source_language, typed or document.target_language
    is_bilingual = format_of(path).is_bilingual
    if original:
        pairs = _side_by_side(read_document(original, read_options(options, typed)), document, path)
    elif not is_bilingual and document.times is None:
        raise ThreadlineError(f"{path.name} holds one language only. Name its source with --original")
    else:
        source_language = source_language or document.source_language
        pairs = [(s, s.target if is_bilingual else s.source) for s in document.segments]
    if not target_language:
        raise ThreadlineError(f"{path.name} does not say what language the translation is in. Add --to")
    glossary = (
        Glossary.open(options.glossaries, source_language, target_language) if options.glossaries else None
    )
    checkers = {
        pair: Checker(*pair, glossary) if pair else Checker(source_language, target_language, glossary)
        for pair in {segment.languages for segment, _ in pairs}
    }
    pairs = [
        (s, target)
        for s, target in pairs
        if has_words(s.source) and (target or s.status is not Status.PROTECTED)
    ]
    is_alone = not is_bilingual and not original
    differing = {} if is_alone else inconsistencies(pairs)
    reviewed = []
    for position, (segment, target) in enumerate(pairs):
        findings = (
            checkers[segment.languages].check(segment, target)
            if target
            else [Finding("untranslated", "No translation")]
        )
        findings += [differing[position]] if position in differing else []
        reviewed.append(
            Reviewed(segment, target, [f for f in findings if not is_alone or f.check == "reading-speed"])
        )
    return reviewed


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
