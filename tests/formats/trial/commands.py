"""What the trial formats must pass. `test_format_table.py` runs it on a package that has them."""

import json

from benchmarks.simulator import MARK
from tests.convert.files import edit, pairs, statuses
from tests.formats.contract import PAIR, AdapterContract
from tests.page.client import Client
from threadline_plugin.server import running

TEXT = (
    "Open the valve for {name} now. Then wait 20 minutes.\nClose the lid of {tank} and {pump}.\nAll done.\n"
)
ROWS = [
    ["Open the valve for {name}. Then wait.", "", "open"],
    ["Close the lid of the tank.", "", "open"],
    ["Your name: ", "Votre nom : ", "translated"],
    ["Save the file.", "Sauver le fichier.", "draft"],
    ["Brand name", "Marque", "protected"],
]


class TestLines(AdapterContract):
    other_files = (b"%PDF-1.7\n",)

    def build(self, folder):
        (path := folder / "manual.utf8").write_text(TEXT)
        return path

    def test_a_glossary_in_a_folder_is_no_document(self, source, translate):
        source.with_stem("terms").write_text("lid\tcouvercle\n")
        assert translate(source.parent, *PAIR).exit_code == 0
        assert sorted(path.stem for path in source.parent.iterdir()) == ["manual", "manual.fr", "terms"]

    def test_flags_without_a_place_in_the_file_are_shown(self, source, translate, endpoint):
        endpoint.misbehave = lambda request, reply: reply.replace("20", "37")
        assert "manual.utf8: 1: " in translate(source, *PAIR).stderr

    def test_the_page_takes_it(self, model):
        with running(settings=model) as server, Client(server) as client:
            job = client.translated(("manual.utf8", TEXT.encode()), source="en", target="fr")
            assert client.file(job).text.replace(MARK, "") == TEXT != client.file(job).text


class TestPairs(AdapterContract):
    def build(self, folder):
        (path := folder / "app.pairs").write_text(json.dumps(ROWS))
        return path

    def test_its_translations_go_to_xliff_and_only_edits_come_back(self, source, cli):
        cli("convert", source, xliff := source.with_suffix(".xlf"))
        assert [target for _, target in pairs(xliff)] == [target for _, target, _ in ROWS]
        assert statuses(xliff) == [status for _, _, status in ROWS]
        edit(xliff, "Votre nom", "Ton nom")
        edit(xliff, "Marque", "Autre")
        result = cli("convert", xliff, merged := source.with_stem("merged"))
        assert json.loads(merged.read_text()) == [
            *ROWS[:2],
            ["Your name: ", "Ton nom : ", "translated"],
            *ROWS[3:],
        ]
        assert "is locked, so this was left out: Autre" in result.stderr
        assert "2 segments: 1 (1), 2 (2)" in result.stderr
