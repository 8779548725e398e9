"""How other translation tools are run against the simulator, and how it answers their prompts.

Each is installed in a virtual environment of its own, PEERS/NAME.
"""

import json
import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from benchmarks.simulator import Request, Translate

SLOTS = 30

_DOCUTRANSLATE = f"""
import asyncio, sys
from pathlib import Path
from pydoc import locate

source, output, url = Path(sys.argv[1]), Path(sys.argv[2]), sys.argv[3]
kind = source.suffix.lstrip(".")
def part(path):
    return locate("docutranslate." + path.format(kind, kind.title()))
translator = part("translator.ai_translator.{{0}}_translator.{{1}}TranslatorConfig")(
    base_url=url, api_key="-", model_id="m", to_lang="German", chunk_size=4000, concurrent={SLOTS})
exporter = part("exporter.{{0}}.{{0}}2html_exporter.{{1}}2HTMLExporterConfig")(cdn=False)
settings = part("workflow.{{0}}_workflow.{{1}}WorkflowConfig")(
    translator_config=translator, html_exporter_config=exporter)
job = part("workflow.{{0}}_workflow.{{1}}Workflow")(settings)
job.read_path(source)
asyncio.run(job.translate_async())
getattr(job, "save_as_" + kind)(name=output.name, output_dir=output.parent)
"""
_PYSUBTRANS = """
import sys
import PySubtrans

source, output, url = sys.argv[1:]
settings = PySubtrans.init_options(provider="Custom Server", server_address=url[:-3], model="m",
    target_language="German", prompt="Translate into German")
film = PySubtrans.init_subtitles(filepath=source, options=settings)
PySubtrans.init_translator(settings).TranslateSubtitles(film)
film.SaveTranslation(output)
"""


def _docutranslate_reply(request: Request, translate: Translate) -> str:
    block = request.asked.rpartition("<input>")[2].partition("```json")[2].rpartition("```")[0]
    answers = [{"id": name, "t": translate(text)} for name, text in json.loads(block).items()]
    return json.dumps(answers, ensure_ascii=False, separators=(",", ":"))


def _office_translate_reply(request: Request, translate: Translate) -> str:
    return "\n".join(translate(item[0]) for item in re.finditer(r'(?s)<s id="\d+">.*?</s>', request.asked))


def _pysubtrans_reply(request: Request, translate: Translate) -> str:
    batch = [message["content"] for message in request.messages if message["role"] == "user"][0:1]
    cues = re.finditer(r"(?s)#\d+\nOriginal>\n(.*?)\nTranslation>", "".join(batch))
    return "".join(f"{cue[0]}\n{translate(cue[1])}\n\n" for cue in cues) + "<summary>A talk.</summary>"


@dataclass(frozen=True)
class Peer:
    requirement: str
    suffixes: tuple[str, ...]
    reply: Callable[[Request, Translate], str]
    script: str = ""

    @property
    def name(self) -> str:
        return self.requirement.partition("==")[0]

    def command(self, peers: Path, source: Path, output: Path, url: str) -> list[object]:
        programs = peers / self.name / "bin"
        if self.script:
            return [programs / "python", "-c", self.script, source, output, url]
        server = ["--base-url", url, "--api-key", "none", "--model", "m", "--concurrency", SLOTS]
        return [programs / self.name, source, "-o", output, "--to", "German", *server]


PEERS = (
    Peer("docutranslate==1.7.9", (".docx", ".srt"), _docutranslate_reply, _DOCUTRANSLATE),
    Peer("office-translate==0.2.0", (".docx",), _office_translate_reply),
    Peer("pysubtrans==1.7.3", (".srt",), _pysubtrans_reply, _PYSUBTRANS),
)
