"""The checks of translate-toolkit that are rarely wrong about a good translation."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple


class _Check(NamedTuple):
    name: str
    method: str
    subject: re.Pattern[str]
    """What the check is about. It runs only where this is found, so most jobs never import the toolkit."""
    message: str


_CHECKS = (
    _Check("address", "urls", re.compile(r"(?:https?|ftp)://\S+|www\.\S+"), "a web address differs"),
    _Check("address", "emails", re.compile(r"[\w.+-]+@[\w-]+\.\S+"), "an e-mail address differs"),
    _Check("command", "functions", re.compile(r"[\w.:>-]*\w\(\)"), "a function's name differs"),
    _Check("command", "options", re.compile(r"(?<!\S)--[a-z][\w-]*\w"), "a command-line option differs"),
)
_ANY_SUBJECT = re.compile(r"://|www\.|@|\(\)|--[a-z]")
# The toolkit takes adjoining ideographs, particles and closing punctuation for part of an address.
_AROUND_SUBJECT = re.compile(r"""[^!-~]|(?<!\()[.,;:!?)\]>"']+(?![!-~])""")


def toolkit_findings(source: str, target: str) -> Iterator[tuple[str, str]]:
    """Pairs of a check's name and its message."""
    if not _ANY_SUBJECT.search(source):
        return
    from translate.filters.checks import FilterFailure, StandardChecker

    source, target = _AROUND_SUBJECT.sub(" ", source), _AROUND_SUBJECT.sub(" ", target)
    for check in _CHECKS:
        wanted, given = (sorted(set(check.subject.findall(text))) for text in (source, target))
        if wanted and wanted != given:
            try:
                # A checker caches as it works, so threads cannot share one.
                getattr(StandardChecker(), check.method)(" ".join(wanted), " ".join(given))
            except FilterFailure:
                yield check.name, f"{check.message}: the source has {', '.join(wanted)}"
