"""The lock file's checksums: `h1:` of a package's files, and `zh:` of its zip archive."""

from __future__ import annotations

import os
import time
from binascii import a2b_base64, b2a_base64
from hashlib import file_digest, sha256

from providers.plugin import cache
from state.files import reporting

# A file's times may be this coarse, so a write so soon after the last could leave them as they were.
_SETTLED_SECONDS = 2.5


def archive_hash(path: str) -> str:
    with reporting("read", path):
        return f"zh:{_sha256(path)}"


def folder_hash(folder: str) -> str:
    """Go's directory hash: the SHA-256 of what `sha256sum` would print for the files, in order of name."""
    with reporting("read", folder):
        names = sorted(_files(folder, ""), key=os.fsencode)
        listing = "".join(f"{_remembered_sha256(os.path.join(folder, name))}  {name}\n" for name in names)
    return "h1:" + b2a_base64(sha256(os.fsencode(listing)).digest(), newline=False).decode()


def as_hex(h1: str) -> str:
    return a2b_base64(h1.removeprefix("h1:")).hex()


def _files(folder: str, prefix: str) -> list[str]:
    names = []
    with os.scandir(folder) as entries:
        for entry in entries:
            name = prefix + entry.name
            names += _files(entry.path, f"{name}/") if entry.is_dir(follow_symlinks=False) else [name]
    return names


def _sha256(path: str) -> str:
    with open(path, "rb") as file:
        return file_digest(file, "sha256").hexdigest()


def _remembered_sha256(path: str) -> str:
    """The AWS plugin takes a second to read. Any write to a file moves its ctime, which programs can't set back."""
    before = os.stat(path)
    key, stamp = f"{before.st_dev:x}-{before.st_ino:x}", _stamp(before)
    remembered, _, digest = (cache.load("checksums", key) or b"").decode().rpartition(" ")
    if remembered == stamp:
        return digest
    settled = time.time() - before.st_ctime > _SETTLED_SECONDS
    digest = _sha256(path)
    if settled and _stamp(os.stat(path)) == stamp:
        cache.store("checksums", key, f"{stamp} {digest}".encode())
    return digest


def _stamp(status: os.stat_result) -> str:
    return f"{status.st_ino} {status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"
