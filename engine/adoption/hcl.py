"""The resource block that -generate-config-out writes: every argument of any provider's schema, as Terraform does."""

from __future__ import annotations

from collections.abc import Iterator

from language.addresses import Resource
from language.diagnostics import EngineError, Source
from language.functions import Environment, lookup
from language.syntax.formatter import format_source
from language.syntax.lexicon import is_name
from language.values.marks import unmark
from language.values.model import MARKS, Keyed, Null, Object, Sequential, Value, traits
from language.values.strings import quote
from providers.schema import Attribute, Block, Nested, Schema

_HIDDEN = "null # sensitive"


def resource_text(resource: Resource, schema: Schema, value: Value, provider: str | None) -> str:
    """`provider` is a configuration such as `aws.west`, where the type doesn't imply it. No secret is written."""
    lines = [f"resource {quote(resource.type)} {quote(resource.name)} {{"]
    if provider:
        lines.append(f"provider = {provider}")
    block = schema.block
    # The legacy SDK declares `id` as optional, though it can never be set.
    if (identifier := block.attributes.get("id")) and identifier.computed:
        block = Block({name: each for name, each in block.attributes.items() if name != "id"}, block.blocks)
    lines += [*_body(block, value), "}", ""]
    return format_source(Source("generated.tf", "\n".join(lines)))


def _body(block: Block, value: Value) -> Iterator[str]:
    value, marks = unmark(value)
    if not isinstance(value, Object):
        return
    for name, attribute in sorted(block.attributes.items()):
        if attribute.required or (attribute.optional and not attribute.deprecated):
            yield f"{name} = {_HIDDEN if marks else _expression(attribute, value.items[name])}"
    for name, nested in sorted(block.blocks.items()):
        if not nested.block.deprecated or nested.min_items:
            yield from _blocks(name, nested, value.items[name], bool(marks))


def _blocks(name: str, nested: Nested, value: Value, hidden: bool) -> Iterator[str]:
    value, marks = unmark(value)
    members = _members(nested, value)
    if members and (hidden or marks):
        yield f"{name} {{}} # sensitive"
        return
    for label, member in members:
        yield f"{name} {{" if label is None else f"{name} {quote(label)} {{"
        yield from _body(nested.block, member)
        yield "}"


def _members(nested: Nested, value: Value) -> list[tuple[str | None, Value]]:
    if nested.is_single:
        return [(None, value)] if isinstance(value, Object) else []
    if isinstance(value, Keyed):
        return [(key, value.items[key]) for key in sorted(value.items)]
    return [(None, item) for item in value.items] if isinstance(value, Sequential) else []


def _expression(attribute: Attribute, value: Value) -> str:
    if attribute.sensitive or unmark(value)[1]:
        return _HIDDEN
    if attribute.nested and not isinstance(value, Null):
        return _nested_expression(attribute.nested, value)
    if traits(value) & MARKS:
        return _HIDDEN
    # The legacy SDK stores "" for a string that was never set.
    if isinstance(value, Null) or (value == "" and attribute.optional):
        return "null"
    if (document := _json_document(value)) is not None:
        return f"jsonencode({_call('provider::terraform::encode_expr', document)})"
    return str(_call("provider::terraform::encode_expr", value))


def _nested_expression(nested: Nested, value: Value) -> str:
    def braced(member: Value) -> str:
        return "null" if isinstance(member, Null) else "\n".join(["{", *_body(nested.block, member), "}"])

    if nested.is_single:
        return braced(value)
    if nested.nesting == "map":
        entries = [(key or "", braced(member)) for key, member in _members(nested, value)]
        lines = [f"{key if is_name(key) and key != 'for' else quote(key)} = {text}" for key, text in entries]
        return "\n".join(["{", *lines, "}"])
    return "\n".join(["[", *(f"{braced(member)}," for _, member in _members(nested, value)), "]"])


def _json_document(value: Value) -> Value | None:
    """What a string of JSON holds, if `jsonencode` would give the very same string back."""
    if not isinstance(value, str) or not value.startswith(("{", "[")):
        return None
    try:
        document = _call("jsondecode", value)
    except EngineError:
        return None
    return document if _call("jsonencode", document) == value else None


def _call(name: str, argument: Value) -> Value:
    function = lookup(name)
    assert function
    return function.call([argument], Environment(".", False, ""))
