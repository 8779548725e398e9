"""TMX as a document."""

import re

import pytest

from tests.formats.contract import OPTIONS, AdapterContract, shouted
from threadline_formats.document import ReadOptions, read_document
from threadline_formats.errors import FormatError
from threadline_formats.text.segment import Origin, Status, Translation, plain
from threadline_formats.tmx.memories import read_units

FILE = """<?xml version='1.0' encoding='UTF-8'?>
<!DOCTYPE tmx SYSTEM "tmx14.dtd">
<tmx version='1.4'>
  <header srclang="en" />
  <body>
    <!-- kept -->
    <tu tuid="lid">
      <note>A button</note>
      <tuv xml:lang="en">
        <seg>Open <bpt i="1" type="bold">&lt;b&gt;</bpt>the lid<ept i="1">&lt;/b&gt;</ept> of %s</seg>
      </tuv>
    </tu>
    <tu><tuv xml:lang='en'><seg>Done &#38; dusted</seg></tuv><tuv xml:lang='fr'><seg>Fini</seg></tuv></tu>
    <tu><tuv xml:lang="en"><seg><it pos="end"/>Press <hi>the <ph x="1">[key]</ph> key</hi></seg></tuv>
      <tuv xml:lang="fr"><note>Short</note><seg/></tuv></tu>
    <tu><tuv xml:lang="de"><seg>Allein</seg></tuv></tu>
    <tu><tuv xml:lang="en"><seg>a <bpt i="1"/>b <hi>c <bpt i="2"/>d<ept i="1"/> e</hi> f<ept i="2"/></seg>
</tuv></tu>
  </body>
</tmx>
"""


def saved(folder, text=FILE, encoding="utf-8"):
    path = folder / "memory.tmx"
    path.write_bytes(text.encode(encoding))
    return path


def translated(path, language="fr", **details):
    document, output = read_document(path, ReadOptions("en", language)), path.with_name("out.tmx")
    due = [(n, s) for n, s in enumerate(document.segments) if s.status is not Status.TRANSLATED]
    document.write(output, {n: Translation(shouted(s.source), **details) for n, s in due}, language)
    return output


class TestTmx(AdapterContract):
    def build(self, folder):
        return saved(folder)


class TestTmxInANamespace(AdapterContract):
    def build(self, folder):
        prefixed = re.sub(r"<(/?)(?=[a-z])", r"<\1t:", FILE)
        return saved(folder, prefixed.replace("<t:tmx ", '<t:tmx xmlns:t="http://www.lisa.org/tmx14" '))


def test_units_are_segments(tmp_path):
    document = read_document(saved(tmp_path), OPTIONS)
    assert [(s.label, s.status, s.notes) for s in document.segments] == [
        ("lid", Status.OPEN, ("A button",)),
        ("2", Status.TRANSLATED, ()),
        ("3", Status.OPEN, ("Short",)),
        ("5", Status.OPEN, ()),
    ]
    assert "1 of 5 units" in document.warnings[0]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-be"])
def test_all_that_is_not_translated_keeps_its_bytes(tmp_path, encoding):
    text = FILE.replace("\n", "\r\n")
    path = saved(tmp_path, text, encoding)
    read_document(path, OPTIONS).write(tmp_path / "same.tmx", {}, "fr")
    assert (tmp_path / "same.tmx").read_bytes() == path.read_bytes()
    written = translated(path).read_bytes().decode(encoding)
    assert written.startswith(text[: text.index('<tu tuid="lid">')])
    assert text.splitlines()[12] in written
    assert written.count("\n") == written.count("\r\n")


def test_a_legacy_encoding_holds_any_translation(tmp_path):
    path = saved(tmp_path, FILE.replace("UTF-8", "ISO-8859-1"), "latin-1")
    read_document(path, OPTIONS).write(tmp_path / "out.tmx", {1: Translation(("完 é",))}, "fr")
    assert read_document(tmp_path / "out.tmx", OPTIONS).segments[1].target == ("完 é",)


def test_a_new_variant_is_laid_out_like_the_source_and_an_empty_one_is_filled(tmp_path):
    written = translated(saved(tmp_path), note="path").read_text()
    assert re.search(
        r'</tuv>\n {6}<tuv xml:lang="fr"[^>]*>\n {8}<note>Threadline: path</note>\n {8}<seg>OPEN', written
    )
    assert written.count("<tuv") == FILE.count("<tuv") + 2


@pytest.mark.parametrize("origin", list(Origin))
def test_only_machine_drafts_return_from_the_memory_unreviewed(tmp_path, origin):
    output, is_human = translated(saved(tmp_path), origin=origin), origin in (Origin.PERSON, Origin.MEMORY)
    for pair in (("en", "fr"), ("fr", "en")):
        assert [unit.is_reviewed for unit in read_units(output, *pair)] == [
            is_human,
            True,
            is_human,
            is_human,
        ]


def test_a_second_run_replaces_our_notes(tmp_path):
    first = translated(saved(tmp_path), note="first").rename(tmp_path / "first.tmx")
    written = translated(first, note="second").read_text()
    assert ("first" in written, written.count("second"), written.count("Short")) == (False, 3, 1)


def test_another_regions_variant_is_left_alone(tmp_path):
    output = translated(saved(tmp_path, FILE.replace("'fr'", "'fr-CA'")), "fr-FR")
    targets = [
        plain(read_document(output, ReadOptions("en", to)).segments[1].target) for to in ("fr-CA", "fr-FR")
    ]
    assert targets == ["Fini", "DONE & DUSTED"]


def test_the_input_may_change_while_the_job_runs(tmp_path):
    document = read_document(path := saved(tmp_path), OPTIONS)
    path.write_text("")
    document.write(tmp_path / "out.tmx", {1: Translation(("Terminé",))}, "fr")
    assert read_document(tmp_path / "out.tmx", OPTIONS).segments[1].target == ("Terminé",)


def test_a_bilingual_file_supplies_its_languages(tmp_path):
    path = saved(tmp_path, FILE.replace('"de"', '"fr"'))
    assert ((document := read_document(path)).source_language, document.target_language) == ("en", "fr")
    assert read_document(path, ReadOptions(target_language="en")).source_language == "fr"
    assert read_document(path, ReadOptions(target_language="it")).target_language is None


@pytest.mark.parametrize(
    ("text", "options", "cause"),
    [
        (FILE.replace("Allein", "A & B"), OPTIONS, "line 16: not well-formed"),
        (FILE[:-30], OPTIONS, "line 17: not well-formed"),
        (FILE, ReadOptions("it", "fr"), "no text in it. Its languages are de, en, fr"),
        (FILE.replace('srclang="en"', 'srclang="*all*"'), ReadOptions(target_language="it"), "--from"),
    ],
)
def test_a_fault_is_named(tmp_path, text, options, cause):
    with pytest.raises(FormatError, match=cause):
        read_document(saved(tmp_path, text), options)
