"""Between the state's objects, which are JSON text, and values."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from msgspec.structs import replace

from language.addresses import ProviderAddress, ProviderSource
from language.registries import PUBLIC_REGISTRIES, canonical
from language.values import json_codec
from language.values.marks import mark_paths, marked_paths
from language.values.model import SENSITIVE, Null, Object, Value, traits
from providers.changes import mark_sensitive
from providers.contract import Remote
from providers.schema import Schema
from state.paths import sensitive_from_json, sensitive_to_json
from state.snapshot import Snapshot, StoredObject


def stored_value(stored: StoredObject, schema: Schema) -> Value:
    """An object as it is stored, with its sensitive parts marked."""
    return with_stored_marks(json_codec.decode(stored.attributes, schema.block.type), stored, schema)


def with_stored_marks(value: Value, stored: StoredObject, schema: Schema) -> Value:
    if stored.sensitive_attributes:
        value = mark_paths(value, sensitive_from_json(stored.sensitive_attributes), SENSITIVE)
    return mark_sensitive(schema.block, value)


def with_marks_of(value: Value, model: Value, schema: Schema) -> Value:
    """`value`, sensitive wherever `model` or the schema is."""
    if traits(model) & SENSITIVE:
        value = mark_paths(value, marked_paths(model, SENSITIVE), SENSITIVE)
    return mark_sensitive(schema.block, value)


def sensitive_json(value: Value) -> tuple[Any, ...]:
    return sensitive_to_json(list(marked_paths(value, SENSITIVE)), value) if traits(value) & SENSITIVE else ()


def to_stored(provider: ProviderAddress, schema: Schema, remote: Remote, marked: Value) -> StoredObject:
    """`marked` is the remote's value with its marks."""
    identity = b""
    if schema.identity and not isinstance(remote.identity, Null):
        identity = json_codec.encode(remote.identity, schema.identity.type)
    return StoredObject(
        provider,
        json_codec.encode(remote.value, schema.block.type),
        schema.version,
        sensitive_attributes=sensitive_json(marked),
        private=remote.private,
        identity=identity,
        identity_version=schema.identity_version if identity else 0,
    )


def identifier_of(marked: Value) -> str:
    """The `id` to show for an object. A sensitive one is marked, and so is no `str`."""
    identifier = marked.items.get("id") if isinstance(marked, Object) else None
    return identifier if isinstance(identifier, str) else ""


def with_configured_hosts(snapshot: Snapshot, configured: Iterable[ProviderSource]) -> Snapshot:
    """A copy whose providers are named as the configuration names them, since each reference has its own registry."""
    hosts = {(each.namespace, each.type): each for each in configured if each.hostname in PUBLIC_REGISTRIES}
    renamed = {}
    for address in providers_in(snapshot):
        old = address.source
        if old.hostname in PUBLIC_REGISTRIES:
            new = hosts.get((old.namespace, old.type)) or canonical(old)
            if new != old:
                renamed[address] = replace(address, source=new)

    def rename(stored: StoredObject) -> StoredObject:
        return replace(stored, provider=renamed.get(stored.provider, stored.provider))

    copy = snapshot.copy()
    if renamed:
        copy.objects = {address: rename(each) for address, each in copy.objects.items()}
        copy.pending = {address: replace(each, planned=rename(each.planned)) for address, each in copy.pending.items()}
    return copy


def providers_in(snapshot: Snapshot) -> set[ProviderAddress]:
    return {each.provider for each in snapshot.objects.values()} | {
        each.planned.provider for each in snapshot.pending.values()
    }
