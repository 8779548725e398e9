from pathlib import Path

import pytest

from tests.builders import translated, xliff
from tests.convert.files import write_docx
from threadline_formats.errors import FormatError, Remedy
from threadline_formats.file_languages import resolve_languages

GLOSSARY = "en,de,fr\nlid,Deckel,couvercle\n"


@pytest.mark.parametrize(
    ("name", "declared", "named", "resolved"),
    [
        ("a.xlf", ("en-US", "fr-FR"), (None,), ("en-US", "fr-FR")),
        ("a.xlf", ("en-US", "fr-FR"), ("en", "fr"), ("en", "fr-FR")),
        ("a.de.xlf", ("en", "fr"), (None, "de", "fr"), ("en", "fr")),
        ("a.xlf", ("en", "ua"), (None, "uk"), ("en", "uk")),
        ("a.xlf", ("en", "en"), (None, "de"), ("en", "de")),
        ("a.xlf", ("en", "en"), (None,), ("en", None)),
        ("a.fr.docx", (None, None), (None, "de"), (None, "de")),
        ("a.fr.docx", (None, None), (None, "de", "fr"), (None, "fr")),
        ("a.docx", (None, None), (None, "de", "fr"), (None, None)),
    ],
)
def test_the_rule(name, declared, named, resolved):
    assert resolve_languages(Path(name), declared, *named)[:2] == resolved


def test_a_target_that_contradicts_the_file_is_refused():
    with pytest.raises(FormatError) as raised:
        resolve_languages(Path("a.xlf"), ("en", "fr-CA"), None, "de", "fr-FR")
    assert raised.value.remedy is Remedy.OMIT_TARGET


@pytest.fixture
def project(tmp_path):
    (tmp_path / "threadline.toml").write_text('from = "en"\nto = ["de", "fr"]\nglossary = "terms.csv"\n')
    (tmp_path / "terms.csv").write_text(GLOSSARY)
    return tmp_path


def test_a_french_xliff_is_checked_as_french(project, cli):
    units = [
        translated("Close the lid.", "Fermez le couvercle."),
        translated("Lift the lid.", "Levez le capot."),
    ]
    result = cli("check", xliff(project / "a.xlf", units, "fr"))
    assert '"lid" should be "couvercle"' in result.stdout
    assert "1 of 2 segments flagged" in result.stdout


def test_a_document_is_checked_in_the_language_of_its_name_or_not_at_all(project, cli):
    original = ("--original", write_docx(project / "a.docx", "Close the lid."))
    assert cli("check", write_docx(project / "a.fr.docx", "Fermez le couvercle."), *original).exit_code == 0
    unnamed = cli("check", write_docx(project / "b.docx", "Fermez le couvercle."), *original)
    assert (unnamed.exit_code, "--to" in unnamed.stderr) == (2, True)


def test_a_memory_in_several_languages_is_checked_in_the_one_of_its_name(project, cli):
    texts = {"en": "Close the lid.", "de": "Kappe zu.", "fr": "Fermez le couvercle."}
    unit = "".join(f'<tuv xml:lang="{code}"><seg>{text}</seg></tuv>' for code, text in texts.items())
    (memory := project / "m.fr.tmx").write_text(
        f'<tmx><header srclang="en"/><body><tu>{unit}</tu></body></tmx>'
    )
    assert cli("check", memory).stdout == "0 of 1 segments flagged.\n"


def test_encoding_reaches_a_glossary_in_check(tmp_path, cli):
    (glossary := tmp_path / "g.csv").write_text("en,cs\nscrew,šroub\n", encoding="iso-8859-2")
    path = xliff(tmp_path / "a.xlf", [translated("Turn the screw.", "Otočte vrut.")], "cs")
    assert (
        'should be "šroub"' in cli("check", path, "--glossary", glossary, "--encoding", "iso-8859-2").stdout
    )
