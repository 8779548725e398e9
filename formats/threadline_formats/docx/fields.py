"""Fields, which Word writes as a flat series of marks: begin, instruction, separate, result, end."""

from __future__ import annotations

from collections.abc import Sequence

from threadline_formats.docx.inlines import Atom, Container, Inline, KeptElement, is_worded, reading
from threadline_formats.xmlfile import MAX_DEPTH, Element

BEGIN, INSTRUCTION, SEPARATE, END = MARKS = "begin", "instruction", "separate", "end"

# Their results are numbers, dates, names and formulas, which Word works out anew.
_COMPUTED = frozenset({
    "PAGE", "NUMPAGES", "SECTION", "SECTIONPAGES", "PAGEREF", "NOTEREF", "SEQ", "LISTNUM", "AUTONUM",
    "DATE", "TIME", "CREATEDATE", "SAVEDATE", "PRINTDATE", "AUTHOR", "LASTSAVEDBY", "USERNAME",
    "USERINITIALS", "FILENAME", "TEMPLATE", "MERGEFIELD", "CITATION", "EQ", "SYMBOL", "EMBED", "=",
})  # fmt: skip


def field(
    instruction: str, result: Sequence[Inline], opening: Sequence[KeptElement | Inline]
) -> Container | None:
    """The field as a container; None if its result is not for translation."""
    name = next(iter(instruction.upper().split()), "")
    if name in _COMPUTED or "CSL_CITATION" in instruction or not any(map(is_worded, result)):
        return None
    return Container("link" if name == "HYPERLINK" else "field", result, opening)


def mark(kind: str, piece: KeptElement) -> Atom:
    return Atom(kind, (piece,), is_silent=True, is_fixed=True)


def gather(nodes: list[Inline]) -> list[Inline]:
    """Makes one node of each whole field. The marks of one that runs on elsewhere stay, fixed in order."""
    levels: list[list[Inline]] = [[]]
    for node in nodes:
        kind = _kind(node)
        if kind == BEGIN:
            levels.append([])
        levels[-1].append(node)
        if kind == END and len(levels) > 1:
            whole = levels.pop()
            # Fields nest without nesting their XML, so the parser's limit does not cover them.
            levels[-1] += [_whole(whole)] if len(levels) < MAX_DEPTH // 10 else whole
    left = (node for level in levels for node in level)
    return [n._replace(kind="field") if isinstance(n, Atom) and n.kind in MARKS else n for n in left]


def _kind(node: Inline) -> str:
    return node.kind if isinstance(node, Atom) else ""


def _whole(nodes: list[Inline]) -> Inline:
    cut = next((n + 1 for n, node in enumerate(nodes) if _kind(node) == SEPARATE), len(nodes))
    opening, result = nodes[:cut], nodes[cut:-1]
    instruction = "".join(text.text or "" for e in _elements(opening) for text in e.iter("{*}instrText"))
    if container := field(instruction, result, opening):
        return container._replace(closing=nodes[-1:])
    is_index_mark = instruction.upper().split()[:1] in (["XE"], ["TC"], ["TA"])
    return Atom("field", nodes, reading(result), is_silent=is_index_mark)


def _elements(nodes: list[Inline]) -> list[Element]:
    atoms = (node for node in nodes if isinstance(node, Atom))
    return [part.element for atom in atoms for part in atom.parts if isinstance(part, KeptElement)]
