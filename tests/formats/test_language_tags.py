"""Language tags keep their script, region and variant."""

import subprocess
import sys

import pytest

from threadline_formats.docx.language import target_of
from threadline_formats.text import languages
from threadline_formats.text.languages import Fit


@pytest.mark.parametrize(
    ("code", "tag", "script", "name"),
    [
        ("cnr", "sr-ME", "Latn", "Montenegrin (Latin)"),
        ("cnr-Cyrl", "sr-Cyrl-ME", "Cyrl", "Montenegrin (Cyrillic)"),
        ("sh", "sr-Latn", "Latn", "Serbian (Latin)"),
        ("prs", "fa-AF", "Arab", "Dari"),
        ("ca-valencia", "ca-valencia", "Latn", "Catalan (Valencian)"),
        ("ca_ES@valencia", "ca-ES-valencia", "Latn", "Catalan (Spain, Valencian)"),
        ("sr@latin", "sr-Latn", "Latn", "Serbian (Latin)"),
        ("sr_RS.UTF-8@latin", "sr-Latn-RS", "Latn", "Serbian (Latin, Serbia)"),
        ("de_DE@euro", "de-DE", "Latn", "German (Germany)"),
        ("cmn-TW", "zh-TW", "Hant", "Chinese (Traditional, Taiwan)"),
        ("no-NO-NY", "no-NO", "Latn", "Norwegian (Norway)"),
    ],
)
def test_a_tag_loses_nothing(code, tag, script, name):
    assert languages.typed(code) == tag
    assert languages.parse(code).written_in == script
    assert languages.name(code) == name
    assert languages.parse(tag) == languages.parse(code)


@pytest.mark.parametrize("code", ["sr@latin", "sh", "cnr"])
def test_latin_serbian_is_served_by_latin_text_only(code):
    assert languages.fit("sr-Latn", code) is Fit.SAME
    assert languages.fit("sr", code) is Fit.NONE


def test_word_gets_its_own_tags():
    tags = [target_of(code).tag for code in ("cnr", "prs", "ca-valencia")]
    assert tags == ["sr-Latn-ME", "prs-AF", "ca-ES-valencia"]


def test_an_ordinary_code_is_read_without_a_slow_import():
    script = (
        "import sys; from threadline_formats.text import languages, words;"
        "print(languages.name('pt-BR'), {'langcodes', 'wordfreq'} & set(sys.modules))"
    )
    printed = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True)
    assert printed.stdout.strip() == "Portuguese (Brazil) set()"
