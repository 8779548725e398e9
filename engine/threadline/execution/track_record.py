"""What a job has learnt about its model from the replies so far."""

from __future__ import annotations

import threading
from collections import Counter
from collections.abc import Hashable, Iterable
from itertools import islice

from threadline.models.errors import EndpointError

HOPELESS_AFTER = 30
# After this many second tries running that did not help, a kind of fault gets no more.
PATIENCE = 5
_SOURCES_COMPARED = 4


class TrackRecord:
    """One job's failures, useless second tries and answers. Its threads share it."""

    def __init__(self, has_succeeded: bool) -> None:
        self.most_lines = 10**6
        """How many lines the model manages at once."""
        self._was_split, self._has_succeeded = False, has_succeeded
        self._successes = self._failures = 0
        self._useless_tries: Counter[Hashable] = Counter()
        self._answers: dict[str, str] = {}
        self._sources: dict[str, tuple[str, ...]] = {}
        self._lock = threading.Lock()

    def note_passage(self, asked: int, longest_sound: int) -> None:
        """Lowers `most_lines` when two passages running have had to be split."""
        is_split = longest_sound > 0 and 2 * longest_sound <= min(asked, self.most_lines) + 1 < 2 * asked
        if is_split and self._was_split:
            self.most_lines = min(self.most_lines, longest_sound)
        self._was_split = is_split and not self._was_split

    def note_successes(self, count: int) -> None:
        with self._lock:
            self._successes += count

    def note_failure(self, cause: str) -> None:
        """Raises EndpointError once nearly all segments fail, so that the rest are not paid for."""
        with self._lock:
            self._failures += 1
            if not self._has_succeeded and self._failures >= max(HOPELESS_AFTER, 10 * self._successes):
                raise EndpointError(f"The model gave no usable reply for {self._failures} segments ({cause})")

    def is_worth_retrying(self, kind: Hashable) -> bool:
        return self._useless_tries[kind] < PATIENCE

    def note_retry(self, kind: Hashable, has_helped: bool) -> None:
        with self._lock:
            self._useless_tries[kind] = 0 if has_helped else self._useless_tries[kind] + 1

    def note_answers(self, pairs: Iterable[tuple[str, str]]) -> None:
        """Keeps each source's latest answer, and a few of the sources of each answer."""
        with self._lock:
            for source, text in pairs:
                self._answers[source] = text
                others = islice(self.other_sources(source, text), _SOURCES_COMPARED)
                self._sources[text] = (source, *others)

    def other_sources(self, source: str, text: str) -> list[str]:
        """Returns some other sources whose latest answer is this text."""
        return [
            each for each in self._sources.get(text, ()) if each != source and self._answers[each] == text
        ]
