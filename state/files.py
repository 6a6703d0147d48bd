"""Durable writes of files that hold secrets."""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from state.errors import StateError

PRIVATE = 0o600


@contextmanager
def reporting(action: str, path: str) -> Iterator[None]:
    try:
        yield
    except OSError as problem:
        raise StateError(f"Can't {action} {os.path.basename(path)}", f"{path}: {problem.strerror}.") from None


def read(path: str) -> bytes | None:
    with reporting("read", path):
        try:
            with open(path, "rb") as file:
                return file.read()
        except FileNotFoundError:
            return None


def create(path: str) -> int:
    """A descriptor of a new private file, with any folders that it needs. The name must be free."""
    os.makedirs(os.path.dirname(path) or ".", exist_ok=True)
    return os.open(path, os.O_RDWR | os.O_CREAT | os.O_EXCL, PRIVATE)


def write_at(descriptor: int, data: bytes, offset: int) -> None:
    rest = memoryview(data)
    while rest:
        written = os.pwrite(descriptor, rest, offset)
        rest, offset = rest[written:], offset + written


def overwrite(descriptor: int, data: bytes) -> None:
    write_at(descriptor, data, 0)
    os.ftruncate(descriptor, len(data))
    sync(descriptor)


def sync(descriptor: int) -> None:
    getattr(os, "fdatasync", os.fsync)(descriptor)


def sync_folder(path: str) -> None:
    """Make the name `path` durable. Some network file systems can't, and don't need to."""
    with suppress(OSError):
        descriptor = os.open(os.path.dirname(path) or ".", os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


def remove(path: str) -> None:
    with suppress(FileNotFoundError):
        os.unlink(path)


def write(path: str, data: bytes) -> None:
    """Replace a file whole, or not at all."""
    with reporting("write", path):
        target = os.path.realpath(path)
        temporary = f"{target}.{os.urandom(4).hex()}.tmp"
        descriptor = create(temporary)
        try:
            overwrite(descriptor, data)
            os.replace(temporary, target)
        except BaseException:
            remove(temporary)
            raise
        finally:
            os.close(descriptor)
        sync_folder(target)


def write_new(path: str, data: bytes) -> None:
    """Create a small file, unless there is one. It is never seen half written, where there are hard links."""
    temporary = f"{path}.{os.urandom(4).hex()}.tmp"
    try:
        with open(create(temporary), "wb") as file:
            file.write(data)
        with suppress(FileExistsError):
            try:
                os.link(temporary, path)
            except OSError:
                with open(create(path), "wb") as file:
                    file.write(data)
    finally:
        remove(temporary)
