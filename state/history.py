"""The last few states. An entry is a line of JSON that describes it, and then the state, compressed and sealed."""

from __future__ import annotations

import zlib
from contextlib import suppress

from msgspec import DecodeError, Struct, json

from language.diagnostics import EngineError, error
from language.stamps import utc_time
from state import format4, locks
from state.cipher import Cipher
from state.errors import Damaged, check_version
from state.snapshot import Snapshot
from state.storage import Shelf

VERSION = 1
LIMIT = 20


class Entry(Struct, frozen=True):
    version: int
    serial: int = 0
    lineage: str = ""
    time: str = ""
    # Both are empty for a state that another tool wrote.
    operation: str = ""
    who: str = ""
    objects: int = 0


class History:
    """An entry is named `POSITION-SERIAL-CHECKSUM`, so a listing is enough to add or find one."""

    def __init__(self, shelf: Shelf, cipher: Cipher) -> None:
        self._shelf = shelf
        self._cipher = cipher

    def _names(self) -> list[str]:
        names = self._shelf.names()
        return [name for name in names if len(parts := name.split("-")) == 3 and _is_entry(*parts)]

    def add(self, snapshot: Snapshot, text: bytes, checksum: str, operation: str) -> None:
        """`text` is the snapshot in format 4. Nothing is added if the newest entry has this checksum."""
        names = self._names()
        if names and names[-1].endswith(f"-{checksum}"):
            return
        author = locks.who() if operation else ""
        entry = Entry(VERSION, snapshot.serial, snapshot.lineage, utc_time(), operation, author, snapshot.managed_count)
        position = int(names[-1][:8]) + 1 if names else 1
        content = json.encode(entry) + b"\n" + self._cipher.seal(zlib.compress(text, 1))
        self._shelf.put(f"{position:08}-{snapshot.serial}-{checksum}", content)
        if len(names) >= LIMIT:
            self._shelf.delete(names[: 1 - LIMIT])

    def newest_serial(self) -> int:
        return next((int(name.split("-")[1]) for name in reversed(self._names())), 0)

    def _read(self, name: str) -> tuple[Entry, bytes]:
        head, _, body = (self._shelf.get(name) or b"").partition(b"\n")
        try:
            entry = json.decode(head, type=Entry)
        except (DecodeError, ValueError):
            raise Damaged("Damaged history", f"The history's entry {name} can't be read.") from None
        check_version(f"The history's entry {name}", entry.version, VERSION)
        return entry, body

    def entries(self, limit: int = LIMIT) -> list[Entry]:
        """Oldest first. Damaged ones are left out."""
        found = []
        for name in self._names()[-limit:]:
            with suppress(Damaged):
                found.append(self._read(name)[0])
        return found

    def load(self, serial: int) -> Snapshot:
        """The newest snapshot with this serial."""
        names = [name for name in self._names() if name.split("-")[1] == str(serial)]
        if not names:
            raise error("No such snapshot", f'The history has no serial {serial}. "engine state history" lists them.')
        what = f"Snapshot {serial}"
        try:
            text = zlib.decompress(self._cipher.unseal(self._read(names[-1])[1], what))
        except zlib.error:
            raise Damaged("Damaged history", f"{what} can't be decompressed.") from None
        return format4.decode(text, what)

    def reseal(self) -> None:
        """After a change of key or method, leave nothing under the old one that can be read."""
        names = self._names()
        with suppress(EngineError):
            # The newest is done last, so it tells whether any are left.
            if not names or self._cipher.is_current(self._read(names[-1])[1]):
                return
        for name in names:
            with suppress(EngineError):
                entry, body = self._read(name)
                body = self._cipher.seal(self._cipher.unseal(body, name))
                self._shelf.put(name, json.encode(entry) + b"\n" + body)

    def keep_damaged(self, data: bytes, checksum: str) -> None:
        self._shelf.put(f"damaged-{checksum}", self._cipher.seal(data))

    def clear(self) -> None:
        self._shelf.delete(self._shelf.names())


def _is_entry(position: str, serial: str, checksum: str) -> bool:
    return len(position) == 8 and (position + serial).isdecimal() and checksum.isalnum()
