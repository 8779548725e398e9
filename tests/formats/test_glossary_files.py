"""Glossaries as tools export them and as people save them."""

import csv

import openpyxl
import pytest

from threadline_formats.errors import FormatError
from threadline_formats.glossary import read_glossary, write_glossary
from threadline_formats.terms import Term

LID = Term("lid", ("Deckel",))
SIZE = Term("size", ("Größe",))


@pytest.fixture
def read(tmp_path):
    def terms(text, name="terms.csv", encoding="utf-8", pair=("en", "de")):
        (tmp_path / name).write_bytes(text.encode(encoding))
        return read_glossary(tmp_path / name).terms(*pair)

    return terms


@pytest.mark.parametrize(
    "text",
    [
        "en,de\nlid,Deckel\nsize,Größe",
        "DE-de;EN_us\r\nDeckel;lid\r\n;\r\n\r\n Größe ; size \r\n",
        "sep=|\nen|de\nlid|Deckel\nsize|Größe",
        "Kitchen terms,\nExported:,2026-01-01\n\nEnglish,German\nlid,Deckel\nEnglish,German\nsize,Größe",
        "ID;Englisch;Deutsch;Source\n1;lid;Deckel;manual\n2;size;Größe;manual",
        "German (Germany)\tEnglish_United_States\nDeckel\tlid\nGröße\tsize",
        "Term [de],Term (en),French term\nDeckel,lid,couvercle\nGröße,size,",
        "Target term,Source term\nDeckel,lid\nGröße,size",
        "Term,German\nlid,Deckel\nsize,Größe",
        "Glossary and DNT list\nEnglish,German\nlid,Deckel\nsize,Größe",
        "en,de\nlid,Deckel\nvalve,-\nspout,—\nsize,Größe",
        "lid,Deckel\nsize,Größe",
        ",1,lid,Deckel\n,2,size,Größe",
    ],
)
def test_tables_of_many_shapes_give_the_same_terms(read, text):
    assert read(text) == [LID, SIZE]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_encodings(read, encoding):
    assert read("en;de\nsize;Größe\nkey;Schlüssel für die Tür", encoding=encoding)[0] == SIZE


def test_terms_that_look_like_language_codes_are_no_header(read):
    assert read("lid,Deckel\nit,es\nsize,Größe") == [LID, Term("it", ("es",)), SIZE]
    assert read("lid,Deckel\nkeep,behalten\nsize,Größe") == [LID, Term("keep", ("behalten",)), SIZE]


@pytest.mark.parametrize(("above", "is_named"), [("lid,Deckel", True), ("Client:,Acme", False)])
def test_rows_above_the_header_are_named_if_they_look_like_terms(tmp_path, above, is_named):
    (tmp_path / "terms.csv").write_text(f"{above}\nEnglish,German\nkey,Taste")
    warnings = read_glossary(tmp_path / "terms.csv").warnings
    assert ['"lid, Deckel"' in warning for warning in warnings] == [True] * is_named


def test_omegats_format_has_comments_and_no_quoting(read):
    text = '# Glossary -*- coding: utf-8 -*-\nlid\tDeckel\t"Kappe" is slang, or; worse\nlid\tHaube'
    assert read(text, "glossary.txt") == [
        Term("lid", ("Deckel", "Haube"), note='"Kappe" is slang, or; worse')
    ]


@pytest.mark.parametrize(
    "text",
    [
        "en,de,status\nlid,Haube,admitted\nlid,Kappe,deprecated\nlid,Deckel,preferred",
        "forbidden,en,de\n,lid,Deckel|Haube\nTRUE,lid,Kappe",
        "en,de,de,Do not use\nlid,Deckel,Haube,Kappe",
        "en,de,Synonyms,Forbidden (de),fr\nlid,Deckel,Haube,Kappe,couvercle",
        "English,Term_Info,German,Term_Info,German,Term_Info\nlid,,Kappe,NonTerm,Deckel; Haube,",
    ],
)
def test_preferred_admitted_and_forbidden_terms(read, text):
    assert read(text) == [Term("lid", ("Deckel", "Haube"), ("Kappe",))]


@pytest.mark.parametrize(
    "text",
    [
        "en,de,Do not translate\nSmartLid,,x\nsize,,",
        "en,de,translatable\nSmartLid,,no",
        "en,de,status\nSmartLid,,DNT",
        "en,de\nSmartLid,(do not translate)",
        "Do not translate\nSmartLid",
        "Our brands\nKeep in English,Owner\nSmartLid,Sales",
        "Term,DNT\nSmartLid,yes",
    ],
)
def test_do_not_translate_terms(read, text):
    assert read(text) == [Term("SmartLid", ("SmartLid",))]


@pytest.mark.parametrize(
    ("row", "term"),
    [
        ("keep warm\tWarmhalten", Term("keep warm", ("Warmhalten",))),
        ("SmartLid\tDNT", Term("SmartLid", ("SmartLid",))),
        ("SmartLid\tSmartLid\tdo not translate", Term("SmartLid", ("SmartLid",), note="do not translate")),
    ],
)
def test_a_row_that_speaks_of_keeping_is_no_header(read, row, term):
    assert read(f"{row}\nlid\tDeckel", "terms.txt") == [term, LID]
    assert read(f"lid\tDeckel\n{row}\nsize\tGröße", "terms.txt") == [LID, term, SIZE]


def test_a_word_can_be_forbidden_whatever_the_source(read):
    assert read("forbidden,en,de\nTRUE,,Kappe") == [Term("", forbidden=("Kappe",))]


def test_another_regions_terms_serve_only_when_there_are_no_others(read):
    assert read("en,fr-CA,fr-FR\nmail,courriel,e-mail\ncar,char,", pair=("en", "fr-FR")) == [
        Term("mail", ("e-mail",))
    ]
    assert read("en,French (Canada)\ncar,char", pair=("en", "fr-FR")) == [Term("car", ("char",))]


def test_each_sheet_of_a_workbook_that_has_a_header_is_read(tmp_path):
    workbook = openpyxl.Workbook()
    workbook.active.append(["Read me", "first"])
    for rows in (
        [["Title"], [], [None, "en", "de"], [None, "lid", "Deckel"]],
        [["de", "en"], [404, "missing"]],
    ):
        sheet = workbook.create_sheet()
        for row in rows:
            sheet.append(row)
    workbook.save(tmp_path / "terms.xlsx")
    assert read_glossary(tmp_path / "terms.xlsx").terms("en", "de") == [LID, Term("missing", ("404",))]


@pytest.mark.parametrize(
    "text",
    [
        """<martif><termEntry><descrip type="definition">A cover</descrip>
        <langSet xml:lang="en"><ntig><termGrp><term>lid</term></termGrp></ntig></langSet>
        <langSet xml:lang="de"><ntig><termGrp><term>Kappe</term>
        <termNote type="administrativeStatus">supersededTerm-admn-sts</termNote></termGrp></ntig>
        <tig><term>Deckel</term></tig></langSet></termEntry></martif>""",
        """<tbx xmlns="urn:iso:std:iso:30042:ed-2" xmlns:b="b"><conceptEntry>
        <langSec xml:lang="en"><b:definition>A cover</b:definition>
        <termSec><term>lid</term></termSec></langSec>
        <langSec xml:lang="de"><termSec><term>Kappe</term><b:usageStatus>deprecated</b:usageStatus></termSec>
        <termSec><term>Deckel</term></termSec></langSec></conceptEntry></tbx>""",
        """<mtf><conceptGrp><descripGrp><descrip type="Definition">A cover</descrip></descripGrp>
        <languageGrp><language type="English"/><termGrp><term>lid</term></termGrp></languageGrp>
        <languageGrp><language type="Deutsch" lang="DE-DE"/><termGrp><term>Kappe</term>
        <descripGrp><descrip type="Status">Forbidden</descrip></descripGrp></termGrp>
        <termGrp><term>Deckel</term></termGrp></languageGrp></conceptGrp></mtf>""",
    ],
)
def test_tbx_and_multiterm(read, text):
    assert read(text, "terms.xml", "utf-16") == [Term("lid", ("Deckel",), ("Kappe",), "A cover")]


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("terms.csv", 'en,de\nlid,"Deckel\nsize,Größe', "line 2: a quotation mark"),
        ("terms.csv", "lid\nsize", "no terms found"),
        ("terms.csv", "", "no terms found"),
        ("terms.tbx", "<martif>\n<a></martif>", "line 2: not well-formed"),
        ("terms.xml", "<tmx/>", "neither TBX nor MultiTerm"),
        ("terms.xlsx", "en,de", "not a zip archive"),
        ("terms.sdltb", "", "Export it from MultiTerm"),
    ],
)
def test_a_fault_is_named(read, name, text, cause):
    with pytest.raises(FormatError, match=cause):
        read(text, name)


AWKWARD = [
    Term("lid", ("Deckel", "Haube, groß"), ("Kappe", "no", "a, b"), 'Two\nlines; "quoted"'),
    Term("=SUM(A1)", ("+1", "@home"), ("-x",), "=1+1"),
    Term("'=a", ("'tis", "a|b; c")),
    Term("DNT", ("DNT",), note="do not translate"),
    Term("<網路 & co>", forbidden=("Netz",)),
    Term("", forbidden=("Handy",)),
]


@pytest.mark.parametrize("name", ["terms.csv", "terms.tbx"])
@pytest.mark.parametrize("source", ["en-US", None])
def test_what_is_written_reads_back_equal(tmp_path, name, source):
    write_glossary(tmp_path / name, AWKWARD, source, "de")
    termbase = read_glossary(tmp_path / name)
    assert (termbase.source_for("de"), termbase.terms(source, "de")) == (source, AWKWARD)


def test_no_cell_is_a_formula(tmp_path):
    write_glossary(tmp_path / "terms.csv", AWKWARD, "en", "de")
    with (tmp_path / "terms.csv").open(encoding="utf-8-sig", newline="") as file:
        assert not [cell for row in csv.reader(file) for cell in row if cell.startswith(tuple("=+-@"))]


@pytest.mark.parametrize(
    ("row", "terms"),
    [
        (
            "lid,Deckel,Do not use Kappe for this",
            [Term("lid", ("Deckel",), note="Do not use Kappe for this")],
        ),
        ('lid,Kappe,"Do not use this term, it is from the old range"', [Term("lid", (), ("Kappe",))]),
        ("lid,,Not translated", []),
    ],
)
def test_a_status_counts_only_where_it_is_about_the_rows_own_term(read, row, terms):
    assert read(f"en,de,Usage\nsize,Größe,\n{row}") == [SIZE, *terms]
