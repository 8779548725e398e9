"""Times a large generated memory beside translate-toolkit, and counts how often the best match is found.

Usage: python benchmarks/big_memory.py [--units N]

Runs on Linux and macOS. At a million units translate-toolkit needs about 4 GB of memory.
"""

from __future__ import annotations

import argparse
import random
import resource
import statistics
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor
from itertools import accumulate
from multiprocessing import get_context
from pathlib import Path
from typing import NamedTuple
from xml.sax.saxutils import escape

from rapidfuzz import process
from rapidfuzz.distance import Levenshtein

QUERIES, PEER_QUERIES = 100, 5
Search = Callable[[str], list[str]]


class Run(NamedTuple):
    load_seconds: float
    lookup_seconds: float
    peak_megabytes: float
    found: list[list[str]]


def sentences(count: int, rng: random.Random) -> list[str]:
    """Words as frequent as in English. A third of the sentences are edits of others, as in a real memory."""
    from wordfreq import top_n_list, word_frequency

    words = top_n_list("en", 30_000)
    weights = list(accumulate(word_frequency(word, "en") for word in words))
    made: list[str] = []
    while len(made) < count:
        if made and rng.random() < 1 / 3:
            made.append(edited(rng.choice(made), made, rng))
        else:
            made.append(" ".join(rng.choices(words, cum_weights=weights, k=rng.randint(6, 30))))
    return made


def edited(sentence: str, others: Sequence[str], rng: random.Random) -> str:
    words = sentence.split()
    for position in rng.sample(range(len(words)), len(words) // 6):
        words[position] = rng.choice(rng.choice(others).split())
    return " ".join(words)


def write_memory(path: Path, sources: Sequence[str]) -> None:
    with path.open("w", encoding="utf-8") as file:
        file.write('<tmx version="1.4"><header srclang="en"/><body>\n')
        for source in sources:
            file.write(f'<tu><tuv xml:lang="en"><seg>{escape(source)}</seg></tuv>')
            file.write(f'<tuv xml:lang="de"><seg>{escape(source.upper())}</seg></tuv></tu>\n')
        file.write("</body></tmx>\n")


def load_ours(path: Path) -> Search:
    from threadline.memory.memory import Memory
    from threadline_formats.text.segment import plain

    memory = Memory.open([path], "en", "de", path.with_name("cache"))
    return lambda query: [plain(match.source) for match in memory.lookup((query,))]


def load_peer(path: Path) -> Search:
    from translate.search.match import matcher
    from translate.storage.tmx import tmxfile

    loaded = matcher(tmxfile.parsefile(str(path)), 1, 70, 1000)
    return lambda query: [unit.source for unit in loaded.matches(query)]


def measure(load: Callable[[Path], Search], path: Path, queries: Sequence[str]) -> Run:
    start = time.perf_counter()
    search = load(path)
    loaded = time.perf_counter()
    found = [search(query) for query in queries]
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    return Run(loaded - start, (time.perf_counter() - loaded) / len(queries), peak, found)


def prepare(path: Path, count: int) -> dict[str, float]:
    """Writes the memory. Gives queries, each with the best similarity that a full scan finds."""
    rng = random.Random(1)
    sources = sentences(count, rng)
    write_memory(path, sources)
    queries = [edited(source, sources, rng) for source in rng.sample(sources, QUERIES)]
    scans = {q: process.extractOne(q, sources, scorer=Levenshtein.normalized_similarity) for q in queries}
    return {query: best[1] for query, best in scans.items() if best}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--units", type=int, default=1_000_000)
    count = parser.parse_args().units
    # A new process for each step, so that each peak is its own.
    fresh = ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1)
    with tempfile.TemporaryDirectory() as folder, fresh:
        path = Path(folder) / "memory.tmx"
        best = fresh.submit(prepare, path, count).result()
        print("| | Load | Look-up | Peak memory | Best match found |\n|---|---|---|---|---|")
        for name, load, queries in (
            ("Threadline, first use", load_ours, [*best]),
            ("Threadline, later uses", load_ours, [*best]),
            ("translate-toolkit", load_peer, [*best][:PEER_QUERIES]),
        ):
            run = fresh.submit(measure, load, path, queries).result()
            recall = statistics.mean(
                any(Levenshtein.normalized_similarity(query, source) >= best[query] for source in found)
                for query, found in zip(queries, run.found, strict=True)
            )
            print(
                f"| {name} | {run.load_seconds:.1f} s | {run.lookup_seconds * 1e3:,.1f} ms"
                f" | {run.peak_megabytes:,.0f} MB | {recall:.0%} of {len(queries)} |"
            )


if __name__ == "__main__":
    main()
