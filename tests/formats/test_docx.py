"""The paragraphs of Word files."""

import random
import zipfile

import docx
import pytest

from tests.formats.contract import AdapterContract, shuffled
from tests.formats.docx_builder import (
    BOLD,
    MIXED,
    NOTE,
    TAB,
    bookmark,
    drawing,
    field,
    find,
    footnotes,
    inserted,
    link,
    mark,
    members,
    opening,
    p,
    r,
    sources,
    texts,
    translated,
    write_docx,
)
from threadline_formats.document import read_document
from threadline_formats.errors import FormatError
from threadline_formats.text.segment import Kind, Translation, plain


class TestContract(AdapterContract):
    is_strict = False

    def build(self, folder):
        return write_docx(folder, MIXED, is_strict=self.is_strict, footnotes=footnotes("It may be hot."))


class TestStrictContract(TestContract):
    is_strict = True


class TestWhatTheModelSees:
    @pytest.mark.parametrize(
        ("parts", "seen"),
        [
            (["Op", "<w:proofErr/>", r("en i", '<w:lang w:val="de"/><w:noProof/>'), "t"], "Open it"),
            (["Op", r("en", '<w:rFonts w:hint="eastAsia"/><w:spacing w:val="-2"/><w:bCs/>')], "Open"),
            (["Op", bookmark("_GoBack", ""), "en it"], "Open it"),
            (["Op", bookmark("here", ""), "en it"], "Open<bookmark/> it"),
            ([bookmark("all", r("Open it")), drawing("")], "Open it"),
            ([r("Never do ", BOLD), "it", r(" again", BOLD)], "Never do <format>it</format> again"),
            (["Now press ", r("a", BOLD), " ", r("b", BOLD)], "Now press <bold>a b</bold>"),
            (["Some H", r("2", '<w:vertAlign w:val="subscript"/>')], "Some H<subscript>2</subscript>"),
            (["See ", link(r("this", '<w:u w:val="single"/>'))], "See <link>this</link>"),
            ([link(r("1.2") + TAB + r("Parts") + TAB + field("PAGEREF x", "3"))], "Parts"),
            (["IV.", TAB, "Parts"], "Parts"),
            (["Printed ", field("DATE", "May 2020")], "Printed <field/>"),
            (["See ", field("REF x", "Parts")], "See <field>Parts</field>"),
            (["Go ", inserted(r("no")), inserted(r("w"))], "Go <insertion>now</insertion>"),
            (["Dear {name}, hello"], "Dear <placeholder/>, hello"),
            (["Shown ", r("not", '<w:rStyle w:val="Secret"/>'), " here"], "Shown <hidden/> here"),
        ],
    )
    def test_few_codes_and_nothing_lost(self, tmp_path, parts, seen):
        path = write_docx(tmp_path, p(*parts))
        assert sources(path) == [seen]
        assert texts(translated(path, tuple)) == texts(path)

    def test_labels_headings_and_reading_order(self, tmp_path):
        body = p("Care", style="Mine") + p() + p("Hot", NOTE) + p("Cold")
        header = f"<w:hdr>{p('Draft')}</w:hdr>"
        document = read_document(write_docx(tmp_path, body, header=header, footnotes=footnotes("Very")))
        assert [(s.label, plain(s.source)) for s in document.segments] == [
            ("¶1", "Care"), ("¶2", "Hot"), ("footnote 1", "Very"), ("¶3", "Cold"), ("header 1", "Draft"),
        ]  # fmt: skip
        assert [s.kind for s in document.segments[:2]] == [Kind.HEADING, Kind.TEXT]

    def test_hidden_text_and_comments_only_when_asked(self, tmp_path):
        body = p("Shown", '<w:r><w:commentReference w:id="0"/></w:r>') + p("Aside", style="Secret")
        remarks = f'<w:comments><w:comment w:id="0" w:author="A">{p("Why")}</w:comment></w:comments>'
        path = write_docx(tmp_path, body, comments=remarks)
        assert sources(path) == ["Shown"]
        assert sources(path, comments=True, hidden=True) == ["Shown", "Why", "Aside"]


class TestWriting:
    def test_formatting_moves_with_its_words(self, tmp_path):
        path = write_docx(tmp_path, p("the big ", r("red", BOLD), " valve"))
        output = translated(path, lambda s: ("la grande vanne ", s[1], "rouge", s[3]))
        assert find(output, "//w:r[w:rPr/w:b]/w:t/text()") == ["rouge"]
        assert texts(output) == ["la grande vanne rouge"]

    def test_tracked_changes_survive(self, tmp_path):
        deleted = '<w:del w:id="4" w:author="B"><w:r><w:delText>five</w:delText></w:r></w:del>'
        output = translated(write_docx(tmp_path, p("Wait ", deleted, inserted(r("ten")), " minutes")))
        assert find(output, "//w:del[@w:author='B']//w:delText/text()") == ["five"]
        assert find(output, "//w:ins[@w:author='A']//w:t/text()") == ["TEN"]

    def test_a_tracked_format_that_is_cut_in_two_gets_two_ids(self, tmp_path):
        changed = r("Open the lid", '<w:rPrChange w:id="5" w:author="A"><w:rPr/></w:rPrChange>')
        path = write_docx(tmp_path, p(changed, NOTE))
        assert len(set(find(translated(path, lambda s: ("a", s[1], "b")), "//w:rPrChange/@w:id"))) == 2

    def test_a_note_reference_never_enters_a_field(self, tmp_path):
        path = write_docx(tmp_path, p("See", NOTE, field("REF x", "Parts")))
        output = translated(path, lambda s: ("Voir ", s[2], "Pièces", s[1], s[4]))
        assert len(find(output, "//w:footnoteReference/preceding::w:fldChar")) == 3

    @pytest.mark.parametrize("seed", range(10))
    def test_fields_and_ranges_stay_in_order_whatever_the_word_order(self, tmp_path, seed):
        body = MIXED + p("A list ", opening("INDEX"), "starts here") + p("and ends ", mark("end"), "here")
        rng = random.Random(seed)
        output = translated(write_docx(tmp_path, body), lambda source: shuffled(source, rng))
        assert find(output, "//w:fldChar/@w:fldCharType") == ["begin", "separate", "end"] * 3
        assert len(find(output, "//w:bookmarkStart[following-sibling::w:bookmarkEnd]")) == 2

    def test_untouched_paragraphs_and_parts_stay_as_they_were(self, tmp_path):
        path = write_docx(tmp_path, p("One") + p("Tw", "<w:proofErr/>", "o"), main="other")
        read_document(path).write(output := tmp_path / "out.docx", {0: Translation(("Un",))}, "fr")
        before, after = members(path), members(output)
        assert [name for name in after if before[name] != after[name]] == ["word/other.xml"]
        assert find(output, "//w:t/text()", "other") == ["Un", "Tw", "o"]

    def test_a_file_that_python_docx_made_opens_in_it_again(self, tmp_path):
        made = docx.Document()
        made.add_heading("Care")
        made.add_paragraph("Always press ").add_run("Stop").bold = True
        made.save(path := tmp_path / "made.docx")
        again = docx.Document(translated(path, flags=("odd",)))
        assert [(run.text, run.bold) for run in again.paragraphs[1].runs if run.text] == [
            ("ALWAYS PRESS ", None), ("STOP", True),
        ]  # fmt: skip
        assert [comment.text for comment in again.comments] == ["odd", "odd"]

    def test_a_workbook_under_a_word_name_is_refused(self, tmp_path):
        parts = members(write_docx(tmp_path, "")) | {"word/document.xml": "<workbook/>"}
        with zipfile.ZipFile(path := tmp_path / "sheet.docx", "w") as archive:
            for name, data in parts.items():
                archive.writestr(name, data)
        with pytest.raises(FormatError, match=r"sheet\.docx: this is an Excel workbook"):
            read_document(path)
