"""An OpenAI-compatible server on loopback that stands in for a model.

It "translates" by adding MARK to every word. It shows speed and plumbing, never translation quality.
To try the product against it: python -m benchmarks.simulator [SECONDS_A_REPLY]
"""

import json
import random
import re
import sys
import threading
import time
import zlib
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any, Self
from urllib.parse import urlsplit

MARK = "ʉ"
VARIANTS = "ɐɑɒɓɕɖɗɘɚɜɝɞɟɠɢɤɥɦɧɨ"
RENDERED = re.compile(f"([^\\W\\d_{MARK}{VARIANTS}]+){MARK}([{VARIANTS}]*)")
_MARKUP_OR_WORD = re.compile(r"(</?\w[^<>\n]*>|&\w+;)|([^\W\d_]{2,})")
_TOKEN = re.compile(r"[\u3000-\u9fff\uac00-\ud7af]|[^\W\d]{1,6}|\d{1,3}|[^\w\s]{1,3}|\n")

Translate = Callable[[str], str]


def unmark(text: str) -> str:
    return re.sub(f"{MARK}[{VARIANTS}]*", "", text)


def marked(text: str) -> str:
    """Returns what the simulator makes of a text, unless it is forgetful."""
    return _MARKUP_OR_WORD.sub(lambda match: match[1] or match[2] + MARK, text)


def count_tokens(text: str) -> int:
    return len(_TOKEN.findall(unmark(text)))


@dataclass
class Request:
    number: int
    path: str
    headers: dict[str, str]
    body: dict[str, Any]

    @property
    def messages(self) -> list[dict[str, str]]:
        return list(self.body.get("messages", []))

    @property
    def asked(self) -> str:
        return self.messages[-1]["content"]

    @property
    def prompt(self) -> str:
        return "\n".join(message["content"] for message in self.messages)

    @property
    def is_for_terms(self) -> bool:
        return self.prompt.startswith("Translate terms")


@dataclass
class Response:
    body: Any
    status: int = 200
    headers: dict[str, str] = field(default_factory=dict)


def completion(text: str | None, finish: str = "stop", **usage: Any) -> Response:
    choice = {"index": 0, "message": {"role": "assistant", "content": text}, "finish_reason": finish}
    return Response({"id": "simulated", "object": "chat.completion", "choices": [choice], "usage": usage})


def error(status: int, code: str, message: str = "", param: str | None = None, **headers: str) -> Response:
    details = {"message": message or code, "type": code, "code": code, "param": param}
    return Response({"error": details}, status, {name.replace("_", "-"): v for name, v in headers.items()})


@dataclass
class Simulator:
    """Serves at the base URL `url` while it is entered as a context manager.

    `misbehave` gets each request and its right reply, and may return other text or a whole Response.
    A `forgetful` one renders each word at random, unless the prompt shows a rendering.
    `show` answers Ollama's /api/show for a model's name; that holds no text, and is not among `requests`.
    """

    delay_s: float = 0
    tokens_per_s: float = float("inf")
    slots: int = 64
    forgetful: bool = False
    misbehave: Callable[[Request, str], str | Response | None] = lambda request, reply: None
    reply: Callable[[Request, Translate], str] = lambda request, translate: translate(request.asked)
    show: Callable[[str], Response] = lambda model: error(404, "not_found")
    requests: list[Request] = field(default_factory=list)
    prompt_tokens: int = 0
    output_tokens: int = 0

    def __enter__(self) -> Self:
        self._lock, self._free = threading.Lock(), threading.Semaphore(self.slots)
        self._server = _Server(("127.0.0.1", 0), _Handler)
        self._server.simulator = self
        self.url = f"http://127.0.0.1:{self._server.server_port}/v1"
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self._server.shutdown()
        self._server.server_close()

    @property
    def lines(self) -> list[str]:
        """Returns every line that was sent to be translated, without its number, terms aside."""
        asked = (request.asked for request in self.requests if request.messages and not request.is_for_terms)
        return [line.partition("] ")[2] for text in asked for line in text.split("\n")]

    def answer(self, path: str, headers: dict[str, str], body: dict[str, Any]) -> Response:
        route = urlsplit(path).path
        if route == "/api/show":
            return self.show(body["model"])
        if not route.endswith(("/chat/completions", "/embeddings")):
            return error(404, "not_found")
        with self._lock:
            request = Request(len(self.requests) + 1, path, headers, body)
            self.requests.append(request)
        if route.endswith("/embeddings"):
            return Response(
                {"data": [{"index": n, "embedding": _vector(t)} for n, t in enumerate(body["input"])]}
            )
        right = self.reply(
            request, self._forgetful(request) if self.forgetful else lambda t: marked(unmark(t))
        )
        reply = self.misbehave(request, right)
        if isinstance(reply, Response):
            return reply
        reply = right if reply is None else reply
        read, written = count_tokens(request.prompt) + 4 * len(request.messages), count_tokens(reply)
        with self._lock:
            self.prompt_tokens += read
            self.output_tokens += written
        with self._free:
            time.sleep(self.delay_s + written / self.tokens_per_s)
        return completion(reply, prompt_tokens=read, completion_tokens=written, total_tokens=read + written)

    @staticmethod
    def _forgetful(request: Request) -> Translate:
        rng, seen = random.Random(request.number), Counter(RENDERED.findall(request.prompt.lower()))
        chosen = dict(pair for pair, _ in reversed(seen.most_common()))

        def render(match: re.Match[str]) -> str:
            fresh = "".join(rng.choices(VARIANTS, k=3))
            return match[1] or match[2] + MARK + chosen.setdefault(match[2].lower(), fresh)

        return lambda text: _MARKUP_OR_WORD.sub(render, unmark(text))


def _vector(text: str) -> list[int]:
    counts = Counter(zlib.crc32(word.encode()) % 64 for word in re.findall(r"\w+", text.lower()))
    return [counts[dimension] for dimension in range(64)]


class _Server(ThreadingHTTPServer):
    request_queue_size = 512
    simulator: Simulator

    def handle_error(self, *details: Any) -> None:
        is_client_gone = isinstance(sys.exception(), ConnectionError | json.JSONDecodeError)
        if not is_client_gone:
            super().handle_error(*details)


class _Handler(BaseHTTPRequestHandler):
    server: _Server
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def log_message(self, *_: Any) -> None:
        pass

    def do_POST(self) -> None:
        body = json.loads(self.rfile.read(int(self.headers["content-length"])))
        headers = {name.lower(): value for name, value in self.headers.items()}
        response = self.server.simulator.answer(self.path, headers, body)
        is_text = isinstance(response.body, str)
        data = (response.body if is_text else json.dumps(response.body)).encode()
        self.send_response(response.status)
        fixed = {
            "content-type": "text/html" if is_text else "application/json",
            "content-length": str(len(data)),
        }
        for name, value in (fixed | response.headers).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(data)


if __name__ == "__main__":
    with Simulator(delay_s=float(sys.argv[1]) if sys.argv[1:] else 0) as running:
        print(running.url, flush=True)
        threading.Event().wait()
