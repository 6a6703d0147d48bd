"""`terraform_remote_state`: the outputs of another state."""

from __future__ import annotations

from collections.abc import Callable
from typing import TypeAlias

from language.diagnostics import error
from language.values.marks import strip
from language.values.model import Keyed, Null, Object, Unknown, Value
from language.values.types import DYNAMIC, STRING
from providers.schema import Attribute, Block, Schema

# From a backend's type, its arguments (perhaps null) and a workspace, to an object of that state's outputs.
RemoteStateReader: TypeAlias = Callable[[str, Value, str], Value]

SCHEMA = Schema(
    Block(
        {
            "backend": Attribute(STRING, required=True, description="The type of backend that holds the state."),
            "config": Attribute(DYNAMIC, optional=True, description="The backend's arguments."),
            "defaults": Attribute(DYNAMIC, optional=True, description="Values for outputs that the state lacks."),
            "outputs": Attribute(DYNAMIC, computed=True, description="The outputs of the state's root module."),
            "workspace": Attribute(STRING, optional=True, description="The workspace, if not the default one."),
        }
    )
)


def validate(config: Value) -> None:
    if not isinstance(config, Object):
        return
    if isinstance(config.items["backend"], Null):
        raise error("Missing required argument", '"backend" must not be null.', path=("backend",))
    if not isinstance(config.items["outputs"], Null):
        raise error("Read-only attribute", '"outputs" is computed, and can\'t be set.', path=("outputs",))
    for name in ("config", "defaults"):
        if not isinstance(config.items[name], Keyed | Null | Unknown):
            raise error("Invalid remote state argument", f'"{name}" must be an object or a map.', path=(name,))


def read(config: Value, reader: RemoteStateReader) -> Value:
    validate(config)
    assert isinstance(config, Object)
    workspace = config.items["workspace"]
    stored = reader(
        str(config.items["backend"]), config.items["config"], workspace if isinstance(workspace, str) else "default"
    )
    outputs: dict[str, Value] = {}
    for layer in (config.items["defaults"], strip(stored)):
        if isinstance(layer, Keyed):
            outputs |= layer.items
    return Object(config.items | {"outputs": Object(outputs)})
