"""A journal and a history on the local disk."""

from __future__ import annotations

import os
from collections.abc import Sequence
from contextlib import suppress

from state import files
from state.storage import Log, Shelf


class FileLog(Log):
    """Lines, and after them zeros: space that is set aside, so that results still fit when the disk is full."""

    def __init__(self, path: str) -> None:
        self.place = path
        self._end = 0
        self._size = 0

    def read(self) -> list[bytes]:
        return (files.read(self.place) or b"").rstrip(b"\0").splitlines()

    def append(self, line: bytes, supersedes: bool) -> None:
        self._write(line + b"\n", self._end)
        self._end += len(line) + 1

    def reserve(self, size: int) -> None:
        if self._size < self._end + size:
            self._write(bytes(self._end + 2 * size - self._size), self._size)

    def _write(self, data: bytes, offset: int) -> None:
        with files.reporting("write", self.place):
            if not self._size:
                files.remove(self.place)
            descriptor = os.open(self.place, os.O_WRONLY) if self._size else files.create(self.place)
            try:
                files.write_at(descriptor, data, offset)
                files.sync(descriptor)
            finally:
                os.close(descriptor)
            if not self._size:
                files.sync_folder(self.place)
            self._size = max(self._size, offset + len(data))

    def clear(self) -> bool:
        with files.reporting("remove", self.place):
            files.remove(self.place)
        self._end = self._size = 0
        return True


class FolderShelf(Shelf):
    def __init__(self, folder: str) -> None:
        self.place = folder

    def names(self) -> list[str]:
        with files.reporting("list", self.place):
            return sorted(os.listdir(self.place)) if os.path.isdir(self.place) else []

    def get(self, name: str) -> bytes | None:
        return files.read(os.path.join(self.place, name))

    def put(self, name: str, data: bytes) -> None:
        files.write(os.path.join(self.place, name), data)

    def delete(self, names: Sequence[str]) -> None:
        with files.reporting("tidy", self.place):
            for name in names:
                files.remove(os.path.join(self.place, name))
        with suppress(OSError):
            os.rmdir(self.place)
