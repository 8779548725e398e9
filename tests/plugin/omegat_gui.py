"""Drives the real OmegaT on a virtual display."""

import os
import subprocess
from contextlib import ExitStack, contextmanager
from pathlib import Path

from threadline_plugin.omegat import install

OMEGAT_JAR = Path(os.environ.get("OMEGAT_JAR", "/usr/share/omegat/OmegaT.jar"))
_FOLDERS = ("source", "target", "tm", "glossary", "dictionary")
_PREFERENCES = {
    "mt_auto_fetch": "true",
    "project_files_show_on_load": "false",
    "taas_lookup": "false",
    "automatically_check_version": "false",
    "wf_noSourceText": "true",
    "screen_x": 0,
    "screen_y": 0,
    "screen_width": 1000,
    "screen_height": 440,
}


def _elements(values):
    return "".join(f"<{name}>{value}</{name}>\n" for name, value in values.items())


def write_project(folder, name, text):
    for each in (*_FOLDERS, "omegat"):
        (folder / each).mkdir(parents=True)
    settings = {f"{each}_dir": "__DEFAULT__" for each in _FOLDERS}
    settings |= {"source_lang": "EN-US", "target_lang": "FR-FR", "sentence_seg": "true"}
    settings |= {"support_default_translations": "true"}
    (folder / "omegat.project").write_text(
        f'<omegat><project version="1.0">{_elements(settings)}</project></omegat>'
    )
    (folder / "source" / name).write_text(text, "utf-8")
    return folder


@contextmanager
def _process(*command, **settings):
    with subprocess.Popen(command, **settings) as process:
        try:
            yield process
        finally:
            process.terminate()


@contextmanager
def omegat(project, configuration):
    """Gives a function that runs a program, such as xdotool, on OmegaT's display."""
    install(configuration)
    preferences = f'<omegat>\n<preference version="1.0">\n{_elements(_PREFERENCES)}</preference>\n</omegat>\n'
    (configuration / "omegat.prefs").write_text(f'<?xml version="1.0" encoding="UTF-8" ?>\n{preferences}')
    with ExitStack() as stack:
        xvfb = ["Xvfb", "-displayfd", "1", "-nolisten", "tcp", "-screen", "0", "1000x440x24"]
        display = stack.enter_context(_process(*xvfb, stdout=subprocess.PIPE, text=True))
        environment = {**os.environ, "DISPLAY": f":{display.stdout.readline().strip()}"}
        java = ["java", "-jar", OMEGAT_JAR, project, f"--config-dir={configuration}"]
        stack.enter_context(_process(*java, env=environment))
        yield lambda *command: subprocess.run(command, env=environment, check=True)
