"""Finding out what an object is like now: from the state, by reading it, or by importing it."""

from __future__ import annotations

from functools import partial

from msgspec import Struct
from msgspec.structs import replace

from engine.plan import Change, Importing
from engine.stored import identifier_of, sensitive_json, to_stored, with_stored_marks
from engine.walk.instance import Instance
from language.addresses import InstanceAddress
from language.diagnostics import error
from language.values.model import NULL, Null, Value, is_known, same
from providers.changes import mark_sensitive, normalize_legacy, null_write_only
from providers.contract import Remote
from state.snapshot import StoredObject


class Prior(Struct, gc=False):
    """`stored` is None, and the values are null, for an object that doesn't exist."""

    remote: Remote
    marked: Value
    stored: StoredObject | None = None
    drift: Change | None = None


def absent(instance: Instance) -> Prior:
    value = Null(instance.schema.block.type)
    return Prior(Remote(value), value)


def refresh(instance: Instance, stored: StoredObject, moved_from: InstanceAddress | None, read: bool) -> Prior:
    schema = instance.schema
    retyped = moved_from is not None and moved_from.resource.type != instance.type
    old = _moved(instance, stored, moved_from) if moved_from and retyped else _upgraded(instance, stored)
    before = with_stored_marks(old.value, stored, schema)
    instance.given += (before,)
    new = _read(instance, old, identifier_of(before)) if read else old
    unchanged = same(new.value, old.value)
    after = before if unchanged else with_stored_marks(new.value, stored, schema)
    gone = isinstance(new.value, Null)
    address = instance.connection.address
    drift = None
    if not unchanged:
        drift = Change(instance.address, address, schema, "delete" if gone else "update", before, after)
        drift.previous_address = moved_from
    if gone:
        return Prior(new, new.value, None, drift)
    if retyped or not unchanged or stored.schema_version != schema.version or not same(new.identity, old.identity):
        stored = updated(instance, stored, new, after)
    elif stored.private != new.private or stored.provider != address:
        stored = replace(stored, private=new.private, provider=address)
    # The schema may have made more sensitive since the object was stored.
    if schema.block.holding["sensitive"] and (paths := sensitive_json(after)) != stored.sensitive_attributes:
        stored = replace(stored, sensitive_attributes=paths)
    return Prior(new, after, stored, drift)


def updated(instance: Instance, stored: StoredObject, remote: Remote, marked: Value) -> StoredObject:
    """A stored object with new contents, and all that the state remembers about it."""
    new = to_stored(instance.connection.address, instance.schema, remote, marked)
    return replace(
        stored,
        provider=new.provider,
        attributes=instance.provider.keep_unknown(instance.type, stored.attributes, new.attributes),
        schema_version=new.schema_version,
        sensitive_attributes=new.sensitive_attributes,
        private=new.private,
        identity=new.identity,
        identity_version=new.identity_version,
    )


def import_object(instance: Instance, importing: Importing, config: Value | None) -> Prior:
    """`config` is unmarked, and None where the resource has no block to evaluate."""
    provider, schema = instance.provider, instance.schema
    find = partial(provider.import_object, instance.type, importing.identifier, importing.identity, instance)
    remote = instance.reported("import", find, importing.identifier)
    if not isinstance(remote.value, Null):
        remote = _read(instance, remote, identifier_of(mark_sensitive(schema.block, remote.value)))
    if isinstance(remote.value, Null):
        name = f'the id "{importing.identifier}"' if importing.identifier else "that identity"
        raise error("Cannot import an object that doesn't exist", f"The provider found no {instance.type} with {name}.")
    if config is not None:
        remote = provider.complete_import(instance.type, remote, config, instance)
    marked = mark_sensitive(schema.block, remote.value)
    return Prior(remote, marked, to_stored(instance.connection.address, schema, remote, marked))


def _upgraded(instance: Instance, stored: StoredObject) -> Remote:
    provider, schema = instance.provider, instance.schema
    if stored.schema_version > schema.version:
        detail = (
            f"{instance.address} was stored by a newer release of its provider "
            f"(schema version {stored.schema_version}, not {schema.version}). Upgrade the provider."
        )
        raise error("Object is newer than its provider", detail)
    value = provider.upgrade(instance.type, stored.schema_version, stored.attributes, instance)
    if isinstance(value, Null):
        raise error("Invalid stored object", f"{instance.address} has no attributes in the state.")
    identity: Value = NULL
    if stored.identity and schema.identity:
        identity = provider.upgrade_identity(instance.type, stored.identity_version, stored.identity, instance)
    return Remote(_storable(instance, value), stored.private, identity)


def _moved(instance: Instance, stored: StoredObject, origin: InstanceAddress) -> Remote:
    source, version = str(stored.provider.source), stored.schema_version
    remote = instance.provider.move(
        instance.type, source, origin.resource.type, version, stored.attributes, stored.private, instance
    )
    if isinstance(remote.value, Null):
        raise error("Provider produced an invalid result", f"It made nothing of {origin}, which was to be moved.")
    return replace(remote, value=_storable(instance, remote.value))


def _read(instance: Instance, prior: Remote, identifier: str) -> Remote:
    remote = instance.reported("refresh", partial(instance.provider.read, instance.type, prior, instance), identifier)
    return remote if remote.value is prior.value else replace(remote, value=_storable(instance, remote.value))


def _storable(instance: Instance, value: Value) -> Value:
    if not is_known(value):
        raise error("Provider produced an invalid result", "It described an existing object as partly unknown.")
    return null_write_only(instance.schema.block, normalize_legacy(instance.schema.block, value))
