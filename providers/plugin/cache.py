"""Files that only save time. One that is damaged, missing or can't be written is a miss."""

from __future__ import annotations

import os
from binascii import crc32
from contextlib import suppress

# In the folder's name, so that releases with other formats never read or overwrite each other's entries.
FORMAT_VERSION = 1


def load(kind: str, key: str) -> bytes | None:
    try:
        with open(_path(kind, key), "rb", buffering=0) as file:
            if os.fstat(file.fileno()).st_uid != os.geteuid():
                return None
            checksum, data = file.read(4), file.read()
    except OSError:
        return None
    return data if checksum == _checksum(key, data) else None


def store(kind: str, key: str, data: bytes) -> None:
    path = _path(kind, key)
    partial = f"{path}.{os.urandom(6).hex()}"
    try:
        os.makedirs(os.path.dirname(path), 0o700, exist_ok=True)
        with open(partial, "xb") as file:
            file.writelines([_checksum(key, data), data])
        os.replace(partial, path)
    except OSError:
        with suppress(OSError):
            os.unlink(partial)


def _path(kind: str, key: str) -> str:
    home = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")
    return os.path.join(home, "engine", f"{kind}-v{FORMAT_VERSION}", key)


def _checksum(key: str, data: bytes) -> bytes:
    return crc32(data, crc32(key.encode())).to_bytes(4)
