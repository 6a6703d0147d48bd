"""The journal's format. Each line is `VERSION CHECKSUM FRAME`, and counts whole or not at all."""

from __future__ import annotations

from typing import Any
from zlib import crc32

from msgspec import DecodeError, Struct, json

from language.addresses import InstanceAddress
from state.cipher import Cipher
from state.errors import StateError, check_version
from state.format4 import Output
from state.snapshot import Intent, StoredObject
from state.storage import Log

VERSION = 1


class Base(Struct, frozen=True):
    """The stored state that the records after it build on."""

    lineage: str
    serial: int
    # Of the stored bytes, or "" if there was no state yet.
    checksum: str


class Stored(Struct, tag="stored", omit_defaults=True, gc=False):
    address: InstanceAddress
    object: StoredObject | None
    # Whether the base knows nothing of this real object, and the id of the one that it has at this address.
    is_new: bool = False
    replaces: str = ""


class Intended(Struct, tag="intended", gc=False):
    intent: Intent


class Settled(Struct, tag="settled", gc=False):
    address: InstanceAddress


class Results(Struct, tag="results"):
    outputs: dict[str, Output]
    check_results: list[Any] | None


Record = Stored | Intended | Settled | Results


class Frame(Struct, omit_defaults=True):
    """One commit. A frame with a `base` makes all before it obsolete."""

    run: str
    records: list[Record]
    base: Base | None = None


def checksum(data: bytes | None) -> str:
    return f"{crc32(data):08x}{len(data):x}" if data else ""


def encode(frame: Frame, cipher: Cipher) -> bytes:
    payload = cipher.seal(json.encode(frame))
    return b"%d %08x %s" % (VERSION, crc32(payload), payload)


def decode(lines: list[bytes], log: Log, cipher: Cipher) -> tuple[Base | None, list[Record]]:
    """The last base, and the records that the same run wrote on it. A torn end is left out."""
    name = f"The journal {log.place}"
    payloads = [_payload(line, name) for line in lines]
    while payloads and payloads[-1] is None:
        payloads.pop()
    later: list[Frame] = []
    for number, payload in reversed(list(enumerate(payloads, 1))):
        try:
            frame = json.decode(cipher.unseal(payload, name) if payload else b"", type=Frame)
        except DecodeError:
            raise StateError(
                "Damaged journal",
                f"{name} can't be read at record {number}, and may name objects that the state lacks. "
                "Nothing has been changed. Delete that record to go on without it.",
            ) from None
        later.append(frame)
        if frame.base:
            # A run that lost its lock may have slipped a frame in among its successor's.
            return frame.base, [record for each in reversed(later) if each.run == frame.run for record in each.records]
    return None, []


def _payload(line: bytes, name: str) -> bytes | None:
    version, _, rest = line.partition(b" ")
    if version.isdigit() and len(version) < 5:
        check_version(name, int(version), VERSION)
    return rest[9:] if rest[9:] and rest[:8] == b"%08x" % crc32(rest[9:]) else None
