"""XLIFF 1.2 to and from 2.x, and any CAT tool's dialect to plain XLIFF."""

from __future__ import annotations

from dataclasses import replace

from threadline_formats.convert.request import Conversion, Report
from threadline_formats.files import read_bytes
from threadline_formats.xliff.document import XliffFile
from threadline_formats.xliff.rows import read_bitexts
from threadline_formats.xliff.version2 import Version2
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
    xliff = XliffFile(read_bytes(request.source), request.source.name)
    lost = _left_behind(xliff.dialect.root)
    bitexts = [
        replace(each, target_language=request.languages((each.source_language, each.target_language)).target)
        for each in read_bitexts(xliff, request.options.source_language)
    ]
    warnings = [f"Not carried over: {', '.join(lost)}"] if lost else []
    return request.write_xliff(bitexts, warnings, "1.2" if isinstance(xliff.dialect, Version2) else "2.1")


def _left_behind(root: Element) -> list[str]:
    names = {local_name(each) for each in root.iter("*") if each.get("mtype") != "seg"}
    lost = list(dict.fromkeys(what for name, what in _LEFT_BEHIND.items() if name in names))
    if any(not str(uri).startswith(("urn:oasis", "http://www.w3.org")) for uri in root.nsmap.values()):
        lost.append("the data of the tool that made the file, which will not take the output back")
    return lost
