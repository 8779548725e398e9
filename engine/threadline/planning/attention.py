"""CAP's dynamic context window: the earlier sentences that a language model attends to most."""

from __future__ import annotations

import heapq
import threading
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from importlib.util import find_spec
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from threadline.events import Listener, ignore
from threadline_formats.errors import ThreadlineError

Pooling = Literal["max", "mean"]

NO_SENTENCE = -1
"""The owner of the line breaks between sentences, which draw attention whatever stands around them."""

# One document already keeps every core busy; several at once would only multiply the memory.
_one_at_a_time = threading.Lock()


class Block(NamedTuple):
    """The last layer's attention from a run of tokens to themselves and to those just before."""

    weights: NDArray[np.float32]
    """By head, attending token and attended token."""
    first: int
    """The position in the document of the first attended token. The attending ones are the last."""


def require_cap_extra() -> None:
    if not (find_spec("torch") and find_spec("transformers")):
        raise ThreadlineError(
            'The cap method needs the `cap` extra. In your clone of Threadline, run: pip install ".[cap]"'
        )


def attended(
    sentences: Sequence[str],
    *,
    count: int = 4,
    pooling: Pooling = "max",
    model: str | None = None,
    emit: Listener = ignore,
) -> list[list[tuple[int, float]]]:
    """Returns for each sentence the `count` earlier ones that it attends to most, with their scores.

    There are fewer where fewer lie within the model's reach. A blank sentence has none and is nobody's.
    """
    require_cap_extra()
    chosen: list[list[tuple[int, float]]] = [[] for _ in sentences]
    if len(sentences) < 2:
        return chosen
    with _one_at_a_time:
        from threadline.planning import attention_model

        reader = attention_model.load(model, emit)
        tokens, owners = reader.tokenise(sentences)
        for position, scores in sentence_scores(reader.read(tokens), np.array(owners, np.int64), pooling):
            chosen[position] = sorted(heapq.nlargest(count, scores.items(), key=lambda scored: scored[::-1]))
    return chosen


def sentence_scores(
    blocks: Iterable[Block], owners: NDArray[np.int64], pooling: Pooling
) -> Iterator[tuple[int, dict[int, float]]]:
    """Each sentence with its score for every earlier one in reach. `owners` is each token's sentence."""
    lengths = np.bincount(owners[owners != NO_SENTENCE])
    scores: dict[int, float] = defaultdict(float)
    current = NO_SENTENCE
    for weights, first in blocks:
        seen = owners[first : first + weights.shape[2]]
        attending = seen[-weights.shape[1] :]
        token_to_token = weights.mean(axis=0)  # equation 1
        earlier, token_to_sentence = _pooled(token_to_token, seen, pooling)  # equation 2
        for sentence in np.unique(attending[attending != NO_SENTENCE]).tolist():
            if sentence != current:
                if scores:
                    yield current, dict(scores)
                current, scores = sentence, defaultdict(float)
            # Equation 3, as a running sum because a sentence can span blocks.
            shares = token_to_sentence[attending == sentence].sum(axis=0) / lengths[sentence]
            for other, share in zip(earlier, shares.tolist(), strict=True):
                if other < sentence:
                    scores[other] += share
    if scores:
        yield current, dict(scores)


def _pooled(
    weights: NDArray[np.float32], seen: NDArray[np.int64], pooling: Pooling
) -> tuple[list[int], NDArray[np.float64]]:
    """The sentences in `seen`, and each row's attention to each of them."""
    inside = seen != NO_SENTENCE
    sentences, starts, sizes = np.unique(seen[inside], return_index=True, return_counts=True)
    columns = weights[:, inside].astype(np.float64)
    if pooling == "max":
        return sentences.tolist(), np.maximum.reduceat(columns, starts, axis=1)
    return sentences.tolist(), np.add.reduceat(columns, starts, axis=1) / sizes
