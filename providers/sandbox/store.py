"""The sandbox's objects, in SQLite: a change is whole or absent after a kill, and processes take turns."""

from __future__ import annotations

import fcntl
import os
import sqlite3
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, TypeAlias

import msgspec
from msgspec import Struct, field

from language.diagnostics import error

Json: TypeAlias = dict[str, Any]

FORMAT_VERSION = 1
_LAYOUT = f"""
BEGIN;
CREATE TABLE records (
    kind TEXT NOT NULL, id TEXT NOT NULL, name TEXT NOT NULL, parent TEXT NOT NULL,
    body BLOB NOT NULL, notes BLOB NOT NULL, due REAL, listed INTEGER NOT NULL,
    UNIQUE (kind, id)
);
CREATE INDEX by_parent ON records (kind, parent);
CREATE INDEX by_name ON records (kind, name, parent);
CREATE INDEX by_due ON records (due) WHERE due IS NOT NULL;
PRAGMA user_version = {FORMAT_VERSION};
COMMIT;
"""


class Record(Struct):
    """`body` is the object as its API shows it, and `notes` what the emulator knows besides."""

    kind: str
    id: str
    name: str = ""
    parent: str = ""
    body: Json = field(default_factory=dict)
    notes: Json = field(default_factory=dict)
    # The Unix time of its next change of status.
    due: float | None = None
    # Whether `engine sandbox list` shows it. Then `kind` is its type in HCL.
    listed: bool = False


class Store:
    """Every other method is called inside `transaction`."""

    def __init__(self, folder: str) -> None:
        self.path = os.path.join(folder, "cloud.sqlite")
        self._lock = threading.Lock()
        self._connection: sqlite3.Connection | None = None

    @contextmanager
    def transaction(self) -> Iterator[None]:
        with self._lock:
            try:
                connection = self._connection = self._connection or self._open()
                with connection:
                    connection.execute("BEGIN IMMEDIATE")
                    yield
            except (OSError, sqlite3.DatabaseError) as failure:
                raise error(
                    "Cannot use the sandbox",
                    f"{self.path}: {failure}. If the file is damaged, delete its folder to start afresh.",
                ) from None

    @contextmanager
    def attempt(self) -> Iterator[None]:
        """A part of a transaction that is undone if it raises."""
        self._run("SAVEPOINT attempt")
        try:
            yield
        except Exception:
            self._run("ROLLBACK TO attempt")
            raise

    def get(self, kind: str, id: str) -> Record | None:
        return next(iter(self.find(kind, id=id)), None)

    def find(self, kind: str, **columns: str) -> list[Record]:
        """The records of a kind with this `id`, `name` or `parent`, oldest first."""
        return self._select(f"{_matching(columns)} ORDER BY rowid", kind, *columns.values())

    def search(self, kind: str, text: str) -> list[Record]:
        """The records of a kind whose names hold `text`, oldest first."""
        rows = "SELECT rowid FROM records INDEXED BY by_name WHERE kind = ? AND instr(name, ?)"
        return self._select(f"rowid IN ({rows}) ORDER BY rowid", kind, text)

    def count(self, kind: str, **columns: str) -> int:
        found = self._run(f"SELECT count(*) FROM records WHERE {_matching(columns)}", kind, *columns.values())
        return int(found.fetchone()[0])

    def listed(self) -> list[tuple[str, str, str]]:
        """The kind, id and name of each listed record."""
        return self._run("SELECT kind, id, name FROM records WHERE listed ORDER BY kind, name, id").fetchall()

    def next_due(self, now: float) -> Record | None:
        return next(iter(self._select("due <= ? ORDER BY due LIMIT 1", now)), None)

    def put(self, record: Record) -> None:
        self._run(
            "INSERT INTO records VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8) ON CONFLICT (kind, id) DO UPDATE"
            " SET name = ?3, parent = ?4, body = ?5, notes = ?6, due = ?7, listed = ?8",
            *(record.kind, record.id, record.name, record.parent),
            *(msgspec.json.encode(record.body), msgspec.json.encode(record.notes), record.due, record.listed),
        )

    def remove(self, kind: str, **columns: str) -> None:
        self._run(f"DELETE FROM records WHERE {_matching(columns)}", kind, *columns.values())

    def next_number(self, counter: str) -> int:
        """0, then 1, and so on."""
        record = self.get("counter", counter) or Record("counter", counter, body={"last": -1})
        record.body["last"] += 1
        self.put(record)
        return int(record.body["last"])

    def close(self) -> None:
        with self._lock:
            if self._connection:
                self._connection.close()
                self._connection = None

    def _run(self, statement: str, *values: object) -> sqlite3.Cursor:
        assert self._connection
        return self._connection.execute(statement, values)

    def _select(self, condition: str, *values: object) -> list[Record]:
        rows = self._run(f"SELECT * FROM records WHERE {condition}", *values)
        return [
            Record(kind, id, name, parent, msgspec.json.decode(body), msgspec.json.decode(notes), due, bool(listed))
            for kind, id, name, parent, body, notes, due, listed in rows
        ]

    def _open(self) -> sqlite3.Connection:
        folder = os.path.dirname(self.path)
        os.makedirs(folder, exist_ok=True)
        # SQLite doesn't wait its turn to switch a new file to WAL, so processes take turns here.
        turn = os.open(folder, os.O_RDONLY)
        try:
            fcntl.flock(turn, fcntl.LOCK_EX)
            if not os.path.exists(self.path):
                os.close(os.open(self.path, os.O_CREAT | os.O_WRONLY, 0o600))
            connection = sqlite3.connect(self.path, timeout=60, isolation_level=None, check_same_thread=False)
            version = connection.execute("PRAGMA user_version").fetchone()[0]
            if version > FORMAT_VERSION:
                connection.close()
                raise error(
                    "The sandbox is from a newer engine",
                    f"{self.path} has format {version}, and this engine reads up to {FORMAT_VERSION}. "
                    "Upgrade the engine, or delete the file's folder to start afresh.",
                )
            connection.executescript("PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL")
            if not version:
                connection.executescript(_LAYOUT)
            return connection
        finally:
            os.close(turn)


def _matching(columns: dict[str, str]) -> str:
    return " AND ".join(f"{column} = ?" for column in ("kind", *columns))
