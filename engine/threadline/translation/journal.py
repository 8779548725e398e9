"""Accepted replies, on disk at once, so that nothing is paid for twice."""

from __future__ import annotations

import hashlib
import json
import sqlite3
import threading
import time
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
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
_KEYS = "(SELECT value FROM json_each(?))"


def key_of(*parts: object) -> str:
    return hashlib.blake2b(json.dumps(parts).encode(), digest_size=16).hexdigest()


@dataclass(frozen=True)
class Holding:
    document: str
    """Empty for entries that belong to no file, such as vectors."""
    entries: int
    size: int
    expires: float


class Journal:
    """Safe across threads and processes. With no folder it lives in memory."""

    def __init__(self, folder: Path | None, keep_days: float = 30) -> None:
        self.path = folder / "journal.sqlite" if folder else None
        self._keep_s = keep_days * _DAY_S
        self._lock = threading.Lock()
        self._db: sqlite3.Connection | None = None

    def _connect(self) -> sqlite3.Connection:
        if self.path:
            self.path.touch(mode=0o600)
        db = sqlite3.connect(self.path or ":memory:", timeout=60, check_same_thread=False)
        [(version,)] = db.execute("PRAGMA user_version")
        if version > FORMAT_VERSION:
            raise ThreadlineError(f"{self.path} was written by a later Threadline. Upgrade, or delete it")
        db.executescript("PRAGMA synchronous = NORMAL; PRAGMA foreign_keys = ON; PRAGMA secure_delete = ON")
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
        try:
            with self._lock:
                self._db = self._db or self._connect()
                with self._db:
                    yield self._db
        except (sqlite3.Error, OSError) as error:
            raise ThreadlineError(
                f"The journal {self.path} cannot be used: {error}. Free some space, or delete that file"
            ) from error

    def close(self) -> None:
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
        if not self._keep_s or not entries:
            return
        expires = time.time() + self._keep_s
        rows = [(key, json.dumps(value), expires) for key, value in entries.items()]
        with self._transaction() as db:
            db.executemany(
                "INSERT INTO entries VALUES (?1, ?2, ?3) ON CONFLICT DO UPDATE SET value = ?2, expires = ?3",
                rows,
            )
            self._link(db, entries, documents)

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

    def clear(self, document: str | None = None) -> int:
        """Removes a document's entries, or all, leaving none of their text in the file."""
        with self._transaction() as db:
            if document is None:
                removed = db.execute("DELETE FROM entries").rowcount
                db.execute("DELETE FROM outputs")
            else:
                owned = "DELETE FROM entries WHERE key IN (SELECT key FROM uses WHERE document = ?)"
                removed = db.execute(owned, (_storable(document),)).rowcount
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
