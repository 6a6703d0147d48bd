"""What all backends beyond this machine share."""

from __future__ import annotations

import os
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from contextlib import ExitStack, suppress
from hashlib import sha256

from state.backends.cells import Cell, Conflict
from state.backends.local_files import FolderShelf
from state.errors import Denied, StateError, Superseded
from state.locks import LockInfo
from state.storage import Log, Shelf, Storage, Warn

# Ends the name of a journal's line that supersedes those before it.
_FIRST = "-first"


class Lock(ABC):
    @abstractmethod
    def acquire(self, info: LockInfo, warn: Warn) -> None:
        """Raises `LockHeld`."""

    @abstractmethod
    def release(self) -> None:
        """Does nothing unless it is held."""

    @abstractmethod
    def force_release(self, lock_id: str) -> bool:
        """Whether there was a lock. One with another id is an error."""

    def confirm(self) -> None:  # noqa: B027
        """Raises `Superseded` if it was held and has been lost."""


def local_place(local_folder: str, place: str) -> str:
    """A folder on this machine for what belongs to one remote state."""
    return os.path.join(local_folder, sha256(place.encode()).hexdigest()[:16])


class Sidecar(Shelf):
    """Objects beside a remote state, or on this machine where the backend has no room or allows no other keys."""

    def __init__(self, remote: Shelf | None, folder: str, on_denied: Callable[[Denied], None]) -> None:
        self._remote = remote
        self._local = FolderShelf(folder)
        self.place = (remote or self._local).place
        self._on_denied = on_denied
        self._may_write = True

    def names(self) -> list[str]:
        names = set(self._local.names())
        with suppress(Denied):
            names.update(self._remote.names() if self._remote else ())
        return sorted(names)

    def get(self, name: str) -> bytes | None:
        local = self._local.get(name)
        return self._remote.get(name) if local is None and self._remote else local

    def put(self, name: str, data: bytes) -> None:
        if self._remote and self._may_write and name not in self._local.names():
            try:
                self._remote.put(name, data)
                return
            except Denied as problem:
                self._may_write = False
                self._on_denied(problem)
        self._local.put(name, data)

    def delete(self, names: Sequence[str]) -> None:
        local = set(self._local.names())
        if self._remote and (shared := [name for name in names if name not in local]):
            self._remote.delete(shared)
        self._local.delete([name for name in names if name in local])


class ShelfLog(Log):
    """An object for each line, named by its position and its writer."""

    def __init__(self, shelf: Shelf) -> None:
        self.place = shelf.place
        self._shelf = shelf
        self._writer = os.urandom(4).hex()
        # Only what this run has read or written is ever deleted, so a run that lost its lock can do no harm.
        self._names: list[str] = []

    def read(self) -> list[bytes]:
        while True:
            self._names = [name for name in self._shelf.names() if name[:10].isdigit() and "." not in name]
            start = max((index for index, name in enumerate(self._names) if name.endswith(_FIRST)), default=0)
            lines = [self._shelf.get(name) for name in self._names[start:]]
            # One that is gone has been folded into the state since the listing.
            if None not in lines:
                return [line.strip() for line in lines if line is not None]

    def append(self, line: bytes, supersedes: bool) -> None:
        name = f"{int(self._names[-1][:10]) + 1 if self._names else 1:010}-{self._writer}{_FIRST * supersedes}"
        self._shelf.put(name, line)
        earlier = self._names[:]
        self._names.append(name)
        if supersedes and earlier:
            self._delete(earlier)

    def clear(self) -> bool:
        if self._names:
            self._delete(self._names[:])
        return not self._names

    def _delete(self, names: list[str]) -> None:
        with suppress(Denied):
            self._shelf.delete(names)
            del self._names[: len(names)]


class RemoteStorage(Storage):
    def __init__(
        self,
        place: str,
        cell: Cell,
        locks: Sequence[Lock],
        shelves: Callable[[str], Shelf] | None,
        local_folder: str,
        close: Callable[[], None] = lambda: None,
    ) -> None:
        self.place = place
        self._cell = cell
        self._locks = locks
        self._close = close
        self._version = ""
        # A write that failed, and may have arrived all the same.
        self._in_doubt = b""
        self._warn: Warn = lambda summary, detail: None
        self.shares_journal = shelves is not None
        folder = local_place(local_folder, place)
        journal, self.history = (
            Sidecar(shelves(name) if shelves else None, os.path.join(folder, name), self._keep_locally)
            for name in ("journal", "history")
        )
        self.journal = ShelfLog(journal)

    def _keep_locally(self, problem: Denied) -> None:
        if self.shares_journal:
            self.shares_journal = False
            self._warn(
                "The journal and history stay on this machine",
                f"{problem.diagnostics[0].detail}\n\nThe whole state is written more often instead, which is slower.",
            )

    def read(self) -> bytes | None:
        found = self._cell.get()
        self._version = found.version if found else ""
        return found.data if found else None

    def write(self, data: bytes) -> None:
        self.confirm_lock()
        if self._in_doubt and (found := self._cell.get()) and found.data == self._in_doubt:
            self._version = found.version
        self._in_doubt = data
        try:
            self._version = self._cell.swap(data, self._version)
        except Conflict:
            raise Superseded(self.place) from None
        self._in_doubt = b""

    def delete(self) -> None:
        self._cell.delete()
        self._version = ""

    def lock(self, info: LockInfo, warn: Warn) -> None:
        self._warn = warn
        with ExitStack() as undo:
            for lock in self._locks:
                lock.acquire(info, warn)
                undo.callback(lock.release)
            undo.pop_all()

    def unlock(self) -> None:
        with ExitStack() as each:
            for lock in self._locks:
                each.callback(lock.release)

    def confirm_lock(self) -> None:
        for lock in self._locks:
            lock.confirm()

    def force_unlock(self, lock_id: str) -> None:
        released = [lock.force_release(lock_id) for lock in self._locks]
        if not any(released):
            raise StateError("The state is not locked", f"There is no lock on {self.place}.")

    def close(self) -> None:
        self._close()
