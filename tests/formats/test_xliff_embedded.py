"""What software and web exports keep inside a source: plurals, HTML and printf placeholders."""

import pytest

from tests.formats.contract import AdapterContract
from tests.formats.xliff_files import all_of, read, shown, translate, unit, version1, version2
from threadline_formats.text.placeholders import protect
from threadline_formats.text.segment import Kind, Status, Translation, codes, content, plain

FILES = "{n, plural, one {# file} other {# files}}"
PAGE = '<h2>Care</h2>\n<p class="a>b">Rinse <a href="?a&amp;b">the lid</a> &amp; dry.</p>\n\nStore&nbsp;it.'


def target_of(path):
    return all_of(path, "string(//*[local-name()='target'])")


def page(folder, target=None):
    return version1(folder, unit(f"<![CDATA[{PAGE}]]>", target and f"<![CDATA[{target}]]>"))


class TestAngular(AdapterContract):
    def build(self, folder):
        count = '<x id="START_BOLD_TEXT"/><x id="INTERPOLATION" equiv-text="{{n}}"/><x id="CLOSE_BOLD_TEXT"/>'
        message = f"{{VAR_PLURAL, plural, =0 {{No file}} other {{Found {count} big files}} }}"
        return version1(folder, unit(message) + unit("{VAR_SELECT, select, a {Hot tea} other {Water}}"))


class TestWordPress(AdapterContract):
    def build(self, folder):
        return page(folder, PAGE)


class TestXcode(AdapterContract):
    def build(self, folder):
        body = unit("%@ sent %lld files", after="<note>An alert</note>") + unit("Open %2$@ in %1$@", "Open")
        return version1(folder, body + unit("Cancel", "Cancel"), "en.xliff", language="en")


def test_xcode_plural_keys_give_a_note_and_its_filler_note_is_dropped(tmp_path):
    body = unit("%lld files", after="<note>No comment provided by engineer.</note>")
    [only] = read(version1(tmp_path, body.replace('"u"', '"files|==|plural.few"')))
    assert only.notes == ('Plural form "few".',)


def test_the_plural_forms_of_the_target_language_are_added(tmp_path):
    path = version1(tmp_path, unit(FILES), language="pl")
    assert read(path)[1].notes == ('Plural form "few", for numbers such as 2, 3, 4, 22.',)
    expected = "{n, plural, one {# FILE} few {# FILES} many {# FILES} other {# FILES}}"
    assert target_of(translate(path, language="pl")) == expected


def test_a_form_that_exact_cases_cover_is_not_added(tmp_path):
    path = version1(tmp_path, unit("{n, plural, =1 {a file} other {files}}"), language="de")
    assert len(read(path)) == 2


def test_text_around_a_nested_choice_is_one_sentence(tmp_path):
    path = version1(tmp_path, unit(f"{{who, select, other {{Sent {FILES} to {{name}}}}}}"), language="de")
    assert [shown(s.source) for s in read(path)] == ["Sent <1/> to <2/>", "<1/> file", "<1/> files"]
    expected = "{who, select, other {SENT {n, plural, one {# FILE} other {# FILES}} TO {name}}}"
    assert target_of(translate(path, language="de")) == expected


def test_a_persons_plural_is_translated_even_without_every_form(tmp_path):
    path = version1(tmp_path, unit(FILES, "{n, plural, one {# plik} other {# pliki}}"), language="pl")
    assert {s.status for s in read(path)} == {Status.TRANSLATED}
    assert [plain(s.target) for s in read(path)] == ["# plik", "# pliki", "# pliki", "# pliki"]


def test_a_translation_cannot_break_a_message(tmp_path):
    path = version1(tmp_path, unit("{n, plural, other {the #}}"), language="ja")
    output = translate(path, make=lambda s: Translation(content(("} # l'", s.source[1]))))
    assert target_of(output) == "{n, plural, other {｝ ＃ l’#}}"


def test_added_forms_get_ids_of_their_own_in_version_2(tmp_path):
    source = '{n, plural, other {<ph id="0" disp="{{n}}"/> files}}'
    output = translate(
        version2(tmp_path, f'<unit id="u"><segment><source>{source}</source></segment></unit>')
    )
    ids = all_of(output, "//*[local-name()='target']//@id")
    assert len(ids) == len(set(ids)) == 3
    assert {shown(s.target) for s in read(output)} == {"<1/> FILES"}


def test_html_is_cut_into_blocks_and_written_back_as_it_was_spelled(tmp_path):
    path = page(tmp_path)
    assert [(shown(s.source), s.kind) for s in read(path)] == [
        ("Care", Kind.HEADING),
        ("Rinse <1>the lid</1> & dry.", Kind.TEXT),
        ("Store<1/>it.", Kind.TEXT),
    ]
    expected = '<h2>CARE</h2>\n<p class="a>b">RINSE <a href="?a&amp;b">THE LID</a> &amp; DRY.</p>\n\n'
    assert f"<![CDATA[{expected}STORE&nbsp;IT.]]>" in translate(path).read_text()


def test_cdata_gives_way_where_the_encoding_lacks_letters(tmp_path):
    path = version1(tmp_path, unit("<![CDATA[Lid]]>"))
    path.write_text('<?xml version="1.0" encoding="ISO-8859-1"?>' + path.read_text())
    assert target_of(translate(path, make=lambda segment: Translation(("Крышка",)))) == "Крышка"


def test_a_block_that_failed_is_flagged_and_stays_open(tmp_path):
    output = translate(page(tmp_path, PAGE), only=[0, 2])
    assert "Rinse" not in target_of(output)
    assert [s.status for s in read(output)] == [Status.DRAFT, Status.OPEN, Status.DRAFT]
    assert len(all_of(output, "//*[@from='Threadline check']")) == 1
    finished = translate(output, only=[1])
    assert target_of(finished) == target_of(translate(page(tmp_path)))
    assert not all_of(finished, "//*[@from or @origin]")


def test_a_translation_with_other_blocks_keeps_its_unit_whole(tmp_path):
    [whole] = read(page(tmp_path, "<p>Rincez et rangez.</p>"))
    assert (plain(whole.target), whole.status) == ("Rincez et rangez.", Status.TRANSLATED)


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("Press &lt;Enter> now", "Press <Enter> now"),
        ("Press &lt;b>here&lt;/b>", "Press <1>here</1>"),
        ('&lt;p>[box id="1"]Tea[/box] [sic]&lt;script>go(1)&lt;/script>&lt;/p>', "<1>Tea</1> [sic]"),
    ],
)
def test_only_real_markup_becomes_codes(tmp_path, source, expected):
    assert [shown(s.source) for s in read(version1(tmp_path, unit(source)))] == [expected]


@pytest.mark.parametrize(
    ("text", "placeholders"),
    [
        ("%lld%% done", ["%lld", "%%"]),
        ("Version %d.%d, %dx%d px, %s_%s", ["%d", "%d", "%d", "%d", "%s", "%s"]),
        ("%s个文件中的%d个文件, %1个文件", ["%s", "%d", "%1"]),
        ("%@を削除, %1$s에서 열기, %2$dKB", ["%@", "%1$s", "%2$d"]),
        ("%date%%time% %id% %Player.Name%", ["%date%", "%time%", "%id%", "%Player.Name%"]),
        ("100%ig, 5%-ige, 50%off或20%", []),
    ],
)
def test_placeholders_that_touch_words_or_each_other(text, placeholders):
    assert [code.text for code in codes(protect((text,)))] == placeholders
