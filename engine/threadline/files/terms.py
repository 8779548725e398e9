"""A job's names and true terms as a glossary, for a translator to approve before the job."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

from threadline.events import Caution
from threadline.files import outputs
from threadline.files.documents import open_document
from threadline.job.engine import Engine
from threadline.planning.term_sheet import TermSheet
from threadline.segments.nodes import Node, SourceDocument
from threadline_formats.errors import ThreadlineError
from threadline_formats.glossary import write_glossary
from threadline_formats.terms import Term
from threadline_formats.text import languages
from threadline_formats.text.segment import prose
from threadline_formats.text.words import commonness, words


def export_terms(
    engine: Engine, paths: Sequence[Path], output: Path | None = None, translate: bool = True
) -> tuple[Path, list[Term]]:
    options = engine.options
    if len(options.target_languages) > 1:
        raise ThreadlineError("A term sheet has one target language. Name one with --to")
    inputs = [each.path for each in engine.documents(paths, options.memories)]
    opened = [open_document(path, options, next(iter(options.target_languages), None)) for path in inputs]
    first = opened[0]
    if other := next(
        (o for o in opened if not languages.fit(o.target_language, first.target_language)), None
    ):
        raise ThreadlineError(f"{first.path.name} and {other.path.name} have different target languages")
    output = output or first.path.with_name(f"{first.path.stem}.terms.{first.target_language}.csv")
    if output.suffix.lower() not in (".csv", ".tbx"):
        raise ThreadlineError(f"{output.name}: terms are written as .csv or .tbx")
    outputs.require_writable(output, [*inputs, *options.glossaries], options.force, engine.store)
    language = first.source_language
    if not language:
        language = languages.likely([prose(segment.source) for segment in first.document.segments])
        engine.emit(Caution(f"Warning: {languages.guess_warning(first.path.name, language)}"))
    sources = [SourceDocument(each.document.segments, str(each.path.resolve())) for each in opened]
    if translate:
        terms = engine.job(sources, first.source_language, first.target_language).terms()
    else:
        terms = _untranslated(sources, language)
    write_glossary(output, terms, language, first.target_language)
    engine.store.remember_output(output, outputs.digest(output))
    return output, terms


def _untranslated(sources: Sequence[SourceDocument], language: str) -> list[Term]:
    """Without a job, which would need a model for these languages."""
    nodes = [Node(0, 0, segment, segment.source) for source in sources for segment in source.segments]
    sheet = TermSheet({node: words(node.text) for node in nodes}, commonness(language))
    return [entry.as_term() for entry in sheet.true_terms()]
