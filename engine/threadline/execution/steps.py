"""What each kind of step does, and what it is expected to cost."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import NamedTuple, cast

from threadline.execution import prompts, replies
from threadline.execution.examples import EXAMPLES, Coverer, ShownExample, close_matches, of_matches
from threadline.execution.prompts import PassageRequest, Prompt
from threadline.execution.retrieval import Retriever
from threadline.execution.translator import Translator
from threadline.models.errors import UnusableError
from threadline.planning.analysis import Analysis
from threadline.planning.methods import Method
from threadline.planning.plan import AskTerms, Retrieve, Select, Step, Summarise, Translate
from threadline.planning.term_sheet import Entry
from threadline.segments import wire
from threadline.segments.journal import Journal
from threadline.segments.nodes import OPEN, Node, Reply, Turn

SUMMARY_TOKENS = 40
_FEW_LINES = 3
_ONE_SENTENCE = r"root ::= [^\n.。]{8,300} [.。]"


class Retrieved(NamedTuple):
    examples: tuple[ShownExample, ...] = ()
    summary: str = ""


@dataclass(frozen=True)
class Steps:
    analysis: Analysis
    method: Method
    translator: Translator
    journal: Journal
    retriever: Retriever
    accept: Callable[[Mapping[Node, Reply]], None]

    def perform(self, step: Step, needs: list[object]) -> object:
        match step:
            case AskTerms():
                self._ask_terms(step)
            case Summarise():
                return self._summarise(step)
            case Retrieve():
                summary = next((need for need in needs if isinstance(need, str)), "")
                query = summary or " ".join(node.text for node in step.passage)
                return Retrieved(self.retriever.examples(step, query), summary)
            case Translate():
                return self._translate(
                    step, next((n for n in needs if isinstance(n, Retrieved)), Retrieved())
                )
            case Select():
                self._select(step, cast(list[dict[Node, Reply]], needs))
        return None

    def estimate(self, step: Step) -> tuple[int, int] | None:
        """Returns a step's prompt and reply tokens, if it makes a request. Replies count as source-sized."""
        build = self.translator.prompts
        match step:
            case AskTerms():
                prompt = self._term_prompt(step.senses, [entry.source for entry, _ in step.senses])
                return prompt.size, prompt.reply_size
            case Summarise():
                return build.summary(step.nodes).size, SUMMARY_TOKENS
            case Translate():
                prompt, sent = build.translation(self._request(step, Retrieved()))
                context = [link.node for link in sent.context if link.translated]
                to_come = sum(node.cost for node in context if not node.state.turn)
                if self.method.has_terms:
                    entries = {
                        entry for node in step.passage for entry in self.analysis.sheet.of.get(node, ())
                    }
                    to_come += sum(len(entry.source) // 2 + 2 for entry in entries if entry.rendering is None)
                if self.method.retrieves:
                    to_come += 2 * EXAMPLES * prompt.reply_size // len(step.passage)
                return prompt.size + to_come, prompt.reply_size
        return None

    def recall_terms(self, entries: list[Entry]) -> None:
        known = self.journal.recall_texts(map(self._about, entries))
        for entry in entries:
            entry.rendering = known.get(self._about(entry))

    def _about(self, entry: Entry) -> str:
        """A term is journalled with its first sentence, which fixes its sense, and with what settles it."""
        state = entry.settled_by.state if entry.settled_by else OPEN
        settled = state.turn[1] if state.turn and state.is_reviewed else ""
        return repr(("term", entry.source, entry.nodes[0].line, settled, self._in_memory(entry)))

    def _in_memory(self, entry: Entry) -> Turn | None:
        if entry.in_memory is None:
            memory = self.retriever.memory
            units = [] if memory is None else memory.concordance(entry.source, 3, among=3)
            unit = next((unit for unit in units if unit.is_reviewed), None)
            entry.in_memory = (
                (wire.encode(unit.source, {}), wire.encode(unit.target, {})) if unit else ("", "")
            )
        return entry.in_memory if entry.in_memory[0] else None

    def _evidence(self, entry: Entry) -> Turn | None:
        """Returns a translation that holds the term: a person's in the job, the memory's, or else a draft."""
        node = entry.settled_by
        own = (
            (wire.encode(node.core, {}), wire.encode(node.state.target, {}))
            if node and node.state.turn
            else None
        )
        return own if node and node.state.is_reviewed else self._in_memory(entry) or own

    def _term_prompt(self, senses: Sequence[tuple[Entry, Node]], lines: Sequence[str]) -> Prompt:
        pairs: dict[Turn, None] = {}
        sentences: dict[Node, list[str]] = defaultdict(list)
        known: dict[str, str] = {}
        for entry, node in senses:
            if entry.source in lines:
                if evidence := self._evidence(entry):
                    pairs[evidence] = None
                else:
                    sentences[node].append(entry.source)
                known |= {each.source: each.rendering for each in entry.family if each.rendering}
        shown = [
            excerpt for node, terms in sentences.items() for excerpt in prompts.excerpts(node.text, terms)
        ]
        return self.translator.prompts.terms(lines, shown, list(pairs), known)

    def _ask_terms(self, step: AskTerms) -> None:
        entries = [entry for entry, _ in step.senses]
        texts = self.translator.texts(
            [e.source for e in entries], lambda some: self._term_prompt(step.senses, some)
        )
        for entry, text in zip(entries, texts, strict=True):
            rendering = text.rpartition(" = ")[2].strip()  # a model may echo the pair
            entry.rendering = rendering if self._is_credible(entry, rendering) else ""
            if entry.rendering:
                self.journal.record_text(self._about(entry), entry.rendering, entry.nodes[0])

    def _is_credible(self, entry: Entry, rendering: str) -> bool:
        """Returns whether it is no explanation, and stands in the translation that the model was shown."""
        if len(rendering) > 5 * len(entry.source) + 25:
            return False
        if evidence := self._evidence(entry):
            from threadline.memory.wordforms import has_form_of

            return has_form_of(evidence[1], rendering, self.translator.prompts.brief.target_language)
        return True

    def _summarise(self, step: Summarise) -> str:
        translator = self.translator
        prompt = translator.prompts.summary(step.nodes)
        about = repr(("summary", prompt.messages[-1]["content"]))
        if summary := self.journal.recall_texts([about]).get(about):
            return summary
        grammar = _ONE_SENTENCE if translator.model.takes_grammar else ""
        with suppress(UnusableError):
            reply = translator.model.ask(
                prompt.messages, SUMMARY_TOKENS, translator.usage, translator.stop, grammar
            )
            summary = wire.one_line(replies.without_reasoning(reply)).strip()
            self.journal.record_text(about, summary, step.nodes[0])
        return summary or ""

    def _request(self, step: Translate, retrieved: Retrieved) -> PassageRequest:
        nodes = [node for node in step.passage if any(each.is_open for each in node.repeats)]
        hints = {node: self.analysis.sheet.hints(node) for node in nodes} if self.method.has_terms else {}
        examples = {node: [*self._own_examples(node, step), *retrieved.examples] for node in nodes}
        return PassageRequest(step.passage, step.context, examples, hints, retrieved.summary).narrowed(nodes)

    def _own_examples(self, node: Node, step: Translate) -> list[ShownExample]:
        if self.method.examples == "coverage":
            return Coverer(self.analysis, self.retriever.memory).examples(node, step.context)
        if not self.method.shows_matches:
            return []
        return of_matches(node, node.matches if len(step.passage) <= _FEW_LINES else close_matches(node))

    def _translate(self, step: Translate, retrieved: Retrieved) -> dict[Node, Reply]:
        request = self._request(step, retrieved)
        drafts = self.journal.recall(request.nodes, step.candidate) if step.candidate else {}

        def keep_candidate(fresh: Mapping[Node, Reply]) -> None:
            self.journal.record(fresh, step.candidate)
            drafts.update(fresh)

        if missing := tuple(node for node in request.nodes if node not in drafts):
            self.translator.translate(
                request.narrowed(missing), keep_candidate if step.candidate else self.accept
            )
        return drafts

    def _select(self, step: Select, candidates: list[dict[Node, Reply]]) -> None:
        """Accepts for each line the candidate nearest the centroid; a flagged one is a last resort."""
        chosen = {}
        for node in step.passage:
            drafts = [each[node] for each in candidates if node in each]
            if drafts := [draft for draft in drafts if not draft.flags] or drafts:
                chosen[node] = drafts[
                    self.analysis.embedder().fit([draft.line for draft in drafts]).most_central()
                ]
        self.accept(chosen)
