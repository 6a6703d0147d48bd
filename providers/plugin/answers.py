"""Values and diagnostics, to and from the protocol's messages."""

from __future__ import annotations

from language.diagnostics import Diagnostic, EngineError
from language.values import json_codec, msgpack_codec
from language.values.model import NULL, Null, Path, Value
from language.values.types import Type
from providers.contract import Call, Remote
from providers.plugin import messages
from providers.plugin.wire import Fields, MalformedMessage
from providers.schema import Schema


def pack(value: Value, type_: Type) -> bytes:
    return messages.DYNAMIC_VALUE.encode(msgpack=msgpack_codec.encode(value, type_))


def unpack(data: bytes, type_: Type) -> Value:
    fields = messages.DYNAMIC_VALUE.decode(data)
    try:
        if packed := fields.data("msgpack"):
            return msgpack_codec.decode(packed, type_)
        return json_codec.decode(fields.data("json"), type_) if fields.data("json") else Null(type_)
    except EngineError as failure:
        raise MalformedMessage(f"a value doesn't fit the schema ({failure})") from None


def pack_identity(identity: Value, schema: Schema) -> bytes:
    if schema.identity is None or isinstance(identity, Null):
        return b""
    return messages.IDENTITY_DATA.encode(data=pack(identity, schema.identity.type))


def unpack_identity(data: bytes, schema: Schema) -> Value:
    if schema.identity is None or not data:
        return NULL
    return unpack(messages.IDENTITY_DATA.decode(data).data("data"), schema.identity.type)


def remote_in(answer: Fields, schema: Schema) -> Remote:
    value = unpack(answer.data("state"), schema.block.type)
    return Remote(value, answer.data("private"), unpack_identity(answer.data("identity"), schema))


def path_from(data: bytes) -> Path:
    steps = map(messages.STEP.decode, messages.PATH.decode(data).each("steps"))
    return tuple(
        step.number("int_key") if "int_key" in step else step.text("attribute_name") or step.text("string_key")
        for step in steps
    )


def errors_in(answer: Fields, call: Call) -> list[Diagnostic]:
    """An answer's errors. Its warnings go to `call`."""
    errors = []
    for fields in map(messages.DIAGNOSTIC.decode, answer.each("diagnostics")):
        summary, detail, path = fields.text("summary"), fields.text("detail"), path_from(fields.data("attribute"))
        if fields.number("severity") == messages.WARNING:
            call.warn(Diagnostic(summary, detail, severity="warning", path=path))
        else:
            errors.append(Diagnostic(summary, detail, path=path))
    # An answer that is put off is a placeholder, which must never be taken for the real object.
    if "deferred" in answer and not errors:
        errors.append(Diagnostic("The plugin deferred its answer", "It was told that it may not."))
    return errors


def checked(answer: Fields, call: Call) -> Fields:
    if ("diagnostics" in answer or "deferred" in answer) and (errors := errors_in(answer, call)):
        raise EngineError(*errors)
    return answer
