"""Turns the JSON of page job 1 into that of page job 2.

Format 1 spelled codes as tags, and worked out on each reading which repeats follow a correction.
Its rules for both are fixed here, so that a job opens as it was left whatever the engine now does.
"""

from __future__ import annotations

import re
from collections.abc import Hashable
from typing import Any

from threadline_formats.text.segment import join_strings
from threadline_formats.text.words import words

Json = dict[str, Any]
Parts = list[Any]
"""Strings and codes. A code is a list of its id, role, kind, text and whether it is fixed."""

RESULT, CORRECTIONS, SPREADING = "result.json", "corrections.json", "spreading.json"

_DESTINATION = re.compile(r"Text goes to (.*) at (\S+), (?:a server on|outside) this machine\.")
_TAG_NAMES = {"bold": "b", "italic": "i", "underline": "u", "link": "a", "break": "br", "tab": "tab"}
_TAG_FORMS = {"open": "<{}>", "close": "</{}>", "single": "<{}/>"}
_TAG = re.compile(r"(</?\w[^<>]*>)")
_LINE_BREAKS = re.compile(r"[\n\r\t\x0b\x0c\x1c-\x1e\x85\u2028\u2029]+")


def state(old: Json) -> Json:
    named = _DESTINATION.fullmatch(old["destination"])
    totals = {name: _totals(old[name]) for name in ("estimate", "spent")}
    return old | totals | {"version": 2, "recipient": named.groups() if named else None}


def _totals(old: Json) -> Json:
    bands = {name: (band["segments"], band["words"]) for name, band in old["bands"].items()}
    return {**old, **old["usage"], "bands": bands}


def result(old: Json) -> Json:
    [file] = old["files"]
    numbers: dict[Hashable, int] = {(None, "", ()): 0}
    segments = []
    for each in file["segments"]:
        # The file's own target and match value are in the upload; these names now mean the result's.
        segment = {**each["segment"], "target": (), "percent": None, **each.get("trace", {}), **each}
        context = tuple(
            (link["position"], link["reason"], tuple(link.get("words", ())), link.get("translated", True))
            for link in segment.get("context", ())
        )
        examples = [(e["source"], e["target"], e.get("percent")) for e in segment.get("examples", ())]
        span = tuple(segment["passage"]) if "passage" in segment else None
        number = numbers.setdefault((span, segment.get("note", ""), context), len(numbers))
        segments.append(segment | {"passage": number, "examples": examples})
    stopped = old.get("stopped", "")
    return {"warnings": [], **file, "stopped": stopped, "passages": list(numbers), "segments": segments}


def corrections(lines: dict[str, str], spreading: list[int], segments: list[Json]) -> dict[int, Json]:
    """Returns the corrections, the latest last, then each repeat that followed one.

    `segments` are those of the migrated result.
    """
    typed = {int(position): line for position, line in lines.items()}
    leading = [at for at in spreading if at in typed]
    in_order = [*(typed.keys() - set(leading)), *leading]
    corrected: dict[int, Json] = {at: {"target": _target(segments[at], typed[at])} for at in in_order}
    leaders = {_likeness(segments[at], at): at for at in leading}
    for at, segment in enumerate(segments if leaders else ()):
        is_persons = segment["outcome"] == "kept" and segment.get("status") in ("translated", "protected")
        if at not in typed and not is_persons and (leader := leaders.get(_likeness(segment, at))) is not None:
            corrected[at] = {"target": _target(segment, typed[leader]), "follows": leader}
    return corrected


def _codes_by_tag(source: Parts) -> dict[str, Parts]:
    numbers: dict[int, int] = {}
    codes = {}
    for code in (part for part in source if not isinstance(part, str)):
        identity, role, kind, *_ = code
        name = _TAG_NAMES.get(kind, "x" if role == "single" else "g")
        codes[_TAG_FORMS[role].format(f"{name}{numbers.setdefault(identity, len(numbers) + 1)}")] = code
    return codes


def _target(segment: Json, line: str) -> Parts:
    """Returns a saved line as content, inside the source's outer whitespace."""
    source = segment["source"]
    codes, parts = _codes_by_tag(source), []
    for piece in _TAG.split(_LINE_BREAKS.sub(" ", line.strip())):
        tag = "".join(piece.lower().split()) if _TAG.fullmatch(piece) else ""
        text = piece.replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&")
        parts.append(codes.get(tag) or codes.get(tag.replace(">", "/>")) or text)
    outline = "".join(part if isinstance(part, str) else "#" for part in source)
    before, after = outline.removesuffix(outline.lstrip()), outline.lstrip().removeprefix(outline.strip())
    return join_strings([before, *parts, after])


def _likeness(segment: Json, position: int) -> Hashable:
    """Returns a key that is equal for the segments that shared a correction."""
    source, kind = segment["source"], segment.get("kind")
    codes = _codes_by_tag(source)
    tags = {tuple(code): tag for tag, code in codes.items()}

    def spelled(text: Parts) -> str:
        line = "".join(p if isinstance(p, str) else tags.get(tuple(p), p[3]) for p in text)
        return _LINE_BREAKS.sub(" ", line).strip()

    prose = "".join(part if isinstance(part, str) else " " if part[3] else "" for part in source)
    depends_on_place = kind == "cue" or (kind != "heading" and sum(map(bool, words(prose))) <= 1)
    return (
        (spelled(source), spelled(segment["target"]), *(tuple(code[3:]) for code in codes.values())),
        repr([segment.get(name) for name in ("notes", "max_length", "languages")]),
        segment.get("repeats", position) if depends_on_place else None,
    )
