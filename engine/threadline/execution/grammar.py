"""A llama.cpp grammar under which a reply's numbers are right and no tag can be invented."""

from __future__ import annotations

import json
import re
from collections.abc import Mapping

_TAG = re.compile(r"</?[a-z]+\d+/?>")


def grammar(asked: Mapping[int, str], strict: bool = False) -> str:
    """The grammar of a reply to these lines. When `strict`, each tag stands once, in the source's order."""
    lines = ' "\\n" '.join(f'"[{number}] " {_line(text, strict)}' for number, text in asked.items())
    return f"root ::= {lines}\nletter ::= [^<\\n\\r]"


def _line(source: str, strict: bool) -> str:
    tags = [json.dumps(tag) for tag in _TAG.findall(source)]
    if strict and tags:
        return " letter* ".join(["", *tags, ""])
    letter = '(letter | "<" [ =])' if "<" in _TAG.sub("", source) else "letter"
    # No more tags than the source has, or a small model may repeat one for ever.
    return f"{letter}* (({' | '.join(tags)}) {letter}*){{0,{len(tags)}}}" if tags else f"{letter}+"
