"""`terraform_data`: an object that exists only in the state."""

from __future__ import annotations

from language.diagnostics import error
from language.stamps import new_uuid
from language.values import json_codec
from language.values.model import NOT_NULL, NULL, Keyed, Null, Object, Unknown, Value, check_depth, same, type_of
from language.values.types import DYNAMIC, STRING, map_of, object_of
from providers.contract import Planned, Remote
from providers.schema import Attribute, Block, Schema

SCHEMA = Schema(
    Block(
        {
            "id": Attribute(STRING, computed=True),
            "input": Attribute(DYNAMIC, optional=True),
            "output": Attribute(DYNAMIC, computed=True),
            "triggers_replace": Attribute(DYNAMIC, optional=True),
        }
    )
)
ABSENT = Null(SCHEMA.block.type)
_NEW_ID = Unknown(STRING, NOT_NULL)


def validate(config: Value) -> None:
    for name in ("id", "output"):
        if isinstance(config, Object) and not isinstance(config.items[name], Null):
            raise error("Read-only attribute", f'"{name}" is computed, and can\'t be set.', path=(name,))


def plan(prior: Value, proposed: Value) -> Planned:
    if not isinstance(proposed, Object):
        return Planned(Remote(proposed))
    check_depth(proposed)
    given = proposed.items["input"]
    if isinstance(prior, Object) and same(prior.items["triggers_replace"], proposed.items["triggers_replace"]):
        if same(prior.items["input"], given):
            return Planned(Remote(proposed))
        return Planned(Remote(Object(proposed.items | {"output": Unknown(type_of(given))})))
    output = given if isinstance(given, Null) else Unknown(type_of(given))
    fresh = Remote(Object(proposed.items | {"id": _NEW_ID, "output": output}))
    return Planned(fresh, [("triggers_replace",)] if isinstance(prior, Object) else ())


def apply(planned: Value) -> Value:
    if not isinstance(planned, Object):
        return planned
    items = dict(planned.items)
    if isinstance(items["output"], Unknown):
        items["output"] = items["input"]
    if isinstance(items["id"], Unknown):
        items["id"] = new_uuid()
    return Object(items)


def with_id(identifier: Value, triggers: Value = NULL) -> Value:
    return Object({"id": identifier, "input": NULL, "output": NULL, "triggers_replace": triggers})


def from_null_resource(attributes: bytes) -> Value:
    """The triggers become an object, which is what the same `{ ... }` is when it is given to `triggers_replace`."""
    old = json_codec.decode(attributes, object_of({"id": STRING, "triggers": map_of(STRING)}))
    if not isinstance(old, Object):
        raise error("Invalid stored object", "The null_resource has no attributes in the state.")
    triggers = old.items["triggers"]
    return with_id(old.items["id"], Object(triggers.items) if isinstance(triggers, Keyed) else NULL)
