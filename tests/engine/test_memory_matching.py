"""A unit is scored against a segment, and takes on its codes."""

import random

import pytest

from tests.formats.contract import shuffled
from threadline.memory.matching import as_match
from threadline_formats.text.placeholders import protect, protect_like
from threadline_formats.text.segment import Code, Role, codes, content, is_legal
from threadline_formats.units import Unit


def pair(number, text, kind=""):
    return Code(number, Role.OPEN, kind), text, Code(number, Role.CLOSE, kind)


def match(query, source, target="Ziel", **details):
    unit = Unit(protect((source,)), protect_like((target,), protect((source,))), **details)
    return as_match(protect((query,)), unit)


def test_an_exact_match_takes_the_segments_codes_and_outer_whitespace():
    query = (" ", *pair(7, "black", "bold"), " ", *pair(9, "cat"), Code(10, kind="break", text="\n"))
    found = as_match(
        query, Unit((*pair(1, "black"), " ", *pair(2, "cat")), (*pair(2, "chat"), " ", *pair(1, "noir"), " "))
    )
    assert (found.percent, found.is_exact) == (100, True)
    assert found.target == (" ", *pair(9, "chat"), " ", *pair(7, "noir", "bold"), query[-1])


@pytest.mark.parametrize(
    "found",
    [
        match("Open it", "open it"),
        match("Open it", "Open  it"),
        match("{count} files", "{name} files", "{name} Dateien"),
        match("{0} of {1}", "{1} of {0}", "{1} von {0}"),
        match("Open it", "Open it", is_reviewed=False),
        match("Open it", "Open it", is_other_region=True),
        as_match(("Open ", *pair(1, "it")), Unit((*pair(1, "Open"), " it"), (*pair(1, "Öffne"), " es"))),
        as_match(("Open ", *pair(1, "it")), Unit(("Open it",), ("Öffne es",))),
        as_match(("Open it",), Unit(("Open it", Code(1)), ("Öffne es", Code(1)))),
    ],
)
def test_a_small_difference_costs_a_point_and_the_right_to_reuse(found):
    assert (found.percent, found.is_exact) == (99, False)


@pytest.mark.parametrize("target", ["%s", "%d und %s", "%s und %d und {0}"])
def test_a_translation_that_loses_swaps_or_adds_placeholders_is_not_exact(target):
    assert not match("%s and %d", "%s and %d", target).is_exact


def test_formatting_that_the_segment_lacks_is_removed():
    found = as_match(("Open it",), Unit(("Open ", *pair(1, "it")), ("Öffne ", *pair(1, "es"))))
    assert (found.target, found.percent, found.is_exact) == (("Öffne es",), 99, True)


def test_a_line_break_that_is_removed_leaves_a_space():
    assert match("Open it", "Open it", "Öffne\nes").target == ("Öffne es",)


def test_the_percentage_is_edit_distance_rounded_down():
    assert match("Open the lid", "Open the lip").percent == 91


@pytest.mark.parametrize("seed", range(40))
def test_no_code_of_a_unit_ever_leaks(seed):
    rng = random.Random(seed)

    def sentence(first):
        parts = [
            ("a ",),
            pair(first, "b"),
            (Code(first + 1),),
            pair(first + 2, "c"),
            (Code(first + 3, text="%s"),),
        ]
        return content(part for some in rng.sample(parts, rng.randint(1, 5)) for part in some)

    query, source = sentence(10), sentence(1)
    found = as_match(query, Unit(source, shuffled(source, rng)))
    assert {*codes(found.source), *codes(found.target)} <= set(codes(query))
    assert is_legal(found.source, found.target)
