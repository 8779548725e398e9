"""A job's names and true terms as a glossary, for a translator to approve before the job."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

from threadline.events import Caution
from threadline.files.claims import Claim, Completeness, sweep_beside
from threadline.files.documents import job_inputs, open_document, references
from threadline.job.engine import Engine
from threadline.planning.term_sheet import TermSheet
from threadline.segments.nodes import Node, SourceDocument
from threadline_formats.errors import ThreadlineError
from threadline_formats.file_languages import known_or_guessed
from threadline_formats.glossary import write_glossary
from threadline_formats.terms import Term
from threadline_formats.text import languages
from threadline_formats.text.words import commonness, words


def export_terms(
    engine: Engine, paths: Sequence[Path], output: Path | None = None, translate: bool = True
) -> tuple[Path, list[Term]]:
    """Writes the term sheet of these files. Returns where it went, and its terms."""
    options = engine.options
    if len(options.target_languages) > 1:
        raise ThreadlineError("A term sheet has one target language. Name one with --to")
    inputs = [each.path for each in job_inputs(engine, paths, references(options))]
    typed = next(iter(options.target_languages), None)
    first = open_document(inputs[0], options, typed)
    sources = []
    for path in inputs:
        opened = first if path == first.path else open_document(path, options, typed)
        if not languages.fit(opened.target_language, first.target_language):
            raise ThreadlineError(f"{first.path.name} and {path.name} have different target languages")
        sources.append(SourceDocument(opened.document.segments, str(path.resolve())))
    output = output or first.path.with_name(f"{first.path.stem}.terms.{first.target_language}.csv")
    if output.suffix.lower() not in (".csv", ".tbx"):
        raise ThreadlineError(f"{output.name}: terms are written as .csv or .tbx")
    claim = Claim(output, "terms", inputs, options.force, references(options), paths, is_paid=True)
    claim.check()
    sweep_beside([output])
    language, guessed = known_or_guessed(first.path, first.source_language, first.document)
    for warning in guessed:
        engine.emit(Caution(f"Warning: {warning}"))
    if translate:
        terms = engine.job(sources, first.source_language, first.target_language).terms()
    else:
        terms = _untranslated(sources, language)
    coverage = Completeness(
        [term.source for term in terms if term.targets], [term.source for term in terms if not term.targets]
    )
    with claim.writing() as staging:
        write_glossary(staging.path, terms, language, first.target_language)
        output, warnings = claim.commit(staging, coverage)
    for warning in warnings:
        engine.emit(Caution(f"Warning: {warning}"))
    return output, terms


def _untranslated(sources: Sequence[SourceDocument], language: str) -> list[Term]:
    """Finds the terms without a job, which would need a model for these languages."""
    nodes = [Node(0, 0, segment, segment.source) for source in sources for segment in source.segments]
    sheet = TermSheet({node: words(node.text) for node in nodes}, commonness(language), language)
    return [entry.as_term() for entry in sheet.by_frequency()]
