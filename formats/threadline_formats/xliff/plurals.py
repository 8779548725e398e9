"""ICU plural and select messages, as Angular and FormatJS write them: a piece for each branch."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator
from decimal import Decimal
from functools import lru_cache
from typing import NamedTuple

from babel import Locale, localedata

from threadline_formats.text import languages
from threadline_formats.text.segment import join_strings
from threadline_formats.xliff.tokens import Branch, InlineMarkup, InlineToken, Piece, is_balanced, lex

MAX_NESTING = 20
OTHER = "other"

_HEAD = re.compile(r"\s*([\w.]+)\s*,\s*(plural|selectordinal|select)\s*,\s*(?:offset:\s*\d+)?")
_START = re.compile(r"\{" + _HEAD.pattern)
_BRACE = re.compile(r"([{}])")
_NUMBER = re.compile("#")
_SAMPLES = (*range(200), 1_000_000, Decimal("1.5"))
_FORMS = ("zero", "one", "two", "few", "many", OTHER)
# Angular knows no quoting, so syntax in a translation is written with look-alikes.
_LOOK_ALIKES = str.maketrans("{}", "｛｝")
_QUOTING = re.compile(r"(?<=\w)'\Z")


class _Braces(NamedTuple):
    parts: list[InlineToken | _Braces]


class _Context(NamedTuple):
    address: Branch = ()
    note: str = ""
    counts: bool = False
    """Inside a plural, where # is the number."""


def is_message(tokens: list[InlineToken]) -> bool:
    return any(isinstance(token, str) and _START.search(token) for token in tokens)


def message(tokens: list[InlineToken], language: str | None) -> Piece | None:
    """An ICU message with each choice as a code that holds its branches, and those that `language` needs."""
    levels: list[list[InlineToken | _Braces]] = [[]]
    for token in tokens:
        for part in filter(None, _BRACE.split(token)) if isinstance(token, str) else [token]:
            if part == "{":
                levels.append([])
            elif part == "}" and len(levels) > 1:
                inside = levels.pop()
                levels[-1].append(_Braces(inside))
            else:
                levels[-1].append(part)
            if len(levels) > MAX_NESTING:
                return None
    return _piece(levels[0], _Context(), language) if len(levels) == 1 else None


def _piece(parts: list[InlineToken | _Braces], place: _Context, language: str | None) -> Piece:
    tokens: list[InlineToken] = []
    choices = 0
    for part in parts:
        if not isinstance(part, _Braces):
            tokens += lex([part], _NUMBER, _number) if place.counts else [part]
        elif choice := _choice(part, place._replace(address=(*place.address, str(choices))), language):
            tokens.append(choice)
            choices += 1
        else:
            written = join_strings(_spelled(part))
            is_argument = len(written) == 1
            tokens += [_placeholder(str(written[0]))] if is_argument else lex(written, _BRACE, _brace)
    return Piece(
        place.address, join_strings(tokens), place.note, escape=_escape_count if place.counts else _escape
    )


def _choice(braces: _Braces, place: _Context, language: str | None) -> InlineMarkup | None:
    first = braces.parts[0] if braces.parts else None
    if not isinstance(first, str) or not (head := _HEAD.match(first)):
        return None
    branches: dict[str, tuple[str, _Braces]] = {}
    lead = first[head.end() :]
    for part in braces.parts[1:]:
        if isinstance(part, str):
            lead = part
        elif isinstance(part, _Braces) and lead.strip() and is_balanced(_spelled(part)):
            branches[lead.strip()], lead = (lead, part), ""
        else:
            return None
    kind = head[2]
    forms = _forms(language, kind == "selectordinal") if language and kind != "select" else {}
    samples = {form: [n for n in numbers if f"={n}" not in branches] for form, numbers in forms.items()}
    if OTHER in branches:
        spaced, other = branches.pop(OTHER)
        for form in _FORMS[:-1]:
            if samples.get(form) and form not in branches:
                branches[form] = (f" {form} ", other)
        branches[OTHER] = (spaced, other)
    inner: list[InlineToken | Piece] = [InlineMarkup(native="{" + head[0])]
    for selector, (spaced, branch) in branches.items():
        note = f"{place.note} {_describe(head[1], kind, selector, samples.get(selector, []))}".strip()
        within = _Context((*place.address, selector), note, place.counts or kind != "select")
        inner += [
            InlineMarkup(native=spaced + "{"),
            _piece(branch.parts, within, language),
            InlineMarkup(native="}"),
        ]
    inner.append(InlineMarkup(native=lead + "}"))
    shown = f"{{{head[1]}}}"
    return InlineMarkup(name=shown, kind="placeholder", text=shown, inner=tuple(inner))


def _describe(variable: str, kind: str, selector: str, samples: list[int | Decimal]) -> str:
    if kind == "select":
        return f'Wording for when {variable} is "{selector}".'
    if selector.startswith("="):
        return f"Wording for when the number is exactly {selector[1:]}."
    examples = f", for numbers such as {', '.join(map(str, samples[:4]))}" if samples else ""
    return f'{"Plural" if kind == "plural" else "Ordinal"} form "{selector}"{examples}.'


@lru_cache(maxsize=64)
def _forms(language: str, is_ordinal: bool) -> dict[str, list[int | Decimal]]:
    """Numbers that take each of the language's forms."""
    parsed = languages.parse(language)
    names = [f"{parsed.base}_{parsed.region}", parsed.base] if parsed.base.isalpha() else []
    known = next(filter(localedata.exists, names), None)
    forms = defaultdict(list)
    if known:
        locale = Locale.parse(known)
        for number in _SAMPLES:
            forms[(locale.ordinal_form if is_ordinal else locale.plural_form)(number)].append(number)
    return dict(forms)


def _spelled(braces: _Braces) -> Iterator[InlineToken]:
    yield "{"
    for part in braces.parts:
        yield from _spelled(part) if isinstance(part, _Braces) else [part]
    yield "}"


def _placeholder(text: str) -> InlineMarkup:
    return InlineMarkup(native=text, kind="placeholder", text=text)


def _number(match: re.Match[str]) -> InlineMarkup:
    return _placeholder(match[0])


def _brace(match: re.Match[str]) -> InlineMarkup:
    return InlineMarkup(native=match[0], text=match[0], fixed=True)


def _escape(text: str) -> str:
    """Keeps text from being read as ICU syntax, such as the apostrophe in l'{name}."""
    return _QUOTING.sub("’", text.translate(_LOOK_ALIKES))


def _escape_count(text: str) -> str:
    return _escape(text).replace("#", "＃")
