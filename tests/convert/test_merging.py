import random
import zipfile

import docx
import pytest
from lxml import etree

from benchmarks.simulator import marked, unmark
from tests.convert.files import edit, fill, pairs, paragraphs, statuses, write_docx, write_srt
from threadline_formats.text.repair import mend
from threadline_formats.text.segment import Code, Role, content, is_legal, prose

GERMAN = ('Drücken Sie <g id="1">Start</g>.', "Warten Sie.", "Fertig.")
MERGED = ["Drücken Sie *Start*. Warten Sie.", "Fertig."]


@pytest.fixture
def manual(tmp_path):
    return write_docx(tmp_path / "manual.docx", "Press *Start*. Wait a moment.", "All done.")


@pytest.fixture
def extract(cli):
    def run(path, *options, to="de"):
        output = path.with_suffix(".xlf")
        assert cli("convert", path, output, "--from", "en", "--to", to, *options).exit_code == 0
        return output

    return run


@pytest.fixture
def merge(cli, tmp_path):
    def run(xliff, *options):
        result = cli("convert", xliff, tmp_path / "out.docx", *options)
        return result, paragraphs(tmp_path / "out.docx") if result.exit_code < 2 else None

    return run


def test_a_document_becomes_sentences_with_real_codes(manual, extract):
    xliff = extract(manual)
    assert [source for source, _ in pairs(xliff)] == ["Press Start.", "Wait a moment.", "All done."]
    assert 'Press <g id="1" ctype="bold">Start</g>.' in xliff.read_text()


def test_hidden_text_comments_and_folders_stay_at_home(tmp_path, extract):
    document = docx.Document()
    paragraph = document.add_paragraph("Our price ")
    paragraph.add_run("secret margin").font.hidden = True
    document.add_comment(paragraph.add_run(" is fair."), "secret doubt")
    document.save(tmp_path / "offer.docx")
    text = extract(tmp_path / "offer.docx").read_text()
    assert "Our price" in text and "secret" not in text and str(tmp_path) not in text


@pytest.mark.parametrize("version", ["1.2", "2.1"])
def test_a_draft_has_notes_and_its_merged_document_has_none(manual, translate, merge, version):
    draft = manual.with_suffix(".xlf")
    assert translate(manual, "-o", draft, "--to", "de", "--xliff-version", version).exit_code == 0
    assert statuses(draft) == ["draft"] * 3 and '"Threadline"' in draft.read_text()
    result, texts = merge(draft)
    assert result.exit_code == 0 and "drafts: 3 segments" in result.stderr
    assert texts == [*map(marked, paragraphs(manual))]
    assert not any("comments" in name for name in zipfile.ZipFile(manual.with_name("out.docx")).namelist())


def test_a_tmx_draft_is_marked_and_has_notes(manual, translate):
    draft = manual.with_suffix(".tmx")
    assert translate(manual, "-o", draft, "--from", "en", "--to", "de").exit_code == 0
    assert statuses(draft) == ["draft"] * 3 and "<note>Threadline: " in draft.read_text()
    assert all(target == marked(source) for source, target in pairs(draft))


def test_text_that_looks_like_html_or_a_plural_survives_a_draft(tmp_path, translate, merge):
    texts = ["Write <p>one thing</p><p>or two</p> here.", "<h1>A title</h1>", "Use %s as\tit is."]
    path = write_docx(tmp_path / "code.docx", *texts)
    assert translate(path, "-o", tmp_path / "code.xlf", "--from", "en", "--to", "de").exit_code == 0
    result, merged = merge(tmp_path / "code.xlf")
    assert result.exit_code == 0 and merged != texts and [*map(unmark, merged)] == texts


def test_a_draft_that_cannot_be_made_costs_nothing(manual, translate, endpoint):
    result = translate(manual, "-o", manual.with_suffix(".srt"), "--to", "de")
    assert result.exit_code == 2 and ".xlf" in result.stderr and not endpoint.requests


def test_subtitles_go_there_and_back(tmp_path, extract, cli):
    xliff = extract(write_srt(tmp_path / "film.srt", ["- Who is it?\n- It is <i>me</i>."]))
    fill(xliff, '- Wer da?<x id="1"/>- <g id="2">Ich</g>.')
    assert cli("convert", xliff, tmp_path / "de.srt").exit_code == 0
    assert "00:00:03,000\n- Wer da?\n- <i>Ich</i>.\n" in (tmp_path / "de.srt").read_text()


def with_prefixes(path):
    edit(path, r"<(/?)(?=[a-z])", r"<\1x:")
    edit(path, "xmlns=", "xmlns:x=")


def reindented(path):
    edit(path, ' xml:space="preserve"', "")
    edit(path, r"(<(?:source|target|g)\b[^>]*>|</g>)", r"\1\n      ")
    edit(path, r"(</(?:source|target)>)", r"\n    \1")
    edit(path, r"<g([^>]*)>\s+", r"\n      <g\1>")


def segmented(path):
    mark = r'<mrk mtype="seg" mid="7">\1</mrk>'
    edit(path, "<source>(.*?)</source>", rf"\g<0><seg-source>{mark}</seg-source>")
    edit(path, "<target>(.*?)</target>", f"<target>{mark}</target>")


def with_native_codes(path):
    edit(
        path,
        '<g id="1"[^>]*>(.*?)</g>',
        r'<bpt id="8" rid="r">&lt;g&gt;</bpt>\1<ept id="9" rid="r">&lt;/g&gt;</ept>',
    )


def with_native_codes_in_targets(path):
    edit(path, '<g id="1">(.*?)</g>', r'<bpt id="1">{}</bpt>\1<ept id="1">{}</ept>')


def stripped(path):
    edit(path, r'<header>.*</header>|</?group[^>]*>| ctype="\w+"| xml:space="\w+"', "")


def renumbered(path):
    edit(path, r'trans-unit id="(\d)"', lambda found: f'trans-unit id="{int(found[1]) - 1}"')


def with_a_comment_mark(path):
    edit(path, "Warten", '<mrk mtype="x-comment" mid="c1">Warten</mrk>')


def with_a_corrected_source(path):
    edit(path, "Wait a moment", "Wait one moment")


@pytest.mark.parametrize(
    "resave",
    [
        with_prefixes,
        reindented,
        segmented,
        with_native_codes,
        with_native_codes_in_targets,
        stripped,
        renumbered,
        with_a_comment_mark,
        with_a_corrected_source,
    ],
)
def test_merging_works_after_a_tool_saved_the_file(manual, extract, merge, resave):
    fill(xliff := extract(manual), *GERMAN)
    resave(xliff)
    result, texts = merge(xliff)
    assert (result.exit_code, texts) == (0, MERGED)


def test_renumbering_does_not_swap_the_translations_of_equal_sentences(tmp_path, extract, merge):
    fill(xliff := extract(write_docx(tmp_path / "a.docx", *["Open"] * 3)), "Öffnen", "Offen", "Frei")
    renumbered(xliff)
    assert merge(xliff)[1] == ["Öffnen", "Offen", "Frei"]


def test_a_source_corrected_to_read_like_a_later_one_keeps_its_place(tmp_path, extract, merge):
    fill(xliff := extract(write_docx(tmp_path / "a.docx", "Opem file", "End", "Open file")), "A", "B", "C")
    edit(xliff, "Opem", "Open")
    assert merge(xliff)[1] == ["A", "B", "C"]


@pytest.mark.parametrize(("lead", "merged"), [("Hinweis. ", "*Hinweis. *"), ("Hinweis.", "*Hinweis.* ")])
def test_one_space_follows_a_bold_lead_in(tmp_path, extract, merge, lead, merged):
    xliff = extract(write_docx(tmp_path / "a.docx", "*Note. *Wait here."))
    fill(xliff, f'<g id="1">{lead}</g>', "Warten.")
    assert merge(xliff)[1] == [f"{merged}Warten."]


def test_a_line_end_in_japanese_is_a_space_only_between_latin_words(tmp_path, extract, merge):
    fill(xliff := extract(write_docx(tmp_path / "a.docx", "Open it"), to="ja"), "Microsoft\nWordを\n開く")
    assert merge(xliff)[1] == ["Microsoft Wordを開く"]


def test_merging_works_from_the_other_version(manual, extract, merge, cli):
    fill(xliff := extract(manual), *GERMAN)
    cli("convert", xliff, other := xliff.with_stem("other"))
    assert etree.parse(other).getroot().get("version") == "2.1" and merge(other)[1] == MERGED


@pytest.mark.parametrize(
    ("target", "merged", "said"),
    [
        ("Drücken Sie Start.", "Drücken Sie Start.", "missing tags"),
        ('Drücken <x id="5"/>Sie <g id="1">Start</g>.', "Drücken Sie *Start*.", "source lacks"),
        ('<g id="1">Drücken</g> Sie <g id="1">Start</g>.', "*Drücken* Sie Start.", "source lacks"),
        ('Drücken Sie <g id="7">Start</g>.', "Drücken Sie *Start*.", "other numbers"),
        ('Drücken Sie <bx id="1"/>Start.', "Drücken Sie Start.", "missing tags"),
    ],
)
def test_damaged_tags_are_mended_and_named(manual, extract, merge, target, merged, said):
    fill(xliff := extract(manual), target, *GERMAN[1:])
    result, texts = merge(xliff)
    assert result.exit_code == 1 and "Segment 1 (¶1)" in result.stderr and said in result.stderr
    assert texts[0] == f"{merged} Warten Sie."


def test_any_jumble_of_codes_is_made_legal_with_all_its_text():
    opens, closes = ([Code(n, role) for n in (1, 2)] for role in (Role.OPEN, Role.CLOSE))
    fixed = [Code(n, fixed=True) for n in (3, 4)]
    source = (opens[0], "a", opens[1], fixed[0], closes[1], closes[0], "b", fixed[1], Code(5))
    chance = random.Random(1)
    for _ in range(2000):
        target = content(chance.choices([*source, "c", Code(9), Code(8, Role.OPEN)], k=chance.randint(1, 12)))
        mended, faults = mend(source, target)
        assert is_legal(source, mended) and prose(mended) == prose(target)
        assert bool(faults) != is_legal(source, target)


def test_a_break_that_was_typed_stands_for_its_tag(tmp_path, extract, merge):
    fill(xliff := extract(write_docx(tmp_path / "a.docx", "Main Street\nin town")), "Hauptstraße\nim Ort")
    result, texts = merge(xliff)
    assert (result.exit_code, texts) == (0, ["Hauptstraße\nim Ort"])


@pytest.mark.parametrize("options", [(), ("--copy-source",)])
def test_untranslated_segments_are_named(manual, extract, merge, options):
    xliff = extract(manual, *options)
    edit(xliff, r"(Wait a moment.</source>)(\s*<target.*?</target>)?", r"\1<target>Warten Sie.</target>")
    result, texts = merge(xliff)
    assert result.exit_code == 1 and "2 segments: 1 (¶1), 3 (¶2)" in result.stderr
    assert texts == ["Press *Start*. Warten Sie.", "All done."]


def test_a_translation_without_a_place_is_quoted(manual, extract, merge):
    fill(xliff := extract(manual), *GERMAN)
    edit(xliff, "All done.", "Something else entirely.")
    result, texts = merge(xliff)
    assert result.exit_code == 1 and "left out: Fertig." in result.stderr and texts[1] == "All done."


@pytest.mark.parametrize(("language", "joined"), [("zh", "甲。乙。"), ("th", "甲。 乙。")])
def test_sentences_join_as_the_target_language_does(tmp_path, extract, merge, language, joined):
    fill(xliff := extract(write_docx(tmp_path / "a.docx", "Go on. Stop now."), to=language), "甲。", "乙。")
    assert merge(xliff)[1] == [joined]


def test_sentences_from_chinese_get_a_space(tmp_path, cli, merge):
    source, xliff = write_docx(tmp_path / "a.docx", "继续。停止。"), tmp_path / "a.xlf"
    cli("convert", source, xliff, "--from", "zh", "--to", "en")
    fill(xliff, "Go on.", "Stop.")
    assert merge(xliff)[1] == ["Go on. Stop."]


@pytest.mark.parametrize("resave", [with_prefixes, stripped])
def test_a_changed_original_is_refused(manual, extract, merge, resave):
    fill(xliff := extract(manual), *GERMAN)
    resave(xliff)
    write_docx(manual, "Press *Stop*. Wait a moment.", "All done.")
    result, _ = merge(xliff)
    assert result.exit_code == 2 and "--original" in result.stderr
    assert not manual.with_name("out.docx").exists()


def test_the_original_is_found_beside_the_xliff_or_by_option(manual, extract, merge, tmp_path):
    fill(xliff := extract(manual), *GERMAN)
    (tmp_path / "mail").mkdir()
    xliff = xliff.rename(tmp_path / "mail" / xliff.name)
    edit(xliff, 'original="', 'original="../')
    assert "--original" in merge(xliff)[0].stderr
    assert merge(xliff, "--original", manual)[1] == MERGED


def test_reading_options_are_remembered(tmp_path, extract, cli):
    document = docx.Document()
    document.add_comment(document.add_paragraph().add_run("Plain words."), "A remark.")
    document.save(tmp_path / "a.docx")
    fill(xliff := extract(tmp_path / "a.docx", "--comments"), "Worte.", "Eine Bemerkung.")
    assert cli("convert", xliff, tmp_path / "b.docx").exit_code == 0
    assert [each.text for each in docx.Document(tmp_path / "b.docx").comments] == ["Eine Bemerkung."]


def test_the_original_is_never_overwritten(manual, extract, cli):
    fill(xliff := extract(manual), *GERMAN)
    before = manual.read_bytes()
    for options in ((), ("--review",)):
        assert cli("convert", xliff, manual, "--force", *options).exit_code == 2
    assert manual.read_bytes() == before


def test_only_our_untouched_result_is_overwritten(manual, extract, cli):
    extract(manual)
    fill(xliff := extract(manual), *GERMAN)
    assert "--force" in cli("convert", manual, xliff).stderr and "Fertig" in xliff.read_text()
    assert cli("convert", manual, xliff, "--force").exit_code == 0


def test_corrections_reach_the_next_version(tmp_path, translate, merge, endpoint):
    kept, old = "Press *Start* to begin the test.", "The pump needs ten minutes to reach its working heat."
    first = write_docx(tmp_path / "v1.docx", f"{kept} {old}", "This line goes away.")
    translate(first, "-o", reviewed := tmp_path / "v1.xlf", "--from", "en", "--to", "de")
    edit(reviewed, marked("Press"), "Drücken Sie")
    edit(reviewed, marked("pump"), "Umwälzpumpe")
    second = write_docx(tmp_path / "v2.docx", "A new opening.", f"{kept} {old.replace('ten', 'twenty')}")
    endpoint.requests.clear()
    options = ("--from", "en", "--to", "de", "--previous", reviewed)
    result = translate(second, "-o", tmp_path / "v2.xlf", *options)
    assert all(text in result.output for text in ("A new opening.", "twenty", "This line goes away."))
    assert any("Umwälzpumpe" in request.prompt for request in endpoint.requests)
    assert not any("begin" in request.asked for request in endpoint.requests if not request.is_for_terms)
    merged = merge(tmp_path / "v2.xlf")[1]
    assert merged[1].startswith(f"Drücken Sie *{marked('Start')}*")
    translate(second, "-o", tmp_path / "direct.docx", *options)
    assert paragraphs(tmp_path / "direct.docx") == merged
