"""Objects as a state file holds them, which another version of the provider may have written."""

from __future__ import annotations

from typing import Any

import msgspec

from language.diagnostics import error
from language.values import json_codec
from language.values.model import Value
from providers.driver.fields import Data
from providers.driver.lifecycle import Lifecycle


def upgrade(resource: Lifecycle, version: int, attributes: bytes) -> Value:
    kind = resource.kind
    if version > kind.version:
        detail = f"This {kind.name} has schema version {version}, and the driver reads up to {kind.version}."
        raise error("State from a newer provider", detail)
    stored = _parse(attributes)
    if not stored.get("id"):
        raise error("Invalid state", f"A {kind.name} in the state has no id.")
    if version < kind.version:
        attributes = msgspec.json.encode(kind.migrate(version, stored))
    return json_codec.decode(attributes, resource.schema.block.type)


def keep_unknown(stored: bytes, encoded: bytes) -> bytes:
    new = _parse(encoded)
    old = _parse(stored)
    # What was said of another object is not true of this one.
    if old.get("id") != new.get("id") or not _carry_over(old, new):
        return encoded
    return msgspec.json.encode(new, order="sorted")


def _parse(text: bytes) -> Data:
    try:
        return msgspec.json.decode(text, type=dict[str, Any])
    except msgspec.DecodeError as cause:
        raise error("Invalid state", "An object's attributes are not a JSON object.") from cause


def _carry_over(old: Data, new: Data) -> bool:
    """Copy what only `old` has into `new`, in lone blocks too. Tells whether there was anything."""
    extra = {name: item for name, item in old.items() if name not in new}
    carried = bool(extra)
    for name, item in new.items():
        match old.get(name), item:
            case [dict() as before], [dict() as after]:
                carried |= _carry_over(before, after)
    new |= extra
    return carried
