"""Takes out of a reply's line what a model added around the translation."""

from __future__ import annotations

import html
import re

from threadline.checks.faults import CONTROL_TOKEN

_OUTER_TOKENS = re.compile(rf"^(?:(?:<s>|{CONTROL_TOKEN.pattern})\s*)+|(?:\s*(?:{CONTROL_TOKEN.pattern}))+$")
_BOLD = re.compile(r"(?<![*A-Za-z])\*\*(?=[^\s*])([^*]+)\*\*(?![*A-Za-z])")
_ARROW = re.compile(r"""["”»]?\s*(?:[→⇒⟶➔➜]|--?>|=>|=)\s*(?=\S)""")


def _outer_control_tokens(number: int, source: str, line: str) -> str:
    if not CONTROL_TOKEN.search(line) or CONTROL_TOKEN.search(html.unescape(source)):
        return line
    return _OUTER_TOKENS.sub("", line)


def _doubled_number(number: int, source: str, line: str) -> str:
    label = f"[{number}]"
    while line.startswith(label) and line.count(label) > source.count(label):
        line = line.removeprefix(label).lstrip()
    return line


def _added_bold(number: int, source: str, line: str) -> str:
    if "**" not in line or "*" in source or "＊" in source:
        return line
    line = _BOLD.sub(r"\1", line)
    # Bold that opened before the line's number has only its end left.
    return line.removesuffix("**") if line.count("*") == 2 else line


_REPAIRS = (_outer_control_tokens, _added_bold, _doubled_number)


def repaired(number: int, source: str, line: str) -> str:
    """The line without what is certainly no part of the translation."""
    for repair in _REPAIRS:
        line = repair(number, source, line)
    return line.strip()


def without_source(source: str, line: str) -> str:
    """The translation in a line of the form "source → translation". Any other line comes back whole."""
    unquoted = line if line.startswith(source) else line.lstrip('"“«')
    arrow = _ARROW.match(unquoted, len(source)) if unquoted.startswith(source) else None
    return unquoted[arrow.end() :] if arrow else line
