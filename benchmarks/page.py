"""A whole job through the page's HTTP API with an instant model, on Linux.

python -m benchmarks.page [SCALE]...    1 is 5,000 segments and 50 pages; by default 1 and 10
"""

import json
import os
import statistics
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from benchmarks.documents import sentences, write_docx, write_xliff
from benchmarks.scale import SENTENCES_A_PAGE
from benchmarks.serve import server
from benchmarks.simulator import Simulator

POLL_S, TRIES = 0.4, 20


def processor_s(pid: int) -> float:
    user, system = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[11:13]
    return (int(user) + int(system)) / os.sysconf("SC_CLK_TCK")


@contextmanager
def timed(title: str, pid: int, tries: int = 1) -> Iterator[None]:
    started, used = time.perf_counter(), processor_s(pid)
    yield
    seconds, used = (time.perf_counter() - started) / tries, (processor_s(pid) - used) / tries
    peak_mb = int(Path(f"/proc/{pid}/status").read_text().partition("VmHWM:")[2].split()[0]) / 1024
    print(f"  {title:22}{seconds:8.3f} s{used:8.3f} s CPU{peak_mb:6.0f} MB at most so far", flush=True)


def measure(document: Path) -> None:
    print(document.name)
    with Simulator() as model, server(model) as (http, pid):
        http.event_hooks["response"].append(lambda response: response.raise_for_status())
        with timed("upload and estimate", pid):
            choices = {"choices": json.dumps({"source": "en", "target": "de"})}
            files = {"document": (document.name, document.read_bytes())}
            job = f"/page/api/jobs/{http.post('/page/api/jobs', data=choices, files=files).json()['id']}"
        with timed("translate", pid):
            http.post(f"{job}/start", json={"step": "translate"})
            polls = []
            while (poll := http.get(f"{job}/progress")).json()["activity"]:
                polls.append(poll.elapsed.total_seconds())
                time.sleep(POLL_S)
        print(f"  {'a poll meanwhile':22}{statistics.median(polls):8.3f} s, at worst {max(polls):.3f} s")
        with timed("open the review", pid):
            review = http.get(f"{job}/review")
        segments = review.json()["files"][0]["segments"]
        assert not any(segment["outcome"] == "open" for segment in segments)
        without_codes = [at for at, segment in enumerate(segments) if len(segment["source"]) == 1]
        with timed("one correction", pid, TRIES):
            for position in without_codes[:TRIES]:
                http.put(f"{job}/segments/{position}", json={"line": "Eine eigene Fassung."})
        with timed("download", pid):
            http.get(f"{job}/file", params={"notes": "all"})


def main(scales: list[int]) -> None:
    with tempfile.TemporaryDirectory() as folder:
        for scale in scales:
            segments, pages = 5000 * scale, 50 * scale
            measure(write_xliff(Path(folder, f"{segments}-segments.xlf"), sentences(segments)))
            measure(write_docx(Path(folder, f"{pages}-pages.docx"), sentences(pages * SENTENCES_A_PAGE), 2))


if __name__ == "__main__":
    main([int(word) for word in sys.argv[1:]] or [1, 10])
