"""The prompt builder. The last user message is only ever the numbered lines to translate."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import zip_longest

from threadline.execution.brief import Brief
from threadline.execution.examples import ShownExample
from threadline.execution.remarks import remarks
from threadline.models import tokens
from threadline.models.chat import Messages
from threadline.models.providers import Profile
from threadline.results import Example, Reason
from threadline.segments import wire
from threadline.segments.nodes import LINE_TOKENS, ContextNode, Node, Sent, Turn, is_fuzzy_draft
from threadline_formats.terms import Term
from threadline_formats.text import languages
from threadline_formats.text.scripts import WIDE
from threadline_formats.text.segment import Kind

# A reply may take this many times its source's tokens.
_GROWTH = 2
_SENSE_WORDS = 7
_SENSE_UNIT = re.compile(rf"[^\s{WIDE}]{{1,20}}|\S{{1,2}}")


@dataclass(frozen=True)
class PassageRequest:
    nodes: tuple[Node, ...]
    context: tuple[ContextNode, ...] = ()
    examples: Mapping[Node, Sequence[ShownExample]] = field(default_factory=dict)
    """Each line's, best first."""
    hints: Mapping[Node, Mapping[str, str]] = field(default_factory=dict)
    summary: str = ""
    is_retry: bool = False

    def bare(self) -> PassageRequest:
        return PassageRequest(self.nodes, hints=self.hints, is_retry=True)

    def narrowed(self, nodes: Sequence[Node]) -> PassageRequest:
        """Returns the request for some of its lines. Each keeps the neighbour that it had."""
        neighbours = [node.previous for node in nodes if node.previous and node.previous not in nodes]
        own = [ContextNode(node, Reason.BEFORE) for node in neighbours if node in self.nodes]
        kept = [each for each in self.context if each.reason is not Reason.BEFORE or each.node in neighbours]
        return replace(self, nodes=tuple(nodes), context=(*own, *kept))

    def shortened(self) -> PassageRequest | None:
        """Returns the request without its least needed context or examples; None if it has none."""
        most = max((len(self.examples.get(node, ())) for node in self.nodes), default=0)
        if len(self.context) > 1 or (self.context and most <= 1):
            return replace(self, context=self.context[:-1])
        if most:
            return replace(self, examples={node: shown[: most - 1] for node, shown in self.examples.items()})
        return None

    def sent(self) -> dict[Node, Sent]:
        """Returns for each line the record of what went with it."""
        origins = {node: [shown.origin for shown in self.examples.get(node, ())] for node in self.nodes}
        cited = {each.node: each for own in origins.values() for each in own if isinstance(each, ContextNode)}
        for each in self.context:
            cited.pop(each.node, None)
        passage, context = (self.nodes[0], self.nodes[-1]), (*self.context, *cited.values())
        return {
            node: Sent(
                passage,
                context,
                tuple([each for each in origins[node] if isinstance(each, Example)]),
                tuple([(term.source, term.targets[0]) for term in node.terms if term.targets]),
                tuple(self.hints.get(node, {}).items()),
                self.summary,
            )
            for node in self.nodes
        }


@dataclass(frozen=True)
class Prompt:
    messages: Messages
    asked: dict[int, str]
    reply_size: int
    """The tokens of the lines that are asked, which their translation about equals."""
    is_all_asked: bool = True
    """Whether the last message holds those lines alone, and so need not be counted."""

    @property
    def size(self) -> int:
        return self._size(tokens.estimate)

    def is_within(self, limit: float) -> bool:
        # No token is shorter than a character, so most prompts need not be counted.
        return self._size(len) <= limit or self.size <= limit

    def _size(self, count: Callable[[str], int]) -> int:
        earlier = sum(count(message["content"]) for message in self.messages[:-1])
        last = self.reply_size - len(self.asked) if self.is_all_asked else count(self.messages[-1]["content"])
        return earlier + last + 4 * len(self.messages)


@dataclass(frozen=True)
class Prompts:
    brief: Brief
    profile: Profile

    def translation(self, request: PassageRequest) -> tuple[Prompt, PassageRequest]:
        """Returns the prompt, and the request as it was cut down to fit the model's window."""
        while True:
            prompt = self._translation(request)
            fits = prompt.is_within((self.profile.window - _GROWTH * prompt.reply_size) / 1.3)
            if fits or not (shorter := request.shortened()):
                return prompt, request
            request = shorter

    def _translation(self, request: PassageRequest) -> Prompt:
        """Numbers the examples first, and then the document's lines in reading order, asked or not."""
        nodes = request.nodes
        translated = {
            k.node: k.node.state.turn for k in request.context if k.translated and k.node.state.turn
        }
        ranks = zip_longest(*(request.examples.get(node, ()) for node in nodes))
        # What stands last weighs most, so the best examples come last.
        examples = [each for rank in ranks for each in reversed(rank) if each]
        turns = [t for t in reversed(dict.fromkeys(e.turn for e in examples)) if t not in translated.values()]
        in_order = sorted({*nodes, *(each.node for each in request.context)}, key=lambda node: node.index)
        number = {node: at for at, node in enumerate(in_order, len(turns) + 1)}
        shown = dict(enumerate(turns, 1)) | {number[n]: translated[n] for n in in_order if n in translated}
        repairs = {each.turn for each in examples if each.is_repaired}
        shown = dict(sorted(shown.items(), key=lambda item: item[1] in repairs))

        noted: dict[str, list[str]] = defaultdict(list)
        for node in nodes:
            for note in (*remarks(node, self.brief.target_language), *_repair_note(node, request, shown)):
                noted[note].append(f"[{number[node]}]")
        untranslated = (n for n in in_order if n not in translated and n not in nodes)
        terms = dict.fromkeys(term for node in nodes for term in node.terms)
        hints = {source: target for node in nodes for source, target in request.hints.get(node, {}).items()}
        sections = [
            *_section("Required terms:", map(_term_line, terms)),
            *_section("Terms (inflect them; skip one if the sense differs):", _equations(hints)),
            *_section("Context, not to be translated:", (f"[{number[n]}] {n.text}" for n in untranslated)),
            *_section("Notes:", (f"{''.join(numbers)} {note}" for note, numbers in noted.items())),
        ]
        asked = {number[node]: node.line for node in nodes}
        return _prompt([*self._instructions(request), *sections], shown, asked, sum(n.cost for n in nodes))

    def _instructions(self, request: PassageRequest) -> Iterator[str]:
        """Yields those that hold for the whole job first, so that a server can reuse them."""
        has_cues = any(node.segment.kind is Kind.CUE for node in request.nodes)
        yield f"Translate {self.brief.direction}. Reply only with the same numbered lines, translated."
        yield self.brief.address_in_dialogue if has_cues else self.brief.address
        yield self.brief.instructions
        if any(node.tags for node in request.nodes):
            yield "Keep every tag once, with the words it belongs to."
        if has_cues:
            yield "These are subtitles; a sentence may span lines."
        if request.is_retry:
            yield "Translate every word. Give one line for each number. Add no tag."

    def terms(
        self, terms: Sequence[str], senses: Sequence[str], pairs: Sequence[Turn], known: Mapping[str, str]
    ) -> Prompt:
        task = f"Translate terms {self.brief.direction}. Reply only with the same numbered lines."
        sections = [*_section("Settled:", _equations(known)), *_section("Used in:", senses)]
        size = sum(tokens.estimate(term) + LINE_TOKENS for term in terms)
        asked = dict(enumerate(terms, len(pairs) + 1))
        return _prompt([task, self.brief.instructions, *sections], dict(enumerate(pairs, 1)), asked, size)

    def readings(self, terms: Sequence[str], evidence: Mapping[str, Turn]) -> Prompt:
        """Returns a prompt that asks what stands for each term in a translation.

        Given bare terms, or the pairs as earlier turns, a small model echoes or answers from habit.
        """
        source = languages.name(self.brief.source_language) if self.brief.source_language else "Source"
        target = languages.name(self.brief.target_language)
        task = (
            f"Translate terms {self.brief.direction} by copying them from the given translations."
            f" Reply only with the same numbered lines, each completed with the copied {target} word."
        )
        turns = dict.fromkeys(evidence[term] for term in terms if term in evidence)
        asked = dict(enumerate(terms, 1))
        lines = [f"{source}: {one}\n{target}: {other}" for one, other in turns]
        lines.append(f"Which {target} word in these translations stands for each {source} one?")
        lines.append(_lines((number, f"{term} = ?") for number, term in asked.items()))
        messages = [{"role": "system", "content": task}, {"role": "user", "content": "\n".join(lines)}]
        size = sum(2 * tokens.estimate(term) + LINE_TOKENS + 1 for term in terms)
        return Prompt(messages, asked, size, is_all_asked=False)

    def summary(self, nodes: Sequence[Node]) -> Prompt:
        task = "Summarise the topic and key facts of this text in one short sentence, in its own language."
        text = wire.one_line(" ".join(node.text for node in nodes))[: self.profile.window]
        messages = [{"role": "system", "content": task}, {"role": "user", "content": text}]
        return Prompt(messages, {}, tokens.estimate(text))


def _prompt(system: Sequence[str], shown: Mapping[int, Turn], asked: dict[int, str], size: int) -> Prompt:
    messages = [{"role": "system", "content": "\n".join(filter(None, system))}]
    # A model that is asked for one line is shown one line a turn.
    turns = [[number] for number in shown] if len(asked) == 1 else [list(shown)]
    for numbers in filter(None, turns):
        for side, role in enumerate(("user", "assistant")):
            messages.append({"role": role, "content": _lines((n, shown[n][side]) for n in numbers)})
    return Prompt([*messages, {"role": "user", "content": _lines(asked.items())}], asked, size)


def _repair_note(node: Node, request: PassageRequest, shown: Mapping[int, Turn]) -> Iterator[str]:
    match = next((each.turn for each in request.examples.get(node, ()) if each.is_repaired), None)
    draft = wire.encode(node.segment.target, node.tags) if is_fuzzy_draft(node.segment) else ""
    if draft and not (match and match[1] == draft):
        yield f"Change this draft only where the source needs it: {draft}"
    elif match:
        number = next(number for number, turn in shown.items() if turn == match)
        yield f"Reuse the translation of [{number}], changing only what differs."


def excerpts(text: str, terms: Iterable[str]) -> Iterator[str]:
    """Returns the words around each term, which show its sense at a fraction of a paragraph's cost."""
    spans = [match.span() for match in _SENSE_UNIT.finditer(text)]
    shown = []
    for term in terms:
        at = max(0, text.lower().find(term.lower()))
        first = next((number for number, (_, end) in enumerate(spans) if end > at), 0)
        shown.append(
            (max(0, first - _SENSE_WORDS), min(len(spans), first + len(term.split()) + _SENSE_WORDS))
        )
    merged: list[list[int]] = []
    for start, end in sorted(shown):
        if merged and start <= merged[-1][1]:
            merged[-1][1] = max(merged[-1][1], end)
        else:
            merged.append([start, end])
    return (text[spans[start][0] : spans[end - 1][1]] for start, end in merged)


def _term_line(term: Term) -> str:
    line = f"{term.source} = {' or '.join(term.targets)}" if term.targets else term.source
    remarks = [f"never {', '.join(term.forbidden)}" if term.forbidden else "", term.note[:200]]
    return f"{line} ({'; '.join(filter(None, remarks))})" if any(remarks) else line


def _equations(renderings: Mapping[str, str]) -> Iterator[str]:
    return (f"{source} = {target}" for source, target in renderings.items())


def _section(title: str, lines: Iterable[str]) -> list[str]:
    listed = [wire.one_line(line) for line in lines]
    return [title, *listed] if listed else []


def _lines(numbered: Iterable[tuple[int, str]]) -> str:
    return "\n".join(f"[{number}] {text}" for number, text in numbered)
