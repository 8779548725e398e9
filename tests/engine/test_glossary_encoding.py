"""A named encoding is the one that a glossary is read in."""

import pytest

from threadline.memory.glossary import Glossary


@pytest.mark.parametrize(("encoding", "wanted"), [("cp1250", "šroub"), ("cp1251", "љroub")])
@pytest.mark.parametrize(("name", "text"), [("a.csv", "en,cs\nscrew,šroub\n"), ("a.txt", "screw\tšroub\n")])
def test_the_encoding_reaches_the_decoder(tmp_path, name, text, encoding, wanted):
    (tmp_path / name).write_bytes(text.encode("cp1250"))
    for path in (tmp_path / name, tmp_path):
        [term] = Glossary.open([path], "en", "cs", encoding=encoding).find("a screw")
        assert term.targets == (wanted,)
