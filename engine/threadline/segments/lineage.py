"""Which of the journal's documents are earlier versions of a job's. Only their entries serve it."""

from __future__ import annotations

import zlib
from array import array
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path

from threadline.cache.store import StoredDocument, storable

# The share of text that two versions have in common. Another folder may be another client's, whose
# document can come from the same template, so there it takes nearly all.
_NEARBY_SHARE, _ELSEWHERE_SHARE = 0.5, 0.9
# A text in more of a job's documents than this does not tell which of them a stored one is.
_MOST_HOLDERS = 20


def checksum(text: str) -> int:
    return zlib.crc32(text.encode(errors="replace"))


def needed_share(stored: StoredDocument, name: str) -> float:
    """Returns how much of a stored document must be in the named one for it to be an earlier version."""
    old, new = Path(stored.name), Path(storable(name))
    if old.parent == new.parent:
        return _NEARBY_SHARE
    try:
        has_moved = old.name == new.name and not old.exists()
    except OSError:
        has_moved = False
    return _NEARBY_SHARE if has_moved else _ELSEWHERE_SHARE


class Lineage:
    """A job's documents, each known by its name and the checksums of its texts."""

    def __init__(self, names: Sequence[str], checksums: Sequence[set[int]]) -> None:
        self._names, self._checksums = names, checksums
        self._named = {storable(name): document for document, name in enumerate(names)}
        self.earlier: set[int] = set()
        """The ids of all earlier versions."""
        self.own: dict[int, int] = {}
        """For a document that the journal knows under its present name, its id there."""

    def fingerprint(self, document: int) -> bytes:
        return array("I", sorted(self._checksums[document])).tobytes()

    def trace(self, candidates: Iterable[StoredDocument]) -> None:
        """Finds the earlier versions among these."""
        holders: dict[int, list[int]] = defaultdict(list)
        for stored in candidates:
            fingerprint = stored.fingerprint or b""
            old = set(array("I", fingerprint[: len(fingerprint) // 4 * 4]))
            namesake = self._named.get(stored.name)
            if namesake is not None and self._is_version(stored, old, namesake):
                self.own.setdefault(namesake, stored.id)
                self.earlier.add(stored.id)
                continue
            if not holders:
                for document, checksums in enumerate(self._checksums):
                    for each in checksums:
                        holders[each].append(document)
            votes = Counter(document for each in old for document in holders.get(each, [])[:_MOST_HOLDERS])
            if any(self._is_version(stored, old, document) for document, _ in votes.most_common(3)):
                self.earlier.add(stored.id)

    def _is_version(self, stored: StoredDocument, old: set[int], document: int) -> bool:
        name, new = self._names[document], self._checksums[document]
        # A file that keeps its path may also have grown or shrunk a great deal.
        size = min(len(old), len(new)) if name and stored.name == storable(name) else max(len(old), len(new))
        return len(old & new) >= max(1, needed_share(stored, name) * size)
