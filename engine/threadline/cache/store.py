"""Accepted replies, on disk at once, so that nothing is paid for twice."""

from __future__ import annotations

import hashlib
import json
import sqlite3
import threading
import time
from collections import deque
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import groupby
from operator import itemgetter
from pathlib import Path
from typing import Any

from threadline_formats.errors import ThreadlineError

FORMAT_VERSION = 1
_DAY_S = 86_400
_SCHEMA = f"""
CREATE TABLE IF NOT EXISTS entries (key TEXT PRIMARY KEY, value TEXT NOT NULL, expires REAL NOT NULL);
CREATE INDEX IF NOT EXISTS entries_by_expiry ON entries (expires);
CREATE TABLE IF NOT EXISTS uses (
    key TEXT NOT NULL REFERENCES entries ON DELETE CASCADE, document TEXT NOT NULL,
    PRIMARY KEY (key, document)
) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS outputs (path TEXT PRIMARY KEY, digest TEXT NOT NULL, is_cut_short INT NOT NULL);
PRAGMA user_version = {FORMAT_VERSION};
"""
# Keys are random, so each entry touches other pages of the indexes: hence the cache, and rare checkpoints.
_SETTINGS = """
PRAGMA synchronous = NORMAL; PRAGMA foreign_keys = ON; PRAGMA secure_delete = ON; PRAGMA temp_store = MEMORY;
PRAGMA cache_size = -16000; PRAGMA wal_autocheckpoint = 8000;
"""
_COMPACT = json.JSONEncoder(separators=(",", ":"), check_circular=False)
_KEYS = "(SELECT value FROM json_each(?))"
_LEAVE_SHARED = """
DELETE FROM uses WHERE document = ?
AND EXISTS (SELECT 1 FROM uses AS other WHERE other.key = uses.key AND other.document != uses.document)
"""


def key_of(*parts: object) -> str:
    return hashlib.blake2b(json.dumps(parts).encode(), digest_size=16).hexdigest()


@dataclass(frozen=True)
class Holding:
    document: str
    """Empty for entries that belong to no file, such as vectors."""
    entries: int
    size: int
    expires: float


class Store:
    """Safe across threads and processes. With no folder it lives in memory."""

    def __init__(self, folder: Path | None, keep_days: float = 30) -> None:
        self.path = folder / "journal.sqlite" if folder else None
        self._keep_s = keep_days * _DAY_S
        self._lock = threading.Lock()
        self._db: sqlite3.Connection | None = None
        self._queued: deque[tuple[tuple[str, ...], dict[str, str]]] = deque()

    def _connect(self) -> sqlite3.Connection:
        if self.path:
            self.path.touch(mode=0o600)
        db = sqlite3.connect(self.path or ":memory:", timeout=60, check_same_thread=False)
        [(version,)] = db.execute("PRAGMA user_version")
        if version > FORMAT_VERSION:
            raise ThreadlineError(f"{self.path} was written by a later Threadline. Upgrade, or delete it")
        db.executescript(_SETTINGS)
        if not version:
            from filelock import FileLock

            # SQLite does not wait for another process that is switching the same file to WAL.
            with FileLock(f"{self.path}.lock") if self.path else threading.Lock():
                db.executescript(f"PRAGMA journal_mode = WAL; BEGIN; {_SCHEMA} COMMIT;")
        with db:
            db.execute("DELETE FROM entries WHERE expires <= ?", (time.time(),))
        return db

    @contextmanager
    def _transaction(self) -> Iterator[sqlite3.Connection]:
        with self._exclusive() as db:
            yield db
        self._flush()

    def _flush(self) -> None:
        """Whoever holds the lock calls this next, so no request's thread need wait for another's disk."""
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
        """Many rows to a statement: after each statement, this thread waits its turn for the interpreter."""
        queued = [self._queued.popleft() for _ in range(len(self._queued))]
        for documents, batches in groupby(queued, key=itemgetter(0)):
            rows = {key: value for _, batch in batches for key, value in batch.items()}
            db.execute(
                "INSERT INTO entries SELECT key, value, ? FROM json_each(?) WHERE true"
                " ON CONFLICT DO UPDATE SET value = excluded.value, expires = excluded.expires",
                (time.time() + self._keep_s, json.dumps(rows)),
            )
            self._link(db, rows, documents)

    def close(self) -> None:
        if self._queued:
            with self._exclusive():
                pass
        with self._lock:
            if self._db:
                self._db.close()
                self._db = None

    def recall(self, keys: Iterable[str], documents: Iterable[str] = ()) -> dict[str, Any]:
        """An entry that is used again lives longer, and now belongs to these documents too."""
        with self._transaction() as db:
            query = f"SELECT key, value FROM entries WHERE expires > ? AND key IN {_KEYS}"
            found = dict(db.execute(query, (time.time(), json.dumps(list(keys)))))
            if found:
                renewal = f"UPDATE entries SET expires = ? WHERE key IN {_KEYS}"
                db.execute(renewal, (time.time() + self._keep_s, json.dumps(list(found))))
                self._link(db, found, documents)
        return {key: json.loads(value) for key, value in found.items()}

    def record(self, entries: Mapping[str, Any], documents: Iterable[str] = ()) -> None:
        if self._keep_s and entries:
            rows = {key: _COMPACT.encode(value) for key, value in entries.items()}
            self._queued.append((tuple(documents), rows))
            self._flush()

    def forget(self, keys: Iterable[str]) -> None:
        with self._transaction() as db:
            db.execute(f"DELETE FROM entries WHERE key IN {_KEYS}", (json.dumps(list(keys)),))

    @staticmethod
    def _link(db: sqlite3.Connection, keys: Iterable[str], documents: Iterable[str]) -> None:
        listed = json.dumps(list(keys))
        for document in filter(None, documents):
            db.execute(
                f"INSERT OR IGNORE INTO uses SELECT key, ? FROM entries WHERE key IN {_KEYS}",
                (_storable(document), listed),
            )

    def holdings(self) -> list[Holding]:
        with self._transaction() as db:
            rows = db.execute(
                "SELECT coalesce(document, ''), count(*), sum(length(value)), max(expires)"
                " FROM entries LEFT JOIN uses USING (key) GROUP BY 1 ORDER BY 4 DESC"
            )
            return [Holding(*row) for row in rows]

    def clear(self, document: str | None = None, spare_shared: bool = False) -> int:
        """Removes a document's entries, or all, leaving none of their text in the file."""
        with self._transaction() as db:
            if document is None:
                removed = db.execute("DELETE FROM entries").rowcount
                db.execute("DELETE FROM outputs")
            else:
                name = (_storable(document),)
                if spare_shared:
                    db.execute(_LEAVE_SHARED, name)
                owned = "DELETE FROM entries WHERE key IN (SELECT key FROM uses WHERE document = ?)"
                removed = db.execute(owned, name).rowcount
        with self._transaction() as db:
            db.executescript("VACUUM; PRAGMA wal_checkpoint(TRUNCATE)")
        return removed

    def remember_output(self, path: Path, digest: str, is_cut_short: bool = False) -> None:
        with self._transaction() as db:
            row = (key_of(str(path.resolve())), digest, is_cut_short)
            db.execute("INSERT OR REPLACE INTO outputs VALUES (?, ?, ?)", row)

    def wrote(self, path: Path, digest: str, only_cut_short: bool = False) -> bool:
        with self._transaction() as db:
            query = "SELECT 1 FROM outputs WHERE path = ? AND digest = ? AND is_cut_short >= ?"
            return bool(db.execute(query, (key_of(str(path.resolve())), digest, only_cut_short)).fetchone())


def _storable(name: str) -> str:
    """A file's name need not be valid Unicode."""
    return name.encode(errors="backslashreplace").decode()
