"""Placeholders, line breaks and tabs that are written as text, and so must become codes."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Container

from threadline_formats.text.segment import Code, Content, Role, codes, content

# Only Latin letters can make a word of a placeholder, as in "100%sure". Other scripts follow one unspaced.
_LATIN = "A-Za-zÀ-ÖØ-öø-ɏ"
_FORMAT = r"[-+0\#]?\d*(?:\.\d+)?(?:hh|h|ll|l|z)?"
_PRINTF = rf"""(?:%(?:\d+\$|\(\w+\)){_FORMAT}[@sdiufgxXc]
    | (?!(?<=\d)%-?ig) %{_FORMAT}(?:@|[sdiufgxXc](?![{_LATIN}]{{2}})))  # not German's 100%ig
    """
_NAME = rf"[{_LATIN}0-9_.]"
_PLACEHOLDER = re.compile(
    rf"""(?P<break>\r\n|[\n\r\x85\u2028\u2029]) | (?P<tab>\t)
    | %\#@\w+@                                                    # Apple's plural variables
    | (?!{_PRINTF}{_NAME}*+(?:%%|{_PRINTF})) %[A-Za-z_]{_NAME}+%  # Windows and Storyline, but not %dx%d
    | (?P<printf>{_PRINTF})
    | %% | %\d(?![{_LATIN}\d_])
    """
    r"| \{\{[^{}\n]{1,80}\}\} | [$%]?\{[\w.]{1,60}(?:[:,][^{}\n]{1,40})?\}",
    re.VERBOSE,
)
_TRIGGER = re.compile(r"[%{\n\r\t\x85\u2028\u2029]")


def protect(text: Content, first_id: int | None = None) -> Content:
    """Turns placeholders, breaks and tabs into single codes. Their ids follow the highest in use.

    An adapter writes a code that it does not know as that code's `text`.
    """
    if not any(isinstance(part, str) and _TRIGGER.search(part) for part in text):
        return text
    number = first_id or max((code.id for code in codes(text)), default=0) + 1
    parts: list[str | Code] = []
    for part in text:
        if not isinstance(part, str):
            parts.append(part)
            continue
        done = 0
        for match in _PLACEHOLDER.finditer(part):
            kind = match.lastgroup if match.lastgroup in ("break", "tab") else "placeholder"
            # printf fills unnumbered places in order.
            fixed = match.lastgroup == "printf" and not {"$", "("} & set(match[0])
            parts += [part[done : match.start()], Code(number, Role.SINGLE, kind, match[0], fixed)]
            done, number = match.end(), number + 1
        parts.append(part[done:])
    return content(parts)


def protect_like(target: Content, source: Content) -> Content:
    """Protects a translation's placeholders. One that the source has gets the source's id."""
    unused = defaultdict(list)
    for code in reversed(codes(source)):
        if code.text and code.role is Role.SINGLE and code not in target:
            unused[code.text].append(code)
    first_id = max((code.id for code in (*codes(source), *codes(target))), default=0) + 1
    return tuple(
        unused[part.text].pop()
        if isinstance(part, Code) and part.id >= first_id and unused[part.text]
        else part
        for part in protect(target, first_id)
    )


def spelled_out(text: Content, kept: Container[object] = ()) -> Content:
    """The text with its placeholders as strings again, but for those that are to be kept."""
    return content(
        part.text if isinstance(part, Code) and part.kind == "placeholder" and part not in kept else part
        for part in text
    )
