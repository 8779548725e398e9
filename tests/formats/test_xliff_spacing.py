"""The spaces between a unit's segments follow the target language."""

import pytest

from tests.formats.xliff_files import SDL, all_of, translate, version1, version2
from threadline_formats.text.segment import Translation

TARGETS = {"One.": "一。", "Two.": "二。", "Three.": "三。", "一。": "One.", "二。": "Two.", "三。": "Three."}


def translated(segment):
    parts = (p.replace(p.strip(), TARGETS[p.strip()]) if isinstance(p, str) else p for p in segment.source)
    return Translation(tuple(parts))


def result(path, language, only=None):
    output = translate(path, only, language, translated)
    assert [e.text for e in all_of(output, "//*[local-name()='source']")] == [
        e.text for e in all_of(path, "//*[local-name()='source']")
    ]
    return "".join(all_of(output, "//*[local-name()='target']//text()"))


def marked(folder, parts, language, on_root=""):
    """Every second part lies between the segments."""
    inner = "".join(p if n % 2 else f'<mrk mtype="seg" mid="{n}">{p}</mrk>' for n, p in enumerate(parts))
    body = (
        f'<trans-unit id="u"><source>{"".join(parts)}</source><seg-source>{inner}</seg-source></trans-unit>'
    )
    return version1(folder, body, on_root=on_root, language=language)


def trados(folder, parts, language):
    return marked(folder, parts, language, SDL)


def segmented(folder, parts, language):
    names = ("segment", "ignorable")
    inner = "".join(
        f"<{names[n % 2]}><source>{p}</source></{names[n % 2]}>" for n, p in enumerate(parts) if p
    )
    return version2(folder, f'<unit id="u">{inner}</unit>')


@pytest.mark.parametrize("make", [marked, trados, segmented])
@pytest.mark.parametrize(
    ("parts", "language", "wanted"),
    [
        (["One.", " ", "Two. ", "", "Three. "], "zh-CN", "一。二。三。 "),
        (["One.", "", " Two."], "yue", "一。二。"),
        (["One.", "\n", "Two."], "ja", "一。\n二。"),
        (["One.", "  ", "Two.", "", "Three."], "de", "一。  二。三。"),
        (["一。", "", "二。", "\u3000", "三。"], "de", "One. Two. Three."),
        (["一。", " ", "二。"], "th", "One. Two."),
    ],
)
def test_gaps_follow_the_target_language(tmp_path, make, parts, language, wanted):
    assert result(make(tmp_path, parts, language), language) == wanted


@pytest.mark.parametrize("make", [marked, segmented])
def test_a_gap_stays_beside_a_segment_without_a_translation(tmp_path, make):
    path = make(tmp_path, ["One.", " ", "Two.", " ", "Three."], "ja")
    assert result(path, "ja", only=[0, 2]) == "一。  三。"
    assert result(tmp_path / "a-out.xlf", "ja", only=[1]) == "一。二。三。"


def test_pairs_do_not_hide_a_gap_and_other_codes_keep_it(tmp_path):
    parts = ['<g id="1">One. </g>', "", "Two.", ' <x id="2"/> ', "Three."]
    assert result(marked(tmp_path, parts, "ja"), "ja") == "一。二。  三。"


def test_a_persons_segment_is_not_changed(tmp_path):
    own = '<segment state="final"><source>一。</source><target>Mine.</target></segment>'
    path = version2(tmp_path, f'<unit id="u">{own}<segment><source>二。</source></segment></unit>')
    output = translate(path, None, "de", translated)
    assert all_of(output, "//*[local-name()='target']/text()") == ["Mine.", " Two."]
