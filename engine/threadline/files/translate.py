"""Translating files: the way from the user's paths to written results."""

from __future__ import annotations

import gc
import threading
import time
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from threadline.events import Caution
from threadline.files import outputs
from threadline.files.claims import Claim, require_apart, sweep_beside
from threadline.files.documents import (
    InputDocument,
    job_inputs,
    open_document,
    read_options,
    references,
    result_completeness,
    source_texts,
    translations,
)
from threadline.housekeeping import package_folder
from threadline.job.engine import Engine
from threadline.job.job import Job
from threadline.models.errors import CancelledError, EndpointError, OutOfCreditError
from threadline.options import Options
from threadline.results import FileResult, JobResult, SegmentResult, Totals
from threadline.segments.nodes import SourceDocument
from threadline.usage import Usage
from threadline_formats.document import Document, format_of
from threadline_formats.errors import ThreadlineError
from threadline_formats.files import named_os_errors
from threadline_formats.text.segment import Segment, Status

LanguagePair = tuple[str | None, str]

# A parsed file is many times the size of its text, so only this many are held. The rest are read twice.
KEPT_OPEN = 4


@dataclass(eq=False)
class _Task:
    """One input in one target language."""

    file: FileResult
    typed_language: str | None
    segments: Sequence[Segment]
    memories: Sequence[Path]
    claim: Claim
    document: Document | None
    results: dict[int, SegmentResult] = field(default_factory=dict)


@named_os_errors()
def translate_files(
    engine: Engine,
    paths: Sequence[Path],
    output: Path | None = None,
    stop: threading.Event | None = None,
) -> JobResult:
    batch = Batch(engine, paths, output)
    result = batch.run(stop)
    result.report = None if engine.options.dry_run else batch.write(result)
    return result


class Batch:
    """The files of one command. Every input is read, and every output checked, before anything is spent.

    `corrected` holds a person's translations for a single document, by position. They serve as context.
    """

    def __init__(
        self,
        engine: Engine,
        paths: Sequence[Path],
        output: Path | None = None,
        corrected: Mapping[int, SegmentResult] | None = None,
    ) -> None:
        self._engine, self._started = engine, time.perf_counter()
        self._tasks = _tasks(engine, paths, output)
        self._report = _report_claim(engine.options, self._tasks, paths)
        _check_outputs(self._tasks, self._report, engine.options.dry_run)
        self._members = dict(_jobs(engine, self._tasks, corrected or {}))
        self.jobs = list(self._members)

    def run(self, stop: threading.Event | None = None) -> JobResult:
        """Translates, or in a dry run estimates. Nothing is written."""
        options, figures, stopped = self._engine.options, Totals(), None
        for job, members in self._members.items():
            if options.dry_run:
                usage, seconds = job.estimate()
                figures.seconds += seconds
            else:
                usage = job.usage
                try:
                    if not stopped:
                        job.run(stop=stop)
                except EndpointError as error:
                    has_paid = any(each.usage.requests for each in self.jobs)
                    if not has_paid and not isinstance(error, OutOfCreditError | CancelledError):
                        raise
                    stopped = error
            figures.usage.add(usage)
            job.count(figures)
            for document, (task, positions) in enumerate(members):
                task.results |= zip(positions, job.results(document), strict=True)
        files = {task: _file_result(task) for task in self._tasks}
        for job, members in self._members.items():
            files[members[0][0]].changes += job.changes()
            for task, _ in members:  # a memory or a glossary may have supplied it
                files[task].source_language = files[task].source_language or job.source_language
        figures.cost = cost(figures.usage, options.price)
        if not options.dry_run:
            figures.seconds = time.perf_counter() - self._started
        destination = self._engine.model.destination
        return JobResult(list(files.values()), figures, destination, options.dry_run, stopped)

    def write(self, result: JobResult) -> Path | None:
        """Writes the outputs, and tells `result` where they went. Returns where the report went.

        A file that cannot be written gets a warning and no output. It raises only if none can be written.
        """
        failures = []
        for task, file in zip(self._tasks, result.files, strict=True):
            try:
                self._write_file(task, file)
            except ThreadlineError as error:
                failures.append(error)
                file.warnings.append(f"Not written. {error}")
            if len(self._tasks) > KEPT_OPEN:
                _free_trees()
        if len(failures) == len(self._tasks):
            raise failures[0]
        result.figures.seconds = time.perf_counter() - self._started
        return self._write_report(self._report, result) if self._report else None

    @named_os_errors()
    def _write_file(self, task: _Task, file: FileResult) -> None:
        document, task.document = task.document or self._read_again(task), None
        known = set(document.warnings)
        with task.claim.writing() as staging:
            written = translations(file.segments, self._engine.options.notes)
            document.write(staging.path, written, file.target_language)
            file.output, warnings = task.claim.commit(staging, result_completeness(file.segments))
        file.warnings += [*warnings, *(warning for warning in document.warnings if warning not in known)]
        if not format_of(task.claim.output).has_notes:
            flags = ((task.segments[at].label, flag) for at, each in written.items() for flag in each.flags)
            file.warnings += [f"{file.input.name}: {label}: {flag}" for label, flag in flags]

    def _read_again(self, task: _Task) -> Document:
        opened = open_document(task.file.input, self._engine.options, task.typed_language)
        document = _for_output(opened, task.claim.output, self._engine.options)
        if list(document.segments) != list(task.segments):
            raise ThreadlineError(f"{task.file.input.name} was changed during the job. Run the command again")
        return document

    def _write_report(self, claim: Claim, result: JobResult) -> Path | None:
        from threadline.report import write_report

        coverage = result_completeness([each for file in result.files for each in file.segments])
        try:
            with named_os_errors(), claim.writing() as staging:
                write_report(result, staging.path, self._engine.options.report_matches)
                path, warnings = claim.commit(staging, coverage)
        except ThreadlineError as error:
            path, warnings = None, [f"The report was not written. {error}"]
        for warning in warnings:
            self._engine.emit(Caution(f"Warning: {warning}"))
        return path


def cost(usage: Usage, price: tuple[float, float] | None) -> float | None:
    return (usage.prompt_tokens * price[0] + usage.output_tokens * price[1]) / 1e6 if price else None


def _tasks(engine: Engine, paths: Sequence[Path], output: Path | None) -> list[_Task]:
    inputs = job_inputs(
        engine, paths, [*references(engine.options), *filter(None, [output, engine.options.report])]
    )
    targets: Sequence[str | None] = engine.options.target_languages or [None]
    tasks: list[_Task] = []
    for source in inputs:
        for language in targets:
            tasks.append(_task(engine, source, language, output, len(inputs) == len(targets) == 1))
            if len(tasks) > KEPT_OPEN:
                tasks[-1].document = None
                _free_trees()
    return tasks


def _task(
    engine: Engine, source: outputs.Input, language: str | None, output: Path | None, is_single: bool
) -> _Task:
    options = engine.options
    opened = open_document(source.path, options, language)
    path = outputs.output_path(source, opened.target_language, output, is_single)
    document = _for_output(opened, path, options)
    warnings = [*opened.warnings, *document.warnings]
    file = FileResult(source.path, None, opened.source_language, opened.target_language, [], warnings)
    memories = document.memories(package_folder(str(source.path.resolve())))
    claim = Claim(path, "translate", [source.path], options.force, references(options), is_paid=True)
    return _Task(file, language, document.segments, memories, claim, document)


def _free_trees() -> None:
    """Frees dropped documents. Their trees lie outside Python's heap, so they never prompt a collection."""
    gc.collect(1)


def _report_claim(options: Options, tasks: Sequence[_Task], paths: Sequence[Path]) -> Claim | None:
    if not options.report:
        return None
    inputs = list(dict.fromkeys(task.file.input for task in tasks))
    return Claim(options.report, "report", inputs, options.force, references(options), paths, is_paid=True)


def _check_outputs(tasks: Sequence[_Task], report: Claim | None, is_dry_run: bool) -> None:
    written = [claim.output for claim in (*(task.claim for task in tasks), report) if claim]
    if len({path.resolve() for path in written}) < len(written):
        raise ThreadlineError(
            "Two results would have the same name. Translate those inputs apart, or leave out -o"
        )
    if is_dry_run:
        return
    require_apart(written, [task.file.input for task in tasks])
    for task in tasks:
        task.claim.check(source_texts(task.segments))
    if report:
        report.check()
    sweep_beside(written)


def _for_output(opened: InputDocument, output: Path, options: Options) -> Document:
    """Returns the document, or its draft for a CAT tool if the output is of another kind than the input."""
    if output.suffix.lower() in format_of(opened.path).output_suffixes(opened.path):
        return opened.document
    from threadline_formats.convert.extraction import Extraction

    read_with = replace(read_options(options, opened.target_language), source_language=opened.source_language)
    return Extraction(opened.document, opened.path, output, read_with, options.xliff_version)


def _jobs(
    engine: Engine, tasks: Sequence[_Task], corrected: Mapping[int, SegmentResult]
) -> list[tuple[Job, list[tuple[_Task, list[int]]]]]:
    """Returns one job for each language pair, so that its files share slots, repeats and terms."""
    groups: dict[LanguagePair, dict[_Task, list[int]]] = defaultdict(lambda: defaultdict(list))
    for task in tasks:
        own = task.file.source_language, task.file.target_language
        for position, segment in enumerate(task.segments):
            groups[segment.languages or own][task].append(position)
    jobs = []
    for (source_language, target_language), members in groups.items():
        sources: list[SourceDocument] = []
        packed: list[Path] = []
        for task, positions in members.items():
            name, segments = str(task.file.input.resolve()), task.segments
            sources.append(
                SourceDocument([_settled(segments[at], corrected.get(at)) for at in positions], name)
            )
            packed += task.memories
        consulted = engine.references(source_language, target_language, packed)
        jobs.append((engine.job(sources, source_language, target_language, consulted), list(members.items())))
    return jobs


def _settled(segment: Segment, correction: SegmentResult | None) -> Segment:
    if correction and correction.segment.source == segment.source:
        return replace(segment, target=correction.target, status=Status.PROTECTED)
    return segment


def _file_result(task: _Task) -> FileResult:
    results = [task.results[position] for position in range(len(task.results))]
    return replace(task.file, segments=results, warnings=list(task.file.warnings), changes=[])
