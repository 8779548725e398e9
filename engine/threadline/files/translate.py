"""Translating files: the way from the user's paths to written results."""

from __future__ import annotations

import threading
import time
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from threadline.cache.housekeeping import package_folder
from threadline.files import outputs
from threadline.files.documents import InputDocument, open_document, read_options, translations
from threadline.job.engine import Engine
from threadline.job.job import Job
from threadline.models.chat import Usage
from threadline.models.errors import CancelledError, EndpointError, OutOfCreditError
from threadline.results import FileResult, JobResult, SegmentResult, Totals
from threadline.segments.nodes import SourceDocument
from threadline_formats.document import SUFFIXES
from threadline_formats.errors import ThreadlineError
from threadline_formats.files import OutputInUseError
from threadline_formats.text.segment import Segment, Status

LanguagePair = tuple[str | None, str]


@dataclass(eq=False)
class _Task:
    opened: InputDocument
    output: Path
    results: dict[int, SegmentResult] = field(default_factory=dict)


def translate_files(
    engine: Engine,
    paths: Sequence[Path],
    output: Path | None = None,
    stop: threading.Event | None = None,
) -> JobResult:
    batch = Batch(engine, paths, output)
    result = batch.run(stop)
    if not engine.options.dry_run:
        batch.write(result)
    return result


class Batch:
    """Every input is read, and every output checked, before anything is spent.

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
        self._members = dict(_jobs(engine, self._tasks, corrected or {}))
        self.jobs = list(self._members)

    def run(
        self,
        stop: threading.Event | None = None,
    ) -> JobResult:
        """Translates, or in a dry run estimates. Nothing is written."""
        options, figures, stopped = self._engine.options, Totals(), ""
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
                    stopped = str(error)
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

    def write(self, result: JobResult) -> None:
        """Writes the outputs and the report, and tells `result` where they went."""
        options, store = self._engine.options, self._engine.store
        for task, file in zip(self._tasks, result.files, strict=True):
            opened, file.output = task.opened, task.output
            is_cut_short = bool(result.stopped and file.open)
            if spare := outputs.spare_path(task.output, is_cut_short, options.force, store):
                file.output = spare
                opened.warnings.append(
                    f"{task.output.name} holds work that would be lost, so the result is in {spare.name}"
                )
            written = translations(file.segments, options.notes)
            try:
                opened.document.write(file.output, written, opened.target_language)
            except OutputInUseError as error:
                file.output = error.saved
                opened.warnings.append(str(error))
            store.remember_output(file.output, outputs.digest(file.output), is_cut_short)
            file.warnings = [*opened.warnings, *opened.document.warnings]
        result.figures.seconds = time.perf_counter() - self._started
        if options.report:
            from threadline.report import write_report

            write_report(result, options.report)
            store.remember_output(options.report, outputs.digest(options.report))


def cost(usage: Usage, price: tuple[float, float] | None) -> float | None:
    return (usage.prompt_tokens * price[0] + usage.output_tokens * price[1]) / 1e6 if price else None


def _tasks(engine: Engine, paths: Sequence[Path], output: Path | None) -> list[_Task]:
    options = engine.options
    references = [*options.memories, *options.glossaries, *options.style_guides.values()]
    references += filter(None, [options.previous])
    inputs = engine.documents(paths, [*references, *filter(None, [output])])
    targets: Sequence[str | None] = options.target_languages or [None]
    tasks = []
    for source in inputs:
        for language in targets:
            opened = open_document(source.path, options, language)
            path = outputs.output_path(
                source, opened.target_language, output, len(inputs) == len(targets) == 1
            )
            tasks.append(_Task(_for_output(opened, path, engine), path))
    written = [*(task.output for task in tasks), *filter(None, [options.report])]
    if len({path.resolve() for path in written}) < len(written):
        raise ThreadlineError(
            "Two results would have the same name. Translate those inputs apart, or leave out -o"
        )
    if not options.dry_run:
        for path in written:
            outputs.require_writable(
                path, [each.path for each in inputs] + references, options.force, engine.store
            )
    return tasks


def _for_output(opened: InputDocument, output: Path, engine: Engine) -> InputDocument:
    """An output of another kind, such as XLIFF for a DOCX, is a draft for review in a CAT tool."""
    suffixes = [path.suffix.lower() for path in (opened.path, output)]
    adapters = [SUFFIXES.get(suffix) for suffix in suffixes]
    if adapters[0] != adapters[1] or (adapters[0] == "subtitles" and suffixes[0] != suffixes[1]):
        from threadline_formats.convert import as_bilingual

        pair = opened.source_language, opened.target_language
        read_with = read_options(engine.options, opened.target_language)
        opened.document = as_bilingual(
            opened.document, opened.path, output, *pair, engine.options.xliff_version, read_with
        )
    return opened


def _jobs(
    engine: Engine, tasks: Sequence[_Task], corrected: Mapping[int, SegmentResult]
) -> list[tuple[Job, list[tuple[_Task, list[int]]]]]:
    """One job for each language pair, so that its files share slots, repeats and terms."""
    groups: dict[LanguagePair, dict[_Task, list[int]]] = defaultdict(lambda: defaultdict(list))
    for task in tasks:
        own = task.opened.source_language, task.opened.target_language
        for position, segment in enumerate(task.opened.document.segments):
            groups[segment.languages or own][task].append(position)
    jobs = []
    for (source_language, target_language), members in groups.items():
        sources: list[SourceDocument] = []
        packed: list[Path] = []
        for task, positions in members.items():
            name, segments = str(task.opened.path.resolve()), task.opened.document.segments
            sources.append(
                SourceDocument([_settled(segments[at], corrected.get(at)) for at in positions], name)
            )
            packed += task.opened.document.memories(package_folder(name))
        references = engine.references(source_language, target_language, packed)
        jobs.append(
            (engine.job(sources, source_language, target_language, references), list(members.items()))
        )
    return jobs


def _settled(segment: Segment, correction: SegmentResult | None) -> Segment:
    if correction and correction.segment.source == segment.source:
        return replace(segment, target=correction.target, status=Status.PROTECTED)
    return segment


def _file_result(task: _Task) -> FileResult:
    opened = task.opened
    results = [task.results[position] for position in range(len(task.results))]
    warnings = [*opened.warnings, *opened.document.warnings]
    return FileResult(opened.path, None, opened.source_language, opened.target_language, results, warnings)
