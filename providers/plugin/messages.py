"""The methods and field numbers of plugin protocols 5 and 6, which differ only where this file says so."""

from __future__ import annotations

from msgspec import Struct

from providers.plugin.wire import Message


class Method(Struct, frozen=True):
    name: str
    request: Message
    response: Message
    name_in_5: str = ""

    def path(self, protocol: int) -> str:
        return f"/tfplugin{protocol}.Provider/{(protocol == 5 and self.name_in_5) or self.name}"


EMPTY = Message()
DYNAMIC_VALUE = Message(msgpack=1, json=2)
IDENTITY_DATA = Message(data=1)
RAW_STATE = Message(json=1)
DIAGNOSTIC = Message(severity=1, summary=2, detail=3, attribute=4)
WARNING = 2
PATH = Message(steps=1)
STEP = Message(attribute_name=1, string_key=2, int_key=3)
TIMESTAMP = Message(seconds=1, nanos=2)
MAP_ENTRY = Message(key=1, value=2)
CLIENT_CAPABILITIES = Message(deferral_allowed=1, write_only_attributes_allowed=2)
SERVER_CAPABILITIES = Message(plan_destroy=1, schema_optional=2, move_resource_state=3)
IMPORTED = Message(type_name=1, state=2, private=3, identity=4)
FUNCTION_ERROR = Message(text=1, argument=2)

SCHEMA = Message(version=1, block=2)
BLOCK = Message(attributes=2, block_types=3, description=4, markdown=5, deprecated=6)
_ATTRIBUTE = {
    "name": 1,
    "type": 2,
    "description": 3,
    "required": 4,
    "optional": 5,
    "computed": 6,
    "sensitive": 7,
    "markdown": 8,
    "deprecated": 9,
}
ATTRIBUTE = {5: Message(**_ATTRIBUTE, write_only=10), 6: Message(**_ATTRIBUTE, nested_type=10, write_only=11)}
NESTED_BLOCK = Message(type_name=1, block=2, nesting=3, min_items=4, max_items=5)
NESTED_TYPE = Message(attributes=1, nesting=3)
IDENTITY_SCHEMA = Message(version=1, attributes=2)
IDENTITY_ATTRIBUTE = Message(name=1, type=2, required=3, optional=4, description=5)
FUNCTION = Message(parameters=1, variadic=2, returns=3, summary=4, description=5)
PARAMETER = Message(name=1, type=2, allow_null=3, allow_unknown=4, description=5)
RETURN = Message(type=1)

_DIAGNOSTICS = Message(diagnostics=1)
_TYPE_CONFIG = Message(type_name=1, config=2, capabilities=3)
_TYPE_PRIVATE = Message(type_name=1, private=2)
_UPGRADE = Message(type_name=1, version=2, raw=3), Message(upgraded=1, diagnostics=2)

GET_SCHEMA = Method(
    "GetProviderSchema",
    EMPTY,
    Message(provider=1, managed=2, data=3, diagnostics=4, meta=5, capabilities=6, functions=7, ephemeral=8),
    "GetSchema",
)
GET_IDENTITY_SCHEMAS = Method("GetResourceIdentitySchemas", EMPTY, Message(schemas=1, diagnostics=2))
VALIDATE_PROVIDER = Method("ValidateProviderConfig", Message(config=1), Message(diagnostics=2), "PrepareProviderConfig")
CONFIGURE = Method(
    "ConfigureProvider", Message(terraform_version=1, config=2, capabilities=3), _DIAGNOSTICS, "Configure"
)
VALIDATE = {
    "managed": Method("ValidateResourceConfig", _TYPE_CONFIG, _DIAGNOSTICS, "ValidateResourceTypeConfig"),
    "data": Method("ValidateDataResourceConfig", _TYPE_CONFIG, _DIAGNOSTICS, "ValidateDataSourceConfig"),
    "ephemeral": Method("ValidateEphemeralResourceConfig", _TYPE_CONFIG, _DIAGNOSTICS),
}
UPGRADE = Method("UpgradeResourceState", *_UPGRADE)
UPGRADE_IDENTITY = Method("UpgradeResourceIdentity", *_UPGRADE)
READ = Method(
    "ReadResource",
    Message(type_name=1, state=2, private=3, meta=4, capabilities=5, identity=6),
    Message(state=1, diagnostics=2, private=3, deferred=4, identity=5),
)
PLAN = Method(
    "PlanResourceChange",
    Message(type_name=1, prior=2, proposed=3, config=4, private=5, meta=6, capabilities=7, identity=8),
    Message(state=1, requires_replace=2, private=3, diagnostics=4, legacy=5, deferred=6, identity=7),
)
APPLY = Method(
    "ApplyResourceChange",
    Message(type_name=1, prior=2, planned=3, config=4, private=5, meta=6, identity=7),
    Message(state=1, private=2, diagnostics=3, legacy=4, identity=5),
)
IMPORT = Method(
    "ImportResourceState",
    Message(type_name=1, id=2, capabilities=3, identity=4),
    Message(imported=1, diagnostics=2, deferred=3),
)
MOVE = Method(
    "MoveResourceState",
    Message(from_provider=1, from_type=2, version=3, raw=4, type_name=5, private=6),
    Message(state=1, diagnostics=2, private=3, identity=4),
)
READ_DATA = Method(
    "ReadDataSource",
    Message(type_name=1, config=2, meta=3, capabilities=4),
    Message(state=1, diagnostics=2, deferred=3),
)
OPEN = Method(
    "OpenEphemeralResource", _TYPE_CONFIG, Message(diagnostics=1, renew_at=2, result=3, private=4, deferred=5)
)
RENEW = Method("RenewEphemeralResource", _TYPE_PRIVATE, Message(diagnostics=1, renew_at=2, private=3))
CLOSE = Method("CloseEphemeralResource", _TYPE_PRIVATE, _DIAGNOSTICS)
CALL_FUNCTION = Method("CallFunction", Message(name=1, arguments=2), Message(result=1, error=2))
STOP = Method("StopProvider", EMPTY, EMPTY, "Stop")

# The services that go-plugin, the library that launches every plugin, runs beside the provider's.
SHUTDOWN_PATH = "/plugin.GRPCController/Shutdown"
STDIO_PATH = "/plugin.GRPCStdio/StreamStdio"
STDIO_DATA = Message(data=2)
