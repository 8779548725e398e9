"""The table of what can become what, most of which follows from the table of formats."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import NamedTuple

from threadline_formats.convert import extraction, memories, merging, po, review, versions
from threadline_formats.convert.request import PLAIN_XLIFF, Conversion, Report, counted
from threadline_formats.document import DOCX, FORMATS, TMX, XLIFF, format_of, load, read_document
from threadline_formats.errors import FormatError


class Route(NamedTuple):
    inputs: tuple[str, ...]
    outputs: tuple[str, ...]
    what: str
    run: Callable[[Conversion], Report]


def _routes() -> Iterator[Route]:
    for each in FORMATS:
        if each.is_extracted:
            yield Route(each.suffixes, PLAIN_XLIFF, "XLIFF", extraction.to_xliff)
            yield Route(
                XLIFF.suffixes, each.suffixes, f"the {each.name} that it was made from", merging.merge
            )
        if each.is_bilingual and each is not TMX:
            yield Route(each.suffixes, TMX.suffixes, "TMX", memories.bilingual_to_tmx)
        if each.converter:
            yield Route(each.suffixes, each.suffixes, f"other {each.name}", _within_format)
    yield Route(XLIFF.suffixes, PLAIN_XLIFF, "the other version of XLIFF", versions.between_versions)
    yield Route(XLIFF.suffixes, (".po",), "PO", po.from_xliff)
    yield Route((".po", ".pot"), PLAIN_XLIFF, "XLIFF", po.to_xliff)
    yield Route(TMX.suffixes, PLAIN_XLIFF, "XLIFF", memories.tmx_to_xliff)
    yield Route((".sdltm",), TMX.suffixes, "TMX", memories.sdltm_to_tmx)


def convert(request: Conversion) -> Report:
    name, given, wanted = request.source.name, request.source.suffix.lower(), request.output.suffix.lower()
    if not request.source.exists():
        raise FormatError(f"{request.source}: no such file")
    routes = [route for route in _routes() if given in route.inputs]
    if not routes:
        known = " ".join(dict.fromkeys(suffix for route in _routes() for suffix in route.inputs))
        raise FormatError(f"{name}: not a kind of file that can be converted ({known})")
    if request.review:
        if given not in XLIFF.suffixes or wanted != ".docx":
            raise FormatError(f"{name}: --review makes a .docx table from an XLIFF file")
        return review.to_table(request)
    if given in DOCX.suffixes and wanted in XLIFF.suffixes and review.is_table(request.source):
        return review.from_table(request)
    for route in routes:
        if wanted in route.outputs:
            return route.run(request)
    listed = "".join(f"\n  {route.what} ({' '.join(route.outputs)})" for route in routes)
    if given in XLIFF.suffixes:
        listed += "\n  with --review, a table (.docx)"
    raise FormatError(f"{name}: cannot become {request.output.name}. It can become:{listed}")


def _within_format(request: Conversion) -> Report:
    request.claim_output()
    warnings = load(format_of(request.source).converter)(request.source, request.output, request.options)
    document = read_document(request.source, request.options)
    count = len(document.segments)
    return Report(
        request.output, count, counted(count, "segment" if document.times is None else "cue"), warnings
    )
