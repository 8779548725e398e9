"""The journal's file: values on disk at once, each under the document that it was paid for."""

from __future__ import annotations

import hashlib
import json
import sqlite3
import threading
import time
from collections import deque
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from itertools import groupby
from operator import itemgetter
from pathlib import Path
from typing import Any

from threadline_formats.errors import ThreadlineError

FORMAT_VERSION = 2
NO_DOCUMENT = 0
_DAY_S = 86_400
_SCHEMA = """
CREATE TABLE documents (
    id INTEGER PRIMARY KEY AUTOINCREMENT, name TEXT NOT NULL, fingerprint BLOB, expires REAL NOT NULL
);
CREATE TABLE records (
    key TEXT NOT NULL, document INT NOT NULL, value TEXT NOT NULL, written REAL NOT NULL,
    expires REAL NOT NULL, PRIMARY KEY (key, document)
);
CREATE INDEX records_by_expiry ON records (expires);
"""
# Its keys are digests, so they stay as they are. Its documents have no fingerprint.
_FROM_VERSION_1 = """
CREATE TEMP TABLE old AS SELECT key, value, expires, coalesce(document, '') AS name
    FROM entries LEFT JOIN uses USING (key);
INSERT INTO documents SELECT NULL, name, NULL, max(expires) FROM old GROUP BY name;
INSERT INTO records SELECT key, id, value, 0, old.expires FROM old JOIN documents USING (name);
DROP TABLE old; DROP TABLE uses; DROP TABLE entries;
"""
# Keys are random, so each entry touches other pages of the indexes: hence the cache, and rare checkpoints.
_SETTINGS = """
PRAGMA synchronous = NORMAL; PRAGMA secure_delete = ON; PRAGMA temp_store = MEMORY;
PRAGMA cache_size = -16000; PRAGMA wal_autocheckpoint = 8000;
"""
_COMPACT = json.JSONEncoder(separators=(",", ":"), check_circular=False)
_LISTED = "(SELECT value FROM json_each(?))"
# The plus sign keeps SQLite from trying every pair of key and document.
_CHOSEN = f"key IN {_LISTED} AND +document IN {_LISTED}"


def key_of(*parts: object) -> str:
    return hashlib.blake2b(json.dumps(parts).encode(), digest_size=16).hexdigest()


@dataclass(frozen=True)
class Holding:
    document: str
    """Empty for entries that belong to no file, such as vectors."""
    entries: int
    size: int
    expires: float


@dataclass(frozen=True)
class StoredDocument:
    id: int
    name: str
    fingerprint: bytes | None
    """None for a document of journal version 1."""


class Store:
    """Safe across threads and processes. With no folder it lives in memory."""

    def __init__(self, folder: Path | None, keep_days: float = 30) -> None:
        self.path = folder / "journal.sqlite" if folder else None
        self._keep_s = keep_days * _DAY_S
        self._lock = threading.Lock()
        self._db: sqlite3.Connection | None = None
        self._queued: deque[tuple[int, dict[str, str]]] = deque()

    def _connect(self) -> sqlite3.Connection:
        if self.path:
            self.path.touch(mode=0o600)
        db = sqlite3.connect(self.path or ":memory:", timeout=60, check_same_thread=False)
        db.executescript(_SETTINGS)
        if self._version(db) < FORMAT_VERSION:
            from filelock import FileLock

            # SQLite does not wait for another process that is switching the same file to WAL.
            with FileLock(f"{self.path}.lock") if self.path else threading.Lock():
                if (version := self._version(db)) < FORMAT_VERSION:
                    steps = _SCHEMA + (_FROM_VERSION_1 if version else "")
                    db.execute("PRAGMA journal_mode = WAL")
                    db.executescript(f"BEGIN; {steps} PRAGMA user_version = {FORMAT_VERSION}; COMMIT;")
        with db:
            db.execute("DELETE FROM records WHERE expires <= ?", (time.time(),))
            db.execute("DELETE FROM documents WHERE expires <= ?", (time.time(),))
        return db

    def _version(self, db: sqlite3.Connection) -> int:
        [(version,)] = db.execute("PRAGMA user_version")
        if version > FORMAT_VERSION:
            raise ThreadlineError(f"{self.path} was written by a later Threadline. Upgrade, or delete it")
        return int(version)

    @contextmanager
    def _transaction(self) -> Iterator[sqlite3.Connection]:
        with self._exclusive() as db:
            yield db
        self._flush()

    def _flush(self) -> None:
        """Writes what is queued, unless another thread holds the lock and so will."""
        while self._queued and not self._lock.locked():
            with self._exclusive():
                pass

    @contextmanager
    def _exclusive(self) -> Iterator[sqlite3.Connection]:
        try:
            with self._lock:
                self._db = self._db or self._connect()
                with self._db:
                    self._write_queued(self._db)
                    yield self._db
        except (sqlite3.Error, OSError) as error:
            raise ThreadlineError(
                f"The journal {self.path} cannot be used: {error}. Free some space, or delete that file"
            ) from error

    def _write_queued(self, db: sqlite3.Connection) -> None:
        """Writes many rows to a statement, since after each this thread waits for the interpreter."""
        queued, now = [self._queued.popleft() for _ in range(len(self._queued))], time.time()
        for document, batches in groupby(queued, key=itemgetter(0)):
            rows = {key: value for _, batch in batches for key, value in batch.items()}
            db.execute(
                "INSERT OR REPLACE INTO records SELECT key, ?, value, ?, ? FROM json_each(?)",
                (document, now, now + self._keep_s, json.dumps(rows)),
            )
            self._renew(db, [document], now + self._keep_s)

    @staticmethod
    def _renew(db: sqlite3.Connection, documents: Iterable[int], until: float) -> None:
        renewal = f"UPDATE documents SET expires = max(expires, ?) WHERE id IN {_LISTED}"
        db.execute(renewal, (until, _listed(documents)))

    def close(self) -> None:
        if self._queued:
            with self._exclusive():
                pass
        with self._lock:
            if self._db:
                self._db.close()
                self._db = None

    def register(self, name: str, fingerprint: bytes, replacing: int | None = None) -> int:
        """Returns the id under which a document's entries are recorded."""
        if not self._keep_s:
            return NO_DOCUMENT
        with self._transaction() as db:
            row = (replacing, storable(name), fingerprint, time.time() + self._keep_s)
            if replacing:
                db.execute("UPDATE documents SET fingerprint = ? WHERE id = ?", (fingerprint, replacing))
            return replacing or db.execute("INSERT INTO documents VALUES (?, ?, ?, ?)", row).lastrowid or 0

    def named(self, name: str) -> int:
        """Returns an id for a document that is known by its name alone."""
        known = (stored.id for stored in self.documents() if stored.name == storable(name))
        return next(known, None) or self.register(name, b"")

    def documents(self) -> list[StoredDocument]:
        """Returns every document, without its fingerprint: that is empty, or None in version 1."""
        with self._transaction() as db:
            query = "SELECT id, name, CASE WHEN fingerprint IS NOT NULL THEN x'' END FROM documents"
            return [StoredDocument(*row) for row in db.execute(query)]

    def holders(self, keys: Iterable[str]) -> dict[StoredDocument, int]:
        """Returns the documents that have any of these keys, and how many each has."""
        query = (
            "SELECT id, name, fingerprint, held FROM documents JOIN"
            f" (SELECT document, count(*) AS held FROM records WHERE key IN {_LISTED} GROUP BY 1)"
            " ON id = document ORDER BY expires DESC"
        )
        with self._transaction() as db:
            return {StoredDocument(*row[:3]): row[3] for row in db.execute(query, (_listed(keys),))}

    def count_objects(self) -> dict[int, int]:
        """Returns for each document how many of its values are objects, as segments' entries are."""
        with self._transaction() as db:
            return dict(db.execute("SELECT document, count(*) FROM records WHERE value LIKE '{%' GROUP BY 1"))

    def recall(
        self, keys: Iterable[str], documents: Collection[int] = (NO_DOCUMENT,), since: float = 0
    ) -> dict[str, Any]:
        """Returns the newest value of each key that these documents have, and extends its life.

        Values that were written before `since`, or are damaged, are passed over.
        """
        found: dict[str, Any] = {}
        if not documents:
            return found
        chosen, until = (_listed(keys), _listed(documents)), time.time() + self._keep_s
        with self._transaction() as db:
            query = f"SELECT key, CAST(value AS BLOB) FROM records WHERE {_CHOSEN} AND written >= ?"
            rows = db.execute(f"{query} ORDER BY written", (*chosen, since)).fetchall()
            if rows:
                db.execute(f"UPDATE records SET expires = max(expires, ?) WHERE {_CHOSEN}", (until, *chosen))
                self._renew(db, documents, until)
        for key, value in rows:
            with suppress(ValueError):
                found[key] = json.loads(value)
        return found

    def record(self, entries: Mapping[str, Any], document: int = NO_DOCUMENT) -> None:
        if self._keep_s and entries:
            self._queued.append((document, {key: _COMPACT.encode(value) for key, value in entries.items()}))
            self._flush()

    def forget(self, keys: Iterable[str], documents: Collection[int]) -> None:
        with self._transaction() as db:
            db.execute(f"DELETE FROM records WHERE {_CHOSEN}", (_listed(keys), _listed(documents)))

    def holdings(self) -> list[Holding]:
        with self._transaction() as db:
            rows = db.execute(
                "SELECT coalesce(name, ''), count(*), sum(length(value)), max(records.expires)"
                " FROM records LEFT JOIN documents ON id = document GROUP BY 1 ORDER BY 4 DESC"
            )
            return [Holding(*row) for row in rows]

    def clear(self, documents: Collection[int] | None = None) -> int:
        """Removes these documents, or all, leaving none of their text in the file. Counts the entries."""
        with self._transaction() as db:
            chosen = (documents is None, _listed(documents or ()))
            removed = db.execute(f"DELETE FROM records WHERE ? OR document IN {_LISTED}", chosen).rowcount
            db.execute(f"DELETE FROM documents WHERE ? OR id IN {_LISTED}", chosen)
        with self._transaction() as db:
            db.executescript("VACUUM; PRAGMA wal_checkpoint(TRUNCATE)")
        return removed


def _listed(values: Iterable[object]) -> str:
    return json.dumps(list(values))


def storable(name: str) -> str:
    """Returns a file's name as valid Unicode, which it need not be."""
    return name.encode(errors="backslashreplace").decode()
