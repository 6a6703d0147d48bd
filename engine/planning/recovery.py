"""Settling the creates that a killed run had asked for but not heard back from."""

from __future__ import annotations

import os
from functools import partial

from msgspec.structs import replace

from engine.planning.refresh import updated
from engine.stored import identifier_of, stored_value, with_stored_marks
from engine.walk.instance import Instance
from engine.walk.scheduler import Steps
from language.addresses import InstanceAddress
from language.diagnostics import warning
from language.values.marks import strip
from language.values.model import Null, Object, Value
from language.values.strings import quote
from state.snapshot import Intent, Snapshot, object_id

_NAMING_ATTRIBUTES = ("id", "name", "name_prefix", "display_name", "bucket", "filename")


def deposed_address(address: InstanceAddress) -> InstanceAddress:
    return replace(address, deposed=os.urandom(4).hex())


def tracked_ids(state: Snapshot, type_name: str) -> dict[str, InstanceAddress]:
    return {
        identifier: address
        for address, stored in state.objects.items()
        if address.resource.type == type_name
        and address.resource.mode == "managed"
        and (identifier := object_id(stored))
    }


def recover(instance: Instance, intent: Intent, state: Snapshot, tracked: dict[str, InstanceAddress]) -> Steps[None]:
    """Bring the object into `state` if it was made. `tracked` has the ids of its type that are there already."""
    address, schema = instance.address, instance.schema
    planned = stored_value(intent.planned, schema)
    own_id = identifier_of(strip(planned)) if intent.identified else ""
    if intent.identified and tracked.get(own_id) != address:
        # Someone has since moved, forgotten or destroyed it.
        del state.pending[address]
        return
    instance.request_id, instance.started_at, instance.given = intent.request_id, intent.started_at, (planned,)
    instance.tracked = tracked.keys() - {own_id} if own_id else set(tracked)
    find = partial(instance.provider.recover, instance.type, strip(planned), instance)
    remote = yield from instance.ask(find, instance.inline)
    if remote is None and not intent.identified:
        # The intent stays, and so does the warning, until the object is imported or made again.
        instance.warn(warning("An object may exist that the state lacks", _advice(address, planned)))
        return
    del state.pending[address]
    if remote is None:
        return
    found_id = identifier_of(remote.value)
    if isinstance(remote.value, Null) or (found_id != own_id and found_id in tracked):
        return
    stored = updated(instance, intent.planned, remote, with_stored_marks(remote.value, intent.planned, schema))
    if address in state.objects and not intent.identified:
        if not intent.planned.create_before_destroy:
            # Another run has made the object again since, so this one is a duplicate.
            address = deposed_address(address)
        else:
            state.objects[deposed_address(address)] = state.objects[address]
    state.objects[address] = stored
    tracked[found_id] = address
    if not intent.identified:
        detail = f"A run was cut short while it created {instance.address}. The object was found, and is tracked again."
        instance.warn(warning("Recovered an object", detail))


def _advice(address: InstanceAddress, planned: Value) -> str:
    import shlex

    items = planned.items if isinstance(planned, Object) else {}
    known = [f"{name} = {quote(item)}" for name in _NAMING_ATTRIBUTES if isinstance(item := items.get(name), str)]
    return (
        f"A run was cut short while it created {address}{' (' + ', '.join(known) + ')' if known else ''}, "
        "and its provider can't tell whether that happened. Look for the object. If it is there, import it before "
        f"you apply, or a second one will be made:\n\n  engine import {shlex.quote(str(address))} ID"
    )
