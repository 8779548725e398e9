"""The table of what can become what."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

from threadline_formats.convert import extraction, memories, merging, po, review, versions
from threadline_formats.convert.kinds import KINDS, PLAIN_XLIFF, kind_of
from threadline_formats.convert.request import Conversion, Report, counted
from threadline_formats.document import ADAPTERS, read_document
from threadline_formats.errors import FormatError


class Route(NamedTuple):
    suffixes: tuple[str, ...]
    what: str
    run: Callable[[Conversion], Report]


def _between_subtitles(request: Conversion) -> Report:
    from threadline_formats.subtitles.convert import convert_subtitles

    request.claim_output()
    warnings = convert_subtitles(request.source, request.output, request.options)
    count = len(read_document(request.source, request.options).segments)
    return Report(request.output, count, counted(count, "cue"), warnings)


def _docx_to_xliff(request: Conversion) -> Report:
    return review.from_table(request) if review.is_table(request.source) else extraction.to_xliff(request)


def _reviewed_to_dialect(request: Conversion) -> Report:
    if not review.is_table(request.source):
        raise _no_route(request)
    return review.from_table(request)


_TO_TMX = Route((".tmx",), "TMX", memories.xliff_to_tmx)
_DIALECTS = tuple(suffix for suffix in ADAPTERS["xliff"] if suffix not in PLAIN_XLIFF)
_ROUTES: dict[str | None, tuple[Route, ...]] = {
    "docx": (Route(PLAIN_XLIFF, "XLIFF", _docx_to_xliff), Route(_DIALECTS, "", _reviewed_to_dialect)),
    "subtitles": (
        Route(PLAIN_XLIFF, "XLIFF", extraction.to_xliff),
        Route(ADAPTERS["subtitles"], "other subtitles", _between_subtitles),
    ),
    "xliff": (
        Route(ADAPTERS["docx"], "the DOCX that it was made from, or with --review a table", merging.merge),
        Route(ADAPTERS["subtitles"], "the subtitles that it was made from", merging.merge),
        _TO_TMX,
        Route(PLAIN_XLIFF, "the other version of XLIFF", versions.between_versions),
        Route((".po",), "PO", po.from_xliff),
    ),
    "xliff.packages": (_TO_TMX,),
    "tmx": (Route(PLAIN_XLIFF, "XLIFF", memories.tmx_to_xliff),),
    "sdltm": (Route((".tmx",), "TMX", memories.sdltm_to_tmx),),
    "po": (Route(PLAIN_XLIFF, "XLIFF", po.to_xliff),),
}


def convert(request: Conversion) -> Report:
    kind, suffix = kind_of(request.source), request.output.suffix.lower()
    if not request.source.exists():
        raise FormatError(f"{request.source}: no such file")
    if not kind:
        raise FormatError(
            f"{request.source.name}: not a kind of file that can be converted ({' '.join(KINDS)})"
        )
    if request.review:
        if (kind, suffix) != ("xliff", ".docx"):
            raise FormatError(f"{request.source.name}: --review makes a .docx table from an XLIFF file")
        return review.to_table(request)
    for route in _ROUTES[kind]:
        if suffix in route.suffixes:
            return route.run(request)
    raise _no_route(request)


def _no_route(request: Conversion) -> FormatError:
    routes = (route for route in _ROUTES[kind_of(request.source)] if route.what)
    listed = "".join(f"\n  {route.what} ({' '.join(route.suffixes)})" for route in routes)
    return FormatError(f"{request.source.name}: cannot become {request.output.name}. It can become:{listed}")
