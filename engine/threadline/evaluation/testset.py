"""Bilingual files as documents to translate, with their translations set aside as references."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from threadline.evaluation import jsonl
from threadline.evaluation.sample import Sample, TestSegment
from threadline.memory.sources import files_at
from threadline_formats.document import TMX, XLIFF, ReadOptions, read_document
from threadline_formats.errors import FormatError, ThreadlineError
from threadline_formats.file_languages import resolve_languages
from threadline_formats.text import languages
from threadline_formats.text.segment import Segment, Status, has_words, plain

JSONL = ".jsonl"
SUFFIXES = (JSONL, *TMX.suffixes, *XLIFF.suffixes)


@dataclass(frozen=True)
class Corpus:
    samples: tuple[Sample, ...]
    source_language: str
    target_language: str
    files: tuple[Path, ...] = field(repr=False)
    """Left out of the repr, which names a saved run: a file may move."""

    @property
    def pairs(self) -> list[TestSegment]:
        return [pair for sample in self.samples for pair in sample.pairs]

    def first(self, segments: int) -> Corpus:
        kept = []
        for sample in self.samples:
            if segments > 0:
                kept.append(replace(sample, pairs=sample.pairs[:segments]))
                segments -= len(sample.pairs)
        return replace(self, samples=tuple(kept))


def read_corpus(
    paths: Sequence[Path], source: str | None = None, target: str | None = None, swap: bool = False
) -> Corpus:
    """Files or folders. `source` and `target` are the direction to translate in, however a file runs."""
    source, target = (code and languages.typed(code) for code in (source, target))
    samples: list[Sample] = []
    files = tuple(file for path in paths for file in files_at(path, SUFFIXES))
    for file in files:
        found, declared = _read(file, *((target, source) if swap else (source, target)))
        forwards, backwards = (_agree((source, target), way) for way in (declared, declared[::-1]))
        if not (forwards or backwards):
            has, wanted = (" into ".join(code or "?" for code in way) for way in (declared, (source, target)))
            raise FormatError(f"{file.name}: translates {has}, not {wanted}")
        is_reversed = swap if forwards and backwards else backwards
        ours, theirs = declared[::-1] if is_reversed else declared
        source, target = source or ours, target or theirs
        samples += _usable(sample.swapped() if is_reversed else sample for sample in found)
    names = ", ".join(path.name for path in paths)
    if not samples:
        raise ThreadlineError(f"{names}: no segment has a finished translation to compare with")
    if not (source and target):
        raise ThreadlineError(f"{names}: the languages are not stated. Name them with --from and --to")
    return Corpus(tuple(samples), source, target, files)


def _agree(wanted: Sequence[str | None], declared: Sequence[str | None]) -> bool:
    """Returns whether two pairs name the same languages, scripts and regions aside."""
    codes = zip(wanted, declared, strict=True)
    return all(
        languages.parse(one).base == languages.parse(other).base for one, other in codes if one and other
    )


def _usable(samples: Iterable[Sample]) -> Iterator[Sample]:
    for sample in samples:
        if pairs := tuple(
            p for p in sample.pairs if has_words(p.segment.source) and plain(p.reference).strip()
        ):
            yield replace(sample, pairs=pairs)


def _read(
    file: Path, source: str | None, target: str | None
) -> tuple[Iterable[Sample], tuple[str | None, str | None]]:
    suffix = file.suffix.lower()
    if suffix == JSONL:
        return jsonl.read_samples(file), jsonl.named_languages(file)
    if suffix not in SUFFIXES:
        raise FormatError(f"{file.name}: not a bilingual file. Use XLIFF, TMX or JSONL")
    # A TMX file has no direction, and may hold many languages.
    document = read_document(file, ReadOptions(source, target) if suffix in TMX.suffixes else None)
    finished = (Status.TRANSLATED, Status.PROTECTED)
    pairs = tuple(
        TestSegment(_hidden(segment), segment.target)
        for segment in document.segments
        if segment.status in finished and segment.languages is None
    )
    return [Sample(file.name, pairs)], resolve_languages(file, document.languages, None)[:2]


def _hidden(segment: Segment) -> Segment:
    """A reviewer's note or a stored match can quote the reference, so those go with it."""
    return replace(segment, target=(), status=Status.OPEN, notes=(), percent=None, suggestions=())
