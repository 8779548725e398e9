"""Terms are found in a source, and missed in a translation."""

import pytest

from threadline.memory.glossary import Glossary
from threadline_formats.errors import ThreadlineError
from threadline_formats.terms import Term


def found(text, *sources, language="en"):
    return [term.source for term in Glossary([Term(s, ("x",)) for s in sources], language, "it").find(text)]


@pytest.mark.parametrize(
    ("language", "term", "text"),
    [
        ("en", "battery", "Batteries are included."),
        ("en", "log file", "Open the log-files."),
        ("en", "save", "Saving takes time."),
        ("en", "stop", "It stopped."),
        ("en", "box", "Two boxes"),
        ("en", "key", "Two keys"),
        ("en", "use", "It is used."),
        ("en", "address", "Two addresses"),
        ("en", "API", "Two APIs"),
        ("en", "C++", "Written in C++."),
        ("en", "SmartLid™", "The SmartLid's hinge"),
        ("de", "rote Taste", "mit den roten Tasten"),
        ("fr", "écran", "Touchez l’écran."),
        ("ru", "жёсткий диск", "на жёстком диске"),
        ("pl", "drukarka", "Włącz drukarkę."),
        ("zh", "打印机", "请打开打印机电源"),
        ("ja", "USBケーブル", "ＵＳＢケーブルを接続します"),
        ("ko", "프린터", "프린터를 켜십시오"),
        ("th", "เครื่องพิมพ์", "เปิดเครื่องพิมพ์ก่อน"),
    ],
)
def test_a_term_is_found_in_any_form(language, term, text):
    assert found(text, term, language=language) == [term]


@pytest.mark.parametrize(
    ("term", "text"),
    [
        ("art", "Start the article."),
        ("IT", "Turn it on."),
        ("generator", "In general"),
        ("C++", "Plan C"),
        ("new", "The news"),
        ("plane", "The plan"),
        ("log file", "Check the log. File a report."),
    ],
)
def test_a_look_alike_is_not_a_term(term, text):
    assert found(text, term) == []


def test_the_longest_term_wins_and_then_the_closest_spelling():
    assert found("The hard disk drive", "disk", "hard disk", "hard disk drive") == ["hard disk drive"]
    assert found("A disk and a hard disk", "hard disk", "disk") == ["disk", "hard disk"]
    assert found("Open Windows", "window", "Windows") == ["Windows"]


@pytest.mark.parametrize(
    ("language", "wording", "target"),
    [
        ("de", "Festplatte", "Öffnen Sie das Festplattengehäuse."),
        ("de", "Drucker", "Der Laserdrucker"),
        ("de", "Buch", "Zwei Bücher"),
        ("de", "speichern", "Es wurde gespeichert."),
        ("de", "anmelden", "Melden Sie sich an."),
        ("fr", "journal des erreurs", "les journaux d’erreurs"),
        ("es", "botón", "los botones"),
        ("ru", "жёсткий диск", "на жестком диске"),
        ("pl", "plik", "w plikach"),
        ("fi", "tiedosto", "tiedostoissa"),
        ("ar", "طابعة", "بالطابعات"),
        ("ja", "保存する", "保存してください"),
        ("zh", "打印机", "打开打印机"),
    ],
)
def test_an_inflected_translation_is_no_problem(language, wording, target):
    assert Glossary([Term("thing", (wording,))], "en", language).problems("A thing", target) == []


def test_missed_and_forbidden_terms_are_named():
    terms = [
        Term("lid", ("Deckel", "Haube"), ("Kappe",)),
        Term("SmartPot", ("SmartPot",)),
        Term("", (), ("Handy",)),
    ]
    glossary = Glossary(terms, "en", "de")
    assert glossary.problems("The SmartPot lid", "Die Haube des SmartPots") == []
    assert glossary.problems("The cap", "Die Kappe") == []
    assert glossary.problems("The SmartPot lid", "Die Kappen am Topf und am Handy") == [
        'Glossary: "SmartPot" should stay as it is',
        'Glossary: "lid" should be "Deckel"',
        'Glossary: "Kappe" is forbidden for "lid"',
        'Glossary: "Handy" is forbidden',
    ]


def test_a_forbidden_word_inside_an_accepted_term_is_no_problem():
    glossary = Glossary([Term("hard disk", ("disque dur",), ("disque",))], "en", "fr")
    assert glossary.problems("The hard disks", "Les disques durs") == []


def test_the_earlier_glossary_wins_and_supplies_the_source_language(tmp_path):
    (tmp_path / "client.csv").write_text("en,de,forbidden\nlid,Deckel,Kappe")
    (tmp_path / "mine.csv").write_text("de,en\nKappe,lid\nHaube,lid")
    glossary = Glossary.open([tmp_path / "client.csv", tmp_path / "mine.csv"], None, "de")
    assert (glossary.source_language, glossary.find("lid")) == (
        "en",
        [Term("lid", ("Deckel", "Haube"), ("Kappe",))],
    )


@pytest.mark.parametrize(("source", "target", "cause"), [("en", "it", "de, en, fr"), (None, "en", "--from")])
def test_a_glossary_that_cannot_serve_says_why(tmp_path, source, target, cause):
    (tmp_path / "terms.csv").write_text("en,de,fr,DNT\nlid,Deckel,couvercle\nSmartPot,,,x")
    with pytest.raises(ThreadlineError, match=cause):
        Glossary.open([tmp_path / "terms.csv"], source, target)
