"""XLIFF 1.2 and 2.x as the standards have them."""

import pytest
from lxml import etree

from tests.formats.contract import AdapterContract, shouted
from tests.formats.xliff_files import all_of, read, shown, translate, unit, version1, version2
from threadline_formats.errors import FormatError
from threadline_formats.text.segment import Kind, Origin, Status, Translation, codes, is_legal, plain

SEGMENTED = """<trans-unit id="s"><source><g id="1">Stop. Wait.</g></source>
<seg-source><g id="1"><mrk mtype="seg" mid="1">Stop.</mrk> <mrk mtype="seg" mid="2">Wait.</mrk></g>
</seg-source>{}</trans-unit>"""


def marks(first, second):
    pair = f'<mrk mtype="seg" mid="1">{first}</mrk> <mrk mtype="seg" mid="2">{second}</mrk>'
    return f'<target><g id="1">{pair}</g></target>'


def segment(source, target=None, attributes=""):
    translation = "" if target is None else f"<target>{target}</target>"
    return f"<segment {attributes}><source>{source}</source>{translation}</segment>"


class TestVersion1(AdapterContract):
    def build(self, folder):
        return version1(
            folder,
            unit(
                'Press <g id="1" ctype="bold">the <g id="2">red</g> key</g> for %1$s<x id="3" ctype="lb"/>now'
            )
            + unit('<bpt id="1">&lt;b></bpt>One <bx id="2"/>two<ept id="1">&lt;/b></ept> three<ex id="2"/>')
            + unit('Open <it id="1" pos="open">{</it>the <mrk mtype="protected">Pump</mrk> lid')
            + unit("Done", "Fini")
            + SEGMENTED.format(""),
        )


class TestVersion2(AdapterContract):
    def build(self, folder):
        first = segment('Press <pc id="1">the <ph id="2"/> key</pc> and <sc id="3"/>hold<cp hex="0001"/>')
        second = segment('it<ec startRef="3"/> down for <mrk id="m" translate="no">Pump</mrk>')
        return version2(
            folder,
            f'<unit id="a">{first}<ignorable><source> </source></ignorable>{second}</unit>'
            f'<unit id="b">{segment("Done", "Fini")}</unit>',
        )


@pytest.mark.parametrize(
    ("target", "on_target", "on_unit", "status"),
    [
        (None, "", "", Status.OPEN),
        ("Stop", "", "", Status.OPEN),
        ("Stop", 'state="translated"', "", Status.TRANSLATED),
        ("Halte", "", "", Status.TRANSLATED),
        ("Halte", 'state="needs-review-translation"', "", Status.TRANSLATED),
        ("Halte", 'state="needs-translation"', "", Status.OPEN),
        ("Halte", 'state-qualifier="mt-suggestion"', "", Status.DRAFT),
        ("Halte", 'state-qualifier="fuzzy-match"', "", Status.OPEN),
        ("Halte", 'state="translated" state-qualifier="fuzzy-match"', "", Status.TRANSLATED),
        ("Halte", 'state="final"', "", Status.PROTECTED),
        ("", 'state="final"', "", Status.OPEN),
        ("Halte", "", 'approved="yes"', Status.PROTECTED),
        (None, "", 'translate="no"', Status.PROTECTED),
    ],
)
def test_status_in_version_1(tmp_path, target, on_target, on_unit, status):
    [only] = read(version1(tmp_path, unit("Stop", target, on_unit, on_target)))
    assert only.status is status


@pytest.mark.parametrize(
    ("state", "status"),
    [("initial", Status.DRAFT), ("reviewed", Status.TRANSLATED), ("final", Status.PROTECTED)],
)
def test_status_in_version_2(tmp_path, state, status):
    body = segment("Stop", "Halte", f'state="{state}"')
    assert read(version2(tmp_path, f'<unit id="a">{body}</unit>'))[0].status is status


@pytest.mark.parametrize(
    ("origin", "given", "status", "percent"),
    [
        (Origin.REPAIRED, 85, Status.DRAFT, None),
        (Origin.MEMORY, 100, Status.DRAFT, 100),
        (Origin.PERSON, None, Status.TRANSLATED, None),
    ],
)
@pytest.mark.parametrize("contract", [TestVersion1, TestVersion2])
def test_an_origin_is_read_back(tmp_path, contract, origin, given, status, percent):
    output = translate(contract().build(tmp_path), origin=origin, percent=given)
    assert (read(output)[0].status, read(output)[0].percent) == (status, percent)
    assert not read(output)[0].suggestions
    values = all_of(output, "//@match-quality | //@similarity")
    assert {value.rstrip("%") for value in values} == ({str(given)} if given else set())


def test_a_fuzzy_draft_takes_its_value_from_its_match_and_stays_on_record(tmp_path):
    match = '<alt-trans match-quality="82%"><source>Stop it</source><target>Arrêtez-le</target></alt-trans>'
    path = version1(tmp_path, unit("Stop", "Arrêtez-le", "", 'state-qualifier="fuzzy-match"', match))
    [draft] = read(path)
    assert (draft.status, draft.percent) == (Status.DRAFT, 82)
    assert [(s.source, s.percent) for s in draft.suggestions] == [(("Stop it",), 82)]
    output = translate(path)
    assert all_of(output, "//*[@alttranstype='previous-version']/*/text()") == ["Arrêtez-le"]


def test_a_match_in_version_2_goes_to_the_segment_that_it_names(tmp_path):
    match = (
        '<m:matches xmlns:m="urn:oasis:names:tc:xliff:matches:2.0"><m:match ref="#b" similarity="75">'
        "<source>Wait here</source><target>Attendez ici</target></m:match></m:matches>"
    )
    body = segment("Stop") + segment("Wait", "Attendez ici", 'id="b" state="initial"')
    path = version2(tmp_path, f'<unit id="u">{match}{body}</unit>')
    assert [(len(s.suggestions), s.percent) for s in read(path)] == [(0, None), (1, 75)]
    assert all_of(translate(path), "//*[@subType='threadline:previous']/*/text()") == ["Wait", "Attendez ici"]


def test_the_target_mirrors_the_segmented_source(tmp_path):
    output = translate(version1(tmp_path, SEGMENTED.format("")))
    assert (
        '<mrk mtype="seg" mid="1">STOP.</mrk> <mrk mtype="seg" mid="2">WAIT.</mrk></g>' in output.read_text()
    )


def test_a_persons_segment_stays_theirs_beside_our_draft(tmp_path):
    output = translate(version1(tmp_path, SEGMENTED.format(marks("Halte.", ""))))
    assert [(plain(s.target), s.status) for s in read(output)] == [
        ("Halte.", Status.TRANSLATED),
        ("WAIT.", Status.DRAFT),
    ]


def test_a_copied_source_stays_open_beside_our_draft(tmp_path):
    output = translate(version1(tmp_path, SEGMENTED.format(marks("Stop.", "Wait."))), only=[1])
    assert [s.status for s in read(output)] == [Status.OPEN, Status.DRAFT]


def test_a_translation_without_marks_keeps_its_unit_whole(tmp_path):
    [whole] = read(version1(tmp_path, SEGMENTED.format("<target>Halte et attendez.</target>")))
    assert (plain(whole.source), whole.status) == ("Stop. Wait.", Status.TRANSLATED)


@pytest.mark.parametrize(
    ("state", "statuses"),
    [("final", [Status.PROTECTED]), ("translated", [Status.TRANSLATED]), ("new", [Status.OPEN] * 2)],
)
def test_a_confirmed_copy_of_the_source_needs_no_marks_to_be_kept(tmp_path, state, statuses):
    path = version1(tmp_path, SEGMENTED.format(f'<target state="{state}">Stop. Wait.</target>'))
    assert [segment.status for segment in read(path)] == statuses


def test_notes_are_replaced_only_on_the_segment_that_is_written(tmp_path):
    first = translate(version1(tmp_path, SEGMENTED.format("<note>Keep calm</note>")), note="old")
    second = translate(first, only=[1], note="new", flags=("odd",))
    notes = [(n.get("from"), n.text) for n in all_of(second, "//*[local-name()='note']")]
    assert notes == [
        (None, "Keep calm"),
        ("Threadline", "[s.1] old"),
        ("Threadline check", "[s.2] odd"),
        ("Threadline", "[s.2] new"),
    ]


def test_a_targets_codes_get_the_sources_ids_even_if_renumbered(tmp_path):
    source = '<g id="1">Save</g> <ph id="2">{file}</ph> to <ph id="3">{disk}</ph> %s'
    target = 'Sur <ph id="2">{disk}</ph> %s <g id="1">gardez</g> <ph id="3">{file}</ph>'
    [only] = read(version1(tmp_path, unit(source, target)))
    assert shown(only.target) == "Sur <3/> <4/> <1>gardez</1> <2/>"
    assert is_legal(only.source, only.target)


def test_overlapping_pairs_become_fixed_codes(tmp_path):
    [only] = read(version1(tmp_path, unit('<g id="1">a <bx id="2"/>b</g> c<ex id="2"/>')))
    assert shown(only.source) == "<1>a <2/>b</1> c<3/>"
    assert [code.id for code in codes(only.source) if code.fixed] == [2, 3]


def test_placeholders_that_hold_a_start_and_an_end_tag_make_a_pair(tmp_path):
    source = '<ph id="1">&lt;b></ph>Hot<ph id="2">&lt;/b></ph> <x id="START_LINK"/>tea<x id="CLOSE_LINK"/>'
    assert shown(read(version1(tmp_path, unit(source)))[0].source) == "<1>Hot</1> <2>tea</2>"


def test_a_sub_flow_is_a_segment_of_its_own(tmp_path):
    path = version1(tmp_path, unit('See <ph id="1">&lt;img alt="<sub>a pump</sub>"/></ph> here'))
    assert [plain(s.source) for s in read(path)] == ["See  here", "a pump"]
    output = translate(path)
    assert 'SEE <ph id="1">&lt;img alt="<sub>A PUMP</sub>"/&gt;</ph> HERE' in output.read_text()
    assert [plain(s.target) for s in read(output)] == ["SEE  HERE", "A PUMP"]


def test_an_annotation_keeps_text_from_translation_across_segments(tmp_path):
    parts = ('Type <sm id="m" translate="no"/>make', "make all", 'done<em startRef="m"/> and wait')
    path = version2(tmp_path, f'<unit id="u">{"".join(map(segment, parts))}</unit>')
    assert [plain(s.target) for s in read(translate(path))] == ["TYPE make", "", "done AND WAIT"]


def test_a_new_target_takes_a_free_place_in_the_order(tmp_path):
    body = '<segment><source>One</source><target order="2">Un</target></segment>' + segment("Two")
    assert all_of(translate(version2(tmp_path, f'<unit id="u">{body}</unit>')), "//@order") == ["2", "1"]


def test_what_the_file_tells_the_translator(tmp_path):
    limited = unit("Pump", None, 'maxwidth="12" size-unit="char" restype="x-h1"', "", "<note>A noun</note>")
    body = f"<group><note>Menu</note>{limited}</group>" + unit("Lid", None, 'maxwidth="80" resname="lid"')
    title, other = read(version1(tmp_path, body))
    assert (title.notes, title.max_length, title.kind) == (("Menu", "A noun"), 12, Kind.HEADING)
    assert (other.label, other.max_length, other.kind) == ("lid", None, Kind.TEXT)


def test_each_file_starts_a_section_and_keeps_its_own_languages(tmp_path):
    second = '</body></file><file source-language="en" target-language="de"><body>'
    path = version1(tmp_path, unit("One") + unit("Two") + second + unit("Three"))
    assert [(s.starts_section, s.languages) for s in read(path)] == [
        (True, None),
        (False, None),
        (True, ("en", "de")),
    ]
    assert all_of(translate(path), "//@target-language") == ["fr", "de"]


@pytest.mark.parametrize(("declared", "written"), [(None, "fr"), ("en", "fr"), ("fr_FR", "fr_FR")])
def test_the_target_language_is_set_only_where_the_file_has_none(tmp_path, declared, written):
    output = translate(version1(tmp_path, unit("One"), language=declared))
    assert all_of(output, "//@target-language") == [written]


def test_a_new_target_follows_the_source_with_its_indentation(tmp_path):
    body = '<trans-unit id="a">\n  <source>One</source>\n  <note>N</note>\n</trans-unit>'
    text = translate(version1(tmp_path, body)).read_text()
    assert "</source>\n  <target " in text
    assert "</target>\n  <note>N</note>\n</trans-unit>" in text


@pytest.mark.parametrize(
    ("source", "on_unit", "expected"),
    [
        ("\n   Fill the\n   tank\n  ", "", "Fill the tank"),
        ("Fill the\n   tank", 'xml:space="preserve"', "Fill the<1/>   tank"),
        ("Steps:\n  - fill\nStart", "", "Steps:<1/>  - fill<2/>Start"),
    ],
)
def test_only_line_breaks_that_matter_are_codes(tmp_path, source, on_unit, expected):
    assert shown(read(version1(tmp_path, unit(source, None, on_unit)))[0].source) == expected


def test_characters_that_xml_cannot_hold_are_dropped(tmp_path):
    path = version1(tmp_path, unit("One"))
    output = translate(path, make=lambda s: Translation((*shouted(s.source), "\x03"), note="a\x00b"))
    assert etree.parse(output).xpath("string()") == "OneONEab"


@pytest.mark.parametrize(
    ("text", "cause"),
    [("<tmx/>", "not XLIFF"), ('<xliff version="2.0"/>', "no <file>"), ("<xliff>\n&para;", "line 2")],
)
def test_a_file_that_is_no_usable_xliff_is_refused(tmp_path, text, cause):
    (tmp_path / "a.xlf").write_text(text)
    with pytest.raises(FormatError, match=cause):
        read(tmp_path / "a.xlf")
