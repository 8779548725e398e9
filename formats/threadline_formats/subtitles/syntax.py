"""The markup of the text formats: finding it in a cue, and keeping text from being read as it."""

from __future__ import annotations

import html
import re
from collections import defaultdict, deque
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from threadline_formats.subtitles.cues import BREAK, CueMarkup, CueToken
from threadline_formats.text.segment import Role, join_strings

STYLE_TAGS = {"i": "italic", "b": "bold", "u": "underline"}
_TAG_KINDS = {**STYLE_TAGS, "s": "strike", "v": "voice", "ruby": "ruby", "rt": "ruby"}
_ASS_SWITCH = re.compile(r"\{\\([ibus])([01]?)\}")
_KARAOKE = re.compile(r"\\(?:k[fo]?|K)\d")


@dataclass(frozen=True)
class Syntax:
    markup: re.Pattern[str]
    """Each group is named for what it finds."""
    unsafe: re.Pattern[str]
    """Text that a player would take for markup or a timing."""
    escapes: Mapping[str, str]
    always_escaped: str = ""


_ENTITY = r"&(?:[A-Za-z]\w{1,30}|#\d{1,7}|#[xX][\da-fA-F]{1,6});"
_ARROW = r"(?<=--)>|(?<=[- ])>(?= ?-?\d+:\d)"
_WEB_MARKUP = (
    r"(?P<newline>[\r\n](?:[ \t]*[\r\n])*)|(?P<tag></?[A-Za-z][^<>\r\n]*>)|(?P<timing><\d+:[\d:.]+>)"
    rf"|(?P<override>\{{(?:\\|[A-Za-z]:)[^{{}}\r\n]*\}})|(?P<entity>{_ENTITY})|(?P<literal></?[A-Za-z]+)"
)
_SRT_MARKUP = rf"{_WEB_MARKUP}|(?P<break>\\N)|(?P<space>\\h)"
_SRT_UNSAFE = (
    rf"</?[A-Za-z](?:[^<>]*>)?|<\d+:[\d:.]+>|\{{(?:\\|[A-Za-z]:)(?:[^{{}}]*\}})?|\\[Nh]|{_ENTITY}|{_ARROW}"
)
_LOOK_ALIKES = {"<": "‹", ">": "›", "{": "｛", "}": "｝", "\\": "⧵", "&": "＆"}

SRT = Syntax(re.compile(_SRT_MARKUP), re.compile(_SRT_UNSAFE), _LOOK_ALIKES)
SBV = Syntax(
    re.compile(rf"{_WEB_MARKUP}|(?P<break>\\N|\[br\])|(?P<space>\\h)"),
    re.compile(rf"{_SRT_UNSAFE}|\[br\]|(?<=\d) ?,(?= ?\d+:\d+:\d)"),
    {**_LOOK_ALIKES, "[": "［", "]": "］", ",": "‚"},
)
VTT = Syntax(
    re.compile(_WEB_MARKUP),
    re.compile(rf"<(?=/?[A-Za-z]|\d+:)|&(?=#?\w+;)|\{{(?=\\|[A-Za-z]:)|{_ARROW}"),
    {"<": "&lt;", ">": "&gt;", "&": "&amp;", "{": "&#123;"},
    always_escaped="<&",
)
ASS = Syntax(
    re.compile(
        r"(?P<drawing>\{[^{}]*\\p[1-9][^{}]*\}.*?(?:\{[^{}]*\\p0[^{}]*\}|$))|(?P<override>\{[^}]*\})"
        r"|(?P<newline>\\N)|(?P<break>\\n)|(?P<space>\\h)|(?P<literal>\\?[{}]|\\(?=\s*$))"
    ),
    # A backslash that ends the text would escape the brace of a tag that follows.
    re.compile(r"[{}]|\\(?=[Nnh{}]|$)"),
    {character: _LOOK_ALIKES[character] for character in "{}\\"},
)


def tokenize(raw: str, syntax: Syntax) -> tuple[CueToken, ...]:
    tokens: list[CueToken] = []
    done = 0
    for match in syntax.markup.finditer(raw):
        tokens += [raw[done : match.start()], _READERS[match.lastgroup or ""](match[0])]
        done = match.end()
    return tuple(join_strings([*tokens, raw[done:]]))


def _tag(raw: str) -> CueToken:
    name = re.split(r"[^\w]", raw.lstrip("</"), maxsplit=1)[0].lower()
    if name == "br":
        return CueMarkup(raw, kind="break", text="\n")
    role = Role.CLOSE if raw[1] == "/" else Role.OPEN
    return CueMarkup(raw, role, _TAG_KINDS.get(name, "style"), name=name)


def _override(raw: str) -> CueToken:
    if switch := _ASS_SWITCH.fullmatch(raw):
        role = Role.OPEN if switch[2] == "1" else Role.CLOSE
        return CueMarkup(raw, role, _TAG_KINDS[switch[1]], name=f"\\{switch[1]}")
    return CueMarkup(raw, kind="timing" if _KARAOKE.search(raw) else "style")


def _entity(raw: str) -> CueToken:
    character = html.unescape(raw)
    if len(character) != 1:
        return CueMarkup(raw, kind="character", text=raw)
    if character.isprintable() and not character.isspace():
        return character
    return CueMarkup(raw, kind="space", text="\xa0" if character.isspace() else "")


_READERS: dict[str, Callable[[str], CueToken]] = {
    "newline": lambda raw: BREAK,
    "break": lambda raw: CueMarkup(raw, kind="break", text="\n"),
    "space": lambda raw: CueMarkup(raw, kind="space", text="\xa0"),
    "timing": lambda raw: CueMarkup(raw, kind="timing"),
    "drawing": lambda raw: CueMarkup(raw, kind="drawing"),
    "literal": lambda raw: CueMarkup(raw, kind="character", text=raw),
    "tag": _tag,
    "override": _override,
    "entity": _entity,
}


def spell(tokens: Sequence[CueToken], syntax: Syntax, line_break: str, original: str = "") -> str:
    """A cue as its format writes it.

    Where safe, a character keeps its `original` spelling (`&` or `&amp;`).
    """
    spellings = _spellings(original, syntax)

    def escape(text: str) -> str:
        unsafe = {n for match in syntax.unsafe.finditer(text) for n in range(*match.span())}
        characters = list(text)
        for n, character in enumerate(text):
            if spellings.get(character):
                characters[n] = spellings[character].popleft()
            elif character in syntax.always_escaped:
                unsafe.add(n)
            if n in unsafe and characters[n] == character:
                characters[n] = syntax.escapes.get(character, character)
        return "".join(characters)

    return "".join(
        escape(token) if isinstance(token, str) else line_break if token is BREAK else token.raw
        for token in join_strings(tokens)
    )


def _spellings(original: str, syntax: Syntax) -> dict[str, deque[str]]:
    spellings: dict[str, deque[str]] = defaultdict(deque)
    if "&" in original or "<" in original:
        for match in re.finditer(f"{syntax.markup.pattern}|.", original):
            read = _READERS[match.lastgroup](match[0]) if match.lastgroup else match[0]
            if isinstance(read, str):
                spellings[read].append(match[0])
    return spellings
