"""The user's glossaries for one language pair: the terms in a text, and those that a translation misses."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from threadline.memory.phrases import PhraseFinder
from threadline.memory.sources import files_at, lacks_pair, needs_source
from threadline.memory.wordforms import has_form_of
from threadline_formats.errors import FormatError
from threadline_formats.terms import Term
from threadline_formats.text.languages import fit


class Glossary:
    """Terms to find in a source and to check in its translation. Safe to use from several threads."""

    def __init__(self, terms: Iterable[Term], source_language: str | None, target_language: str) -> None:
        """Merges the terms.

        Of two terms with one source the earlier wins. A term with no source forbids words anywhere.
        """
        self.source_language, self.target_language = source_language, target_language
        self.warnings: list[str] = []
        merged: dict[str, Term] = {}
        for term in terms:
            earlier = merged.get(term.source)
            merged[term.source] = _merged(earlier, term) if earlier else term
        self._count = len(merged)
        self._banned_words = merged.pop("", Term("")).forbidden
        self._banned = PhraseFinder(self._banned_words, target_language)
        self._terms = list(merged.values())
        self._sources = PhraseFinder(list(merged), source_language)

    @classmethod
    def joined(cls, glossaries: Sequence[Glossary]) -> Glossary | None:
        """Returns these as one, the most trusted first; None if there are none."""
        if len(glossaries) < 2:
            return next(iter(glossaries), None)
        terms = [
            term for each in glossaries for term in (*each._terms, Term("", forbidden=each._banned_words))
        ]
        joined = cls(terms, glossaries[0].source_language, glossaries[0].target_language)
        joined.warnings = [line for each in glossaries for line in each.warnings]
        return joined

    @classmethod
    def open(
        cls,
        paths: Sequence[Path],
        source_language: str | None,
        target_language: str,
        encoding: str | None = None,
    ) -> Glossary:
        """Reads glossary files or folders, the most trusted first. `encoding` is that of the text files."""
        from threadline_formats.glossary import GLOSSARY_SUFFIXES, read_glossary

        terms: list[Term] = []
        warnings: list[str] = []
        for path in paths:
            had, languages = len(terms), list[str]()
            files = files_at(path, GLOSSARY_SUFFIXES)
            for file in files:
                try:
                    termbase = read_glossary(file, encoding)
                except FormatError as error:
                    if len(files) == 1:
                        raise
                    warnings.append(f"{error}. This glossary was left out")
                    continue
                languages += termbase.languages
                source = source_language or termbase.source_for(target_language)
                if found := termbase.terms(source, target_language):
                    source_language = source
                terms += found
                warnings += termbase.warnings
            if len(terms) == had:
                has_target = any(fit(code, target_language) for code in languages)
                if has_target and not source_language and len(languages) > 2:
                    raise needs_source(path, languages)
                raise lacks_pair(path, source_language, target_language, languages)
        glossary = cls(terms, source_language, target_language)
        glossary.warnings = warnings
        return glossary

    def __len__(self) -> int:
        return self._count

    def find(self, text: str) -> list[Term]:
        """The terms in a text, in order, each once. A term inside a longer one does not count."""
        return [self._terms[n] for n in dict.fromkeys(found.phrase for found in self._sources.find(text))]

    def problems(self, source: str, target: str) -> list[str]:
        """One line for each term that `target` misses, and for each forbidden one that it uses."""
        terms = self.find(source)
        accepted = [wording for term in terms for wording in term.targets]
        lines = [
            f'"{term.source}" should stay as it is'
            if term.targets == (term.source,)
            else f'"{term.source}" should be "{term.targets[0]}"'
            for term in terms
            if term.targets and not any(has_form_of(target, t, self.target_language) for t in term.targets)
        ]
        lines += [
            f'"{word}" is forbidden' + (f' for "{of}"' if of else "")
            for word, of in self._forbidden(terms, accepted, target)
        ]
        return [f"Glossary: {line}" for line in dict.fromkeys(lines)]

    def _forbidden(
        self, terms: Sequence[Term], accepted: Sequence[str], target: str
    ) -> Iterator[tuple[str, str]]:
        """The forbidden words in `target`, each with its term. Part of an accepted translation is excused."""
        suspects = [(word, term.source) for term in terms for word in term.forbidden]
        suspects += [(self._banned_words[found.phrase], "") for found in self._banned.find(target)]
        if not suspects:
            return
        found = PhraseFinder([*accepted, *(word for word, _ in suspects)], self.target_language).find(target)
        excused = {(one.start, one.end) for one in found if one.phrase < len(accepted)}
        for one in found:
            if (one.start, one.end) not in excused:
                yield suspects[one.phrase - len(accepted)]


def _merged(earlier: Term, later: Term) -> Term:
    targets = dict.fromkeys((*earlier.targets, *(t for t in later.targets if t not in earlier.forbidden)))
    forbidden = dict.fromkeys((*earlier.forbidden, *(t for t in later.forbidden if t not in earlier.targets)))
    return Term(earlier.source, tuple(targets), tuple(forbidden), earlier.note or later.note)
