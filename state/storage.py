"""What a backend must provide. It deals in bytes, and knows nothing of what they mean."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from typing import TypeAlias

from state.locks import LockInfo

DEFAULT_WORKSPACE = "default"
# Takes a summary and a detail.
Warn: TypeAlias = Callable[[str, str], None]


class Shelf(ABC):
    """Named objects that are kept beside a state."""

    place: str

    @abstractmethod
    def names(self) -> list[str]:
        """In order."""

    @abstractmethod
    def get(self, name: str) -> bytes | None: ...

    @abstractmethod
    def put(self, name: str, data: bytes) -> None: ...

    @abstractmethod
    def delete(self, names: Sequence[str]) -> None:
        """In the order given."""


class Log(ABC):
    """The journal's lines."""

    place: str

    @abstractmethod
    def read(self) -> list[bytes]: ...

    @abstractmethod
    def append(self, line: bytes, supersedes: bool) -> None:
        """Durable once it returns. With `supersedes`, earlier lines are of no more use."""

    @abstractmethod
    def clear(self) -> bool:
        """False if deleting isn't allowed. If it is cut short, the lines that remain are the last ones."""

    def reserve(self, size: int) -> None:  # noqa: B027
        """Make sure that `size` more bytes will fit, where space can run out."""


class Storage(ABC):
    """One workspace's state, with its lock, journal and history."""

    # Where the state is, for messages. It holds no credentials.
    place: str
    journal: Log
    history: Shelf
    # Whether the state outlives this machine, and whether its journal does.
    is_remote = True
    shares_journal = True
    # A local state's previous contents go here.
    backup_path = ""

    @abstractmethod
    def read(self) -> bytes | None: ...

    @abstractmethod
    def write(self, data: bytes) -> None:
        """Raises `Superseded` unless the state is as last read or written, and any lock is still ours."""

    @abstractmethod
    def delete(self) -> None: ...

    @abstractmethod
    def lock(self, info: LockInfo, warn: Warn) -> None:
        """One attempt. Raises `LockHeld`."""

    @abstractmethod
    def unlock(self) -> None: ...

    @abstractmethod
    def force_unlock(self, lock_id: str) -> None: ...

    def check_writable(self) -> None:  # noqa: B027
        """Raises if it is plain beforehand that what is written would be lost."""

    def confirm_lock(self) -> None:  # noqa: B027
        """Raises `Superseded` if the lock that was taken has been lost."""

    def close(self) -> None:  # noqa: B027
        """Drop any connections. It may still be used afterwards."""

    @property
    def reads_elsewhere(self) -> bool:
        """Whether `read` gave another file than the one that `write` will replace."""
        return False


class Backend(ABC):
    has_workspaces = True

    @abstractmethod
    def storage(self, workspace: str) -> Storage: ...

    @abstractmethod
    def workspaces(self) -> list[str]:
        """Those that exist, apart from the default one."""

    def create_workspace(self, workspace: str) -> bool:
        """Whether it now exists. If not, it takes an empty state to make it."""
        return False

    def remove_workspace(self, workspace: str) -> None:  # noqa: B027
        """Tidy up after its state has been deleted and its lock released."""
