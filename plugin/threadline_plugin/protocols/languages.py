"""The languages that the server names when a tool asks for a list, and how tools spell theirs."""

from __future__ import annotations

from threadline_formats.text import languages
from threadline_plugin.cat.locator import Finder
from threadline_plugin.cat.projects import LanguagePair

_WIDELY_USED = (
    "ar bg bn ca cs da de el en es et fa fi fr ga he hi hr hu id is it ja ko lt lv ms mt nb nl no pl pt"
    " ro ru sk sl sr sv sw ta th tl tr uk ur vi zh"
)


def offered_languages(finder: Finder) -> list[str]:
    """Returns the languages to list. Any is served, but some tools send only those listed."""
    options = finder.open_documents.engine.options
    named = [options.source_language, *options.target_languages]
    for file in finder.library.files.values():
        named += [file.source_language, file.target_language, *file.project.options.target_languages]
    return sorted({*_WIDELY_USED.split(), *(languages.parse(code).base for code in named if code)})


def language_pair(source: str | None, target: str) -> LanguagePair:
    return None if source in (None, "", "auto") else languages.typed(source or ""), languages.typed(target)
