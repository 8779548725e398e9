"""What each kind of step does, and what it is expected to cost."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import NamedTuple, cast

from threadline.execution import replies
from threadline.execution.examples import EXAMPLES, Coverer, ShownExample, close_matches, of_matches
from threadline.execution.prompts import PassageRequest
from threadline.execution.retrieval import Retriever
from threadline.execution.terms import Renderings, untagged_turn
from threadline.execution.translator import Translator
from threadline.models.errors import UnusableError
from threadline.planning.analysis import Analysis
from threadline.planning.methods import Method
from threadline.planning.plan import AskTerms, Retrieve, Select, Step, Summarise, Translate
from threadline.segments import wire
from threadline.segments.journal import Journal
from threadline.segments.nodes import Node, Reply, Turn

SUMMARY_TOKENS = 40
_FEW_LINES = 3
_ONE_SENTENCE = r"root ::= [^\n.。]{8,300} [.。]"


Evidence = Mapping[Node, Mapping[str, Node]]
"""For each line, some of its words with a finished segment that holds them."""


class Retrieved(NamedTuple):
    examples: tuple[ShownExample, ...] = ()
    summary: str = ""


@dataclass(frozen=True)
class Steps:
    analysis: Analysis
    method: Method
    translator: Translator
    journal: Journal
    renderings: Renderings
    retriever: Retriever
    accept: Callable[[Mapping[Node, Reply]], None]

    def perform(self, step: Step, needs: list[object]) -> object:
        match step:
            case AskTerms():
                self.renderings.fill(step.senses)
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

    def estimate(self, step: Step) -> list[tuple[int, int]]:
        """Returns the prompt and reply tokens of each of a step's requests. Replies count as source-sized."""
        build = self.translator.prompts
        match step:
            case AskTerms():
                return [(prompt.size, prompt.reply_size) for prompt in self.renderings.prompts(step.senses)]
            case Summarise():
                return [(build.summary(step.nodes).size, SUMMARY_TOKENS)]
            case Translate():
                request, evidence = self._request(step, Retrieved())
                prompt, sent = build.translation(request)
                sizes = [(prompt.size + self._tokens_to_come(sent), prompt.reply_size)]
                if turns := _merged(evidence):
                    reading = build.readings(list(turns), turns)
                    sizes.append((reading.size, reading.reply_size))
                return sizes
        return []

    def _tokens_to_come(self, request: PassageRequest) -> int:
        """Returns the tokens of what a prompt will show, but is not there before the job runs."""
        size = sum(each.node.cost for each in request.context if each.translated and not each.node.state.turn)
        if self.method.has_terms:
            entries = {entry for node in request.nodes for entry in self.analysis.sheet.of.get(node, ())}
            size += sum(len(entry.source) // 2 + 2 for entry in entries if entry.rendering is None)
        if self.method.retrieves:
            size += 2 * EXAMPLES * sum(node.cost for node in request.nodes) // len(request.nodes)
        return size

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

    def _request(self, step: Translate, retrieved: Retrieved) -> tuple[PassageRequest, Evidence]:
        """Returns the request, and the words whose renderings can be read off finished segments."""
        nodes = [node for node in step.passage if any(each.is_open for each in node.repeats)]
        hints = {node: self.analysis.sheet.hints(node) for node in nodes} if self.method.has_terms else {}
        examples, evidence = {}, {}
        for node in nodes:
            own, attested = self._own_examples(node, step)
            examples[node] = [*own, *retrieved.examples]
            if attested and self.method.has_terms:
                settled = {term.casefold() for term in (*hints[node], *(term.source for term in node.terms))}
                evidence[node] = {
                    word: other for word, other in attested.items() if word.casefold() not in settled
                }
        request = PassageRequest(step.passage, step.context, examples, hints, retrieved.summary)
        return request.narrowed(nodes), evidence

    def _own_examples(self, node: Node, step: Translate) -> tuple[list[ShownExample], dict[str, Node]]:
        if self.method.examples == "coverage":
            return Coverer(self.analysis, self.retriever.memory).examples(node, step.context)
        matches = node.matches if len(step.passage) <= _FEW_LINES else close_matches(node)
        return of_matches(node, matches if self.method.shows_matches else ()), {}

    def _translate(self, step: Translate, retrieved: Retrieved) -> dict[Node, Reply]:
        request, evidence = self._request(step, retrieved)
        if read := self.renderings.read(_merged(evidence)):
            found = {
                node: {word: read[word] for word in words if word in read} for node, words in evidence.items()
            }
            request = replace(
                request, hints={node: {**own, **found.get(node, {})} for node, own in request.hints.items()}
            )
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


def _merged(evidence: Evidence) -> dict[str, Turn]:
    holders = {word: other for words in evidence.values() for word, other in words.items()}
    return {word: turn for word, other in holders.items() if (turn := untagged_turn(other))}
