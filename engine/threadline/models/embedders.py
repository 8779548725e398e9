"""Texts as unit vectors: by their letters, through an endpoint, or with a sentence-transformers model."""

from __future__ import annotations

import base64
import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from threadline.cache.store import Store, key_of
from threadline.events import Destination, Listener
from threadline.models import providers
from threadline.models.errors import EndpointError, TransientError, UnusableError
from threadline.options import Options
from threadline_formats.errors import ThreadlineError

Vectors = NDArray[np.float32]

CHARACTERS = "characters"
CAP_DEFAULT = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
_FEATURES = 2**16
_BATCH, _LONGEST_TEXT = 64, 2000


@dataclass(frozen=True)
class Space:
    """Some texts as unit vectors, dense or sparse, and the way to put another text among them."""

    vectors: Any
    embed: Callable[[Sequence[str]], Any]

    def cosines(self, rows: slice, row: int) -> NDArray[np.float64]:
        return _products(self.vectors[rows], self.vectors[row : row + 1])

    def cosines_to(self, text: str) -> NDArray[np.float64]:
        return _products(self.vectors, self.embed([text]))

    def most_central(self) -> int:
        """Returns the row that is nearest the centroid."""
        rows = range(self.vectors.shape[0])
        return max(rows, key=lambda row: self.cosines(slice(None), row).mean().round(5))


def _products(rows: Any, row: Any) -> NDArray[np.float64]:
    return np.asarray(rows @ (row if isinstance(row, np.ndarray) else row.toarray())[0], np.float64)


@dataclass(frozen=True)
class Embedder:
    fit: Callable[[Sequence[str]], Space]
    threshold: float
    """The cosine below which two texts are unrelated."""


def by_characters(texts: Sequence[str]) -> Space:
    """Returns the TF-IDF of letter trigrams, weighted by these texts."""
    from sklearn.feature_extraction.text import CountVectorizer, HashingVectorizer, TfidfTransformer

    trigrams = HashingVectorizer(
        analyzer="char_wb",
        ngram_range=(3, 3),
        n_features=_FEATURES,
        alternate_sign=False,
        norm=None,
        dtype=np.float32,
    )

    def counted(some: Sequence[str]) -> Any:
        # Each distinct word is cut into trigrams once, which is several times as fast.
        words = CountVectorizer(analyzer=lambda text: text.lower().split() or [""], dtype=np.float32)
        return words.fit_transform(some) @ trigrams.transform(words.get_feature_names_out())

    weights = TfidfTransformer()
    return Space(weights.fit_transform(counted(texts)), lambda some: weights.transform(counted(some)))


def _unit(vectors: NDArray[Any]) -> Vectors:
    lengths = np.linalg.norm(vectors, axis=1, keepdims=True)
    return np.asarray(vectors / np.maximum(lengths, 1e-12), np.float32)


BY_CHARACTERS = Embedder(by_characters, threshold=0.25)


def choose(options: Options, store: Store, emit: Listener) -> Embedder:
    name = options.embedder or (CAP_DEFAULT if options.method == "cap" else CHARACTERS)
    if name == CHARACTERS:
        return BY_CHARACTERS
    if options.embedder_url or name.partition(":")[0] in providers.PROVIDERS:
        key = options.api_key if options.embedder_url == options.base_url else None
        compute = _through(providers.address(name, options.embedder_url, key, options.local_only), emit)
    else:
        compute = partial(_in_process, name)
    if options.dry_run:
        return BY_CHARACTERS
    cached = partial(_cached, f"{name} {options.embedder_url}", compute, store, threading.Lock())
    return Embedder(lambda texts: Space(cached(texts), cached), threshold=0.6)


def _cached(
    name: str,
    compute: Callable[[list[str]], NDArray[Any]],
    store: Store,
    lock: threading.Lock,
    texts: Sequence[str],
) -> Vectors:
    keys = {text: key_of("vector", name, text) for text in texts}
    with lock:
        known = store.recall(keys.values())
        missing = [text for text, key in keys.items() if key not in known]
        for start in range(0, len(missing), _BATCH):
            batch = missing[start : start + _BATCH]
            vectors = _unit(compute([text[:_LONGEST_TEXT].strip() or "-" for text in batch]))
            fresh = {
                keys[t]: base64.b64encode(v.tobytes()).decode() for t, v in zip(batch, vectors, strict=True)
            }
            store.record(fresh)
            known |= fresh
    return np.array([np.frombuffer(base64.b64decode(known[keys[text]]), np.float32) for text in texts])


def _through(address: providers.Address, emit: Listener) -> Callable[[list[str]], NDArray[Any]]:
    @cache
    def connect() -> Any:
        from threadline.models.endpoint import Endpoint

        emit(Destination(address.destination))
        return Endpoint(address, slots=1, timeout_s=120, emit=emit)

    def compute(texts: list[str]) -> NDArray[Any]:
        body = {"model": address.model, "input": texts}
        read = partial(_read_vectors, len(texts))
        try:
            return np.asarray(
                connect().post("/embeddings", body, {"encoding_format": "float"}, read, threading.Event())
            )
        except UnusableError as error:
            if len(texts) == 1:
                raise EndpointError(f"The embedder {address.model} refused a segment: {error}") from error
            return np.concatenate([compute(texts[: len(texts) // 2]), compute(texts[len(texts) // 2 :])])

    return compute


def _read_vectors(count: int, reply: dict[str, Any]) -> NDArray[Any]:
    try:
        items = sorted(reply["data"], key=lambda item: item.get("index", 0))
        vectors = np.array([item["embedding"] for item in items], np.float32)
    except (LookupError, TypeError, ValueError, AttributeError) as error:
        raise TransientError("the reply holds no vectors") from error
    if vectors.ndim != 2 or len(vectors) != count:
        raise TransientError("the reply holds the wrong number of vectors")
    return vectors


def _in_process(name: str, texts: list[str]) -> NDArray[Any]:
    return np.asarray(_sentence_transformer(name).encode(texts, show_progress_bar=False))


@cache
def _sentence_transformer(name: str) -> Any:
    try:
        import transformers
        from sentence_transformers import SentenceTransformer
    except ImportError as error:
        raise ThreadlineError(
            f'The embedder {name} needs the cap extra. In the clone: pip install ".[cap]"'
        ) from error
    transformers.logging.disable_progress_bar()
    try:
        return SentenceTransformer(name)
    except (OSError, ValueError) as error:
        raise ThreadlineError(
            f"The embedder {name} cannot be loaded: {str(error).splitlines()[0]}"
        ) from error
