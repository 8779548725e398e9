"""The memories and glossary that each document of a test set may use."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from threadline.cache.store import key_of
from threadline.evaluation.sample import Sample
from threadline.evaluation.testset import Corpus, read_corpus
from threadline.job.engine import Engine
from threadline.job.references import References
from threadline.memory.glossary import Glossary
from threadline.memory.memory import Memory
from threadline_formats.text.segment import plain
from threadline_formats.text.sentences import split_sentences
from threadline_formats.units import Unit


def references_for(
    corpus: Corpus, engine: Engine, jsonl_memories: Sequence[Path], swap: bool
) -> list[References]:
    """One for each document. No memory shows a tested segment, whole or sentence by sentence."""
    source, target = corpus.source_language, corpus.target_language
    shared = engine.references(source, target)
    memories, stamp = [] if shared.memory is None else [shared.memory], shared.stamp
    if jsonl_memories:
        pairs = read_corpus(jsonl_memories, source, target, swap).pairs
        units = [Unit(pair.segment.source, pair.reference) for pair in pairs]
        memories.append(Memory.of_units(units))
        stamp = key_of(stamp, units)
    wholes = [pair.segment.source for pair in corpus.pairs]
    tested = {plain(text) for whole in wholes for text in (whole, *split_sentences(whole, source))}
    memory = Memory.joined(memories)
    shared = replace(shared, memory=memory and memory.without(tested), stamp=stamp)
    return [replace(shared, glossary=_glossary(sample, shared.glossary, corpus)) for sample in corpus.samples]


def _glossary(sample: Sample, shared: Glossary | None, corpus: Corpus) -> Glossary | None:
    if not sample.terms:
        return shared
    found = (
        [term for pair in sample.pairs for term in shared.find(plain(pair.segment.source))] if shared else []
    )
    return Glossary([*sample.terms, *found], corpus.source_language, corpus.target_language)
