"""Durable writes. Files are private unless a caller says otherwise, since most hold secrets."""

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
    # If a file stands in a folder's place, opening says so more clearly.
    with suppress(FileExistsError):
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


def is_special(path: str) -> bool:
    return os.path.exists(path) and not os.path.isfile(path) and not os.path.isdir(path)


def write(path: str, data: bytes, mode: int = PRIVATE, owner: tuple[int, int] | None = None) -> None:
    """Replace a file whole, or not at all. A device or pipe, such as /dev/null, is written to and never replaced.

    `owner` is a user and a group, which the file gets if that is allowed.
    """
    with reporting("write", path):
        if is_special(path):
            with open(path, "wb") as stream:
                stream.write(data)
            return
        target = os.path.realpath(path)
        temporary = f"{target}.{os.urandom(4).hex()}.tmp"
        descriptor = create(temporary)
        try:
            if owner:
                with suppress(PermissionError):
                    os.fchown(descriptor, *owner)
            if mode != PRIVATE:
                os.fchmod(descriptor, mode)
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
