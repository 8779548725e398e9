"""How long a 500-page manual takes to become XLIFF, and to be merged back.

Usage: python -m benchmarks.convert [PAGES]

A page has 350 words. Times are those of the whole command, start-up included.
"""

import os
import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import docx

from benchmarks.simulator import marked
from threadline_formats.document import read_document
from threadline_formats.text.segment import Translation

WORDS_A_PAGE = 350
WORDS = (
    "the pump valve opens when pressure in its housing falls below limit and a sensor reports each change"
    " to control panel check seal before you replace filter or tighten screws on cover"
)


def write_manual(path: Path, pages: int) -> None:
    """Paragraphs of one to five sentences, a third of them with a bold word, and a heading to a page."""
    chance, vocabulary = random.Random(0), WORDS.split()
    document = docx.Document()
    heading, end = document.styles["Heading 2"].style_id, document.add_paragraph()
    for page in range(pages):
        end.insert_paragraph_before(f"Step {page + 1}")._p.style = heading
        left = WORDS_A_PAGE
        while left > 0:
            paragraph = end.insert_paragraph_before()
            for _ in range(chance.randint(1, 5)):
                words = chance.choices(vocabulary, k=chance.randint(6, 24))
                left -= len(words)
                paragraph.add_run(" ".join(words[:3]).capitalize() + " ")
                paragraph.add_run(words[3]).bold = chance.random() < 1 / 3 or None
                paragraph.add_run(" " + " ".join(words[4:]) + ". ")
    document.save(str(path))


def fill(source: Path, output: Path) -> int:
    document = read_document(source)
    targets = (
        tuple(marked(p) if isinstance(p, str) else p for p in each.source) for each in document.segments
    )
    note = "Context path: 3 (pump, valve) → 8 (seal) → 11."
    document.write(output, {n: Translation(target, note=note) for n, target in enumerate(targets)}, "de")
    return len(document.segments)


def timed(folder: Path, *words: str) -> str:
    command = [sys.executable, "-c", "from threadline_cli.main import main; main()", "convert", *words]
    environment = {**os.environ, "THREADLINE_CACHE_DIR": str(folder / "cache")}
    started, used = time.perf_counter(), sum(os.times()[2:4])
    subprocess.run(command, cwd=folder, env=environment, check=True, capture_output=True)
    return f"{time.perf_counter() - started:.1f} s ({sum(os.times()[2:4]) - used:.1f} s of CPU)"


def main(pages: int) -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        write_manual(folder / "manual.docx", pages)
        print("DOCX to XLIFF:", timed(folder, "manual.docx", "manual.xlf", "--from", "en", "--to", "de"))
        segments = fill(folder / "manual.xlf", folder / "draft.xlf")
        print("XLIFF to DOCX:", timed(folder, "draft.xlf", "manual.de.docx"))
        print(f"{pages} pages, {segments:,} segments")


if __name__ == "__main__":
    main(int("".join(sys.argv[1:2]) or 500))
