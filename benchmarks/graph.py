"""Time and memory of the graph and a walk from every segment: python -m benchmarks.graph"""

import random
import sys
import time
import tracemalloc

from benchmarks.documents import sentences
from threadline.models.embedders import BY_CHARACTERS
from threadline.planning.graph import REACH, Graph, Shape
from threadline_formats.text.words import words

SMALL_TARGET_S, MOST_GROWTH = 0.2, 1.5


def build_and_walk(text: list[str], reach: int | None) -> float:
    started = time.process_time()
    keywords = [[word.lower() for word in words(sentence) if word] for sentence in text]
    graph = Graph(keywords, BY_CHARACTERS.embed(text), Shape(threshold=BY_CHARACTERS.threshold, reach=reach))
    rng = random.Random(0)
    for node in range(len(text)):
        graph.walk(node, rng)
    return time.process_time() - started


def main() -> bool:
    paper_s = build_and_walk(sentences(200), None)
    print(f"--paper, 200 segments: {paper_s:.3f} s")
    costs = []
    for count in (5_000, 50_000):
        text = sentences(count)
        seconds = build_and_walk(text, REACH)
        tracemalloc.start()
        build_and_walk(text, REACH)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        costs.append((seconds / count, peak / count))
        print(f"default, {count:,} segments: {seconds:.2f} s, {peak / 1e6:.0f} MB")
    return paper_s < SMALL_TARGET_S and all(
        large < MOST_GROWTH * small for small, large in zip(*costs, strict=True)
    )


if __name__ == "__main__":
    sys.exit(not main())
