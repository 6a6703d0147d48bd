"""The built-in types behind the provider contract."""

from __future__ import annotations

from language.addresses import Mode
from language.diagnostics import error
from language.values import json_codec
from language.values.model import Value
from language.values.types import DYNAMIC, STRING
from providers.builtin import data, remote_state
from providers.contract import Applied, Call, Pace, Planned, Provider, Remote
from providers.schema import Block, Parameter, ProviderSchema, Signature

_SCHEMA = ProviderSchema(
    Block(),
    {
        "managed": {"terraform_data": data.SCHEMA},
        "data": {"terraform_remote_state": remote_state.SCHEMA},
        "ephemeral": {},
    },
    # These are only described here: `language.functions` has them, as they need no provider.
    {
        "decode_tfvars": Signature((Parameter("src", STRING),), None, DYNAMIC, "Reads the text of a .tfvars file."),
        "encode_expr": Signature((Parameter("value", DYNAMIC),), None, STRING, "Writes a value as an expression."),
        "encode_tfvars": Signature((Parameter("value", DYNAMIC),), None, STRING, "Writes an object as a .tfvars file."),
    },
)


class BuiltinProvider(Provider):
    def __init__(self, read_remote_state: remote_state.RemoteStateReader) -> None:
        self._read_remote_state = read_remote_state

    def schema(self) -> ProviderSchema:
        return _SCHEMA

    def pace(self, mode: Mode, type_name: str) -> Pace:
        return "inline" if mode == "managed" else "calls"

    def validate(self, mode: Mode, type_name: str, config: Value, call: Call) -> None:
        if mode == "managed":
            data.validate(config)
        else:
            remote_state.validate(config)

    def upgrade(self, type_name: str, version: int, attributes: bytes, call: Call) -> Value:
        return json_codec.decode(attributes, data.SCHEMA.block.type)

    def read(self, type_name: str, prior: Remote, call: Call) -> Remote:
        return prior

    def plan(self, type_name: str, prior: Remote, proposed: Value, config: Value, call: Call) -> Planned:
        return data.plan(prior.value, proposed)

    def apply(self, type_name: str, prior: Remote, planned: Remote, config: Value, call: Call) -> Applied:
        return Applied(Remote(data.apply(planned.value)))

    def recover(self, type_name: str, planned: Value, call: Call) -> Remote:
        """What the state doesn't hold was never made."""
        return Remote(data.ABSENT)

    def import_object(self, type_name: str, identifier: str, identity: Value, call: Call) -> Remote:
        if not identifier:
            raise error("Missing import id", "A terraform_data is imported by its id.")
        return Remote(data.with_id(identifier))

    def read_data(self, type_name: str, config: Value, call: Call) -> Value:
        return remote_state.read(config, self._read_remote_state)

    def move(
        self,
        type_name: str,
        from_provider: str,
        from_type: str,
        version: int,
        attributes: bytes,
        private: bytes,
        call: Call,
    ) -> Remote:
        if from_type == "null_resource" and from_provider.endswith("/hashicorp/null"):
            return Remote(data.from_null_resource(attributes))
        return super().move(type_name, from_provider, from_type, version, attributes, private, call)
