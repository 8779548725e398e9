"""The dialects of Trados, memoQ and Phrase."""

import pytest

from tests.formats.contract import AdapterContract
from tests.formats.xliff_files import SDL, all_of, read, shown, translate, unit, version1
from threadline_formats.document import read_document
from threadline_formats.text.segment import Kind, Origin, Status, Translation, codes, plain

LOCKS = "".join(
    f'<trans-unit id="lockTU_{n}" translate="no"><source>Aqua</source></trans-unit>' for n in ("a", "b")
)
COMMENTS = (
    '<doc-info xmlns="http://sdl.com/FileTypes/SdlXliff/1.0"><cmt-defs><cmt-def id="c"><Comments>'
    '<Comment user="reviewer">Be formal</Comment></Comments></cmt-def></cmt-defs></doc-info>'
)


def sdl_unit(source, target="", status="", mid="1"):
    mark = f'<mrk mtype="seg" mid="{mid}">{{}}</mrk>'
    definition = f'<sdl:seg id="{mid.replace("_x0020_", " ")}" {status}/>'
    return (
        f'<trans-unit id="u{mid}"><source>{source.replace("lockTU_b", "lockTU_a")}</source>'
        f"<seg-source>{mark.format(source)}</seg-source><target>{mark.format(target)}</target>"
        f"<sdl:seg-defs>{definition}</sdl:seg-defs></trans-unit>"
    )


def trados(folder, body, **parts):
    return version1(folder, body, "a.sdlxliff", SDL, **parts)


def memoq(folder, body):
    return version1(folder, body, "a.mqxliff", 'xmlns:mq="MQXliff"')


def phrase(folder, body):
    return version1(folder, body, "a.mxliff", 'xmlns:m="http://www.memsource.com/mxlf/2.0" m:level="2"')


class TestTrados(AdapterContract):
    def build(self, folder):
        return trados(
            folder,
            LOCKS
            + sdl_unit('Fill <g id="5">the <x id="l" xid="lockTU_b"/> tank</g> now<x id="6"/>')
            + sdl_unit("Wait a while", "Wait a while", 'origin="source"', "2")
            + sdl_unit("Done", "Fini", 'conf="Translated"', "3"),
        )


class TestUnsegmentedTrados(AdapterContract):
    def build(self, folder):
        text = 'Fill <g id="5">the tank</g> first. Then wait.'
        return trados(folder, unit(text, after=f"<seg-source>{text}</seg-source><target/>") + unit("Done"))


class TestMemoQ(AdapterContract):
    def build(self, folder):
        overlapping = (
            'Fill <bpt id="1" ctype="bold">{}</bpt><bpt id="2" rid="1">&lt;uf></bpt>the'
            '<ept id="1">{}</ept> big<ept id="3" rid="1">&lt;/uf></ept> tank'
        )
        new = 'mq:status="NotStarted"'
        return memoq(folder, unit(overlapping, "", new) + unit("Wait a while", "", new))


class TestPhrase(AdapterContract):
    def build(self, folder):
        new = 'm:confirmed="0" m:trans-origin="null"'
        marks = '<m:tunit-metadata><m:mark id="1"/></m:tunit-metadata>'
        tagged = unit("Fill {1>the {b>big&lt;b} tank&lt;1} {2} now", "", new, after=marks)
        return phrase(folder, tagged + unit("Wait", "", new, after="<m:comment>Be formal</m:comment>"))


@pytest.mark.parametrize(
    ("build", "marks", "status", "percent"),
    [
        (trados, 'locked="true"', Status.PROTECTED, None),
        (trados, 'conf="ApprovedSignOff"', Status.PROTECTED, None),
        (trados, 'conf="Translated" origin="tm" percent="80"', Status.TRANSLATED, None),
        (trados, 'conf="Draft" origin="interactive" percent="80"', Status.TRANSLATED, None),
        (trados, 'conf="Draft" origin="tm" percent="80" locked="false"', Status.DRAFT, 80),
        (trados, 'conf="Draft" origin="mt" percent="80"', Status.DRAFT, None),
        (memoq, 'mq:status="NotStarted" mq:locked="locked"', Status.PROTECTED, None),
        (memoq, 'mq:status="Proofread"', Status.PROTECTED, None),
        (memoq, 'mq:status="PartiallyEdited" mq:percent="80"', Status.TRANSLATED, None),
        (memoq, 'mq:status="PreTranslated" mq:percent="80"', Status.DRAFT, 80),
        (phrase, 'm:confirmed="0" m:locked="true"', Status.PROTECTED, None),
        (phrase, 'm:confirmed="1" m:trans-origin="mt"', Status.TRANSLATED, None),
        (phrase, 'm:confirmed="0" m:trans-origin="mt" m:level-edited="true"', Status.TRANSLATED, None),
        (phrase, 'm:confirmed="0" m:trans-origin="tm" m:score="0.8"', Status.DRAFT, 80),
    ],
)
def test_status(tmp_path, build, marks, status, percent):
    [only] = read(build(tmp_path, (sdl_unit if build is trados else unit)("Stop", "Halte", marks)))
    assert (only.status, only.percent) == (status, percent)


@pytest.mark.parametrize(
    ("origin", "given", "status", "percent"),
    [
        (Origin.REPAIRED, 85, Status.DRAFT, None),
        (Origin.MEMORY, 100, Status.DRAFT, 100),
        (Origin.PERSON, None, Status.TRANSLATED, None),
    ],
)
@pytest.mark.parametrize("contract", [TestTrados, TestMemoQ, TestPhrase])
def test_an_origin_is_read_back_and_its_value_is_on_record(
    tmp_path, contract, origin, given, status, percent
):
    output = translate(contract().build(tmp_path), origin=origin, percent=given)
    assert (read(output)[0].status, read(output)[0].percent) == (status, percent)
    values = [float(value) for value in all_of(output, "//@*[local-name()='percent']")]
    values += [100 * float(value) for value in all_of(output, "//@*[local-name()='score']")]
    assert set(filter(None, values)) == ({given} if given else set())


def test_a_replaced_draft_stays_in_a_comment_through_later_runs(tmp_path):
    path = trados(tmp_path, sdl_unit("Stop", "Arrêt", 'conf="Draft" origin="tm" percent="80" text-match="x"'))
    output = translate(translate(path, note="old"), note="new", flags=("odd",))
    comments = [(c.get("severity"), c.text) for c in all_of(output, "//*[local-name()='Comment']")]
    assert comments == [("Low", "Previous translation: Arrêt"), ("Medium", "odd"), ("Low", "new")]
    assert '<doc-info xmlns="http://sdl.com/FileTypes/SdlXliff/1.0"><cmt-defs>' in output.read_text("utf-8")
    assert not all_of(output, "//@percent | //@text-match")


def test_a_persons_trados_comment_outlives_a_new_target_and_cleaning(tmp_path):
    commented = '<mrk mtype="x-sdl-comment" sdl:cid="c">Stop</mrk>'
    output = translate(trados(tmp_path, sdl_unit("Stop", commented), before=COMMENTS), note="path")
    document = read_document(output)
    assert document.remove_notes() == 1
    document.write(tmp_path / "clean.sdlxliff", {}, None)
    [only] = read(tmp_path / "clean.sdlxliff")
    assert (only.target, only.notes) == (("STOP",), ("Be formal",))


def test_each_occurrence_of_locked_text_has_its_own_unit(tmp_path):
    path = TestTrados().build(tmp_path)
    assert plain(read(path)[0].source) == "Fill the Aqua tank now"
    output = translate(translate(path))
    references = all_of(output, "//@xid")
    assert len(references) == 3
    assert sorted(references) == sorted(all_of(output, "//@id[starts-with(., 'lockTU')]"))


def test_tracked_changes_are_read_as_accepted_and_as_a_persons_work(tmp_path):
    revised = '<mrk mtype="x-sdl-deleted">Go</mrk><mrk mtype="x-sdl-added">Stop</mrk>'
    [only] = read(trados(tmp_path, sdl_unit(revised, revised, 'conf="Draft" origin="mt"')))
    assert (only.source, only.target, only.status) == (("Stop",), ("Stop",), Status.TRANSLATED)


def test_a_split_segment_finds_its_status(tmp_path):
    [only] = read(trados(tmp_path, sdl_unit("Stop", "", 'locked="true"', "81_x0020_a")))
    assert (only.label, only.status) == ("81a", Status.PROTECTED)


def test_an_unsegmented_file_gets_marks_and_definitions_and_a_warning(tmp_path):
    path = TestUnsegmentedTrados().build(tmp_path)
    assert "not segmented" in read_document(path).warnings[0]
    output = translate(path)
    assert 'FIRST.</mrk> <mrk mtype="seg" mid="2">THEN WAIT.</mrk></target>' in output.read_text()
    assert all_of(output, "//*[@conf='Draft']/@id") == ["1", "2", "3"]


def test_the_trados_header_tells_headings_and_what_codes_are(tmp_path):
    header = (
        '<header><sdl:cxt-defs><sdl:cxt-def id="1" type="x-tm-heading"/></sdl:cxt-defs>'
        '<sdl:tag-defs><sdl:tag id="5"><sdl:bpt>&lt;b></sdl:bpt></sdl:tag></sdl:tag-defs></header>'
    )
    body = '<group><sdl:cxts><sdl:cxt id="1"/></sdl:cxts>' + sdl_unit('<g id="5">Care</g>') + "</group>"
    [only] = read(trados(tmp_path, body, header=header))
    assert (only.kind, codes(only.source)[0].kind) == (Kind.HEADING, "bold")


def test_memoq_gives_its_comments_limit_and_inserted_match(tmp_path):
    after = (
        '<mq:insertedmatch matchrate="70"><source>Stop it</source><target>Arrêtez</target></mq:insertedmatch>'
        '<mq:comments><mq:comment>Short</mq:comment><mq:comment deleted="true">No</mq:comment></mq:comments>'
    )
    path = memoq(tmp_path, unit("Stop", "", 'mq:maxlengthchars="9"', after=after))
    [only] = read(path)
    assert (only.notes, only.max_length, only.suggestions[0].percent) == (("Short",), 9, 70)
    assert len(all_of(translate(path, note="path"), "//*[local-name()='comments']")) == 1


def test_phrase_tags_are_codes_and_come_back_literally(tmp_path):
    path = TestPhrase().build(tmp_path)
    assert shown(read(path)[0].source) == "Fill <1>the <2>big</2> tank</1> <3/> now"
    output = translate(path, note="path")
    assert all_of(output, "//*[local-name()='target']/text()")[0] == "FILL {1>THE {b>BIG<b} TANK<1} {2} NOW"
    parts = [element.tag.rpartition("}")[2] for element in all_of(output, "//*[local-name()='trans-unit']/*")]
    assert parts[2:5] == ["comment", "tunit-metadata", "tunit-target-metadata"]
    assert parts[5:] == ["source", "target", "note", "comment"]


def test_text_cannot_invent_a_phrase_tag(tmp_path):
    output = translate(phrase(tmp_path, unit("Stop", "")), make=lambda _: Translation(("Halte {7}",)))
    assert read(output)[0].target == ("Halte ｛7｝",)
