"""From runs to rows of scores, each compared with the first."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain

from threadline.evaluation import metrics
from threadline.evaluation.bootstrap import Bootstrap, Estimate
from threadline.evaluation.metrics import Statistics, Texts
from threadline.evaluation.runs import Cost, Run
from threadline.evaluation.testset import Corpus
from threadline.memory.glossary import Glossary
from threadline.memory.wordforms import has_form_of
from threadline_formats.text import languages
from threadline_formats.text.segment import plain, prose

Glossaries = Sequence[Glossary | None]
"""One a document."""


@dataclass(frozen=True)
class MethodScores:
    method: str
    scores: dict[str, Estimate]
    differences: dict[str, Estimate]
    """This method minus the first, on the same resamples."""
    cost: Cost
    failed: int


@dataclass(frozen=True)
class Comparison:
    model: str
    source_language: str
    target_language: str
    documents: int
    segments: int
    bleu_tokeniser: str
    resampled: str
    seed: int
    reference_scores: dict[str, float]
    """What the references themselves get on the metrics that do not use them."""
    rows: list[MethodScores]


def compare(corpus: Corpus, glossaries: Glossaries, runs: Sequence[Run], model: str, seed: int) -> Comparison:
    bootstrap = Bootstrap.over([len(sample.pairs) for sample in corpus.samples], seed)
    references = [[plain(pair.reference) for pair in sample.pairs] for sample in corpus.samples]
    scored = []
    for run in runs:
        outputs = [[text or "" for text in document] for document in run.translations]
        tallies = {
            "d-BLEU": metrics.document_bleu(outputs, references, corpus.target_language),
            "d-chrF": metrics.document_chrf(outputs, references),
            "chrF": metrics.chrf(outputs, references),
            **_reference_free(corpus, glossaries, outputs),
        }
        scored.append({name: bootstrap.scores(tally) for name, tally in tallies.items()})
    rows = [
        MethodScores(
            run.method,
            {name: own.estimate() for name, own in scores.items()},
            {name: (own - scored[0][name]).estimate() for name, own in scores.items() if run is not runs[0]},
            run.cost,
            run.failed,
        )
        for run, scores in zip(runs, scored, strict=True)
    ]
    return Comparison(
        model,
        corpus.source_language,
        corpus.target_language,
        len(corpus.samples),
        len(corpus.pairs),
        metrics.bleu_tokeniser(corpus.target_language),
        bootstrap.unit,
        seed,
        {name: tally.value for name, tally in _reference_free(corpus, glossaries, references).items()},
        rows,
    )


def _reference_free(corpus: Corpus, glossaries: Glossaries, outputs: Texts) -> dict[str, Statistics]:
    """Returns the metrics that need no reference, where the test set has something to judge."""
    sources = [[prose(pair.segment.source) for pair in sample.pairs] for sample in corpus.samples]
    tallies = {
        "glossary": metrics.accuracy(_terms_kept(corpus, glossaries, outputs)),
        "term echo": metrics.term_echo(sources, outputs, corpus.source_language, corpus.target_language),
    }
    if languages.parse(corpus.target_language).base == "en":
        labels = (pair.zero_pronouns for pair in corpus.pairs)
        tallies["pronoun recall"] = metrics.pronoun_recall(chain(*outputs), labels)
    return {name: tally for name, tally in tallies.items() if not math.isnan(tally.value)}


def _terms_kept(corpus: Corpus, glossaries: Glossaries, outputs: Texts) -> Iterator[tuple[int, int]]:
    for sample, glossary, document in zip(corpus.samples, glossaries, outputs, strict=True):
        for pair, output in zip(sample.pairs, document, strict=True):
            terms = glossary.find(plain(pair.segment.source)) if glossary else []
            kept = [
                any(has_form_of(output, target, corpus.target_language) for target in term.targets)
                for term in terms
                if term.targets
            ]
            yield sum(kept), len(kept)
