"""Time, prompt size and term consistency beside other tools: python -m benchmarks.race PEERS [CORPUS.jsonl]

PEERS is a folder; a peer that is missing from it is installed there. The simulated model has 32 slots,
starts after 0.5 s and writes 60 tokens a second. It renders a word at random unless the prompt shows a
rendering, so consistency tells whether the right context reached it, and nothing about quality.
"""

import os
import subprocess
import sys
import tempfile
import time
import venv
from collections import Counter, defaultdict
from pathlib import Path

from wordfreq import zipf_frequency

from benchmarks.documents import sentences, write_docx, write_srt
from benchmarks.peers import PEERS, SLOTS, Peer
from benchmarks.simulator import RENDERED, Simulator, count_tokens
from threadline_formats.document import read_document
from threadline_formats.text.segment import plain

# File, sentences, and the least speed-up over the fastest peer.
JOBS = (("chapter.docx", 200, 2.0), ("talk.srt", 250, 3.5), ("manual.docx", 2000, 1.15))
LEAST_CONSISTENCY, MOST_PROMPT = 0.95, 4.0


def consistency(output: Path) -> float:
    """Of the repeats of uncommon words, the share that has the word's commonest rendering."""
    text = " ".join(plain(segment.source) for segment in read_document(output).segments)
    variants: dict[str, Counter[str]] = defaultdict(Counter)
    for word, variant in RENDERED.findall(text.lower()):
        variants[word][variant] += 1
    terms = [
        counts for word, counts in variants.items() if len(word) > 3 and zipf_frequency(word, "en") < 4.5
    ]
    return sum(max(counts.values()) - 1 for counts in terms) / sum(counts.total() - 1 for counts in terms)


def run(source: Path, size: int, peer: Peer | None, peers: Path) -> tuple[float, float, float]:
    with tempfile.TemporaryDirectory() as scratch, Simulator(0.5, 60, slots=32, forgetful=True) as model:
        output = Path(scratch) / source.name
        words: list[object] = [sys.executable, "-m", "threadline_cli", "translate", source, "-o", output]
        words += [
            "--from",
            "en",
            "--to",
            "de",
            "--model",
            "m",
            "--base-url",
            model.url,
            "--concurrency",
            SLOTS,
        ]
        if peer:
            model.reply, words = peer.reply, peer.command(peers, source, output, model.url)
        environment = os.environ | {"THREADLINE_CACHE_DIR": scratch}
        started = time.perf_counter()
        subprocess.run(list(map(str, words)), env=environment, cwd=scratch, capture_output=True, check=True)
        figures = time.perf_counter() - started, model.prompt_tokens / size, consistency(output)
    print(
        "  {:18}{:6.1f} s   prompts {:.1f}x the source   terms kept {:.0%}".format(
            peer.name if peer else "threadline", *figures
        )
    )
    return figures


def main(peers: Path, corpus: Path | None = None) -> bool:
    for peer in PEERS:
        if not (peers / peer.name).exists():
            venv.create(peers / peer.name, with_pip=True)
            subprocess.run([peers / peer.name / "bin/pip", "install", "-q", peer.requirement], check=True)
    held = True
    with tempfile.TemporaryDirectory() as folder:
        for name, count, least_speed_up in JOBS:
            text = sentences(count, corpus)
            source = (write_srt if name.endswith(".srt") else write_docx)(Path(folder) / name, text)
            size = sum(map(count_tokens, text))
            print(f"{name}: {size:,} tokens; the output alone takes {0.5 + size / 60 / SLOTS:.1f} s")
            best = min(run(source, size, peer, peers)[0] for peer in PEERS if source.suffix in peer.suffixes)
            seconds, prompt, kept = run(source, size, None, peers)
            print(f"  speed-up {best / seconds:.2f}x", flush=True)
            held &= best / seconds >= least_speed_up and prompt <= MOST_PROMPT and kept >= LEAST_CONSISTENCY
    return held


if __name__ == "__main__":
    sys.exit(not main(*(Path(argument).resolve() for argument in sys.argv[1:])))
