"""Gets sound lines out of a model: asks, checks, and recovers by splitting, retrying and placing codes."""

from __future__ import annotations

import threading
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from threadline.execution import prompts, replies
from threadline.execution.grammar import grammar
from threadline.execution.placement import place_codes
from threadline.execution.prompts import PassageRequest, Prompt, Prompts
from threadline.models.chat import Model, Usage
from threadline.models.errors import EndpointError, UnusableError
from threadline.results import Link, Reason
from threadline.segments import wire
from threadline.segments.nodes import Node, Reply
from threadline_formats.text import languages
from threadline_formats.text.segment import is_legal, prose

Accept = Callable[[Mapping[Node, Reply]], None]

PLACED_FLAG = "The model lost or misplaced tags; check where they now stand"
INVENTED_FLAG = "The model invented tags, which were removed"
HOPELESS_AFTER = 30
_SENTENCE_WORDS = 4


class LineLimit:
    """How many lines a model manages at once. It falls when two passages running have to be split."""

    def __init__(self, has_succeeded: bool) -> None:
        self.lines = 10**6
        self._was_split, self._has_succeeded = False, has_succeeded
        self._failures = 0

    def fail(self, cause: UnusableError) -> None:
        """A model that never gives a usable reply must not be paid for a whole document."""
        self._failures += 1
        if self._failures >= HOPELESS_AFTER and not self._has_succeeded:
            raise EndpointError(f"The model gave no usable reply for {self._failures} segments ({cause})")

    def note(self, asked: int, longest_accepted: int) -> None:
        self._has_succeeded |= longest_accepted > 0
        is_split = longest_accepted > 0 and 2 * longest_accepted <= min(asked, self.lines) + 1 < 2 * asked
        if is_split and self._was_split:
            self.lines = min(self.lines, longest_accepted)
        self._was_split = is_split and not self._was_split


@dataclass(frozen=True)
class Translator:
    model: Model
    prompts: Prompts
    usage: Usage
    stop: threading.Event
    line_limit: LineLimit

    def translate(self, request: PassageRequest, accept: Accept) -> None:
        """Each accepted reply goes to `accept` at once. A node that fails gets its `problem` set."""
        self.line_limit.note(len(request.nodes), self._translate(request, accept))

    def _translate(self, request: PassageRequest, accept: Accept) -> int:
        """Gives the most lines that came back sound in one reply."""
        nodes = request.nodes
        if len(nodes) > self.line_limit.lines:
            return self._in_parts(request, self.line_limit.lines, accept)
        try:
            drafts = self._ask(request)
        except UnusableError as error:
            if len(nodes) > 1:
                return self._in_parts(request, (len(nodes) + 1) // 2, accept)
            if not request.is_retry:
                return self._translate(request.bare(), accept)
            return self._last_resort(request, error, accept)
        spoilt = {node: draft for node, draft in drafts.items() if not _has_sound_codes(node, draft.line)}
        unchanged = [
            node for node, draft in drafts.items() if node not in spoilt and self._is_echo(node, draft)
        ]
        accept(
            {node: draft for node, draft in drafts.items() if node not in spoilt and node not in unchanged}
        )
        for node in unchanged:
            again = self._ask_again(replace(request, nodes=(node,)).bare()).get(node)
            accept({node: again if again and _has_sound_codes(node, again.line) else drafts[node]})
        if spoilt:
            retried = self._ask_again(replace(request, nodes=tuple(spoilt), is_retry=True))
            accept({node: draft for node, draft in retried.items() if _has_sound_codes(node, draft.line)})
            for node, draft in spoilt.items():
                if node not in retried or not _has_sound_codes(node, retried[node].line):
                    self._mend_codes(node, draft, accept)
        return len(nodes)

    def _last_resort(self, request: PassageRequest, error: UnusableError, accept: Accept) -> int:
        """It may be the tags that derail the model, so a segment that has some goes once without them."""
        [node] = request.nodes
        untagged = Node(node.document, node.position, node.segment, (" ".join(node.text.split()),))
        untagged.index, untagged.terms = node.index, node.terms
        if node.tags and (draft := self._ask_again(replace(request, nodes=(untagged,))).get(untagged)):
            self._mend_codes(node, draft, accept)
            return 1
        node.problem = str(error)
        self.line_limit.fail(error)
        return 0

    def _in_parts(self, request: PassageRequest, size: int, accept: Accept) -> int:
        nodes, context, longest = request.nodes, request.context, 0
        while nodes:
            whole_sentences = (
                end for end in range(min(size, len(nodes)), 0, -1) if not nodes[end - 1].segment.continues
            )
            end = len(nodes) if len(nodes) <= size else next(whole_sentences, size)
            longest = max(
                longest, self._translate(replace(request, nodes=nodes[:end], context=context), accept)
            )
            path = (link for link in request.context if link.reason is not Reason.BEFORE)
            nodes, context = nodes[end:], (Link(nodes[end - 1].index, Reason.BEFORE), *path)
        return longest

    def _ask(self, request: PassageRequest) -> dict[Node, Reply]:
        known = self.prompts.nodes
        context = tuple(
            replace(k, translated=k.translated and bool(known[k.position].reply)) for k in request.context
        )
        prompt, sent = self.prompts.translation(replace(request, context=context))
        runs_on = any(node.segment.continues for node in request.nodes)
        lines = self._lines(prompt, runs_on, strict=request.is_retry)
        return {
            node: Reply(line, prompts.trace(sent, node)) for node, line in zip(sent.nodes, lines, strict=True)
        }

    def _ask_again(self, request: PassageRequest) -> dict[Node, Reply]:
        with suppress(UnusableError):
            return self._ask(request)
        return {}

    def _lines(self, prompt: Prompt, may_share_words: bool = False, strict: bool = False) -> list[str]:
        if not prompt.is_within(self.prompts.profile.window - prompt.reply_size):
            raise UnusableError("it is too long for the model's window; see --context-window")
        rules = grammar(prompt.asked, strict) if self.model.takes_grammar else ""
        reply = self.model.ask(prompt.messages, prompt.reply_size, self.usage, self.stop, rules)
        return replies.read_lines(reply, prompt.asked, may_share_words)

    def _is_echo(self, node: Node, draft: Reply) -> bool:
        brief = self.prompts.brief
        is_variant = (
            brief.source_language
            and languages.parse(brief.source_language).base == languages.parse(brief.target_language).base
        )
        is_sentence = len(node.text.split()) >= _SENTENCE_WORDS or (
            not node.text.isascii() and len(node.text) > 12
        )
        return draft.line == node.line and is_sentence and not is_variant

    def _mend_codes(self, node: Node, draft: Reply, accept: Accept) -> None:
        target, flag = wire.decode(draft.line, node.core, node.tags)[0], INVENTED_FLAG
        sentence = (wire.encode((node.text,), {}), wire.encode((prose(target),), {}))

        def translate_spans(spans: Sequence[str]) -> list[str]:
            found = self.texts(spans, lambda some: self.prompts.terms(some, (), [sentence], {}))
            if not all(found):
                raise UnusableError("its tags could not be placed")
            return found

        try:
            if not prose(target).strip():
                raise UnusableError("the reply holds no text")
            if not is_legal(node.core, target):
                target, flag = place_codes(node.core, target, translate_spans), PLACED_FLAG
        except UnusableError as error:
            node.problem = str(error)
        else:
            accept({node: Reply(wire.encode(target, node.tags), draft.trace, (flag,))})

    def texts(self, texts: Sequence[str], prompt: Callable[[Sequence[str]], Prompt]) -> list[str]:
        """Translates terms or spans, which have no codes. One that fails comes back empty."""
        with suppress(UnusableError):
            if len(texts) <= self.line_limit.lines:
                lines = self._lines(
                    prompt([wire.encode((text,), {}) for text in texts]), may_share_words=True
                )
                pairs = zip(lines, texts, strict=True)
                return [prose(wire.decode(line, (text,), {})[0]).strip() for line, text in pairs]
        if len(texts) == 1:
            return [""]
        half = len(texts) // 2
        return self.texts(texts[:half], prompt) + self.texts(texts[half:], prompt)


def _has_sound_codes(node: Node, line: str) -> bool:
    if not node.tags and "<" not in line and line[:1].isalnum():
        return True
    target, has_invented = wire.decode(line, node.core, node.tags)
    return not has_invented and is_legal(node.core, target) and bool(prose(target).strip())
