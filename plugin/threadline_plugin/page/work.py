"""The steps of a page job that need the engine. Each opens one, and leaves what it learnt on disk."""

from __future__ import annotations

import threading
from collections.abc import Container, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace

from threadline.events import Destination, Event, Notice, Preparing, Progress, Waiting
from threadline.interface import Batch, Engine, Store, cost
from threadline.options import Options
from threadline.results import JobResult, Outcome, SegmentResult, Totals
from threadline_formats.errors import ThreadlineError
from threadline_formats.glossary import write_glossary
from threadline_formats.terms import Term
from threadline_plugin.page.corrections import Drafts
from threadline_plugin.page.form import chosen_options, recipient, stays_local
from threadline_plugin.page.job_folder import JobFolder
from threadline_plugin.page.realignment import places_now
from threadline_plugin.page.schema import JobState, SheetRow, loaded_totals, stored_totals
from threadline_plugin.page.wording import explained, with_users_names


@dataclass
class Activity:
    """A step under way, as the page shows it."""

    name: str
    stop: threading.Event = field(default_factory=threading.Event)
    notices: list[str] = field(default_factory=list)
    done: int = 0
    total: int = 0
    delay: Waiting | Preparing | None = None
    """Why nothing is being translated, until something is again."""

    def hear(self, event: Event) -> None:
        if isinstance(event, Progress):
            self.done, self.total, self.delay = event.done, event.total, None
        elif isinstance(event, Waiting | Preparing):
            self.delay = event
        elif isinstance(event, Notice) and not isinstance(event, Destination):
            self.notices.append(event.message)


def job_options(server: Options, folder: JobFolder, state: JobState) -> Options:
    """Returns a job's options. Its uploads outrank the server's files, and approved terms come last."""
    approved = [folder.approved_terms] if folder.approved_terms.exists() else []
    return replace(
        chosen_options(server, state.choices),
        memories=(*folder.files(state, "memory"), *server.memories),
        glossaries=(*folder.files(state, "glossary"), *server.glossaries, *approved),
    )


@contextmanager
def _batch(
    options: Options,
    folder: JobFolder,
    state: JobState,
    activity: Activity,
    corrected: Mapping[int, SegmentResult] | None = None,
) -> Iterator[Batch]:
    if state.destination and (
        recipient(options) != state.recipient or (state.is_local and not stays_local(options))
    ):
        raise ThreadlineError(
            f"Threadline now runs with another model than this job was set up for. {state.destination}"
            " Start Threadline as before, or start a new job"
        )
    # With nothing to be kept, a stopped job still goes on from a journal that is removed with it.
    with Engine(options, activity.hear, None if options.keep_days else Store(folder.path)) as engine:
        yield Batch(engine, folder.files(state, "document"), corrected=corrected)


def estimate(options: Options, folder: JobFolder, state: JobState) -> None:
    activity = Activity("estimate")
    with _batch(replace(options, dry_run=True), folder, state, activity) as batch:
        result = batch.run()
        # Approved terms become a glossary, and a glossary has one language pair.
        state.has_terms = len(batch.jobs) == 1 and bool(batch.jobs[0].terms(translate=False))
    [file] = result.files
    state.destination, state.estimate = result.destination, stored_totals(result.figures)
    state.recipient, state.is_local = recipient(options), stays_local(options)
    state.source_language, state.target_language = file.source_language, file.target_language
    notices = [*activity.notices, *file.warnings]
    if options.embedder:
        notices.append(f"The embedder {options.embedder} also reads the text.")
    state.notices = [with_users_names(line, folder.path, state.uploads) for line in dict.fromkeys(notices)]
    folder.save_state(state)


def propose_terms(options: Options, folder: JobFolder, state: JobState, activity: Activity) -> None:
    with _batch(options, folder, state, activity) as batch:
        [job] = batch.jobs
        terms = job.terms(stop=activity.stop)
    state.terms = [SheetRow(t.source, "".join(t.targets), t.note, bool(t.targets)) for t in terms]
    state.stage = "terms"
    _spend(state, options, Totals(usage=job.usage))
    folder.save_state(state)


def approve_terms(folder: JobFolder, state: JobState, rows: list[SheetRow]) -> None:
    approved = [Term(r.source, (r.target.strip(),)) for r in rows if r.is_approved and r.target.strip()]
    if approved:
        write_glossary(folder.approved_terms, approved, state.source_language, state.target_language)
    else:
        folder.approved_terms.unlink(missing_ok=True)
    state.terms = rows
    folder.save_state(state)


def translate(options: Options, folder: JobFolder, state: JobState, activity: Activity) -> None:
    is_resumed = state.stage == "review"
    corrections = folder.corrections()
    corrected = Drafts(folder.result(), options).corrected(corrections) if corrections else {}
    with _batch(options, folder, state, activity, corrected) as batch:
        if not is_resumed:
            folder.save_state(replace(state, stage="begun"))
        try:
            result = batch.run(activity.stop)
        except ThreadlineError:
            if not activity.done:
                folder.save_state(state)
            raise
    if is_resumed:
        _keep_earlier(result, folder.result(), corrected)
    _spend(state, options, result.figures)
    [file] = result.files
    file.warnings = [with_users_names(line, folder.path, state.uploads) for line in file.warnings]
    stopped = explained(result.stopped_by, folder.path, state.uploads) if result.stopped_by else ""
    folder.save_result(file, stopped)
    folder.save_state(replace(state, stage="review"))


def _keep_earlier(result: JobResult, earlier: JobResult, corrected: Container[int]) -> None:
    """Keeps the earlier drafts in `result`, even if the journal has lost them since.

    The user may have reviewed them. What lies under a correction stays too, since that can be taken back.
    """
    kept, fresh = earlier.files[0].segments, result.files[0].segments
    places = places_now([each.segment for each in kept], [each.segment for each in fresh])
    result.files[0].segments = [
        fresh[places[at]] if old.outcome is Outcome.OPEN and at in places and at not in corrected else old
        for at, old in enumerate(kept)
    ]


def _spend(state: JobState, options: Options, step: Totals) -> None:
    """Adds a step's requests and time to the job's totals."""
    spent = loaded_totals(state.spent)
    spent.usage.add(step.usage)
    spent.seconds += step.seconds
    spent.bands, spent.cost = loaded_totals(state.estimate).bands, cost(spent.usage, options.price)
    state.spent = stored_totals(spent)
