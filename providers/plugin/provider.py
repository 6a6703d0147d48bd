"""The provider contract, as calls to a plugin."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial

from language.addresses import Mode
from language.diagnostics import EngineError, error
from language.values.model import Null, Value
from providers.contract import Applied, ApplyError, Call, NotYet, Opened, OutcomeUnknown, Planned, Provider, Remote
from providers.plugin import messages
from providers.plugin.answers import (
    checked,
    errors_in,
    pack,
    pack_identity,
    path_from,
    remote_in,
    unpack,
    unpack_identity,
)
from providers.plugin.channel import Channel, Unanswered
from providers.plugin.host import Plugin
from providers.plugin.messages import Method
from providers.plugin.wire import Fields, MalformedMessage
from providers.schema import ProviderSchema, Schema

_CAPABILITIES = messages.CLIENT_CAPABILITIES.encode(write_only_attributes_allowed=True)
_MAY_DEFER = messages.CLIENT_CAPABILITIES.encode(write_only_attributes_allowed=True, deferral_allowed=True)


class PluginProvider(Provider):
    def __init__(self, plugin: Plugin, terraform_version: str) -> None:
        self._plugin = plugin
        self._terraform_version = terraform_version
        self._channel: Channel | None = None
        # The instances of a block often have the same arguments, and those need checking only once.
        self._valid: set[tuple[Mode, str, bytes]] = set()

    def schema(self) -> ProviderSchema:
        return self._plugin.description().schema

    def validate_provider(self, config: Value, call: Call) -> None:
        checked(self._send(messages.VALIDATE_PROVIDER, config=pack(config, self.schema().provider.type)), call)

    def configure(self, config: Value, call: Call) -> None:
        """Plugins remember clients and what those discovered, so each call takes a process that has seen nothing."""
        self.close()
        self._channel = self._plugin.own_channel()
        self._valid.clear()
        packed = pack(config, self.schema().provider.type)
        version = self._terraform_version
        checked(
            self._send(messages.CONFIGURE, terraform_version=version, config=packed, capabilities=_CAPABILITIES), call
        )

    def validate(self, mode: Mode, type_name: str, config: Value, call: Call) -> None:
        packed = pack(config, self._schema_of(type_name, mode).block.type)
        if (mode, type_name, packed) in self._valid:
            return
        capabilities = _CAPABILITIES if mode == "managed" else b""
        answer = self._send(messages.VALIDATE[mode], type_name=type_name, config=packed, capabilities=capabilities)
        if "diagnostics" not in checked(answer, call):
            self._valid.add((mode, type_name, packed))

    def upgrade(self, type_name: str, version: int, attributes: bytes, call: Call) -> Value:
        raw = messages.RAW_STATE.encode(json=attributes)
        answer = checked(self._send(messages.UPGRADE, type_name=type_name, version=version, raw=raw), call)
        if "upgraded" not in answer:
            raise MalformedMessage("it has no upgraded object")
        return unpack(answer.data("upgraded"), self._schema_of(type_name).block.type)

    def upgrade_identity(self, type_name: str, version: int, identity: bytes, call: Call) -> Value:
        schema = self._schema_of(type_name)
        if schema.identity is None:
            return super().upgrade_identity(type_name, version, identity, call)
        if version == schema.identity_version:
            return unpack(messages.DYNAMIC_VALUE.encode(json=identity), schema.identity.type)
        raw = messages.RAW_STATE.encode(json=identity)
        answer = checked(self._send(messages.UPGRADE_IDENTITY, type_name=type_name, version=version, raw=raw), call)
        return unpack_identity(answer.data("upgraded"), schema)

    def read(self, type_name: str, prior: Remote, call: Call) -> Remote:
        schema = self._schema_of(type_name)
        answer = self._send(
            messages.READ,
            type_name=type_name,
            state=pack(prior.value, schema.block.type),
            private=prior.private,
            meta=self._meta(call),
            capabilities=_CAPABILITIES,
            identity=pack_identity(prior.identity, schema),
        )
        # An object that is gone is an explicit null. No answer at all must not make the state forget it.
        if "state" not in checked(answer, call):
            raise MalformedMessage("it has no object, not even a null one")
        return remote_in(answer, schema)

    def plan(self, type_name: str, prior: Remote, proposed: Value, config: Value, call: Call) -> Planned:
        schema = self._schema_of(type_name)
        type_ = schema.block.type
        if isinstance(proposed, Null) and not self._plugin.description().plans_deletes:
            return Planned(Remote(Null(type_), prior.private, prior.identity))
        packed = pack(config, type_)
        send = partial(
            self._send,
            messages.PLAN,
            type_name=type_name,
            prior=pack(prior.value, type_),
            proposed=packed if proposed is config else pack(proposed, type_),
            config=packed,
            private=prior.private,
            meta=self._meta(call),
            identity=pack_identity(prior.identity, schema),
        )
        answer = send(capabilities=_CAPABILITIES)
        if errors := errors_in(answer, call):
            # A plugin that may defer would put off plans that it can make, so it is only asked that after a failure.
            could_wait = isinstance(prior.value, Null) and "deferred" in send(capabilities=_MAY_DEFER)
            raise NotYet(*errors) if could_wait else EngineError(*errors)
        planned = remote_in(answer, schema)
        return Planned(planned, [path_from(each) for each in answer.each("requires_replace")], answer.flag("legacy"))

    def apply(self, type_name: str, prior: Remote, planned: Remote, config: Value, call: Call) -> Applied:
        schema = self._schema_of(type_name)
        type_ = schema.block.type
        try:
            answer = self._send(
                messages.APPLY,
                type_name=type_name,
                prior=pack(prior.value, type_),
                planned=pack(planned.value, type_),
                config=pack(config, type_),
                private=planned.private,
                meta=self._meta(call),
                identity=pack_identity(planned.identity, schema),
            )
            errors, result = errors_in(answer, call), remote_in(answer, schema)
        except (Unanswered, MalformedMessage) as failure:
            if isinstance(prior.value, Null):
                raise OutcomeUnknown(*failure.diagnostics) from None
            raise
        if errors:
            # Plugins answer null to mean that they don't know, so it never stands for a delete that failed but worked.
            raise EngineError(*errors) if isinstance(result.value, Null) else ApplyError(result, *errors)
        return Applied(result, answer.flag("legacy"))

    def import_object(self, type_name: str, identifier: str, identity: Value, call: Call) -> Remote:
        schema = self._schema_of(type_name)
        if schema.identity is None and not isinstance(identity, Null):
            raise error("Cannot import by identity", f"{type_name} has no identity. Import it by its id.")
        answer = self._send(
            messages.IMPORT,
            type_name=type_name,
            id=identifier,
            capabilities=_CAPABILITIES,
            identity=pack_identity(identity, schema),
        )
        found = [messages.IMPORTED.decode(each) for each in checked(answer, call).each("imported")]
        types = [each.text("type_name") for each in found]
        if types != [type_name]:
            what = ", ".join(types) or "nothing"
            raise error("Cannot import the object", f"The plugin must find one {type_name}, but it found {what}.")
        return remote_in(found[0], schema)

    def read_data(self, type_name: str, config: Value, call: Call) -> Value:
        type_ = self._schema_of(type_name, "data").block.type
        answer = self._send(
            messages.READ_DATA,
            type_name=type_name,
            config=pack(config, type_),
            meta=self._meta(call),
            capabilities=_CAPABILITIES,
        )
        return unpack(checked(answer, call).data("state"), type_)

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
        if not self._plugin.description().moves:
            return super().move(type_name, from_provider, from_type, version, attributes, private, call)
        answer = self._send(
            messages.MOVE,
            from_provider=from_provider,
            from_type=from_type,
            version=version,
            raw=messages.RAW_STATE.encode(json=attributes),
            type_name=type_name,
            private=private,
        )
        return remote_in(checked(answer, call), self._schema_of(type_name))

    def open(self, type_name: str, config: Value, call: Call) -> Opened:
        type_ = self._schema_of(type_name, "ephemeral").block.type
        answer = self._send(messages.OPEN, type_name=type_name, config=pack(config, type_), capabilities=_CAPABILITIES)
        return _opened(unpack(checked(answer, call).data("result"), type_), answer)

    def renew(self, type_name: str, opened: Opened, call: Call) -> Opened:
        answer = self._send(messages.RENEW, type_name=type_name, private=opened.private)
        return _opened(opened.value, checked(answer, call))

    def release(self, type_name: str, opened: Opened, call: Call) -> None:
        checked(self._send(messages.CLOSE, type_name=type_name, private=opened.private), call)

    def call_function(self, name: str, arguments: Sequence[Value]) -> Value:
        """An error's `path` is the position of the argument at fault, if the plugin names one."""
        signature = self.schema().functions[name]
        extra = [signature.variadic] * (len(arguments) - len(signature.parameters)) if signature.variadic else []
        parameters = (*signature.parameters, *extra)
        packed = [pack(argument, each.type) for argument, each in zip(arguments, parameters, strict=True)]
        answer = self._send(messages.CALL_FUNCTION, name=name, arguments=packed)
        if "error" in answer:
            fault = messages.FUNCTION_ERROR.decode(answer.data("error"))
            position = (fault.number("argument"),) if "argument" in fault else ()
            raise error(f"The provider function {name} failed", fault.text("text"), path=position)
        return unpack(answer.data("result"), signature.returns)

    def stop(self) -> None:
        if self._channel:
            self._channel.stop()

    def close(self) -> None:
        if self._channel:
            self._plugin.retire(self._channel)
        self._channel = None

    def _schema_of(self, type_name: str, mode: Mode = "managed") -> Schema:
        return self.schema().types[mode][type_name]

    def _meta(self, call: Call) -> bytes:
        block = self.schema().meta
        return b"" if block is None else pack(call.meta, block.type)

    def _send(self, method: Method, /, **fields: bytes | str | int | list[bytes]) -> Fields:
        channel = self._channel or self._plugin.shared_channel()
        return method.response.decode(channel.call(method, method.request.encode(**fields)))


def _opened(value: Value, answer: Fields) -> Opened:
    moment = messages.TIMESTAMP.decode(answer.data("renew_at"))
    renew_at = moment.number("seconds") + moment.number("nanos") / 1e9
    return Opened(value, answer.data("private"), renew_at if renew_at < 2**63 and moment else None)
