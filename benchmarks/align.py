"""Precision and recall of `threadline align` on parallel documents that were damaged on purpose.

Usage: python -m benchmarks.align en-de.jsonl [--paragraph N] [--apart] [--half odd|even] [--seeds N]

Each line of the file is a document: {"source": [sentences], "reference": [sentences]}. On each side 5%
of the sentences are dropped, or merged with the next by a comma. Both sides are written as DOCX and
aligned. A unit is right if it is exactly a true pair, several whole true pairs, or a part of one on both
sides, as when the sentence splitter cuts finer than the data. A true pair is kept if right units hold
all of its text.
"""

import argparse
import json
import random
import re
import tempfile
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

import docx

from threadline.evaluation.jsonl import named_languages
from threadline_formats.align import align_to_tmx
from threadline_formats.document import ReadOptions
from threadline_formats.errors import FormatError
from threadline_formats.text import languages
from threadline_formats.text.segment import plain
from threadline_formats.tmx.memories import read_units

DAMAGE = 0.05

Sentence = tuple[str, list[int]]
"""A text, and the numbers of the data's sentences that it holds."""


def bare(text: str) -> str:
    return "".join(text.split())


def damaged(sentences: Sequence[str], language: str, chance: random.Random) -> list[Sentence]:
    comma = "，" if languages.is_unspaced(language) else ", "
    kept: list[Sentence] = []
    merges = False
    for number, sentence in enumerate(sentences):
        text, roll = " ".join(sentence.split()), chance.random()
        if merges:
            before, numbers = kept.pop()
            kept.append((re.sub(r"[.!?。！？\s]+$", "", before) + comma + text, [*numbers, number]))
        elif roll >= DAMAGE / 2 and text:
            kept.append((text, [number]))
        merges = not merges and bool(text) and DAMAGE / 2 <= roll < DAMAGE
    return kept


def write_docx(path: Path, sentences: Sequence[Sentence], paragraph_of: Sequence[int]) -> None:
    paragraphs: dict[int, list[str]] = {}
    for text, numbers in sentences:
        paragraphs.setdefault(paragraph_of[numbers[0]], []).append(text)
    document = docx.Document()
    end = document.add_paragraph()
    for texts in paragraphs.values():
        end.insert_paragraph_before(" ".join(texts))
    document.save(str(path))


def true_pairs(sides: Sequence[Sequence[Sentence]]) -> dict[int, int]:
    """For each of the data's sentences that both sides still have, the number of its true pair."""
    merged = {numbers[1] for side in sides for _, numbers in side if len(numbers) > 1}
    shared = set.intersection(*({n for _, numbers in side for n in numbers} for side in sides))
    pairs: dict[int, int] = {}
    for number in sorted(shared):
        pairs[number] = pairs.get(number - 1, number) if number in merged else number
    return pairs


def located(
    texts: Sequence[str], side: Sequence[Sentence], pairs: dict[int, int]
) -> Iterator[list[Counter[int]]]:
    """For each text, the places where it occurs, as its letters by true pair; -1 has no counterpart."""
    whole = "".join(bare(text) for text, _ in side)
    owners = [owner(numbers, pairs) for text, numbers in side for _ in bare(text)]
    for text in map(bare, texts):
        yield [Counter(owners[found.start() : found.end()]) for found in re.finditer(re.escape(text), whole)]


def owner(numbers: Sequence[int], pairs: dict[int, int]) -> int:
    """A merged sentence of which the other side dropped half has no true counterpart."""
    return pairs[numbers[0]] if all(number in pairs for number in numbers) else -1


def score(sides: Sequence[Sequence[Sentence]], units: Sequence[tuple[str, str]]) -> Counter[str]:
    pairs = true_pairs(sides)
    sizes = [Counter(owner(numbers, pairs) for text, numbers in side for _ in bare(text)) for side in sides]
    spoiled = {
        pairs.get(n) for side in sides for _, numbers in side if owner(numbers, pairs) < 0 for n in numbers
    }
    true = set(pairs.values()) - spoiled
    covered: Counter[int] = Counter()
    tally = Counter(true=len(true), units=len(units))
    places = (located([unit[n] for unit in units], sides[n], pairs) for n in (0, 1))
    for ours, theirs in zip(*places, strict=True):
        for one, other in ((one, other) for one in ours for other in theirs if one.keys() == other.keys()):
            whole = [
                all(letters[n] == size[n] for n in letters)
                for letters, size in zip((one, other), sizes, strict=True)
            ]
            is_new = all(covered[n] + one[n] <= sizes[0][n] for n in one)
            if one.keys() <= true and is_new and (all(whole) or (len(one) == 1 and not any(whole))):
                tally.update(right=1, parts=not any(whole))
                covered.update(one)
                break
    tally["kept"] = sum(covered[n] == sizes[0][n] for n in true)
    return tally


def trial(
    record: dict[str, list[str]], pair: Sequence[str], longest: int, chance: random.Random, least: int | None
) -> Counter[str]:
    sides = [
        damaged(record[key], code, chance) for key, code in zip(("source", "reference"), pair, strict=True)
    ]
    paragraph_of = [n for n in range(len(record["source"])) for _ in range(chance.randint(1, longest))]
    with tempfile.TemporaryDirectory() as folder:
        *paths, memory = (Path(folder, name) for name in ("source.docx", "target.docx", "aligned.tmx"))
        for path, side in zip(paths, sides, strict=True):
            write_docx(path, side, paragraph_of)
        try:
            align_to_tmx(*paths, memory, ReadOptions(*pair), least)
        except FormatError:
            return score(sides, [])
        return score(sides, [(plain(unit.source), plain(unit.target)) for unit in read_units(memory, *pair)])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("path", type=Path, help="its name holds the languages, as in en-de.jsonl")
    parser.add_argument("--paragraph", type=int, default=1, help="most sentences in a paragraph")
    parser.add_argument("--apart", action="store_true", help="align each document alone, not all as one")
    parser.add_argument("--half", choices=["odd", "even"], help="use every other document")
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--min-confidence", type=int)
    given = parser.parse_args()
    records = [json.loads(line) for line in given.path.read_text(encoding="utf-8").splitlines()]
    records = records[given.half == "even" :: 2] if given.half else records
    if not given.apart:
        records = [
            {key: [text for record in records for text in record[key]] for key in ("source", "reference")}
        ]
    pair, tally = [code or "" for code in named_languages(given.path)], Counter[str]()
    for seed in range(given.seeds):
        chance = random.Random(seed)
        for record in records:
            tally += trial(record, pair, given.paragraph, chance, given.min_confidence)
    print(
        f"{tally['true']:,} true pairs: {tally['kept'] / tally['true']:.1%} kept,"
        f" precision {tally['right'] / max(1, tally['units']):.1%}"
        f" ({tally['units']:,} units, {tally['parts']:,} of them parts of a pair)"
    )


if __name__ == "__main__":
    main()
