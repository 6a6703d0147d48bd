"""State in PostgreSQL: a row for each workspace, under an advisory lock."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from contextlib import suppress
from hashlib import md5
from typing import Any, ClassVar

import psycopg
from psycopg import conninfo, errors, sql

from language.diagnostics import error
from state.backends.arguments import Arguments
from state.backends.cells import Cell, Conflict, Contents
from state.backends.remote import Lock, RemoteStorage
from state.errors import BackendError, Denied, StateError
from state.locks import LockHeld, LockInfo
from state.storage import DEFAULT_WORKSPACE, Backend, Shelf, Storage, Warn

# The server ends a session, and with it the lock, about 25 seconds after its client's machine has vanished.
_KEEPALIVES = "SET tcp_keepalives_idle = 10; SET tcp_keepalives_interval = 5; SET tcp_keepalives_count = 3"
# Serializes our own runs while they create tables. The references use no key below -2**32.
_SETUP_KEY = -(2**40)


class Settings(Arguments):
    conn_str: str | None = None
    schema_name: str | None = None
    table_name: str | None = None
    index_name: str | None = None
    skip_schema_creation: bool | None = None
    skip_table_creation: bool | None = None
    skip_index_creation: bool | None = None

    ENVIRONMENT: ClassVar[Mapping[str, tuple[str, ...]]] = {}
    OPENTOFU_ONLY = ("table_name", "index_name")


Settings.ENVIRONMENT = {name: (f"PG_{name.upper()}",) for name in Settings.__struct_fields__}


def open_backend(settings: Settings, folder: str, local_folder: str) -> Backend:
    return PgBackend(settings, local_folder)


class PgBackend(Backend):
    def __init__(self, settings: Settings, local_folder: str) -> None:
        self._settings = settings
        self._local_folder = local_folder

    def storage(self, workspace: str) -> Storage:
        # A session of its own, since locks belong to sessions.
        database = _Database(self._settings)
        row = _Row(database, workspace)
        return RemoteStorage(
            row.place, row, [row], lambda name: _Rows(database, workspace, name), self._local_folder, database.close
        )

    def workspaces(self) -> list[str]:
        database = _Database(self._settings)
        try:
            return sorted({name for (name,) in database.run("SELECT name FROM {states}")} - {DEFAULT_WORKSPACE})
        finally:
            database.close()


class _Database:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self.schema = settings.schema_name or "terraform_remote_state"
        self.table = settings.table_name or "states"
        try:
            facts = conninfo.conninfo_to_dict(settings.conn_str or "")
        except psycopg.Error:
            # Its message would quote the password.
            detail = '"conn_str" is neither a postgres:// URL nor a list of keywords that libpq knows.'
            raise error("Invalid backend argument", detail, path=("conn_str",)) from None
        port = f":{facts['port']}" if "port" in facts else ""
        self.place = f"postgres://{facts.get('host', '')}{port}/{facts.get('dbname', '')}/{self.schema}.{self.table}"
        self._names = {
            "schema": sql.Identifier(self.schema),
            "states": sql.Identifier(self.schema, self.table),
            "index": sql.Identifier(settings.index_name or "states_by_name"),
            "extras": sql.Identifier(self.schema, f"{self.table}_engine"),
        }
        # Once it breaks it stays broken: a new session would not hold the lock.
        self._connection: psycopg.Connection[Any] | None = None

    def run(self, query: str, *parameters: object) -> list[tuple[Any, ...]]:
        """`query` marks its parameters as $1 and so on, and names tables in braces."""
        try:
            if self._connection is None:
                self._connection = psycopg.connect(
                    self._settings.conn_str or "",
                    autocommit=True,
                    prepare_threshold=None,
                    cursor_factory=psycopg.RawCursor,
                    client_encoding="utf8",
                    fallback_application_name="engine",
                )
                self._set_up()
            cursor = self._connection.execute(sql.SQL(query).format(**self._names), parameters or None)
            return cursor.fetchall() if cursor.description else []
        except psycopg.Error as problem:
            denied = isinstance(problem, errors.InsufficientPrivilege | errors.UndefinedTable)
            raise (Denied if denied else BackendError)(self.place, problem.diag.message_primary or problem) from None

    def _set_up(self) -> None:
        self.run(_KEEPALIVES)
        settings = self._settings
        if self._has_table(self.table):
            return
        statements = []
        if not settings.skip_schema_creation and not self.run(
            "SELECT FROM pg_namespace WHERE nspname = $1", self.schema
        ):
            statements.append("CREATE SCHEMA IF NOT EXISTS {schema}")
        if not settings.skip_table_creation:
            statements += [
                "CREATE SEQUENCE IF NOT EXISTS public.global_states_id_seq AS bigint",
                "CREATE TABLE IF NOT EXISTS {states} (id bigint NOT NULL "
                "DEFAULT nextval('public.global_states_id_seq') PRIMARY KEY, name text UNIQUE, data text)",
            ]
        if not settings.skip_index_creation:
            statements.append("CREATE UNIQUE INDEX IF NOT EXISTS {index} ON {states} (name)")
        self._create(statements)

    def _has_table(self, name: str) -> bool:
        return bool(self.run("SELECT 1 FROM pg_tables WHERE schemaname = $1 AND tablename = $2", self.schema, name))

    def _create(self, statements: list[str]) -> None:
        self.run("; ".join([f"SELECT pg_advisory_xact_lock({_SETUP_KEY})", *statements]))

    def create_extras(self) -> None:
        if not self._settings.skip_table_creation and not self._has_table(f"{self.table}_engine"):
            columns = "workspace text, shelf text, name text, data bytea NOT NULL, PRIMARY KEY (workspace, shelf, name)"
            self._create([f"CREATE TABLE IF NOT EXISTS {{extras}} ({columns})"])

    def close(self) -> None:
        if self._connection:
            self._connection.close()
            self._connection = None


class _Row(Cell, Lock):
    """The references lock a row's id. Until there is a row, they lock a key that stands for any new one."""

    def __init__(self, database: _Database, workspace: str) -> None:
        self.place = f"{database.place}/{workspace}"
        self._database = database
        self._workspace = workspace
        # Terraform's, and OpenTofu's before and after it had `table_name`.
        self._creation_keys = [-1, -_fnv1(database.schema), -_fnv1(f"{database.schema}\0{database.table}")]
        self._held: list[int] = []

    def get(self) -> Contents | None:
        rows = self._database.run("SELECT coalesce(data, '') FROM {states} WHERE name = $1", self._workspace)
        return _contents(rows[0][0].encode()) if rows else None

    def put(self, data: bytes, version: str) -> str:
        if version:
            query = "UPDATE {states} SET data = $2 WHERE name = $1 AND md5(coalesce(data, '')) = $3 RETURNING id"
            rows = self._database.run(query, self._workspace, data.decode(), version)
        else:
            # The new row is locked before anyone can see it, and then other states needn't wait for this run.
            lock = ", pg_advisory_lock(id)" if self._held else ""
            query = f"INSERT INTO {{states}} (name, data) VALUES ($1, $2) ON CONFLICT DO NOTHING RETURNING id{lock}"
            rows = self._database.run(query, self._workspace, data.decode())
            if rows and self._held:
                self.release()
                self._held = [rows[0][0]]
        if not rows:
            raise Conflict
        return _contents(data).version

    def delete(self) -> None:
        self._database.run("DELETE FROM {states} WHERE name = $1", self._workspace)

    def _id(self) -> list[int]:
        return [key for (key,) in self._database.run("SELECT id FROM {states} WHERE name = $1", self._workspace)]

    def acquire(self, info: LockInfo, warn: Warn) -> None:
        row = self._id()
        for key in row or self._creation_keys:
            if not self._database.run("SELECT pg_try_advisory_lock($1)", key)[0][0]:
                raise self._refusal(key)
            self._held.append(key)
        for key in self._creation_keys if row else ():
            # A reference that made this row in its current run holds only the key for new rows.
            if not self._database.run("SELECT pg_try_advisory_xact_lock_shared($1)", key)[0][0]:
                raise self._refusal(key)
        if self._id() != row:
            self.release()
            self.acquire(info, warn)

    def _refusal(self, key: int) -> LockHeld:
        self.release()
        holders = self._database.run(
            "SELECT concat(usename, '@', host(client_addr), ', session ', pid), backend_start::text "
            "FROM pg_locks JOIN pg_stat_activity USING (pid) "
            "WHERE locktype = 'advisory' AND granted AND (classid::bigint << 32 | objid::bigint) = $1",
            key,
        )
        who, created = holders[0] if holders else ("", "")
        return LockHeld(self.place, LockInfo(who=who, created=created or ""))

    def release(self) -> None:
        # If the session has ended, so have its locks.
        with suppress(BackendError):
            while self._held:
                self._database.run("SELECT pg_advisory_unlock($1)", self._held.pop())
        self._held = []

    def force_release(self, lock_id: str) -> bool:
        raise StateError(
            "A PostgreSQL lock can't be released from outside",
            f"The lock on {self.place} ends with the database session that holds it. pg_locks lists the sessions.",
        )


def _contents(data: bytes) -> Contents:
    return Contents(data, md5(data, usedforsecurity=False).hexdigest())


def _fnv1(text: str) -> int:
    value = 0x811C9DC5
    for byte in text.encode():
        value = (value * 0x01000193 & 0xFFFFFFFF) ^ byte
    return value


class _Rows(Shelf):
    def __init__(self, database: _Database, workspace: str, shelf: str) -> None:
        self._database = database
        self.place = f'in {database.place}_engine (workspace "{workspace}", shelf "{shelf}")'
        self._owner = (workspace, shelf)
        self._has_table = False

    def _run(self, query: str, *parameters: object) -> list[tuple[Any, ...]]:
        return self._database.run(query.replace("OURS", "workspace = $1 AND shelf = $2"), *self._owner, *parameters)

    def names(self) -> list[str]:
        return sorted(name for (name,) in self._run("SELECT name FROM {extras} WHERE OURS"))

    def get(self, name: str) -> bytes | None:
        rows = self._run("SELECT data FROM {extras} WHERE OURS AND name = $3", name)
        return bytes(rows[0][0]) if rows else None

    def put(self, name: str, data: bytes) -> None:
        if not self._has_table:
            self._database.create_extras()
            self._has_table = True
        query = (
            "INSERT INTO {extras} VALUES ($1, $2, $3, $4) ON CONFLICT (workspace, shelf, name) DO UPDATE SET data = $4"
        )
        self._run(query, name, data)

    def delete(self, names: Sequence[str]) -> None:
        self._run("DELETE FROM {extras} WHERE OURS AND name = ANY($3)", list(names))
