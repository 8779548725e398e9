"""Cuts a source and its target into the pieces that become segments, and assembles a new target."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from threadline_formats.text.codes import trim
from threadline_formats.text.segment import join_strings
from threadline_formats.xliff import html_text, plurals
from threadline_formats.xliff.inline import with_sub_flows
from threadline_formats.xliff.tokens import Branch, InlineMarkup, InlineToken, Piece, is_balanced, words_in

Template = Sequence[InlineToken | Piece]

_STRUCTURE = re.compile(r"[<&{\n]")


@dataclass(slots=True)
class Layout:
    template: Template
    pieces: list[Piece]
    """Those that become segments, in reading order."""
    existing: dict[Branch, Piece]
    """The target's."""
    escape: Callable[[str], str] = str

    def borrow_missing(self) -> None:
        """Where a person's translation has no such branch, finds the text that is shown in its place."""
        whole = self.existing.get(()) if len(self.existing) == 1 else None
        for address in (piece.address for piece in self.pieces):
            stand_in = self.existing.get((*address[:-1], plurals.OTHER)) or whole
            if stand_in and address not in self.existing:
                self.existing[address] = stand_in

    def assemble(self, translated: Mapping[Branch, list[InlineToken]]) -> list[InlineToken]:
        """The new target. A piece with no translation keeps its codes and none of the source's words."""
        if self.template is self.pieces and () in translated and self.escape is str:
            return translated[()]
        due = {piece.address for piece in self.pieces}

        def chosen(piece: Piece) -> list[InlineToken]:
            if piece.address in translated:
                return translated[piece.address]
            if piece.address not in due:
                return piece.tokens
            if piece.address in self.existing:
                return self.existing[piece.address].tokens
            return [token for token in piece.tokens if isinstance(token, InlineMarkup)]

        def expand(parts: Template) -> Iterator[InlineToken]:
            for part in parts:
                if isinstance(part, str):
                    yield self.escape(part)
                elif isinstance(part, Piece):
                    yield from expand(chosen(part))
                elif not part.inner:
                    yield part
                elif part.element is None:
                    yield from expand(part.inner)
                else:
                    yield with_sub_flows(part, part.element, [list(expand([sub])) for sub in part.inner])

        return list(expand(self.template))


def lay_out(
    source: list[InlineToken], target: list[InlineToken], language: str | None, finds_html: bool
) -> Layout:
    if _is_simple(source) and _is_simple(target):
        whole = [Piece((), source)]
        return Layout(whole, whole, {(): Piece((), target)} if target else {})
    html = html_text.detect(source) if finds_html else None
    if html:
        source, target = html.lex(source), html.lex(target)
    template: Template = [Piece((), source)]
    other: Template = [Piece((), target)] if target else []
    if plurals.is_message(source) and (message := plurals.message(source, language)):
        template = [message]
        other = [parsed] if target and (parsed := plurals.message(target, None)) else other
    elif html and (blocks := _blocks(source, target)):
        template, other = blocks
    template = _trimmed(template)
    pieces = list(_pieces(template))
    if len(pieces) > 1:
        pieces = [piece for piece in pieces if words_in(piece.tokens)] or pieces[:1]
    existing = {piece.address: piece for piece in _pieces(_trimmed(other))} if other else {}
    return Layout(template, pieces, existing, html.escape if html else str)


def _is_simple(tokens: list[InlineToken]) -> bool:
    """Whether there is nothing to cut at, as in most text."""
    return not any(_STRUCTURE.search(t) if isinstance(t, str) else t.inner for t in tokens)


def _blocks(source: list[InlineToken], target: list[InlineToken]) -> tuple[Template, Template] | None:
    """Cuts source and target into HTML blocks. Returns None if the target's are not the source's."""
    ours, theirs = html_text.blocks(source), html_text.blocks(target)
    if not all(is_balanced(piece.tokens) for piece in _pieces([*ours, *theirs])):
        return None
    known = {piece.address for piece in _pieces(ours)}
    is_alike = html_text.outline(source) == html_text.outline(target) and all(
        piece.address in known for piece in _pieces(theirs)
    )
    return (ours, theirs) if known and (is_alike or not words_in(target)) else None


def _pieces(parts: Iterable[InlineToken | Piece]) -> Iterator[Piece]:
    for part in parts:
        if isinstance(part, Piece):
            yield part
            for token in part.tokens:
                if not isinstance(token, str) and token.inner:
                    yield from _pieces(token.inner)


def _trimmed(template: Template) -> Template:
    """Moves line breaks at either end of a piece out of it, where they would be codes."""
    parts: list[InlineToken | Piece] = []
    for part in template:
        lead, core, trail = trim(part.tokens) if isinstance(part, Piece) else ("", (), "")
        if isinstance(part, Piece) and "\n" in lead + trail:
            part.tokens = join_strings(["" if "\n" in lead else lead, *core, "" if "\n" in trail else trail])
            parts += [lead if "\n" in lead else "", part, trail if "\n" in trail else ""]
        else:
            parts.append(part)
    return parts
