"""Which replies a grammar allows. Its rules do not recurse, so each can be read as a regular expression."""

import json
import re

import pytest

from threadline.execution.grammar import grammar

_PIECE = re.compile(r'"(?:\\.|[^"\\])*"|\[[^\]]*\]|\{\d+,\d+\}|[a-z]+|\S')
TAGGED = {3: "Press <b1>Start</b1>."}


def allows(text, reply):
    rules = dict(line.split(" ::= ") for line in text.split("\n"))

    def pattern(piece):
        if piece.startswith('"'):
            return f"(?:{re.escape(json.loads(piece))})"
        return f"(?:{''.join(map(pattern, _PIECE.findall(rules[piece])))})" if piece.isalpha() else piece

    return bool(re.fullmatch(pattern("root"), reply))


@pytest.mark.parametrize(
    ("reply", "is_allowed"),
    [
        ("[4] Eins\n[9] Zwei", True),
        ("[4] Eins\n[5] Zwei", False),
        ("[4] Eins", False),
        ("[4] \n[9] Zwei", False),
        ("[4] Ei\nns\n[9] Zwei", False),
        ("[4] <b1>Eins</b1>\n[9] Zwei", False),
        ("Sure!\n[4] Eins\n[9] Zwei", False),
    ],
)
def test_a_reply_has_just_the_lines_asked(reply, is_allowed):
    assert allows(grammar({4: "One", 9: "Two"}), reply) is is_allowed


@pytest.mark.parametrize(
    ("line", "loosely", "strictly"),
    [
        ("<b1>Start</b1> drücken.", True, True),
        ("Start drücken.", True, False),
        ("</b1>Start<b1> drücken.", True, False),
        ("<b1>Start</b1> <b1>drücken.", False, False),
        ("<i2>Start</i2> drücken.", False, False),
    ],
)
def test_no_tag_is_invented_and_a_strict_grammar_keeps_them_all(line, loosely, strictly):
    assert allows(grammar(TAGGED), f"[3] {line}") is loosely
    assert allows(grammar(TAGGED, strict=True), f"[3] {line}") is strictly


def test_a_less_than_sign_is_allowed_only_if_the_source_has_one():
    assert allows(grammar({1: "If a < b"}), "[1] Wenn a < b")
    assert not allows(grammar({1: "If a is less"}), "[1] Wenn a < b")
