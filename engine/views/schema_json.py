"""Providers' schemas in the format of `providers schema -json`."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import TypeVar

from engine.views.json_values import without_empty
from language.values.json_codec import type_to_json
from providers.schema import Attribute, Block, Nested, Parameter, ProviderSchema, Schema, Signature

T = TypeVar("T")
Document = dict[str, object]


def provider_document(schema: ProviderSchema) -> Document:
    managed = schema.types["managed"]
    return without_empty(
        provider=_schema(Schema(schema.provider)),
        resource_schemas=_each(managed, _schema),
        data_source_schemas=_each(schema.types["data"], _schema),
        ephemeral_resource_schemas=_each(schema.types["ephemeral"], _schema),
        functions=_each(schema.functions, _function),
        resource_identity_schemas={
            name: {"version": each.identity_version, "attributes": _each(each.identity.attributes, _identity_attribute)}
            for name in sorted(managed)
            if (each := managed[name]).identity
        },
    )


def _each(named: Mapping[str, T], document: Callable[[T], Document]) -> Document:
    return {name: document(named[name]) for name in sorted(named)}


def _described(part: Attribute | Block) -> Document:
    kind = "markdown" if part.markdown else "plain"
    return without_empty(description=part.description, description_kind=kind, deprecated=part.deprecated)


def _schema(schema: Schema) -> Document:
    return {"version": schema.version, "block": _block(schema.block)}


def _block(block: Block) -> Document:
    members = without_empty(attributes=_each(block.attributes, _attribute), block_types=_each(block.blocks, _nested))
    return members | _described(block)


def _nested(nested: Nested) -> Document:
    return without_empty(
        nesting_mode=nested.nesting, block=_block(nested.block), min_items=nested.min_items, max_items=nested.max_items
    )


def _attribute(attribute: Attribute) -> Document:
    shape: Document = {"type": type_to_json(attribute.type)}
    if nested := attribute.nested:
        inner = without_empty(attributes=_each(nested.block.attributes, _attribute), nesting_mode=nested.nesting)
        shape = {"nested_type": inner}
    flags = {flag: getattr(attribute, flag) for flag in ("required", "optional", "computed", "sensitive", "write_only")}
    return shape | _described(attribute) | without_empty(**flags)


def _identity_attribute(attribute: Attribute) -> Document:
    return without_empty(
        type=type_to_json(attribute.type),
        description=attribute.description,
        required_for_import=attribute.required,
        optional_for_import=attribute.optional,
    )


def _function(signature: Signature) -> Document:
    return without_empty(
        description=signature.description,
        summary=signature.summary,
        return_type=type_to_json(signature.returns),
        parameters=[_parameter(each) for each in signature.parameters],
        variadic_parameter=signature.variadic and _parameter(signature.variadic),
    )


def _parameter(parameter: Parameter) -> Document:
    return without_empty(
        name=parameter.name,
        description=parameter.description,
        is_nullable=parameter.allow_null,
        type=type_to_json(parameter.type),
    )
