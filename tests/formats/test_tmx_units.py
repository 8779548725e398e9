"""TMX and Trados files as units."""

import sqlite3
from contextlib import closing

import pytest

from threadline_formats.errors import FormatError
from threadline_formats.text.placeholders import protect
from threadline_formats.text.segment import Code, Role, codes, is_legal, plain
from threadline_formats.tmx import stream
from threadline_formats.tmx.memories import read_languages, read_units
from threadline_formats.units import ReadCounts


def tu(attributes="", props="", **segs):
    variants = (
        f'<tuv xml:lang="{code.replace("_", "-")}"><seg>{seg}</seg></tuv>' for code, seg in segs.items()
    )
    return f"<tu {attributes}>{props}{''.join(variants)}</tu>\n"


def tmx(*units, header='srclang="en"'):
    return f'<tmx version="1.4"><header {header}/><body>\n{"".join(units)}</body></tmx>'


@pytest.fixture
def read(tmp_path):
    def units(data, source="en", target="de", tally=None):
        path = tmp_path / "memory.tmx"
        path.write_bytes(data if isinstance(data, bytes) else data.encode())
        return list(read_units(path, source, target, tally))

    return units


def texts(units):
    return [(plain(unit.source), plain(unit.target)) for unit in units]


def test_any_pair_of_a_multilingual_file_is_read_in_either_direction(read):
    data = tmx(tu(fr="un", EN_us="one", de="eins"), tu(de="zwei", en="two"), tu(en="three", de=" "))
    assert texts(read(data)) == [("one", "eins"), ("two", "zwei")]
    assert texts(read(data, "de", "fr")) == [("eins", "un")]


def test_variants_are_never_paired_across_units(read):
    assert texts(read(tmx(tu(en="one"), tu(de="zwei"), tu(en="three", de="drei")))) == [("three", "drei")]


def test_another_region_serves_only_where_the_right_one_is_missing(read):
    data = tmx(tu(en="mail", fr_CA="courriel", fr_FR="e-mail"), tu(en="car", fr_CA="char"))
    assert [(u.target, u.is_other_region) for u in read(data, "en", "fr-FR")] == [
        (("e-mail",), False),
        (("char",), True),
    ]
    assert read(tmx(tu(en="net", zh_TW="網路")), "en", "zh-CN") == []


def test_two_regions_of_one_language_make_a_pair(read):
    assert texts(read(tmx(tu(en_GB="colour", en_US="color")), "en-US", "en-GB")) == [("color", "colour")]


@pytest.mark.parametrize(
    ("declared", "actual"),
    [
        ("UTF-16", "utf-16"),
        ("UTF-16", "utf-16-be"),
        ("UTF-16", "utf-8"),
        ("UTF-8", "utf-8-sig"),
        ("cp1252", "cp1252"),
    ],
)
def test_encodings(read, declared, actual):
    data = f'<?xml version="1.0" encoding="{declared}"?>{tmx(tu(en="size", de="Größe"))}'
    assert texts(read(data.encode(actual))) == [("size", "Größe")]


@pytest.mark.parametrize("size", [1, 7, 50, 333])
def test_where_a_block_ends_makes_no_difference(read, monkeypatch, size):
    monkeypatch.setattr(stream, "_BLOCK_BYTES", size)
    data = tmx(
        *[tu(en="<![CDATA[a </tu> b]]>", de="ü😀"), f"<!-- {tu(en='x', de='y')} -->", tu(en="c", de="d")] * 5
    )
    assert texts(read(data.encode("utf-16"))) == [("a </tu> b", "ü😀"), ("c", "d")] * 5


def test_broken_units_are_skipped_and_counted(read):
    broken = [tu(en=seg, de="x") for seg in ("a &#x1E; b", "a & b", "<t5:n/>", "BYTE", "<b>")]
    broken += ['<tu><tuv xml:lang="en"/><tuv xml:lang="de"/></tu>', tu(en="a", de="b").replace("</tu>", "")]
    data = tmx(tu(en="one", de="eins"), *broken, tu(en="two", de="zwei")).encode().replace(b"BYTE", b"\xff")
    assert texts(read(data, tally=(tally := ReadCounts()))) == [("one", "eins"), ("two", "zwei")]
    assert (tally.broken, tally.is_cut_short) == (7, False)


def test_a_file_that_is_cut_short_gives_its_whole_units(read):
    data = tmx(tu(en="one", de="eins"), tu(en="two", de="zwei"))[:-30]
    assert texts(read(data, tally=(tally := ReadCounts()))) == [("one", "eins")]
    assert tally.is_cut_short


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        ("<html><body/></html>", "not a TMX file"),
        ("<xliff/>", "not a TMX file"),
        ('<!DOCTYPE tmx [<!ENTITY a "b">]>' + tmx(), "entities"),
        ('<?xml version="1.0" encoding="rot13"?>' + tmx(), "encoding"),
    ],
)
def test_what_is_no_memory_is_refused(read, data, cause):
    with pytest.raises(FormatError, match=cause):
        read(data)


def test_target_codes_take_the_ids_of_the_source_codes_they_are_linked_to(read):
    source = '{0} <bpt i="1" x="7"/>black<ept i="1"/> <bpt i="2" x="8"/>cat<ept i="2"/><ph>%s</ph>'
    target = '<bpt i="1" x="8"/>chat<ept i="1"/> <bpt i="2" x="7"/>noir<ept i="2"/> %s {0}'
    [unit] = read(tmx(tu(en=source, de=target)))
    assert [code.id for code in codes(unit.source)] == [1, 2, 2, 3, 3, 4]
    assert [code.id for code in codes(unit.target)] == [3, 3, 2, 2, 4, 1]
    assert is_legal(unit.source, unit.target)


@pytest.mark.parametrize("written", ["%s", "{name}", "\n", "\t", "&#13;", "\x85", "\u2028", "\u2029"])
def test_placeholders_are_protected_as_in_a_document(read, written):
    [unit] = read(tmx(tu(en=f"a {written} b", de="c")))
    assert unit.source == protect((plain(unit.source),))
    assert len(codes(unit.source)) == 1


def test_omegats_tags_are_codes_only_in_its_own_files(read):
    unit = tu(en="&lt;g0>a&lt;/g0>", de="b")
    assert read(tmx(unit, header='creationtool="OmegaT"'))[0].source == (
        Code(1, Role.OPEN),
        "a",
        Code(1, Role.CLOSE),
    )
    assert read(tmx(unit))[0].source == ("<g0>a</g0>",)


@pytest.mark.parametrize(
    ("attributes", "props", "is_reviewed"),
    [
        ('creationid="MT!"', {}, False),
        ('creationid="ALIGN!"', {}, False),
        ('creationid="MT!" changeid="reviewer"', {}, True),
        ("", {"x-Origin": "Alignment"}, False),
        ("", {"x-Origin": "NMT"}, False),
        ("", {"x-Origin": "NMT", "x-ConfirmationLevel": "Translated"}, True),
        ("", {"aligned": "yes"}, False),
    ],
)
def test_drafts_and_alignments_are_unreviewed(read, attributes, props, is_reviewed):
    spelled = "".join(f'<prop type="{name}">{value}</prop>' for name, value in props.items())
    assert read(tmx(tu(attributes, spelled, en="a", de="b")))[0].is_reviewed is is_reviewed


def test_date_and_neighbours_are_read(read):
    props = (
        '<prop type="x-context-pre">&lt;seg>Up &amp;amp; down&lt;/seg></prop><prop type="next">Left</prop>'
    )
    [unit] = read(tmx(tu('changedate="20200101T000000Z"', props, en="a", de="b")))
    assert (unit.changed, unit.before, unit.after) == ("20200101T000000Z", "Up & down", "Left")


def test_a_trados_memory_is_read_and_left_as_it_was(tmp_path):
    def segment(word):
        tag = "<Tag><Type>{}</Type><Anchor>1</Anchor><AlignmentAnchor>1</AlignmentAnchor></Tag>".format
        text = f"<Text><Value>{word}</Value></Text>"
        return f"<Segment><Elements>{tag('Start')}{text}{tag('End')}</Elements></Segment>"

    path = tmp_path / "a #1%.sdltm"
    with closing(sqlite3.connect(path)) as database, database:
        database.executescript(
            "CREATE TABLE translation_memories (id, source_language, target_language);"
            "INSERT INTO translation_memories VALUES (1, 'en-US', 'de-DE');"
            "CREATE TABLE translation_units"
            " (id, translation_memory_id, source_segment, target_segment, change_date, change_user)"
        )
        rows = [(1, segment("lid"), segment("Deckel")), (2, "<Segment>", None)]
        database.executemany(
            "INSERT INTO translation_units VALUES (?, 1, ?, ?, '2020-01-02 03:04:05', 'x')", rows
        )
    before, tally = path.read_bytes(), ReadCounts()
    [unit] = read_units(path, "de", "en", tally)
    assert unit.source == (Code(1, Role.OPEN), "Deckel", Code(1, Role.CLOSE))
    assert (plain(unit.target), unit.changed, tally.broken) == ("lid", "20200102T030405Z", 1)
    assert read_languages(path) == ("en-US", {"en-US": 2, "de-DE": 2})
    assert path.read_bytes() == before
    path.write_text("no database, though it is long enough to be one")
    with pytest.raises(FormatError, match="Trados memory"):
        read_languages(path)


@pytest.mark.parametrize(
    ("flags", "is_reviewed"),
    [(None, True), (1, True), (0x020101, True), (0x020106, True), (6, False), (3, False), (0x010001, False)],
)
def test_a_trados_memorys_machine_aligned_and_draft_units_are_not_reviewed(tmp_path, flags, is_reviewed):
    segment = "<Segment><Elements><Text><Value>lid</Value></Text></Elements></Segment>"
    with closing(sqlite3.connect(tmp_path / "a.sdltm")) as database, database:
        database.executescript(
            "CREATE TABLE translation_memories (id, source_language, target_language);"
            "INSERT INTO translation_memories VALUES (1, 'en-US', 'de-DE');"
            "CREATE TABLE translation_units"
            " (id, translation_memory_id, source_segment, target_segment, flags)"
        )
        database.execute("INSERT INTO translation_units VALUES (1, 1, ?, ?, ?)", [segment, segment, flags])
    assert [unit.is_reviewed for unit in read_units(tmp_path / "a.sdltm", "en", "de")] == [is_reviewed]
