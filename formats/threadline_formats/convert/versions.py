"""XLIFF 1.2 to and from 2.x, and any CAT tool's dialect to plain XLIFF."""

from __future__ import annotations

from collections import Counter
from dataclasses import replace

from threadline_formats.convert.request import Conversion, Report, counted
from threadline_formats.xliff.export import write_xliff
from threadline_formats.xliff.rows import read_bitexts
from threadline_formats.xliff.version2 import Version2
from threadline_formats.xliff.views import XliffTree
from threadline_formats.xmlfile import Element, local_name

_LEFT_BEHIND = {
    **dict.fromkeys(("alt-trans", "match"), "alternative translations"),
    **dict.fromkeys(("context-group", "metadata"), "context and metadata"),
    **dict.fromkeys(("skl", "skeleton", "internal-file"), "the skeleton"),
    **dict.fromkeys(("mrk", "sm"), "annotations"),
    "bin-unit": "binary units",
    "sub": "the separate translation of text inside codes",
    "cp": "characters that XML cannot hold",
}


def between_versions(request: Conversion) -> Report:
    request.claim_output()
    document = XliffTree(request.source)
    lost = _left_behind(document.dialect.root)
    bitexts = [
        replace(bitext, target_language=request.target_language(bitext.target_language))
        for bitext in read_bitexts(document, request.source.name, request.options.source_language)
    ]
    version = request.xliff_version or ("1.2" if isinstance(document.dialect, Version2) else "2.1")
    write_xliff(request.output, bitexts, version, request.copy_source)
    count = sum(bool(part.stage) for bitext in bitexts for row in bitext.rows for part in row.parts)
    warnings = [f"Not carried over: {', '.join(lost)}"] * bool(lost)
    return Report(request.output, count, f"{counted(count, 'segment')}, XLIFF {version}", warnings)


def _left_behind(root: Element) -> list[str]:
    names = Counter(local_name(each) for each in root.iter("*") if each.get("mtype") != "seg")
    lost = list(dict.fromkeys(what for name, what in _LEFT_BEHIND.items() if name in names))
    if any(not str(uri).startswith(("urn:oasis", "http://www.w3.org")) for uri in root.nsmap.values()):
        lost.append("the data of the tool that made the file, which will not take the output back")
    return lost
