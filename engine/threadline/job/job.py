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
from threadline.execution.brief import brief
from threadline.execution.prompts import Prompts
from threadline.execution.retrieval import Retriever
from threadline.execution.steps import Steps
from threadline.execution.translator import LineLimit, Translator
from threadline.job.assembly import Assembler, count
from threadline.models.chat import Model, Usage
from threadline.models.errors import EndpointError
from threadline.options import Options
from threadline.planning import methods
from threadline.planning.analysis import Analysis
from threadline.planning.plan import Step
from threadline.planning.planner import Planner
from threadline.results import Change, Outcome, SegmentResult, Totals, Trace
from threadline.segments import wire
from threadline.segments.journal import Journal
from threadline.segments.nodes import Node, Reply, SourceDocument
from threadline.segments.reuse import Reuse
from threadline_formats.terms import Term
from threadline_formats.text.segment import Content, is_legal, prose

if TYPE_CHECKING:
    from threadline.memory.glossary import Glossary
    from threadline.memory.memory import Memory
    from threadline.models.embedders import Embedder
    from threadline.segments.previous import Previous

# In tokens. Longer segments go in pieces: small models lose the thread, and lanes could not be cut evenly.
LONGEST_LINE, LONGEST_SMALL_LINE = 150, 60


@dataclass(frozen=True)
class Services:
    """What all the jobs of an engine share."""

    options: Options
    model: Model
    store: Store
    embedder: Callable[[], Embedder]
    emit: Listener


@dataclass(frozen=True)
class References:
    """What a job draws on besides its documents."""

    memories: Sequence[Memory] = ()
    glossary: Glossary | None = None
    previous: Previous | None = None
    stamp: str = ""
    """Changes whenever a memory's file does."""


class Job:
    """Positions are those of a source's segments; `document` says which source.

    Several threads may `run` at once on different positions. `scope` keeps one project's journal entries
    from another's. A job that takes corrections through `confirm` must be `live`.
    """

    def __init__(
        self,
        services: Services,
        sources: Sequence[SourceDocument],
        source_language: str | None,
        target_language: str,
        references: References,
        scope: str = "",
        live: bool = False,
    ) -> None:
        options, profile = services.options, services.model.profile
        self.sources, self.source_language, self.target_language = sources, source_language, target_language
        self.usage = Usage()
        self._services, self._references = services, references
        checker = Checker(source_language, target_language, references.glossary)
        longest = LONGEST_SMALL_LINE if profile.is_small else min(LONGEST_LINE, profile.passage_tokens)
        longest = profile.passage_tokens if options.paper else longest
        reuse = Reuse(
            source_language,
            checker,
            references.memories,
            references.previous,
            options.retranslate,
            None if live else longest,
        )
        self._nodes = nodes = reuse.nodes(sources)
        self._pieces: list[list[list[Node]]] = [[[] for _ in source.segments] for source in sources]
        for node in nodes:
            self._pieces[node.document][node.position].append(node)
            if references.glossary and node.is_open:
                node.terms = references.glossary.find(node.text)
        self._prompts = Prompts(brief(options, source_language, target_language), profile, nodes)
        self._journal = Journal(
            services.store, self._setting(scope), nodes, [source.name for source in sources]
        )
        self._journal.resume()
        self._analysis = Analysis(nodes, source_language, options, services.embedder, services.emit)
        self._assembler = Assembler(nodes, checker, target_language)
        self._retriever = Retriever(next(iter(references.memories), None), options, services.embedder)
        self._line_limit, self._lock = LineLimit(any(node.is_resumed for node in nodes)), threading.Lock()
        # For each correction so far, which texts it outdates; for each node, the last that concerned it.
        self._corrections: list[Callable[[str], bool]] = []
        self._outdated: dict[Node, int] = {}
        self._finished: dict[Node, SegmentResult] = {}

    def _setting(self, scope: str) -> str:
        options, job = self._services.options, self._prompts.brief
        if not any(node.is_open for node in self._nodes):
            return ""  # so that a finished file needs no model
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
            self._references.stamp if options.method in methods.RETRIEVING else "",
        )

    def run(
        self,
        positions: Collection[int] | None = None,
        document: int = 0,
        stop: threading.Event | None = None,
    ) -> None:
        """Translates what is open, at these positions or everywhere. Setting `stop` cancels it.

        Raises EndpointError if the model can give no more; all that was accepted by then is kept.
        """
        stop = stop or threading.Event()
        done: set[Node] = set()
        with self._lock:
            due, begun = self._due(positions, document), len(self._corrections)

        def accept(drafts: Mapping[Node, Reply]) -> None:
            self._journal.record(drafts)
            with self._lock:
                current = {
                    node: draft
                    for node, draft in drafts.items()
                    if self._outdated.get(node, 0) <= begun
                    or not any(outdates(draft.line) for outdates in self._corrections[begun:])
                }
                self._journal.forget(drafts.keys() - current.keys())
                for node, draft in current.items():
                    node.accept(draft)
                done.update(current)
                self._services.emit(Progress(len(done), len(due)))
                for node in current:  # now, while other requests are out, and not all at the end
                    self._result(node.position, node.document)

        if due:
            self._services.model.connect()
            self._services.emit(Progress(0, len(due)))
            steps = self._steps(stop, accept)
            try:
                scheduler.run(self._plan(due, steps), steps.perform, self._prompts.profile.slots, stop)
            except EndpointError as error:
                for node in due:
                    node.problem = node.problem or (str(error) if node.is_open else "")
                raise

    def _due(self, positions: Collection[int] | None, document: int) -> list[Node]:
        nodes = (
            self._nodes if positions is None else [n for at in positions for n in self._pieces[document][at]]
        )
        leaders = {node.leader or node for node in nodes if node.is_open}
        return sorted(leaders, key=lambda node: node.index)

    def _steps(self, stop: threading.Event, accept: Callable[[Mapping[Node, Reply]], None]) -> Steps:
        translator = Translator(self._services.model, self._prompts, self.usage, stop, self._line_limit)
        return Steps(
            self._analysis, translator, self._journal, self._retriever, self._references.memories, accept
        )

    def _planner(self) -> Planner:
        return Planner(self._analysis, self._prompts.profile, bool(self._references.memories))

    def _plan(self, due: Sequence[Node], steps: Steps) -> Iterator[Step]:
        with self._lock:
            yield from self._planner().translate(due, steps.recall_terms)

    def estimate(self) -> tuple[Usage, float]:
        """What `run` would spend, in tokens and in seconds."""
        profile, steps = self._prompts.profile, self._steps(threading.Event(), lambda drafts: None)
        plan = list(self._plan(self._due(None, 0), steps))
        sizes = [steps.estimate(step) for step in plan]
        sent = [size for size in sizes if size]
        usage = Usage(len(sent), sum(size[0] for size in sent), output_tokens=sum(size[1] for size in sent))
        seconds = [profile.delay_s + s[0] / profile.reads + s[1] / profile.writes if s else 0 for s in sizes]
        return usage, scheduler.duration(plan, seconds, profile.slots)

    def terms(self, translate: bool = True, stop: threading.Event | None = None) -> list[Term]:
        """The term sheet's names and true terms, most frequent first, each with a sentence as its note."""
        entries = self._analysis.sheet.true_terms()
        if translate and entries:
            stop = stop or threading.Event()
            steps = self._steps(stop, lambda drafts: None)
            plan = self._planner().ask_terms(
                sorted(entries, key=lambda e: e.nodes[0].index), steps.recall_terms
            )
            scheduler.run(plan, steps.perform, self._prompts.profile.slots, stop)
        return [entry.as_term() for entry in entries]

    def confirm(self, position: int, target: Content, document: int = 0) -> list[int]:
        """Takes a person's translation as the truth. Gives the positions of the drafts that this drops."""
        from threadline.job.corrections import outdated_by

        [node] = self._pieces[document][position]
        with self._lock:
            self._finished.clear()
            was, draft = node.reply, prose(node.target)
            repeats = (node.leader or node, *(node.leader or node).followers)
            node.settle(Outcome.KEPT, target, is_reviewed=True)
            entries = self._analysis.sheet.of.get(node, ())
            for entry in entries:
                entry.settled_by = node
            if node.reply == was:
                return []
            outdates = outdated_by(draft, prose(target), self.target_language)
            self._corrections.append(outdates)
            for entry in entries:
                if outdates(entry.rendering or ""):
                    entry.rendering = None
            sharing = {other for entry in entries for other in entry.nodes}
            following = self._nodes[node.index + 1 : node.index + 2]
            citing = [n for n in self._nodes if any(link.position == node.index for link in n.trace.context)]
            affected = {
                each
                for n in (*sharing, *following, *citing)
                for each in (n.leader or n, *(n.leader or n).followers)
            }
            concerned = [n for n in affected.union(repeats) if n.key and not n.is_reviewed]
            self._outdated |= dict.fromkeys(concerned, len(self._corrections))
            stale = [n for n in concerned if n in repeats or outdates(prose(n.target))]
            dropped = sorted(n.position for n in stale if not n.is_open and n.document == document)
            self._journal.forget(stale)
            for other in stale:
                other.reopen()
            if is_legal(node.core, wire.decode(node.reply, node.core, node.tags)[0]):
                shared = Reply(node.reply, Trace((node.index, node.index), repeats=node.index))
                for repeat in repeats:
                    repeat.take(shared)
            return dropped

    def result(self, position: int, document: int = 0) -> SegmentResult:
        with self._lock:
            return self._result(position, document)

    def results(self, document: int = 0) -> list[SegmentResult]:
        with self._lock:
            return [self._result(position, document) for position in range(len(self._pieces[document]))]

    def _result(self, position: int, document: int) -> SegmentResult:
        pieces = self._pieces[document][position]
        if finished := self._finished.get(pieces[0]):
            return finished
        result = self._assembler.result(self.sources[document].segments, pieces)
        if result.outcome is not Outcome.OPEN:
            self._finished[pieces[0]] = result
        return result

    def count(self, figures: Totals) -> None:
        count([pieces for document in self._pieces for pieces in document], figures)

    def changes(self) -> list[Change]:
        return self._references.previous.changes(self._nodes) if self._references.previous else []
