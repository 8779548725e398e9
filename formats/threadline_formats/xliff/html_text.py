"""HTML that a source holds as text, escaped or in CDATA."""

from __future__ import annotations

import html
import re
from collections import defaultdict
from dataclasses import dataclass
from itertools import groupby

from threadline_formats.text.segment import Role
from threadline_formats.xliff.inline import written_markup
from threadline_formats.xliff.tokens import InlineMarkup, InlineToken, Piece, lex

_BLOCKS = (
    "address|article|aside|blockquote|body|caption|dd|details|div|dl|dt|figcaption|figure|footer|form|h[1-6]"
    "|head|header|hr|html|li|main|nav|ol|option|p|pre|script|section|style|summary|table|tbody|td|tfoot|th"
    "|thead|title|tr|ul"
)
_PHRASES = "a|abbr|b|button|cite|code|em|font|i|kbd|label|mark|q|s|small|span|strong|sub|sup|u"
_ENTITY = re.compile(r"&(?:[A-Za-z][A-Za-z0-9]{1,31}|#\d{1,7}|#[xX][0-9A-Fa-f]{1,6});")
# A lone <Enter> or <name> is no sign of HTML.
_SIGN = re.compile(
    rf"</(?:{_BLOCKS}|{_PHRASES})>|<(?:br|hr) ?/?>|<img\s|<!-- /?wp:|&(?:amp|nbsp|quot|#\d+);", re.I
)
_MARKUP = re.compile(
    r"""<!--.*?(?:-->|\Z) | <(script|style)\b.*?(?:</\1\s*>|\Z) | <[!?][^<>]*>
    | </?[A-Za-z][\w:.-]*(?:\s(?:"[^"]*"|'[^']*'|[^<>"'])*+|/)?>
    | \[/[a-z][\w-]*\] | \[[a-z][\w-]*\s+[\w-]+=[^\[\]]*\] | \[[a-z]+_\w+\]  # WordPress shortcodes
    """,
    re.VERBOSE | re.DOTALL | re.IGNORECASE,
)
_SHORTCODE = re.compile(r"\[(/?)([\w-]+)")
_BOUNDARY = re.compile(rf"</?(?:{_BLOCKS})(?![\w:.-])|<[!?](?!--)|<!-- /?wp:", re.I)
_HEADING = re.compile(r"<(?:h[1-6]|title)\b", re.I)
_WOULD_BE_MARKUP = re.compile(r"&(?=#?\w+;)|<(?=[A-Za-z/!?])")
_BLANK_LINE = re.compile(r"\n[ \t\r]*\n\s*")


@dataclass(frozen=True, slots=True)
class Html:
    """How one source spells its characters, so that its translation spells them alike."""

    spellings: dict[str, str]
    coded: frozenset[str]
    """Characters whose entities stay codes: spaces, and signs that the source spells in several ways."""

    def lex(self, tokens: list[InlineToken]) -> list[InlineToken]:
        return lex(lex(tokens, _MARKUP, _tag), _ENTITY, self._character)

    def escape(self, text: str) -> str:
        """Spells text as the source does. A bare & or < stays bare only if it starts no markup."""
        risky = {match.start() for match in _WOULD_BE_MARKUP.finditer(text)}
        return "".join(
            html.escape(sign) if position in risky else self.spellings.get(sign, sign)
            for position, sign in enumerate(text)
        )

    def _character(self, match: re.Match[str]) -> InlineToken:
        sign = html.unescape(match[0])
        return InlineMarkup(native=match[0], text=sign) if sign in self.coded or sign == match[0] else sign


def detect(tokens: list[InlineToken]) -> Html | None:
    if not any(isinstance(token, str) and _SIGN.search(token) for token in tokens):
        return None
    text = " ".join(token for token in lex(tokens, _MARKUP, _tag) if isinstance(token, str))
    bare = set(_ENTITY.sub("", text))
    entities = defaultdict(set)
    for entity in _ENTITY.findall(text):
        entities[html.unescape(entity)].add(entity)
    mixed = {sign for sign, spelled in entities.items() if len(spelled) > 1 or sign in bare}
    coded = frozenset(sign for sign in entities if sign.isspace() or (sign in mixed and not sign.isalpha()))
    spellings = {sign: html.escape(sign) for sign in "&<>" if sign not in bare}
    spellings |= {sign: min(entities[sign]) for sign in entities.keys() - mixed - coded}
    return Html(spellings, coded)


def _tag(match: re.Match[str]) -> InlineMarkup:
    if shortcode := _SHORTCODE.match(match[0]):
        return InlineMarkup(
            Role.CLOSE if shortcode[1] else Role.OPEN, native=match[0], link=f"[{shortcode[2]}"
        )
    return written_markup(match[0])


def blocks(tokens: list[InlineToken]) -> list[InlineToken | Piece]:
    """A piece for each paragraph, heading, item and cell. WordPress also parts them with blank lines."""
    parts: list[InlineToken | Piece] = []
    tags, paragraphs, is_heading = 0, 0, False
    for is_boundary, group in groupby(lex(tokens, _BLANK_LINE, _gap), _is_boundary):
        run = list(group)
        if is_boundary:
            parts += run
            if passed := outline(run):
                tags, paragraphs, is_heading = tags + len(passed), 0, bool(_HEADING.match(passed[-1]))
        elif all(isinstance(token, str) and token.isspace() for token in run):
            parts += run
        else:
            parts.append(Piece((str(tags), str(paragraphs)), run, is_heading=is_heading))
            paragraphs += 1
    return parts


def _gap(match: re.Match[str]) -> InlineMarkup:
    return InlineMarkup(native=match[0])


def _is_boundary(token: InlineToken) -> bool:
    if isinstance(token, str) or token.element is not None:
        return False
    return token.native.isspace() or bool(_BOUNDARY.match(token.native))


def outline(tokens: list[InlineToken]) -> list[str]:
    """The block tags in order, without their attributes."""
    found = (_BOUNDARY.match(token.native) for token in tokens if isinstance(token, InlineMarkup))
    return [match[0].lower() for match in found if match]
