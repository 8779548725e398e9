import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

from benchmarks.simulator import marked
from tests.plugin.omegat_gui import OMEGAT_JAR, omegat, write_project
from tests.plugin.serving import MANUAL, eventually, prompts_for, write_memory
from threadline_plugin.omegat import JAR

pytestmark = pytest.mark.omegat

ACTIVATED = "LOG_INFO_EVENT_ENTRY_ACTIVATED"
CONFIRMED = "Le porte-filtre contient la mouture."
TAGGED = 'Press <b>"Start"</b> for a café crème.'


def test_the_shipped_jar_matches_its_source(tmp_path):
    build = Path(__file__).parents[2] / "plugin/omegat/build.py"
    subprocess.run([sys.executable, build, OMEGAT_JAR, tmp_path / "built.jar"], check=True)
    with zipfile.ZipFile(JAR) as shipped, zipfile.ZipFile(tmp_path / "built.jar") as built:
        assert {n: shipped.read(n) for n in shipped.namelist()} == {
            n: built.read(n) for n in built.namelist()
        }


def test_omegat_gets_suggestions_that_know_what_was_confirmed(serve, endpoint, tmp_path):
    paragraphs = "".join(f"<p>{text}</p>" for text in (MANUAL[0], TAGGED, *MANUAL[1:]))
    page = f'<html><head><meta charset="utf-8"></head><body>{paragraphs}</body></html>'
    project = write_project(tmp_path / "coffee machine", "manual.html", page)
    write_memory(project / "tm/old.tmx", "Plug the machine into a wall outlet.", "Branchez sur une prise.")
    write_memory(project / "tm/mt/drafts.tmx", MANUAL[2], "Brouillon d'une machine, sans plus.")
    (project / "glossary/glossary.txt").write_text("green light\tvoyant vert\n", "utf-8")
    saved = project / "omegat/project_save.tmx"

    def is_saved(text, *keys):
        run("xdotool", "key", *keys, "ctrl+s", "sleep", "0.5")
        return saved.exists() and text in saved.read_text("utf-8")

    with omegat(project, tmp_path / "configuration") as run:
        log = tmp_path / "configuration/logs/OmegaT.log"
        eventually(lambda: log.exists() and "threadline serve" in log.read_text("utf-8"), 90)
        serve()
        # Saving opens the segment again, which asks for a suggestion again.
        eventually(lambda: is_saved(marked(MANUAL[0]), "ctrl+m"), 60)
        eventually(lambda: prompts_for(endpoint, MANUAL[5]))
        assert CONFIRMED not in prompts_for(endpoint, MANUAL[5])[-1]

        run("xdotool", "key", "ctrl+a")
        run("xdotool", "type", CONFIRMED)
        assert eventually(lambda: is_saved(CONFIRMED))
        activations = log.read_text("utf-8").count(ACTIVATED)
        run("xdotool", "key", "ctrl+n")
        # Until OmegaT has announced the next segment, Ctrl+M still inserts the last one's suggestion.
        eventually(lambda: log.read_text("utf-8").count(ACTIVATED) > activations)
        run("xdotool", "sleep", "1")
        eventually(lambda: CONFIRMED in prompts_for(endpoint, MANUAL[5])[-1])
        eventually(lambda: is_saved('Pressʉ &lt;b0&gt;"Startʉ"&lt;/b0&gt; forʉ a caféʉ crèmeʉ.', "ctrl+m"))

    assert "Branchez sur une prise." in prompts_for(endpoint, MANUAL[1])[0]
    assert "voyant vert" in prompts_for(endpoint, MANUAL[2])[0]
    assert not any("Brouillon" in request.prompt for request in endpoint.requests)
