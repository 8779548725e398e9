"""The one rule for a file's languages, from what it declares and what the user named."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from threadline_formats.document import Document
from threadline_formats.errors import FormatError, Remedy
from threadline_formats.text import languages
from threadline_formats.text.segment import prose


class FileLanguages(NamedTuple):
    source: str | None
    target: str | None
    warnings: list[str]


def resolve_languages(
    path: Path, declared: tuple[str | None, str | None], source: str | None, *targets: str | None
) -> FileLanguages:
    """The languages of a file that declares this pair, where the user named `source` and `targets`.

    A named source wins. A declared target wins, and must be among those named, if any are. Otherwise the
    target is the only one named, or the one in the file's name, as in `manual.fr.docx`.
    """
    warnings = [
        f"The language code '{code}' is odd; it was read as {languages.name(code)}"
        for code in declared
        if code and not languages.is_sound(code)
    ]
    named, target = [code for code in targets if code], declared[1]
    # Xcode's base export names its source language as the target, which says nothing.
    if target and languages.parse(target) != languages.parse(declared[0] or ""):
        if named and not _same(target, named):
            wanted = " or ".join(named)
            raise FormatError(f"{path.name}: translates into {target}, not {wanted}", Remedy.OMIT_TARGET)
        if named and not languages.is_sound(target):
            target = _same(target, named)
    else:
        target = named[0] if len(named) == 1 else _same(path.stem.rpartition(".")[2], named)
    if source and target and languages.parse(source) == languages.parse(target):
        raise FormatError(f"{path.name}: the source and the target language are both {target}")
    return FileLanguages(source or declared[0], target, warnings)


def _same(code: str, named: Sequence[str]) -> str | None:
    fitting = [each for each in named if languages.fit(code, each) is languages.Fit.SAME]
    return max(fitting, key=lambda each: languages.parse(each) == languages.parse(code), default=None)


def known_or_guessed(
    path: Path, known: str | None, document: Document, option: str = "--from"
) -> tuple[str, list[str]]:
    """The language of a document's text, for an output that must name one. A guess comes with a warning."""
    if known:
        return known, []
    guess = languages.likely([prose(each.source) for each in document.segments])
    return guess, [languages.guess_warning(path.name, guess, option)]
