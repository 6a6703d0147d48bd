"""Conditional writes, and the object stores that offer them."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Sequence

from msgspec import Struct

from state.storage import Shelf


class Conflict(Exception):
    """A write's condition didn't hold."""


class Contents(Struct, frozen=True):
    data: bytes
    # Changes with every write.
    version: str


class Cell(ABC):
    """One value that is replaced whole."""

    @abstractmethod
    def get(self) -> Contents | None: ...

    @abstractmethod
    def put(self, data: bytes, version: str) -> str:
        """The new version. Raises `Conflict` unless the cell has `version`, where "" means that it is empty."""

    @abstractmethod
    def delete(self) -> None: ...

    def swap(self, data: bytes, version: str) -> str:
        """As `put`. A request that is repeated because its reply was lost conflicts with itself, and that is fine."""
        try:
            return self.put(data, version)
        except Conflict:
            if (found := self.get()) and found.data == data:
                return found.version
            raise


class Bucket(ABC):
    place: str

    @abstractmethod
    def get(self, key: str) -> Contents | None: ...

    @abstractmethod
    def put(self, key: str, data: bytes, version: str | None = None) -> str:
        """As `Cell.put`, or with no condition if `version` is None."""

    @abstractmethod
    def delete(self, keys: Sequence[str]) -> None: ...

    @abstractmethod
    def keys(self, prefix: str) -> list[str]: ...


class BucketCell(Cell):
    def __init__(self, bucket: Bucket, key: str) -> None:
        self._bucket = bucket
        self._key = key

    def get(self) -> Contents | None:
        return self._bucket.get(self._key)

    def put(self, data: bytes, version: str) -> str:
        return self._bucket.put(self._key, data, version)

    def delete(self) -> None:
        self._bucket.delete([self._key])


class BucketShelf(Shelf):
    def __init__(self, bucket: Bucket, prefix: str) -> None:
        self._bucket = bucket
        self._prefix = prefix
        self.place = f"{bucket.place}/{prefix}"

    def names(self) -> list[str]:
        return sorted(key.removeprefix(self._prefix) for key in self._bucket.keys(self._prefix))

    def get(self, name: str) -> bytes | None:
        found = self._bucket.get(self._prefix + name)
        return found.data if found else None

    def put(self, name: str, data: bytes) -> None:
        self._bucket.put(self._prefix + name, data)

    def delete(self, names: Sequence[str]) -> None:
        self._bucket.delete([self._prefix + name for name in names])
