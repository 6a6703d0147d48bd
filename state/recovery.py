"""Putting what a killed run's journal holds back into the state."""

from __future__ import annotations

from collections.abc import Iterable
from zlib import crc32

from msgspec.structs import replace

from language.addresses import InstanceAddress
from language.values.json_codec import go_escaped
from state import format4
from state.frames import Intended, Record, Settled, Stored
from state.snapshot import Snapshot, StoredObject, object_id


def fingerprint(address: InstanceAddress, stored: StoredObject) -> tuple[str, str | bytes]:
    """What tells one real object from another, wherever it is in the state."""
    return address.resource.type, object_id(stored) or go_escaped(stored.attributes)


def fingerprints(objects: dict[InstanceAddress, StoredObject]) -> set[tuple[str, str | bytes]]:
    return {fingerprint(address, each) for address, each in objects.items() if address.resource.mode == "managed"}


def replay(snapshot: Snapshot, records: Iterable[Record]) -> None:
    """For the very state that the journal was written on."""
    for record in records:
        if isinstance(record, Stored):
            if record.object:
                snapshot.objects[record.address] = record.object
            else:
                snapshot.objects.pop(record.address, None)
        elif isinstance(record, Intended):
            snapshot.pending[record.intent.address] = record.intent
        elif isinstance(record, Settled):
            snapshot.pending.pop(record.address, None)
        else:
            snapshot.outputs = format4.decode_outputs(record.outputs)
            snapshot.check_results = record.check_results


def merge(snapshot: Snapshot, records: list[Record]) -> list[str]:
    """For a state that another tool has written since. Returns a line for each object that needed a decision.

    That tool saw the cloud later than the journal did, so nothing that it wrote is removed or overwritten: a refresh
    finds the journal's updates and deletions again. What no refresh can find is an object that the killed run made.
    """
    replay(snapshot, (record for record in records if isinstance(record, Intended | Settled)))
    known = fingerprints(snapshot.objects)
    notes = []
    for address, record in {record.address: record for record in records if isinstance(record, Stored)}.items():
        made = record.object
        if not made or not record.is_new or fingerprint(address, made) in known:
            continue
        occupant = snapshot.objects.get(address)
        if occupant is None:
            snapshot.objects[address] = made
            notes.append(f"{address} was added.")
        elif not object_id(made):
            # It may be the same real object, and then destroying one of the two would destroy both.
            notes.append(f"{address} was left as it is. It has no id, so check that it doesn't exist twice.")
        else:
            if object_id(occupant) == record.replaces:
                snapshot.objects[address], made = made, occupant
            snapshot.objects[replace(address, deposed=f"{crc32(made.attributes):08x}")] = made
            notes.append(f"{address} has two objects. The one with the id {object_id(made)} is now deposed.")
    return notes
