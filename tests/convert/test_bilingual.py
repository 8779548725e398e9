import sqlite3
from contextlib import closing

import pytest
from translate.storage import pypo

from tests.convert.files import edit, fill, pairs, statuses, write_docx, write_srt, write_xliff
from threadline.conversion import convert_file
from threadline_formats.document import read_document
from threadline_formats.text.segment import is_legal, plain
from threadline_formats.tmx.memories import read_units

BOLD = '<bpt id="1">&lt;b&gt;</bpt>%s<ept id="1">&lt;/b&gt;</ept>'
MARK = '<mrk mtype="seg" mid="{}">{}</mrk>'.format
UNITS = f"""
<group id="menu" resname="Menu"><trans-unit id="open" maxwidth="20" size-unit="char">
  <source>Open {BOLD} <x id="ICON" equiv-text="{{{{icon}}}}"/></source>
  <target state="final">{BOLD} öffnen <x id="ICON"/></target>
  <note from="developer">A verb</note></trans-unit></group>
<trans-unit id="a b"><source>Save it</source>
  <target state="needs-review-translation" state-qualifier="mt-suggestion">Rette es</target></trans-unit>
<trans-unit id="3"><source>Close it</source></trans-unit>
<trans-unit id="4" translate="no"><source>Brand name</source></trans-unit>
<trans-unit id="5"><source><g id="1">Go on. Stop now.</g></source>
  <seg-source><g id="1">{MARK(1, "Go on.")} {MARK(2, "Stop now.")}</g></seg-source>
  <target state="translated"><g id="1">{MARK(1, "Weiter.")} {MARK(2, "")}</g></target>
</trans-unit>"""
PO = r"""msgid ""
msgstr ""
"Language: pl\n"
"Content-Type: text/plain; charset=UTF-8\n"
"Plural-Forms: nplurals=3; plural=n==1 ? 0 : n<5 ? 1 : 2;\n"

#. A button
#: app.c:3
msgctxt "verb"
msgid "Open"
msgstr "Otwórz"

#, c-format
msgid "%d file"
msgid_plural "%d files"
msgstr[0] ""
msgstr[1] ""
msgstr[2] ""

#~ msgid "Old"
#~ msgstr "Stary"
"""


@pytest.fixture
def xliff(tmp_path):
    return write_xliff(tmp_path / "app.xlf", UNITS)


def converted(source, name, **options):
    return convert_file(source, source.with_name(name), **options).output


def memory(path):
    return {plain(unit.source): unit.is_reviewed for unit in read_units(path, "en", "de")}


def test_versions_convert_both_ways(xliff):
    def view(path):
        return [(s.source, s.target, s.status, s.notes, s.max_length) for s in read_document(path).segments]

    second = converted(xliff, "second.xlf")
    first = converted(second, "first.xlf")
    assert 'version="2.1"' in second.read_text() and 'version="1.2"' in first.read_text()
    assert view(xliff) == view(second) == view(first)
    for kept in ('id="open"', 'resname="Menu"', '<x id="ICON"', "&lt;/b&gt;</ept>", 'from="developer"'):
        assert kept in first.read_text()


def test_what_a_version_change_leaves_behind_is_named(xliff):
    edit(xliff, "Close it</source>", r"\g<0><alt-trans><target>Zu</target></alt-trans>")
    assert "alternative translations" in convert_file(xliff, xliff.with_stem("b")).warnings[0]


def test_drafts_stay_out_of_a_memory(xliff, cli):
    result = cli("convert", xliff, tmx := xliff.with_suffix(".tmx"))
    assert memory(tmx) == {"Open %s {{icon}}": True, "Go on.": True} and "--drafts" in result.stderr
    assert all(is_legal(unit.source, unit.target) for unit in read_units(tmx, "en", "de"))


def test_a_draft_never_comes_back_as_reviewed(xliff):
    first = converted(xliff, "first.tmx", drafts=True)
    again = converted(converted(first, "back.xlf"), "again.tmx", drafts=True)
    assert memory(first) == memory(again) and memory(again)["Save it"] is False


def test_a_memory_of_nothing_but_drafts_is_refused(tmp_path, translate, cli):
    manual = write_docx(tmp_path / "a.docx", "Press the button.")
    translate(manual, "-o", tmp_path / "a.xlf", "--from", "en", "--to", "de")
    result = cli("convert", tmp_path / "a.xlf", tmp_path / "a.tmx")
    assert result.exit_code == 2 and "--drafts" in result.stderr and not (tmp_path / "a.tmx").exists()


def test_a_memory_in_several_languages_needs_a_target(tmp_path, cli):
    def unit(**texts):
        return "".join(f'<tuv xml:lang="{code}"><seg>{text}</seg></tuv>' for code, text in texts.items())

    body = f"<tu>{unit(en='Yes', de='Ja', fr='Oui')}</tu><tu>{unit(en='No', de='Nein')}</tu>"
    (tmx := tmp_path / "m.tmx").write_text(
        f'<tmx version="1.4"><header srclang="en"/><body>{body}</body></tmx>'
    )
    assert "--to" in cli("convert", tmx, tmp_path / "m.xlf").stderr
    xliff = converted(tmx, "m.xlf", target_language="fr")
    assert pairs(xliff) == [("Yes", "Oui"), ("No", "")] and statuses(xliff) == ["translated", "open"]


def test_a_trados_memory_becomes_tmx(tmp_path):
    segment = "<Segment><Elements><Text><Value>{}</Value></Text></Elements></Segment>".format
    with closing(sqlite3.connect(tmp_path / "m.sdltm")) as database, database:
        database.executescript(
            "CREATE TABLE translation_memories (id, source_language, target_language);"
            "INSERT INTO translation_memories VALUES (1, 'en-US', 'de-DE');"
            "CREATE TABLE translation_units"
            " (id, translation_memory_id, source_segment, target_segment, change_date, change_user)"
        )
        rows = [(1, segment("Yes"), segment("Ja"), "user"), (2, segment("No"), segment("Nein"), "MT!")]
        database.executemany(
            "INSERT INTO translation_units VALUES (?, 1, ?, ?, '2020-01-02 03:04:05', ?)", rows
        )
    assert memory(converted(tmp_path / "m.sdltm", "m.tmx")) == {"Yes": True, "No": False}


def test_po_keeps_contexts_plurals_and_comments(tmp_path, translate, cli):
    (tmp_path / "pl.po").write_text(PO, encoding="utf-8")
    xliff = converted(tmp_path / "pl.po", "pl.xlf")
    assert statuses(xliff) == ["translated", "open", "open", "open"]
    assert "3 segments: 2, 3, 4" in cli("convert", xliff, tmp_path / "same.po").stderr
    assert (tmp_path / "same.po").read_text(encoding="utf-8") == PO
    translate(xliff, "-o", tmp_path / "done.xlf")
    _, verb, files, old = pypo.pofile.parsefile(str(converted(tmp_path / "done.xlf", "done.po"))).units
    assert (verb.getcontext(), verb.target, verb.isfuzzy(), old.isobsolete()) == (
        "verb",
        "Otwórz",
        False,
        True,
    )
    assert files.isfuzzy() and files.target.strings == ["%d fileʉ", "%d filesʉ", "%d filesʉ"]


def test_a_template_gets_the_plural_forms_of_its_language(tmp_path, translate):
    (tmp_path / "app.pot").write_text(
        'msgid "One file"\nmsgid_plural "Many files"\nmsgstr[0] ""\nmsgstr[1] ""\n'
    )
    translate(converted(tmp_path / "app.pot", "app.xlf", target_language="ru"), "-o", tmp_path / "ru.xlf")
    text = converted(tmp_path / "ru.xlf", "ru.po").read_text(encoding="utf-8")
    assert "nplurals=3" in text and "Language: ru" in text and 'msgstr[2] "Manyʉ filesʉ"' in text


def test_any_xliff_becomes_a_new_po(xliff):
    units = pypo.pofile.parsefile(str(converted(xliff, "app.po"))).units[1:]
    assert [(unit.getcontext(), unit.isfuzzy()) for unit in units[:3]] == [
        ("open", False),
        ("a b", True),
        ("3", False),
    ]
    assert (units[0].source, units[0].target) == ("Open <b>%s</b> {{icon}}", "<b>%s</b> öffnen {{icon}}")


def test_subtitles_convert_and_say_what_is_lost(tmp_path, cli):
    result = cli("convert", write_srt(tmp_path / "a.srt", ["Come <i>here</i>."]), tmp_path / "a.sbv")
    assert result.exit_code == 0 and "Warning" in result.stderr and "here" in (tmp_path / "a.sbv").read_text()


def test_an_impossible_pair_lists_what_the_input_can_become(xliff, cli):
    result = cli("convert", xliff, xliff.with_suffix(".pdf"))
    assert result.exit_code == 2 and all(suffix in result.stderr for suffix in (".tmx", ".po", ".docx"))


def test_a_contradicting_language_is_refused(xliff, cli):
    assert "not fr" in cli("convert", xliff, xliff.with_suffix(".tmx"), "--to", "fr").stderr


def test_a_missing_source_language_is_guessed_aloud(tmp_path, cli):
    source = write_docx(tmp_path / "a.docx", "Schließen Sie die Tür, bevor Sie die Maschine einschalten.")
    assert "German" in cli("convert", source, tmp_path / "a.xlf").stderr
    assert read_document(tmp_path / "a.xlf").source_language == "de"


@pytest.mark.parametrize(("charset", "word"), [("ISO-8859-1", "Été"), ("KOI8-R", "Лето")])
@pytest.mark.parametrize("has_name", [False, True])
def test_a_po_is_read_in_the_charset_that_it_declares(tmp_path, charset, word, has_name):
    name = f'"Last-Translator: {word}\\n"\n' * has_name
    header = f'msgid ""\nmsgstr ""\n{name}"Content-Type: text/plain; charset={charset}\\n"\n'
    text = f'{header}\nmsgid "Summer"\nmsgstr "{word}"\n'
    (tmp_path / "app.po").write_text(text, encoding=charset)
    assert pairs(xliff := converted(tmp_path / "app.po", "app.xlf")) == [("Summer", word)]
    assert converted(xliff, "out.po").read_text(encoding="utf-8") == text.replace(charset, "UTF-8")


def test_further_plural_forms_do_not_swap_equal_messages(tmp_path):
    (tmp_path / "app.pot").write_text(
        'msgid "file"\nmsgid_plural "files"\nmsgstr[0] ""\nmsgstr[1] ""\n'
        + "".join(f'\nmsgctxt "{context}"\nmsgid "Open"\nmsgstr ""\n' for context in ("verb", "state"))
    )
    fill(xliff := converted(tmp_path / "app.pot", "app.xlf"), "plik", "pliki", "Otwórz", "Otwarty")
    units = pypo.pofile.parsefile(str(converted(xliff, "pl.po", target_language="pl"))).units
    assert [unit.target for unit in units[-2:]] == ["Otwórz", "Otwarty"]


def test_a_translation_that_is_a_space_stays(tmp_path):
    (tmp_path / "fr.po").write_text('msgid ","\nmsgstr " "\n')
    assert 'msgid ","\nmsgstr " "' in converted(converted(tmp_path / "fr.po", "fr.xlf"), "out.po").read_text()
