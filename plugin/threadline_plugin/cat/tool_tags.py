"""The tags that a tool writes in its text, read as codes and written back as they came."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import dataclass

from threadline_formats.text.codes import code_spans, match_codes, pair_tags, recode
from threadline_formats.text.placeholders import protect, protect_like
from threadline_formats.text.segment import Code, Content, Role, codes, content, is_legal
from threadline_formats.xmlfile import legal_text


@dataclass(frozen=True)
class TagSyntax:
    pattern: re.Pattern[str]
    describe: Callable[[re.Match[str]], tuple[Role, str]]
    """A tag's role, and the name that ties the two ends of a pair."""
    is_anonymous: bool = False
    """The tool refills its tags in source order, so two of a kind must not swap places."""


def _describe_angled(tag: re.Match[str]) -> tuple[Role, str]:
    return Role.CLOSE if tag[1] else Role.SINGLE if tag[0].endswith("/>") else Role.OPEN, tag[2] or ""


_WORD_ROLES = {"PLACEHOLDER": Role.SINGLE, "TAGPAIRSTART": Role.OPEN, "TAGPAIREND": Role.CLOSE}

# OmegaT's <g0> and <t1/>, HTML, and Weblate's [X3X]. A bare word in brackets, as <Enter>, is text.
ANGLED = TagSyntax(
    re.compile(r"<(/?)([A-Za-z][\w:.-]{0,40})(?:\s[^<>]{0,2000})?/?>|\[X\d+X\]"), _describe_angled
)
OPUS_CAT = TagSyntax(
    re.compile(r" ?(PLACEHOLDER|TAGPAIRSTART|TAGPAIREND) ?"),
    lambda tag: (_WORD_ROLES[tag[1]], ""),
    is_anonymous=True,
)
_KEY_NAME = re.compile(r"<[A-Z][A-Za-z ]+\d{0,2}>")


@dataclass(frozen=True)
class Tagged:
    """A segment as a tool sent it."""

    source: Content
    spellings: Mapping[Code, str]
    markup: TagSyntax

    def write(self, target: Content) -> str:
        return "".join(p if isinstance(p, str) else self.spellings.get(p, p.text) for p in target)

    def read_target(self, text: str) -> Content:
        """A person's translation, with the source's codes. A tag that the source lacks stays text."""
        unused, parts, done = dict(self.spellings), list[str | Code](), 0
        text = legal_text(text)
        for tag in self.markup.pattern.finditer(text):
            if code := next((code for code, spelled in unused.items() if spelled == tag[0]), None):
                parts += [text[done : tag.start()], code]
                done = tag.end()
                del unused[code]
        return protect_like(content([*parts, text[done:]]), self.source)


def read(text: str, markup: TagSyntax = ANGLED) -> Tagged:
    text = legal_text(text)
    tags = list(markup.pattern.finditer(text))
    described = [markup.describe(tag) for tag in tags]
    ends = pair_tags(described)
    starts = {position: start for start, end in ends.items() for position in (start, end)}
    kinds = Counter(role for role, _ in described)
    parts: list[str | Code] = []
    spellings, done = {}, 0
    for number, (tag, (role, _)) in enumerate(zip(tags, described, strict=True)):
        keeps_order = markup.is_anonymous and kinds[role] > 1
        if number in starts:
            code = Code(starts[number] + 1, role, fixed=keeps_order)
        elif _KEY_NAME.fullmatch(tag[0]):
            continue
        else:
            code = Code(number + 1, fixed=keeps_order or role is not Role.SINGLE)
        parts += [text[done : tag.start()], code]
        spellings[code], done = tag[0], tag.end()
    return Tagged(protect(content([*parts, text[done:]])), spellings, markup)


def bare(text: Content) -> str:
    """What two tools agree on: the characters, without codes and spaces."""
    return "".join("".join(part for part in text if isinstance(part, str)).split())


def counterparts(theirs: Content, ours: Content) -> dict[Code, Code] | None:
    """Returns the tool's code for each of ours in one text; None if the readings differ too much.

    The tool may lack our formatting, as memoQ sends no tags, but not a code that reads as something.
    """
    found = match_codes(code_spans(ours), code_spans(theirs), [lambda span: (span.start, span.end)])
    lacks_text = any(code.text.strip() for code in codes(ours) if code not in found)
    return found if not lacks_text and is_legal(theirs, recode(ours, found)) else None
