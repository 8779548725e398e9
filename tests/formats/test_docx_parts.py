"""Text outside the body's paragraphs, languages, and notes."""

import pytest

from tests.formats.docx_builder import (
    BOLD,
    MIXED,
    NOTE,
    TAB,
    bookmark,
    comments,
    control,
    drawing,
    field,
    find,
    footnotes,
    link,
    members,
    p,
    r,
    sources,
    texts,
    translated,
    write_docx,
)
from threadline_formats.document import FLAG_AUTHOR, NOTE_AUTHOR, read_document
from threadline_formats.text.segment import Translation


def a(text):
    return f'<a:p><a:r><a:rPr lang="en-US"/><a:t>{text}</a:t></a:r><a:endParaRPr/></a:p>'


def entry(*parts):
    return p(link("".join(parts) + TAB + field("PAGEREF _Toc1", "2"), "_Toc1"), style="Inhoud")


def cleaned(path):
    document = read_document(path)
    count = document.remove_notes()
    document.write(output := path.with_stem("clean"), {}, None)
    return count, output


class TestGraphics:
    def test_a_text_box_is_translated_once_and_written_twice(self, tmp_path):
        box = f"<w:txbxContent>{p('Mind the ', r('gap', BOLD))}</w:txbxContent>"
        both = f"<mc:Choice><wp:anchor>{box}</wp:anchor></mc:Choice><mc:Fallback>{box}</mc:Fallback>"
        body = p("Before", f"<w:r><mc:AlternateContent>{both}</mc:AlternateContent></w:r>") + p("After")
        path = write_docx(tmp_path, body)
        assert sources(path) == ["Before", "Mind the <bold>gap</bold>", "After"]
        assert texts(translated(path)) == ["MIND THE GAP", "MIND THE GAP", "AFTER"]

    def test_smartart_data_and_its_cached_drawing(self, tmp_path):
        data = f'<dgm:dataModel>{a("Plan")}<dsp:dataModelExt relId="diagramDrawing"/></dgm:dataModel>'
        body = p(drawing('<dgm:relIds r:dm="diagramData"/>'))
        path = write_docx(tmp_path, body, diagramData=data, diagramDrawing=f"<dsp:d>{a('Plan')}</dsp:d>")
        assert sources(path) == ["Plan"]
        output = translated(path)
        assert texts(output, "diagramData") == texts(output, "diagramDrawing") == ["PLAN"]
        assert find(output, "//a:r[following-sibling::a:endParaRPr]/a:rPr/@lang", "diagramData") == ["fr-FR"]

    def test_chart_titles_and_labels_but_not_values(self, tmp_path):
        series = "<c:strCache><c:pt><c:v>North</c:v></c:pt></c:strCache>"
        series += "<c:numCache><c:pt><c:v>1e3</c:v></c:pt></c:numCache>"
        chart = f"<c:chartSpace><c:chart>{a('Sales')}{series * 2}</c:chart></c:chartSpace>"
        path = write_docx(tmp_path, p(drawing('<c:chart r:id="chart"/>')), chart=chart)
        assert sources(path) == ["Sales", "North"]
        assert find(translated(path), "//c:v/text()", "chart") == ["NORTH", "1e3"] * 2

    def test_alt_text_and_wordart_but_not_file_names(self, tmp_path):
        pictures = drawing('<wp:docPr descr="A pump"/>') + drawing('<wp:docPr descr="pump.png"/>')
        art = '<w:r><w:pict><v:shape><v:textpath string="Draft"/></v:shape></w:pict></w:r>'
        output = translated(write_docx(tmp_path, p(pictures, art)))
        assert find(output, "//@descr | //@string") == ["A PUMP", "pump.png", "DRAFT"]


class TestControls:
    BOUND = '<w:dataBinding w:prefixMappings="xmlns:n=\'urn:x\'" w:xpath="/n:data[1]/{}"/><w:text/>'
    STORE = '<data xmlns="urn:x" lang="Pump"><title>Pump</title></data>'

    @pytest.mark.parametrize(
        ("step", "stored"), [("n:title[1]", "string(/*/*)"), ("@lang", "string(/*/@lang)")]
    )
    def test_bound_data_follows_its_controls(self, tmp_path, step, stored):
        settings = self.BOUND.format(step)
        body = control(settings, p("Pump")) + p(control(settings, r("Pump")))
        path = write_docx(tmp_path, body, customXml=self.STORE)
        assert sources(path) == ["Pump"]
        output = translated(path)
        assert [*texts(output), find(output, stored, "customXml")] == ["PUMP"] * 3
        assert len(find(output, "//w:dataBinding")) == 2

    def test_a_control_whose_data_cannot_follow_is_unbound_with_a_warning(self, tmp_path):
        path = write_docx(tmp_path, control(self.BOUND.format("n:other"), p("Pump")), customXml=self.STORE)
        document = read_document(path)
        document.write(output := tmp_path / "out.docx", {0: Translation(("Pompe",))}, "fr")
        assert not find(output, "//w:dataBinding")
        assert "cut loose" in document.warnings[0]

    def test_a_list_still_offers_the_choice_that_it_shows(self, tmp_path):
        items = '<w:listItem w:displayText="Red" w:value="r"/><w:listItem w:displayText="Blue" w:value="b"/>'
        body = p("It is ", control(f"<w:dropDownList>{items}</w:dropDownList>", r("Red")))
        words = {"Red": "Rouge", "Blue": "Bleu"}
        output = translated(
            write_docx(tmp_path, body), lambda s: (*s[:2], "rouge", s[3]) if s[1:] else (words[s[0]],)
        )
        assert find(output, "//w:listItem/@*") == ["rouge", "r", "Bleu", "b"]


class TestContents:
    @pytest.mark.parametrize(
        ("parts", "sent", "written"),
        [
            ([r("The big pump")], [], "THE BIG PUMP2"),
            ([r("The big "), r("pump", BOLD)], [], "THE BIG PUMP2"),
            ([r("1. The big pump")], [], "1. THE BIG PUMP2"),
            ([r("Part one"), TAB, r("The big pump")], ["Part one"], "PART ONETHE BIG PUMP2"),
            ([r("An older title")], ["An older title"], "AN OLDER TITLE2"),
        ],
    )
    def test_an_entry_takes_its_headings_translation(self, tmp_path, parts, sent, written):
        heading = p(bookmark("_Toc1", r("The big ") + r("pump", BOLD)), style="Kop1")
        path = write_docx(tmp_path, entry(*parts) + heading)
        assert sources(path)[:-1] == sent
        assert "".join(find(translated(path), "//w:hyperlink//w:t/text()")) == written

    def test_an_entry_of_a_table_of_figures_takes_its_captions(self, tmp_path):
        caption = p(bookmark("_Toc1", r("Figure ") + field("SEQ Figure", "1") + r(" Lid")))
        output = translated(write_docx(tmp_path, entry(r("Figure 1 Lid")) + caption))
        assert find(output, "//w:hyperlink//w:t/text()") == ["FIGURE 1 LID", "2"]


class TestLanguage:
    @pytest.mark.parametrize(
        ("code", "key", "tag"),
        [
            ("de", "val", "de-DE"),
            ("pt-PT", "val", "pt-PT"),
            ("zh-Hant", "eastAsia", "zh-TW"),
            ("he", "bidi", "he-IL"),
        ],
    )
    def test_the_proofing_language_is_set(self, tmp_path, code, key, tag):
        assert find(translated(write_docx(tmp_path, p("Open")), language=code), f"//w:lang/@w:{key}") == [tag]

    def test_into_arabic_and_back(self, tmp_path):
        cell = p(r("Open", '<w:b/><w:sz w:val="40"/><w:u w:val="single"/>')) + p("12")
        path = write_docx(
            tmp_path, f"<w:tbl><w:tblPr><w:tblW/></w:tblPr><w:tr><w:tc>{cell}</w:tc></w:tr></w:tbl>"
        )
        arabic = translated(path, lambda _: ("افتح البرنامج Pump Pro الآن.",), "ar")
        assert find(arabic, "//w:r[not(w:rPr/w:rtl)]/w:t/text()") == ["Pump Pro", "12"]
        order = [e.tag.rpartition("}")[2] for e in find(arabic, "//w:tblPr/* | (//w:rPr)[1]/*")]
        assert order == ["bidiVisual", "tblW", "b", "bCs", "sz", "szCs", "u", "rtl", "lang"]
        assert len(find(arabic, "//w:bidi")) == 3
        assert find(arabic, "//w:szCs/@w:val", "styles") == ["32"]
        assert not find(translated(arabic, lambda _: ("Open",), "en"), "//w:bidi | //w:rtl | //w:bidiVisual")

    def test_a_right_to_left_style_is_overridden(self, tmp_path):
        output = translated(write_docx(tmp_path, p("افتح", style="Arabic")), lambda _: ("Open",), "en")
        assert find(output, "//w:pPr/w:bidi/@w:val") == ["0"]


class TestNotes:
    def test_path_notes_only_where_a_passage_opens_and_flags_always(self, tmp_path):
        path = write_docx(tmp_path, p("One"))
        both = translated(path, note="path", flags=("odd",))
        assert comments(both) == [(FLAG_AUTHOR, "odd"), (NOTE_AUTHOR, "path")]
        assert comments(translated(path, note="path", flags=("odd",), opens_passage=False)) == [
            (FLAG_AUTHOR, "odd")
        ]

    def test_flags_go_to_the_body_from_where_word_allows_no_comments(self, tmp_path):
        body = control("<w:text/>", p("Title")) + p("Hot", NOTE)
        path = write_docx(tmp_path, body, footnotes=footnotes("Very"), header=f"<w:hdr>{p('Draft')}</w:hdr>")
        output = translated(path, flags=("odd",))
        assert [text for _, text in comments(output)] == [
            "¶1: odd",
            "odd",
            "footnote 1: odd",
            "header 1: odd",
        ]
        assert len(find(output, "/*/w:body/w:p//w:commentReference")) == 4

    def test_no_comment_has_the_id_of_a_footnote(self, tmp_path):
        path = write_docx(tmp_path, p("Hot", NOTE), footnotes=footnotes("Very"))
        ids = find(translated(path, flags=("odd",) * 5), "//w:comment/@w:id", "comments")
        assert len({*ids, "7"}) == 11

    def test_no_comment_goes_in_the_first_paragraph_of_a_control(self, tmp_path):
        output = translated(write_docx(tmp_path, control("", p("One") + p("Two"))), flags=("odd",))
        assert find(output, "//w:p[.//w:commentReference]//w:t/text()") == ["TWO"]

    def test_a_flag_with_nowhere_to_go_is_a_warning(self, tmp_path):
        document = read_document(write_docx(tmp_path, control("<w:text/>", p("Title"))))
        document.write(tmp_path / "out.docx", {0: Translation(("Titre",), flags=("odd",))}, "fr")
        assert document.warnings == ["¶1: odd"]

    def test_writing_again_replaces_our_notes(self, tmp_path):
        output = translated(translated(write_docx(tmp_path, p("One")), note="old"), note="new")
        assert comments(output) == [(NOTE_AUTHOR, "new")]
        assert len(find(output, "//w:commentRangeStart")) == 1

    def test_cleaning_takes_away_the_part_that_we_made(self, tmp_path):
        path = write_docx(tmp_path, MIXED)
        count, output = cleaned(translated(path, note="path"))
        assert count == 5
        assert members(output).keys() == members(path).keys()
        assert not any(b"comment" in data for data in members(output).values())

    def test_cleaning_keeps_a_reply_to_one_of_ours(self, tmp_path):
        remarks = "".join(
            f'<w:comment w:id="{n}" w:author="{author}"><w:p w14:paraId="A{n}">{r("Why")}</w:p></w:comment>'
            for n, author in enumerate((NOTE_AUTHOR, "B"))
        )
        threads = '<w15:commentEx w15:paraId="A0"/><w15:commentEx w15:paraId="A1" w15:paraIdParent="A0"/>'
        path = write_docx(
            tmp_path,
            p("One", *(f'<w:r><w:commentReference w:id="{n}"/></w:r>' for n in (0, 1))),
            comments=f"<w:comments>{remarks}</w:comments>",
            commentsExtended=f"<w15:commentsEx>{threads}</w15:commentsEx>",
        )
        count, output = cleaned(path)
        assert (count, comments(output)) == (1, [("B", "Why")])
        assert find(output, "//w:commentReference/@w:id") == ["1"]
        assert find(output, "//w15:commentEx/@*", "commentsExtended") == ["A1"]
