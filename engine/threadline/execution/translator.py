"""Gets sound lines out of a model: asks, checks, and recovers by splitting, retrying and placing codes."""

from __future__ import annotations

import threading
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import NamedTuple

from threadline.checks.faults import Pair
from threadline.execution import doubts, repairs, replies
from threadline.execution.doubts import REFUSAL, Answer, Doubt, doubts_about, untagged
from threadline.execution.grammar import grammar
from threadline.execution.placement import place_codes
from threadline.execution.prompts import PassageRequest, Prompt, Prompts
from threadline.execution.track_record import TrackRecord
from threadline.models.chat import Model
from threadline.models.errors import UnusableError
from threadline.segments import states, wire
from threadline.segments.nodes import Node, Reply, Sent
from threadline.usage import Usage
from threadline_formats.text.segment import is_legal, prose

Accept = Callable[[Mapping[Node, Reply]], None]

PLACED_FLAG = "The model lost or misplaced tags; check where they now stand"
INVENTED_FLAG = "The model invented tags, which were removed"
# A term may rightly stay as it is, or be translated as a similar one was.
_HARMLESS_IN_TERMS = {doubts.UNCHANGED_TITLE, doubts.LED_BY_SOURCE, doubts.COPIED_MATCH}
_SPLITTING_TERMS = "splitting terms"


class _JudgedLine(NamedTuple):
    """A repaired line of a reply, and the verdict on it."""

    text: str
    answer: Answer
    doubts: tuple[Doubt, ...]


class _Draft(NamedTuple):
    line: _JudgedLine
    sent: Sent

    @property
    def flags(self) -> tuple[str, ...]:
        return tuple(doubt.flag for doubt in self.line.doubts if doubt.flag)

    @property
    def is_refused(self) -> bool:
        return REFUSAL in self.line.doubts


@dataclass(frozen=True)
class Translator:
    model: Model
    prompts: Prompts
    usage: Usage
    stop: threading.Event
    record: TrackRecord

    def translate(self, request: PassageRequest, accept: Accept) -> None:
        """Hands each accepted reply to `accept` at once. A node that fails gets its `problem` set."""

        def count_and_accept(accepted: Mapping[Node, Reply]) -> None:
            self.record.note_successes(len(accepted))
            accept(accepted)

        self.record.note_passage(len(request.nodes), self._translate(request, count_and_accept))

    def _translate(self, request: PassageRequest, accept: Accept) -> int:
        """Gives the most lines that came back sound in one reply."""
        nodes = request.nodes
        if len(nodes) > self.record.most_lines:
            return self._in_parts(request, self.record.most_lines, accept)
        try:
            drafts = self._ask(request)
        except UnusableError as error:
            if len(nodes) > 1:
                return self._in_parts(request, (len(nodes) + 1) // 2, accept)
            if not request.is_retry:
                return self._translate(request.bare(), accept)
            return self._last_resort(request, error, accept)
        doubted = {node: draft for node, draft in drafts.items() if self._deserves_retry(request, draft)}
        self._settle(request, {node: drafts[node] for node in nodes if node not in doubted}, accept)
        if doubted:
            seconds = {node: self._second_try(request, node, draft) for node, draft in doubted.items()}
            # Two lines that shared a text can be told apart only when both have been asked again.
            self._settle(request, {node: self._rejudged(draft) for node, draft in seconds.items()}, accept)
        return len(nodes)

    def _deserves_retry(self, request: PassageRequest, draft: _Draft) -> bool:
        return not request.is_retry and any(
            doubt is REFUSAL or self.record.is_worth_retrying(doubt) for doubt in draft.line.doubts
        )

    def _second_try(self, request: PassageRequest, node: Node, first: _Draft) -> _Draft:
        """Asks for a doubted line alone and gives the better draft. The first had context, and wins a tie."""
        if not self._deserves_retry(request, first):
            return first
        second = self._ask_again(replace(request, nodes=(node,)).bare()).get(node)
        if second:
            # What misled the model the first time still counts against the same answer.
            earlier = first.line.answer
            answer = replace(second.line.answer, shown=earlier.shown, others=earlier.others)
            second = self._rejudged(second._replace(line=second.line._replace(answer=answer)))
        for doubt in first.line.doubts:
            self.record.note_retry(doubt, second is not None and doubt not in second.line.doubts)
        best = min(first, second or first, key=lambda draft: _badness(node, draft))
        self.record.note_answers([best.line.answer.pair[:2]])
        return best

    def _rejudged(self, draft: _Draft) -> _Draft:
        return draft._replace(line=self._judged(draft.line.text, draft.line.answer))

    def _settle(self, request: PassageRequest, drafts: Mapping[Node, _Draft], accept: Accept) -> None:
        """Accepts the drafts with their flags, once their codes are sound. A refusal stays open."""
        sound = _sound_replies(drafts)
        if sound:
            accept(sound)
        spoilt = {node: draft for node, draft in drafts.items() if node not in sound and not draft.is_refused}
        if spoilt:
            retried = _sound_replies(self._ask_again(replace(request.narrowed(tuple(spoilt)), is_retry=True)))
            accept(retried)
            for node, draft in spoilt.items():
                if node not in retried:
                    self._mend_codes(node, draft, accept)
        for node, draft in drafts.items():
            if draft.is_refused:
                self._leave_open(node, REFUSAL.flag)

    def _leave_open(self, node: Node, problem: str) -> None:
        states.fail(node, problem)
        self.record.note_failure(problem)

    def _last_resort(self, request: PassageRequest, error: UnusableError, accept: Accept) -> int:
        """Asks for a segment once without its tags, which may be what derails the model."""
        [node] = request.nodes
        plain = Node(node.document, node.position, node.segment, (" ".join(node.text.split()),))
        plain.index, plain.terms = node.index, node.terms
        draft = self._ask_again(replace(request, nodes=(plain,))).get(plain) if node.tags else None
        if draft and not draft.is_refused:
            self._mend_codes(node, draft, accept)
            return 1
        self._leave_open(node, str(error))
        return 0

    def _in_parts(self, request: PassageRequest, size: int, accept: Accept) -> int:
        nodes, longest = request.nodes, 0
        while nodes:
            whole_sentences = (
                end for end in range(min(size, len(nodes)), 0, -1) if not nodes[end - 1].segment.continues
            )
            end = len(nodes) if len(nodes) <= size else next(whole_sentences, size)
            longest = max(longest, self._translate(request.narrowed(nodes[:end]), accept))
            nodes = nodes[end:]
        return longest

    def _ask(self, request: PassageRequest) -> dict[Node, _Draft]:
        context = tuple(
            k._replace(translated=k.translated and bool(k.node.state.turn)) for k in request.context
        )
        prompt, sent = self.prompts.translation(replace(request, context=context))
        runs_on = any(node.segment.continues for node in request.nodes)
        lines = self._lines(prompt, runs_on, strict=request.is_retry)
        return {
            node: _Draft(line, each) for (node, each), line in zip(sent.sent().items(), lines, strict=True)
        }

    def _ask_again(self, request: PassageRequest) -> dict[Node, _Draft]:
        with suppress(UnusableError):
            return self._ask(request)
        return {}

    def _lines(
        self, prompt: Prompt, may_share_words: bool = False, strict: bool = False
    ) -> list[_JudgedLine]:
        if not prompt.is_within(self.prompts.profile.window - prompt.reply_size):
            raise UnusableError("it is too long for the model's window; see --context-window")
        rules = grammar(prompt.asked, strict) if self.model.takes_grammar else ""
        reply = self.model.ask(prompt.messages, prompt.reply_size, self.usage, self.stop, rules)
        shown = replies.shown_pairs(prompt.messages)
        texts, is_numbered = replies.read_lines(
            reply, prompt.asked, range(1, max(prompt.asked)), may_share_words
        )
        lines = self._judged_lines(prompt.asked, texts, shown.values(), may_share_words)
        if not is_numbered and REFUSAL not in lines[0].doubts:
            is_doubted = any(doubt.flag for doubt in lines[0].doubts)
            if is_doubted or doubts.may_be_chatter(lines[0].answer.pair):
                raise UnusableError("the reply has no line number, and may be no translation")
        return lines

    def _judged_lines(
        self, asked: Mapping[int, str], texts: list[str], shown: Iterable[tuple[str, str]], runs_on: bool
    ) -> list[_JudgedLine]:
        brief, sources = self.prompts.brief, list(asked.values())
        whole = list(map(repairs.repaired, asked, sources, texts))
        texts = list(map(repairs.without_source, sources, whole))
        if not all(texts):
            raise UnusableError("the reply holds no text")
        pairs = [(untagged(source), untagged(text)) for source, text in zip(sources, texts, strict=True)]
        context = [(untagged(source), untagged(target)) for source, target in shown]
        self.record.note_answers(pairs)
        lines = []
        for at, (text, pair) in enumerate(zip(texts, pairs, strict=True)):
            answer = Answer(
                Pair(*pair, brief.source_language, brief.target_language),
                context,
                pairs,
                ends_reply=at == len(texts) - 1 and not runs_on,
                was_led_by_source=text != whole[at],
            )
            lines.append(self._judged(text, answer))
        return lines

    def _judged(self, text: str, answer: Answer) -> _JudgedLine:
        others = self.record.other_sources(answer.pair.source, answer.pair.target)
        if others or answer.also_given_for:
            answer = replace(answer, also_given_for=others)
        return _JudgedLine(text, answer, doubts_about(answer))

    def _mend_codes(self, node: Node, draft: _Draft, accept: Accept) -> None:
        target, flag = wire.decode(draft.line.text, node.core, node.tags)[0], INVENTED_FLAG
        sentence = (wire.encode((node.text,), {}), wire.encode((prose(target),), {}))

        def translate_spans(spans: Sequence[str]) -> list[str]:
            found = self._texts(
                spans, lambda some: self.prompts.terms(some, (), [sentence], {}), are_terms=False
            )
            if not all(found):
                raise UnusableError("its tags could not be placed")
            return found

        try:
            if not prose(target).strip():
                raise UnusableError("the reply holds no text")
            if not is_legal(node.core, target):
                target, flag = place_codes(node.core, target, translate_spans), PLACED_FLAG
        except UnusableError as error:
            states.fail(node, str(error))
        else:
            accept({node: Reply(wire.encode(target, node.tags), draft.sent, (flag, *draft.flags))})

    def texts(self, texts: Sequence[str], prompt: Callable[[Sequence[str]], Prompt]) -> list[str]:
        """Translates terms. One that fails, or whose translation is junk, comes back empty."""
        return self._texts(texts, prompt, are_terms=True)

    def _texts(
        self, texts: Sequence[str], prompt: Callable[[Sequence[str]], Prompt], are_terms: bool
    ) -> list[str]:
        """Translates terms, or spans of a segment. Only a refusal spoils a span: its segment is flagged."""
        if len(texts) <= self.record.most_lines:
            try:
                lines = self._lines(
                    prompt([wire.encode((text,), {}) for text in texts]), may_share_words=True
                )
            except UnusableError:
                if are_terms and len(texts) == 1:
                    self.record.note_retry(_SPLITTING_TERMS, has_helped=False)
                if len(texts) == 1 or (are_terms and not self.record.is_worth_retrying(_SPLITTING_TERMS)):
                    return [""] * len(texts)
            else:
                found = [_usable_text(text, line, are_terms) for text, line in zip(texts, lines, strict=True)]
                if are_terms:
                    self.record.note_retry(_SPLITTING_TERMS, has_helped=any(found))
                return found
        half = len(texts) // 2
        return self._texts(texts[:half], prompt, are_terms) + self._texts(texts[half:], prompt, are_terms)


def _usable_text(source: str, line: _JudgedLine, is_term: bool) -> str:
    is_junk = not _HARMLESS_IN_TERMS.issuperset(line.doubts) if is_term else REFUSAL in line.doubts
    return "" if is_junk else prose(wire.decode(line.text, (source,), {})[0]).strip()


def _sound_replies(drafts: Mapping[Node, _Draft]) -> dict[Node, Reply]:
    return {
        node: Reply(draft.line.text, draft.sent, draft.flags)
        for node, draft in drafts.items()
        if not draft.is_refused and _has_sound_codes(node, draft.line.text)
    }


def _badness(node: Node, draft: _Draft) -> tuple[bool, int, int, bool]:
    return (
        draft.is_refused,
        len(draft.flags),
        len(draft.line.doubts),
        not _has_sound_codes(node, draft.line.text),
    )


def _has_sound_codes(node: Node, line: str) -> bool:
    if not node.tags and "<" not in line and line[:1].isalnum():
        return True
    target, has_invented = wire.decode(line, node.core, node.tags)
    return not has_invented and is_legal(node.core, target) and bool(prose(target).strip())
