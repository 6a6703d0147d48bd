"""A plugin's schemas, each decoded when it is first asked for. AWS has thousands, and a run uses a few."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache
from typing import Generic, TypeVar

import msgspec

from language.addresses import Mode
from language.values.json_codec import type_from_json
from language.values.types import Type, list_of, map_of, set_of
from providers.plugin import messages
from providers.plugin.wire import MalformedMessage
from providers.schema import Attribute, Block, Nested, Nesting, Parameter, ProviderSchema, Schema, Signature

_NESTINGS: dict[int, Nesting] = {1: "single", 2: "list", 3: "set", 4: "map", 5: "group"}
_COLLECTIONS: dict[Nesting, Callable[[Type], Type]] = {"list": list_of, "set": set_of, "map": map_of}
_MODES: tuple[Mode, ...] = ("managed", "data", "ephemeral")
T = TypeVar("T")


class Answers(msgspec.Struct, frozen=True):
    """A plugin's answers about its schemas, as it sent them."""

    protocol: int
    schemas: bytes
    identities: bytes


class Description:
    """What a plugin has, and what it can do."""

    def __init__(self, answers: Answers) -> None:
        self._attribute_message = messages.ATTRIBUTE[answers.protocol]
        self._identities = _by_key(messages.GET_IDENTITY_SCHEMAS.response.decode(answers.identities).each("schemas"))
        fields = messages.GET_SCHEMA.response.decode(answers.schemas)
        capabilities = messages.SERVER_CAPABILITIES.decode(fields.data("capabilities"))
        self.plans_deletes = capabilities.flag("plan_destroy")
        self.moves = capabilities.flag("move_resource_state")
        # Some plugins only set themselves up when they are asked for their schemas.
        self.must_be_asked = not capabilities.flag("schema_optional")
        self.schema = ProviderSchema(
            self._schema("", fields.data("provider")).block,
            {mode: _Lazy(fields.each(mode), self._managed if mode == "managed" else self._schema) for mode in _MODES},
            _Lazy(fields.each("functions"), _signature),
            self._schema("", fields.data("meta")).block if fields.data("meta") else None,
        )

    def _schema(self, _: str, data: bytes) -> Schema:
        fields = messages.SCHEMA.decode(data)
        return Schema(self._block(fields.data("block")), fields.number("version"))

    def _managed(self, name: str, data: bytes) -> Schema:
        schema = self._schema(name, data)
        if name not in self._identities:
            return schema
        identity = messages.IDENTITY_SCHEMA.decode(self._identities[name])
        attributes = {
            each.text("name"): Attribute(
                _type(each.data("type")),
                each.flag("required"),
                each.flag("optional"),
                description=each.text("description"),
            )
            for each in map(messages.IDENTITY_ATTRIBUTE.decode, identity.each("attributes"))
        }
        return Schema(schema.block, schema.version, Block(attributes), identity.number("version"))

    def _block(self, data: bytes) -> Block:
        fields = messages.BLOCK.decode(data)
        blocks = {
            each.text("type_name"): Nested(
                _nesting(each.number("nesting")),
                self._block(each.data("block")),
                each.number("min_items"),
                each.number("max_items"),
            )
            for each in map(messages.NESTED_BLOCK.decode, fields.each("block_types"))
        }
        attributes = dict(map(self._attribute, fields.each("attributes")))
        return Block(attributes, blocks, fields.text("description"), fields.flag("deprecated"), fields.flag("markdown"))

    def _attribute(self, data: bytes) -> tuple[str, Attribute]:
        fields = self._attribute_message.decode(data)
        nested = None
        if "nested_type" in fields:
            inner = messages.NESTED_TYPE.decode(fields.data("nested_type"))
            block = Block(dict(map(self._attribute, inner.each("attributes"))))
            nested = Nested(_nesting(inner.number("nesting")), block)
            type_ = _COLLECTIONS[nested.nesting](block.type) if nested.nesting in _COLLECTIONS else block.type
        else:
            type_ = _type(fields.data("type"))
        return fields.text("name"), Attribute(
            type_,
            required=fields.flag("required"),
            optional=fields.flag("optional"),
            computed=fields.flag("computed"),
            sensitive=fields.flag("sensitive"),
            write_only=fields.flag("write_only"),
            deprecated=fields.flag("deprecated"),
            description=fields.text("description"),
            nested=nested,
            markdown=fields.flag("markdown"),
        )


class _Lazy(Mapping[str, T], Generic[T]):
    def __init__(self, entries: Sequence[bytes], decode: Callable[[str, bytes], T]) -> None:
        self._encoded = _by_key(entries)
        self._decode = decode
        self._decoded: dict[str, T] = {}

    def __getitem__(self, name: str) -> T:
        return self._decoded.get(name) or self._decoded.setdefault(name, self._decode(name, self._encoded[name]))

    def __contains__(self, name: object) -> bool:
        return name in self._encoded

    def __iter__(self) -> Iterator[str]:
        return iter(self._encoded)

    def __len__(self) -> int:
        return len(self._encoded)


def _by_key(entries: Sequence[bytes]) -> dict[str, bytes]:
    return {entry.text("key"): entry.data("value") for entry in map(messages.MAP_ENTRY.decode, entries)}


def _nesting(number: int) -> Nesting:
    if number not in _NESTINGS:
        raise MalformedMessage(f"its schema has the unknown nesting mode {number}")
    return _NESTINGS[number]


@cache
def _type(data: bytes) -> Type:
    try:
        return type_from_json(msgspec.json.decode(data))
    except msgspec.DecodeError:
        raise MalformedMessage("its schema has a type that is not JSON") from None


def _signature(_: str, data: bytes) -> Signature:
    fields = messages.FUNCTION.decode(data)
    return Signature(
        tuple(map(_parameter, fields.each("parameters"))),
        _parameter(fields.data("variadic")) if "variadic" in fields else None,
        _type(messages.RETURN.decode(fields.data("returns")).data("type")),
        fields.text("description"),
        fields.text("summary"),
    )


def _parameter(data: bytes) -> Parameter:
    fields = messages.PARAMETER.decode(data)
    allowed = fields.flag("allow_null"), fields.flag("allow_unknown")
    return Parameter(fields.text("name"), _type(fields.data("type")), *allowed, fields.text("description"))
