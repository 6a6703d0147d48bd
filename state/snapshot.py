"""The state, in memory."""

from __future__ import annotations

from typing import Any

from msgspec import Struct, field, json
from msgspec.structs import replace

from language.addresses import InstanceAddress, ProviderAddress
from language.values.model import Value


class StoredObject(Struct, frozen=True, gc=False):
    """Only its provider can read an object, so `attributes` and `identity` stay JSON text."""

    provider: ProviderAddress
    attributes: bytes
    schema_version: int = 0
    tainted: bool = False
    # As in the file: each path is a list of {"type": "get_attr" or "index", "value": ...}.
    sensitive_attributes: tuple[Any, ...] = ()
    private: bytes = b""
    # Sorted `ConfigAddress` texts.
    dependencies: tuple[str, ...] = ()
    create_before_destroy: bool = False
    prevent_destroy: bool = False
    identity: bytes = b""
    identity_version: int = 0
    # The JSON of keys that another tool wrote and we don't know: {"resource": {...}, "instance": {...}}.
    unknown_keys: bytes = b""


class StoredOutput(Struct, frozen=True):
    value: Value
    sensitive: bool = False


class Intent(Struct, frozen=True):
    """A create that is about to be asked for. It stays pending until its result is recorded."""

    address: InstanceAddress
    # What would be stored had it succeeded, with null for what is not yet known.
    planned: StoredObject
    request_id: str
    started_at: float
    # Whether `planned` is a checkpoint: the object as its provider reported it once it had an id.
    identified: bool = False


class Snapshot(Struct):
    lineage: str = ""
    serial: int = 0
    objects: dict[InstanceAddress, StoredObject] = field(default_factory=dict)
    outputs: dict[str, StoredOutput] = field(default_factory=dict)
    # As in the file.
    check_results: list[Any] | None = None
    pending: dict[InstanceAddress, Intent] = field(default_factory=dict)
    # The JSON text of each top-level key that we don't know.
    unknown_keys: dict[str, bytes] = field(default_factory=dict)

    def copy(self) -> Snapshot:
        return replace(self, objects=dict(self.objects), outputs=dict(self.outputs), pending=dict(self.pending))

    @property
    def managed_count(self) -> int:
        """How many real objects it tracks, or may."""
        return sum(address.resource.mode == "managed" for address in self.objects) + len(self.pending)


class _Identified(Struct, gc=False):
    id: Any = None


def object_id(stored: StoredObject | None) -> str:
    """Its `id` attribute, or "" if it has none."""
    found = json.decode(stored.attributes, type=_Identified).id if stored else None
    return "" if found is None else str(found)
