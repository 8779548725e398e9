"""Scores of a set of translated documents.

Every metric is a function of counts that add up over segments, so that any resample can be scored.
"""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from importlib.util import find_spec
from itertools import chain
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from threadline_formats.errors import ThreadlineError
from threadline_formats.text import languages
from threadline_formats.text.words import COMMON_WORD, FUNCTION_WORD, commonness, words

Counts = NDArray[np.float64]
Texts = Sequence[Sequence[str]]
"""Documents, each as its segments."""

STEM_LETTERS = 5

_FORMS = ("S", "O", "Pa", "P", "R")
_ENGLISH_PRONOUNS = {
    "我": "i me my mine myself",
    "你": "you you your yours yourself",
    "他": "he him his his himself",
    "她": "she her her hers herself",
    "它": "it it its its itself",
    "我们": "we us our ours ourselves",
    "你们": "you you your yours yourselves",
    **dict.fromkeys(("他们", "她们", "它们"), "they them their theirs themselves"),
}


@dataclass(frozen=True)
class Statistics:
    counts: Counts
    """A row a segment."""
    score: Callable[[Counts], float]
    """From a sum of rows, 0 to 100; NaN if they hold nothing to judge."""

    @property
    def value(self) -> float:
        return self.score(self.counts.sum(axis=0))


class ZeroPronoun(NamedTuple):
    """A pronoun that a Chinese sentence leaves out."""

    pronoun: str
    form: str
    """Subject (S), object (O), possessive adjective (Pa), possessive pronoun (P) or reflexive (R)."""


def require_sacrebleu() -> None:
    if not find_spec("sacrebleu"):
        raise ThreadlineError(
            'Scoring needs the `eval` extra. In your clone of Threadline, run: pip install ".[eval]"'
        )


def bleu_tokeniser(language: str) -> str:
    """Returns sacreBLEU's tokeniser. Japanese and Korean go by character, which needs no dictionary."""
    base = languages.parse(language).base
    return "zh" if base == "zh" else "char" if base == "ko" or languages.is_unspaced(language) else "13a"


def document_bleu(outputs: Texts, references: Texts, language: str) -> Statistics:
    """Corpus BLEU with each document, its segments joined by spaces, as one line."""
    require_sacrebleu()
    from sacrebleu.metrics.bleu import BLEU

    return _by_document(BLEU(tokenize=bleu_tokeniser(language), force=True), outputs, references)


def document_chrf(outputs: Texts, references: Texts) -> Statistics:
    return _by_document(_chrf(), outputs, references)


def chrf(outputs: Texts, references: Texts) -> Statistics:
    """Corpus chrF2, segment against segment, so a translation on the wrong line earns nothing."""
    metric = _chrf()
    return _scored_by(metric, _statistics(metric, chain(*outputs), chain(*references)))


def _chrf() -> Any:
    require_sacrebleu()
    from sacrebleu.metrics.chrf import CHRF

    return CHRF()


def _by_document(metric: Any, outputs: Texts, references: Texts) -> Statistics:
    """Shares each document's counts among its segments, in proportion to their own counts."""
    rows = []
    for output, reference in zip(outputs, references, strict=True):
        whole = _statistics(metric, [" ".join(output)], [" ".join(reference)])
        own = _statistics(metric, output, reference)
        own[:, ~own.any(axis=0)] = 1
        rows.append(whole * own / own.sum(axis=0))
    return _scored_by(metric, np.concatenate(rows))


# These two private methods are what sacreBLEU's own significance tests are built on.
def _statistics(metric: Any, outputs: Iterable[str], references: Iterable[str]) -> Counts:
    return np.array(metric._extract_corpus_statistics(list(outputs), [list(references)]), dtype=np.float64)


def _scored_by(metric: Any, counts: Counts) -> Statistics:
    return Statistics(
        counts, lambda sums: float(metric._compute_score_from_stats(sums.round(6).tolist()).score)
    )


def accuracy(right_and_due: Iterable[tuple[int, int]]) -> Statistics:
    counts = np.array(list(right_and_due), dtype=np.float64)
    return Statistics(counts, lambda sums: float(100 * sums[0] / sums[1]) if sums[1] else np.nan)


def pronoun_recall(outputs: Iterable[str], labels: Iterable[Sequence[ZeroPronoun]]) -> Statistics:
    """The share of dropped pronouns whose English word is anywhere in the segment's translation.

    A word answers one label only. With no aligner this is more lenient than the published aZPT.
    """
    rows = []
    for output, dropped in zip(outputs, labels, strict=True):
        due = Counter(filter(None, map(_in_english, dropped)))
        rows.append(((due & Counter(re.findall("[a-z]+", output.lower()))).total(), due.total()))
    return accuracy(rows)


def _in_english(label: ZeroPronoun) -> str | None:
    forms = _ENGLISH_PRONOUNS.get(label.pronoun.removesuffix("的").removesuffix("自己"), "").split()
    return dict(zip(_FORMS, forms, strict=False)).get(label.form)


def term_echo(sources: Texts, outputs: Texts, source_language: str, target_language: str) -> Statistics:
    """Measures whether a repeated source word brings back the same target word, with no reference.

    A term is an uncommon source word in two or more segments of a document. Its rendering is guessed: the
    target stem whose segments agree best with the term's. Each later segment with the term should have it.
    """
    rows = []
    for source, output in zip(sources, outputs, strict=True):
        terms = _places(_words_rarer_than(COMMON_WORD, text, source_language) for text in source)
        stems = [
            {word[:STEM_LETTERS] for word in _words_rarer_than(FUNCTION_WORD, text, target_language)}
            for text in output
        ]
        spread = Counter(chain(*stems))
        right, due = Counter[int](), Counter[int]()
        for places in terms.values():
            together = Counter(stem for place in places for stem in stems[place])
            dice = {stem: n / (len(places) + spread[stem]) for stem, n in together.items()}
            rendering = max(dice, key=lambda stem: (dice[stem], together[stem], stem), default=None)
            due.update(places[1:])
            right.update([place for place in places if rendering in stems[place]][1:])
        rows += [(right[place], due[place]) for place in range(len(source))]
    return accuracy(rows)


def _places(segments: Iterable[set[str]]) -> dict[str, list[int]]:
    places = defaultdict(list)
    for position, found in enumerate(segments):
        for word in found:
            places[word].append(position)
    return places


def _words_rarer_than(zipf: float, text: str, language: str) -> set[str]:
    known = commonness(language)
    return {word for word in words(text.casefold()) if len(word) > 1 and known.get(word, 0) < zipf}
