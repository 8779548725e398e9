"""A real server on loopback, and the calls that each kind of tool makes."""

import time
from contextlib import ExitStack
from dataclasses import dataclass

import httpx2
import pytest

from threadline_plugin.server import running

MANUAL = [
    "The portafilter holds the ground coffee.",
    "Plug the machine into a wall socket.",
    "Wait until the green light comes on.",
    "Lock the portafilter under the brewing head.",
    "Press the left button once.",
    "Rinse the portafilter after each use.",
]


def numbered(count):
    return [f"This is what step {number} of the work is about." for number in range(count)]


def eventually(condition, seconds=20):
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "it never came about"
        time.sleep(0.02)
    return value


def write_xliff(path, sources, targets=None, language="fr"):
    def unit(number, source):
        target = (targets or {}).get(number)
        confirmed = f'<target state="translated">{target}</target>' if target else ""
        return f'<trans-unit id="{number + 1}"><source>{source}</source>{confirmed}</trans-unit>'

    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(
        '<xliff version="1.2" xmlns="urn:oasis:names:tc:xliff:document:1.2">'
        f'<file original="a" datatype="plaintext" source-language="en" target-language="{language}"><body>'
        f"{''.join(unit(*each) for each in enumerate(sources))}</body></file></xliff>",
        "utf-8",
    )
    return path


def write_memory(path, source, target):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(
        '<tmx version="1.4"><header srclang="en"/><body><tu>'
        f'<tuv xml:lang="en"><seg>{source}</seg></tuv><tuv xml:lang="fr"><seg>{target}</seg></tuv>'
        "</tu></body></tmx>",
        "utf-8",
    )
    return path


def prompts_for(endpoint, text):
    """Of the translation requests that asked for this text."""
    return [each.prompt for each in endpoint.requests if text in each.asked and not each.is_for_terms]


@dataclass
class Tool:
    http: httpx2.Client
    token: str
    log: list[str]

    def api(self, method, path, body=None):
        return self.http.request(method, f"/api{path}", json=body, headers=self.bearer)

    @property
    def bearer(self):
        return {"authorization": f"Bearer {self.token}"}

    def send(self, sources, targets=None, **fields):
        segments = [{"source": text, "target": (targets or {}).get(at)} for at, text in enumerate(sources)]
        document = {"project": "coffee", "name": "manual", "source_language": "en", "target_language": "fr"}
        return self.api("POST", "/documents", {**document, "segments": segments, **fields})

    def open(self, sources, targets=None, **fields):
        return self.send(sources, targets, **fields).json()["id"]

    def suggest(self, document, position):
        return self.api("POST", f"/documents/{document}/segments/{position}/suggest")

    def text(self, document, position):
        return self.suggest(document, position).json()["translation"]

    def confirm(self, document, position, target):
        return self.api("POST", f"/documents/{document}/segments/{position}/confirm", {"target": target})

    def explain(self, document, position):
        return self.api("GET", f"/documents/{document}/segments/{position}/explain").json()

    def await_draft(self, document, position):
        eventually(lambda: self.explain(document, position)["outcome"] != "open")

    def opus(self, text, **fields):
        query = {"tokenCode": "0", "input": text, "srcLangCode": "en", "trgLangCode": "fr", "modelTag": ""}
        return self.http.get("/MTRestService/TranslateJson", params=query | fields)

    def bare(self, text, **fields):
        return self.opus(text, **fields).json()["translation"]

    def libre(self, texts, **fields):
        return self.http.post("/translate", json={"q": texts, "source": "en", "target": "fr", **fields})


@pytest.fixture(name="serve")
def serve_fixture(model):
    with ExitStack() as stack:

        def start(*paths, wait_s=20, **settings):
            log = []
            server = stack.enter_context(
                running(
                    paths,
                    model | settings,
                    wait_s=wait_s,
                    emit=lambda event: log.append(getattr(event, "message", "")),
                )
            )
            http = httpx2.Client(base_url=server.url, trust_env=False, verify=False, timeout=30)
            return Tool(stack.enter_context(http), server.token, log)

        yield start
