"""Times `threadline serve` against a simulated model that takes 2 s a request.

python -m benchmarks.serve [opening|translators|clients]...
"""

import os
import random
import re
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from itertools import accumulate
from pathlib import Path
from string import ascii_lowercase
from typing import Any

import httpx2
import wordfreq

from benchmarks.simulator import Simulator, marked, unmark

MODEL_S, TRANSLATOR_S, PROMPT_MS = 2, 5, 100
LONG_DOCUMENT, SEGMENTS_WORKED = 5000, 100
CLIENTS, CLIENTS_S = 20, 60
_VOCABULARY = [word for word in wordfreq.top_n_list("en", 8000) if word.isalpha() and word.isascii()]
_WEIGHTS = list(accumulate(wordfreq.word_frequency(word, "en") for word in _VOCABULARY))
_FUNCTION_WORDS = set(_VOCABULARY[:250])
_TERMS = _VOCABULARY[4000:4080]
_CLIENT_NAME = re.compile(r"client[a-z]zz")


def sentences(count: int, seed: int, name: str = "") -> list[str]:
    """English words at their natural frequencies, with two of 80 recurring terms in each sentence."""
    rng = random.Random(seed)

    def sentence() -> str:
        words = rng.choices(_VOCABULARY, cum_weights=_WEIGHTS, k=rng.randint(6, 18))
        words += [*rng.choices(_TERMS, [1 / rank for rank in range(1, 81)], k=2), *name.split()]
        return " ".join(rng.sample(words, len(words))).capitalize() + "."

    return [sentence() for _ in range(count)]


@contextmanager
def server(model: Simulator, *paths: Path) -> Iterator[tuple[httpx2.Client, int]]:
    """The real command, with an empty cache and no page jobs. Gives a client and the process's id."""
    with tempfile.TemporaryDirectory() as folder:
        environment = {**os.environ, "THREADLINE_CACHE_DIR": folder, "THREADLINE_CONFIG": f"{folder}/none"}
        environment["THREADLINE_DATA_DIR"] = folder
        command = [sys.executable, "-c", "from threadline_cli.main import main; main()", "serve", *paths]
        command += ["--port", "0", "--model", "simulated", "--base-url", model.url, "--concurrency", "30"]
        with subprocess.Popen(command, env=environment, stderr=subprocess.PIPE, text=True) as process:
            try:
                lines = process.stderr or []
                url, token = next(line for line in lines if "#token=" in line).split()[-1].split("/#token=")
                headers = {"authorization": f"Bearer {token}"}
                with httpx2.Client(base_url=url, headers=headers, trust_env=False, timeout=60) as http:
                    yield http, process.pid
            finally:
                process.terminate()


def post(http: httpx2.Client, path: str, **body: Any) -> Any:
    return http.post(path, json=body).raise_for_status().json()


def open_document(http: httpx2.Client, project: str, sources: Sequence[str]) -> str:
    languages = {"source_language": "en", "target_language": "fr"}
    segments = [{"source": source} for source in sources]
    opened = post(http, "/api/documents", project=project, name="manual", segments=segments, **languages)
    return f"/api/documents/{opened['id']}/segments"


def opening() -> None:
    with Simulator(delay_s=MODEL_S) as model, server(model) as (http, _):
        for number, state in enumerate(("just started", "warm", "warm")):
            sources, started = sentences(LONG_DOCUMENT, number), time.perf_counter()
            document = open_document(http, str(number), sources)
            opened = time.perf_counter()
            post(http, f"{document}/0/suggest")
            print(
                f"Opening {LONG_DOCUMENT:,} segments, server {state}: {opened - started:.2f} s;"
                f" the first suggestion takes {time.perf_counter() - opened:.1f} s more"
            )


def translator(edited_share: float) -> str:
    """Confirms a segment and opens the next at once. An edit replaces one word that carries meaning."""
    rng, waits = random.Random(1), []
    with Simulator(delay_s=MODEL_S) as model, server(model) as (http, _):
        document = open_document(http, "manual", sentences(LONG_DOCUMENT, 0))
        started = time.perf_counter()
        for position in range(SEGMENTS_WORKED):
            while (reply := http.post(f"{document}/{position}/suggest")).status_code == 504:
                pass  # the translator asks again, and the whole wait counts
            words = reply.raise_for_status().json()["translation"].split()
            waits.append(1000 * (time.perf_counter() - started))
            time.sleep(TRANSLATOR_S)
            if rng.random() < edited_share:
                bare = [unmark(word).lower().strip(".") for word in words]
                words[rng.choice([at for at, word in enumerate(bare) if word not in _FUNCTION_WORDS])] = (
                    "autre"
                )
            started = time.perf_counter()
            post(http, f"{document}/{position}/confirm", target=" ".join(words))
    prompt = sum(wait <= PROMPT_MS for wait in waits)
    return (
        f"Translator who edits {edited_share:.0%} of segments: {prompt} of {len(waits)} suggestions"
        f" ({prompt / len(waits):.1%}) within {PROMPT_MS} ms, confirming included;"
        f" median {statistics.median(waits):.0f} ms; {len(model.lines)} lines sent to the model;"
        f" slower, in ms: {[round(wait) for wait in waits if wait > PROMPT_MS]}"
    )


def translators() -> None:
    with ThreadPoolExecutor(3) as pool:
        print(*pool.map(translator, (0, 0.5, 1)), sep="\n")


def client(http: httpx2.Client, number: int, sources: Sequence[str]) -> list[bool]:
    """Asks without a pause, by one of the three protocols. Tells which answers were right."""
    document = open_document(http, str(number), sources) if number % 3 == 0 else ""

    def ask(position: int, source: str) -> Any:
        if document:
            target = post(http, f"{document}/{position}/suggest")["translation"]
            post(http, f"{document}/{position}/confirm", target=target)
            return target
        if number % 3 == 1:
            return post(http, "/translate", q=source, source="en", target="fr")["translatedText"]
        query = {"input": source, "srcLangCode": "en", "trgLangCode": "fr"}
        return http.get("/MTRestService/TranslateJson", params=query).json()["translation"]

    answers, end = [], time.monotonic() + CLIENTS_S
    for position, source in enumerate(sources):
        if time.monotonic() > end:
            break
        try:
            answers.append(ask(position, source) == marked(source))
        except httpx2.HTTPError:
            answers.append(False)
    return answers


def clients() -> None:
    """Each client's name is in each of its sentences, so a prompt with two names is a leak."""
    documents = [sentences(500, n, f"client{ascii_lowercase[n]}zz") for n in range(CLIENTS)]
    with tempfile.TemporaryDirectory() as folder, Simulator(delay_s=MODEL_S) as model:
        files = [Path(folder, f"{number}.srt") for number in range(CLIENTS) if number % 3]
        for file in files:
            cues = enumerate(documents[int(file.stem)], 1)
            file.write_text("".join(f"{n}\n00:00:01,000 --> 00:00:09,000\n{text}\n\n" for n, text in cues))
        with server(model, *files) as (http, _), ThreadPoolExecutor(CLIENTS) as pool:
            answers = [
                each for some in pool.map(partial(client, http), range(CLIENTS), documents) for each in some
            ]
    mixed = sum(len(set(_CLIENT_NAME.findall(each.prompt.lower()))) > 1 for each in model.requests)
    print(
        f"{CLIENTS} clients for {CLIENTS_S} s: {len(answers):,} suggestions,"
        f" {answers.count(False)} lost or wrong;"
        f" {len(model.requests):,} requests to the model, {mixed} with two clients' text"
    )


if __name__ == "__main__":
    parts = {part.__name__: part for part in (opening, translators, clients)}
    for name in sys.argv[1:] or parts:
        parts[name]()
