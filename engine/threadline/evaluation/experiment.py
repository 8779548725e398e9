"""Translating a test set with each method, under equal conditions."""

from __future__ import annotations

import re
import threading
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from functools import cache, partial
from importlib.metadata import version
from pathlib import Path

from threadline.cache.store import Store, key_of
from threadline.evaluation.metrics import require_sacrebleu
from threadline.evaluation.references import references_for
from threadline.evaluation.replay import ReplayedModel
from threadline.evaluation.runs import Cost, Run, load_run, require_folder, save_run
from threadline.evaluation.scoring import Comparison, compare
from threadline.evaluation.testset import JSONL, Corpus, read_corpus
from threadline.evaluation.variants import with_variant
from threadline.events import Event, Listener, Notice, Progress, ignore
from threadline.execution import scheduler
from threadline.job.engine import Engine
from threadline.job.job import Job
from threadline.job.references import References
from threadline.models.errors import CancelledError
from threadline.options import Options
from threadline.planning.attention import require_cap_extra
from threadline.planning.plan import Step
from threadline.results import Outcome
from threadline.segments.nodes import SourceDocument
from threadline_formats.errors import ThreadlineError
from threadline_formats.files import read_bytes
from threadline_formats.text.segment import plain

# A saved run stays valid when these change; of the files among them, the contents count.
_INCIDENTAL = {"api_key", "price", "timeout", "local_only", "memories", "glossaries", "style_guides"}
_INCIDENTAL |= {"source_language", "target_languages"}


@dataclass(frozen=True)
class _TestDocument(Step):
    number: int


def evaluate(
    paths: Sequence[Path],
    methods: Sequence[str],
    options: Options,
    *,
    limit: int | None = None,
    swap: bool = False,
    save: Path | None = None,
    emit: Listener = ignore,
) -> Comparison:
    """Every input is read, and every method checked, before anything is spent."""
    jsonl_memories = [path for path in options.memories if path.suffix.lower() == JSONL]
    memories = tuple(path for path in options.memories if path not in jsonl_memories)
    options = replace(options, memories=memories, previous=None, dry_run=False)
    variants = _checked(options, methods)
    corpus = read_corpus(paths, options.source_language, next(iter(options.target_languages), None), swap)
    corpus = corpus.first(limit) if limit else corpus
    if save:
        require_folder(save)
    emit, size, runs = cache(emit), len(corpus.pairs), list[Run]()  # every engine would say the same lines
    with Engine(options, emit) as engine:
        engine.require_allowed(corpus.files)
        documents = [engine.store.named(str(file.resolve())) for file in corpus.files]
        references = references_for(corpus, engine, jsonl_memories, swap)
        model = engine.model.identity(corpus.source_language, corpus.target_language)
        for name, variant in variants.items():
            file = save and save / _file_name(name, variant, model, corpus, references)
            if file and file.exists():
                emit(Notice(f"{name}: taken from {file}"))
                runs.append(load_run(file, [len(sample.pairs) for sample in corpus.samples]))
                continue
            emit(Notice(f"{name}: translating"))
            run = _run(
                name,
                variant,
                ReplayedModel(variant, emit, engine.store, model, documents),
                corpus,
                references,
                emit,
                lambda done: emit(Progress(len(runs) * size + done, len(variants) * size)),
            )
            runs.append(run)
            if file:
                save_run(run, file)
    return compare(corpus, [each.glossary for each in references], runs, options.model or model, options.seed)


def _checked(options: Options, methods: Sequence[str]) -> dict[str, Options]:
    require_sacrebleu()
    if len(options.target_languages) > 1:
        raise ThreadlineError("An evaluation has one target language. Name one with --to")
    variants = {name: with_variant(options, name) for name in filter(None, map(str.strip, methods))}
    if not variants:
        raise ThreadlineError("Name at least one method, as in --methods sentence,graph")
    if any(variant.method == "cap" for variant in variants.values()):
        require_cap_extra()
    return variants


def _file_name(
    name: str, options: Options, model: str, corpus: Corpus, references: Sequence[References]
) -> str:
    """Returns a name that changes with anything that could change the run."""
    usual = asdict(Options())
    chosen = {key: value for key, value in asdict(options).items() if value != usual[key]}
    conditions = (
        {key: value for key, value in chosen.items() if key not in _INCIDENTAL},
        {language: read_bytes(path) for language, path in options.style_guides.items()},
        [
            each.glossary.find(plain(pair.segment.source))
            for sample, each in zip(corpus.samples, references, strict=True)
            for pair in sample.pairs
            if each.glossary
        ],
    )
    key = key_of(version("threadline"), model, references[0].stamp, repr(corpus), repr(conditions))
    return f"{re.sub(r'[^a-z0-9.]+', '-', name)}.{key[:12]}.json"


def _run(
    name: str,
    options: Options,
    model: ReplayedModel,
    corpus: Corpus,
    references: Sequence[References],
    emit: Listener,
    on_progress: Callable[[int], None],
) -> Run:
    """Each document is a job with its own scope and no earlier translation, so nothing comes for free."""
    jobs: dict[int, Job] = {}
    done = [0] * len(corpus.samples)
    stop = threading.Event()

    def report(number: int, event: Event) -> None:
        if isinstance(event, Progress):
            done[number] = len(corpus.samples[number].pairs) * event.done // event.total
            on_progress(sum(done))
        else:
            emit(event)

    def translate(step: Step, _: object) -> None:
        assert isinstance(step, _TestDocument)
        number = step.number
        source = SourceDocument([pair.segment for pair in corpus.samples[number].pairs])
        languages = corpus.source_language, corpus.target_language
        jobs[number] = job = engine.job(
            [source], *languages, references[number], scope=str(number), emit=partial(report, number)
        )
        with suppress(CancelledError):  # the document that caused it has the error worth showing
            job.run(stop=stop)

    with Engine(options, emit, Store(None), model) as engine:
        engine.model.connect()
        started, numbers = time.perf_counter(), range(len(corpus.samples))
        scheduler.run(
            [_TestDocument((), number) for number in numbers], translate, engine.model.profile.slots, stop
        )
        seconds = time.perf_counter() - started + model.replayed_seconds
        results = [jobs[number].results() for number in numbers]
    spent = [(job.usage.requests, job.usage.prompt_tokens, job.usage.output_tokens) for job in jobs.values()]
    requests, prompt_tokens, output_tokens = map(sum, zip(*spent, strict=True))
    texts = [
        [None if each.outcome is Outcome.OPEN else each.text for each in document] for document in results
    ]
    return Run(name, Cost(requests, prompt_tokens, output_tokens, seconds, model.replayed), texts)
