"""What we keep in a state file beyond format 4. It sits under one key, which the references ignore and drop."""

from __future__ import annotations

from msgspec import Struct, json
from msgspec.structs import replace

from language.addresses import InstanceAddress, ProviderAddress
from state.errors import check_version
from state.snapshot import Intent, Snapshot

KEY = "engine"
VERSION = 1


class _Versioned(Struct):
    version: int


class Extras(_Versioned, omit_defaults=True):
    prevent_destroy: list[InstanceAddress] = []
    # Format 4 has one provider for a whole resource. These instances have another.
    providers: list[tuple[InstanceAddress, ProviderAddress]] = []
    pending: list[Intent] = []


def restore(text: bytes, snapshot: Snapshot, name: str) -> None:
    check_version(f'The "{KEY}" section of {name}', json.decode(text, type=_Versioned).version, VERSION)
    extras = json.decode(text, type=Extras)
    objects = snapshot.objects
    for address in extras.prevent_destroy:
        if address in objects:
            objects[address] = replace(objects[address], prevent_destroy=True)
    for address, provider in extras.providers:
        if address in objects:
            objects[address] = replace(objects[address], provider=provider)
    snapshot.pending = {intent.address: intent for intent in extras.pending}
