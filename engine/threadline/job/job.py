"""One job: some documents, one language pair, and the work of translating them."""

from __future__ import annotations

import threading
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from threadline.cache.store import Store, key_of
from threadline.checks.checks import Checker
from threadline.events import Listener, Progress
from threadline.execution import scheduler
from threadline.execution.brief import Brief, brief
from threadline.execution.prompts import Prompts
from threadline.execution.retrieval import Retriever
from threadline.execution.steps import Steps
from threadline.execution.terms import Renderings
from threadline.execution.track_record import TrackRecord
from threadline.execution.translator import Accept, Translator
from threadline.job.assembly import Assembler, count
from threadline.job.references import References
from threadline.models.chat import Model
from threadline.models.errors import EndpointError
from threadline.options import Options
from threadline.planning.analysis import Analysis
from threadline.planning.methods import method_of
from threadline.planning.plan import Step
from threadline.planning.planner import Planner
from threadline.results import Change, SegmentResult, Totals
from threadline.segments import states
from threadline.segments.journal import Journal
from threadline.segments.nodes import Node, Reply, SourceDocument
from threadline.segments.reuse import Reuse
from threadline.usage import Usage
from threadline_formats.terms import Term

if TYPE_CHECKING:
    from threadline.models.embedders import Embedder

# In tokens. A longer segment goes in pieces, so that lanes can be cut evenly.
LONGEST_LINE = 150


@dataclass(frozen=True)
class Services:
    """What all the jobs of an engine share."""

    options: Options
    model: Model
    store: Store
    embedder: Callable[[], Embedder]
    emit: Listener


class Job:
    """Positions are those of a source's segments; `document` says which source.

    Several threads may `run` at once on different positions. `scope` keeps one project's journal entries
    from another's.
    """

    def __init__(
        self,
        services: Services,
        sources: Sequence[SourceDocument],
        source_language: str | None,
        target_language: str,
        references: References,
        scope: str = "",
    ) -> None:
        options, profile = services.options, services.model.profile
        for supplier in (references.memory, references.glossary):
            if supplier is not None:
                source_language = source_language or supplier.source_language
        self.sources, self.source_language, self.target_language = sources, source_language, target_language
        self.usage, self.has_run_through = Usage(), False
        self._services, self._references, self._method = services, references, method_of(options)
        checker = Checker(source_language, target_language, references.glossary)
        longest = profile.passage_tokens if options.paper else min(LONGEST_LINE, profile.passage_tokens)
        reuse = Reuse(
            source_language, checker, references.memory, references.previous, options.retranslate, longest
        )
        self._nodes = nodes = reuse.nodes(sources)
        self._pieces: list[list[list[Node]]] = [[[] for _ in source.segments] for source in sources]
        for node in nodes:
            self._pieces[node.document][node.position].append(node)
        self._analysis = Analysis(nodes, source_language, options, services.embedder, services.emit)
        self._prompts = Prompts(brief(options, source_language, target_language), profile)
        setting = self._setting(scope, self._prompts.brief) if any(node.is_open for node in nodes) else ""
        self.journal = Journal(services.store, setting, nodes, [source.name for source in sources])
        self.journal.resume(source_language, references.memory, afresh=options.retranslate)
        self._assembler = Assembler(checker, target_language)
        self._retriever = Retriever(references.memory, self._method.examples, options.seed, services.embedder)
        self._record = TrackRecord(any(node.state.is_resumed for node in nodes))
        self._lock = threading.Lock()
        """Held while states change, so that a result is never put together from old and new ones."""

    def _setting(self, scope: str, job: Brief) -> str:
        """Returns a key for all that every translation of this job depends on."""
        options = self._services.options
        return key_of(
            scope,
            self._services.model.identity(self.source_language, self.target_language),
            (
                job.source_language,
                job.target_language,
                job.address,
                job.address_in_dialogue,
                job.instructions,
            ),
            (options.method, options.paper, options.paths, options.seed, options.context_size),
            (options.weights, options.bias, options.embedder),
            (options.cap_context, options.cap_pooling, options.attention_model),
            self._references.stamp if self._method.retrieves else "",
            *filter(None, [options.examples]),
        )

    def run(
        self, positions: Collection[int] | None = None, document: int = 0, stop: threading.Event | None = None
    ) -> None:
        """Translates what is open, at these positions or everywhere. Setting `stop` cancels it.

        Raises EndpointError if the model can give no more; all that was accepted by then is kept.
        """
        stop, emit = stop or threading.Event(), self._services.emit
        done: set[Node] = set()
        with self._lock:
            due, still_valid = self._due(positions, document), self._validator()

        def accept(replies: Mapping[Node, Reply]) -> None:
            self.journal.record(replies)
            with self._lock:
                valid = still_valid(replies)
                for node, reply in valid.items():
                    states.accept(node, reply)
                done.update(valid)
                emit(Progress(len(done), len(due)))
                for node in valid:  # now, while other requests are out, and not all at the end
                    self._result(node.position, node.document)

        if due:
            self._services.model.connect()
            self.journal.begin_round()
            emit(Progress(0, len(due)))
            steps = self._steps(stop, accept)
            try:
                scheduler.run(self._plan(due, steps), steps.perform, self._prompts.profile.slots, stop)
            except EndpointError as error:
                with self._lock:
                    for node in due:
                        states.fail(node, node.state.problem or str(error))
                raise
        self.has_run_through = True

    def _validator(self) -> Callable[[Mapping[Node, Reply]], Mapping[Node, Reply]]:
        """Returns a filter that passes the replies to requests begun now, if they still hold on arrival."""
        return lambda replies: replies

    def _due(self, positions: Collection[int] | None, document: int) -> list[Node]:
        nodes = (
            self._nodes if positions is None else [n for at in positions for n in self._pieces[document][at]]
        )
        return sorted({node.leader or node for node in nodes if node.is_open}, key=lambda node: node.index)

    def _steps(self, stop: threading.Event, accept: Accept = lambda replies: None) -> Steps:
        translator = Translator(self._services.model, self._prompts, self.usage, stop, self._record)
        renderings = Renderings(translator, self.journal, self._references.memory)
        return Steps(
            self._analysis, self._method, translator, self.journal, renderings, self._retriever, accept
        )

    def _planner(self) -> Planner:
        return Planner(
            self._analysis, self._method, self._prompts.profile, self._references.memory is not None
        )

    def _plan(self, due: Sequence[Node], steps: Steps) -> Iterator[Step]:
        return self._planner().translate(due, steps.renderings.recall)

    def estimate(self) -> tuple[Usage, float]:
        """Returns what `run` would spend, in tokens and in seconds."""
        profile, steps = self._prompts.profile, self._steps(threading.Event())
        plan = list(self._plan(self._due(None, 0), steps))
        sizes = [steps.estimate(step) for step in plan]
        sent = [size for own in sizes for size in own]
        usage = Usage(len(sent), sum(size[0] for size in sent), output_tokens=sum(size[1] for size in sent))
        reads, writes = self._services.model.speeds()
        seconds = [
            sum(profile.delay_s + read / reads + written / writes for read, written in own) for own in sizes
        ]
        return usage, scheduler.duration(plan, seconds, profile.slots)

    def terms(self, translate: bool = True, stop: threading.Event | None = None) -> list[Term]:
        """Returns the term sheet's entries, most frequent first, each with a sentence as its note."""
        entries = self._analysis.sheet.by_frequency()
        if translate and entries:
            stop = stop or threading.Event()
            steps = self._steps(stop)
            plan = self._planner().ask_terms(
                sorted(entries, key=lambda e: e.nodes[0].index), steps.renderings.recall
            )
            scheduler.run(plan, steps.perform, self._prompts.profile.slots, stop)
        return [entry.as_term() for entry in entries]

    def result(self, position: int, document: int = 0) -> SegmentResult:
        with self._lock:
            return self._result(position, document)

    def results(self, document: int = 0) -> list[SegmentResult]:
        with self._lock:
            return [self._result(position, document) for position in range(len(self._pieces[document]))]

    def _result(self, position: int, document: int) -> SegmentResult:
        return self._assembler.result(self.sources[document].segments, self._pieces[document][position])

    def count(self, totals: Totals) -> None:
        count([pieces for document in self._pieces for pieces in document], totals)

    def changes(self) -> list[Change]:
        return self._references.previous.changes(self._nodes) if self._references.previous else []
