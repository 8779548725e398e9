"""Inputs for the benchmarks: generated text, or the sentences of a JSONL corpus."""

import json
import random
from collections.abc import Iterable
from itertools import accumulate
from pathlib import Path
from xml.sax.saxutils import escape

import docx
import wordfreq


def sentences(count: int, corpus: Path | None = None, seed: int = 0) -> list[str]:
    """A corpus has a document a line, with sentences under `source`. Made-up text follows Zipf's law."""
    if corpus:
        lines = corpus.read_text("utf-8").splitlines()
        return [sentence for line in lines for sentence in json.loads(line)["source"]][:count]
    rng = random.Random(seed)
    common = [word for word in wordfreq.top_n_list("en", 30_000) if word.isalpha()]
    vocabulary = common[:400] + rng.sample(common[400:], min(20_000, 25 * int(count**0.6)))
    odds = list(accumulate(1 / rank for rank in range(2, len(vocabulary) + 2)))
    return [
        " ".join(rng.choices(vocabulary, cum_weights=odds, k=rng.randint(6, 24))).capitalize() + "."
        for _ in range(count)
    ]


def write_docx(path: Path, text: Iterable[str], sentences_a_paragraph: int = 1) -> Path:
    document, listed = docx.Document(), list(text)
    end = document.add_paragraph()
    for start in range(0, len(listed), sentences_a_paragraph):
        first, _, rest = " ".join(listed[start : start + sentences_a_paragraph]).partition(" ")
        paragraph = end.insert_paragraph_before()
        paragraph.add_run(first).bold = start % 7 == 0 or None
        paragraph.add_run(f" {rest}")
    document.save(str(path))
    return path


def write_srt(path: Path, text: Iterable[str]) -> Path:
    def time(second: int) -> str:
        return f"{second // 3600:02}:{second // 60 % 60:02}:{second % 60:02},000"

    cues = [
        " ".join(words[at : at + 10]) for words in map(str.split, text) for at in range(0, len(words), 10)
    ]
    blocks = (f"{n}\n{time(5 * n)} --> {time(5 * n + 4)}\n{cue}\n\n" for n, cue in enumerate(cues, 1))
    path.write_text("".join(blocks), "utf-8")
    return path


def write_xliff(path: Path, text: Iterable[str]) -> Path:
    def unit(number: int, sentence: str) -> str:
        first, _, rest = escape(sentence).partition(" ")
        source = f'<g id="1">{first}</g> {rest}' if number % 7 == 0 else f"{first} {rest}"
        return f'<trans-unit id="{number}"><source>{source}</source></trans-unit>\n'

    path.write_text(
        '<xliff version="1.2" xmlns="urn:oasis:names:tc:xliff:document:1.2">'
        '<file original="manual" datatype="plaintext" source-language="en" target-language="de"><body>\n'
        f"{''.join(unit(*pair) for pair in enumerate(text, 1))}</body></file></xliff>",
        "utf-8",
    )
    return path
