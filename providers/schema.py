"""What a provider says about the shape of its configuration and objects."""

from __future__ import annotations

from collections.abc import Mapping
from functools import cached_property
from typing import Literal, TypeAlias

from msgspec import Struct, field

from language.addresses import Mode
from language.values.types import DYNAMIC, ObjectType, Type, list_of, map_of, object_of, set_of

# "group" is a single block that is never null: when it isn't written, its attributes are.
Nesting: TypeAlias = Literal["single", "group", "list", "set", "map"]
Flag: TypeAlias = Literal["computed", "sensitive", "write_only"]


class Attribute(Struct, frozen=True):
    """`nested` describes the objects inside an attribute that has attributes of its own. `type` is always whole."""

    type: Type
    required: bool = False
    optional: bool = False
    computed: bool = False
    sensitive: bool = False
    write_only: bool = False
    deprecated: bool = False
    description: str = ""
    nested: Nested | None = None
    # Whether the description is Markdown.
    markdown: bool = False


class Nested(Struct, frozen=True):
    nesting: Nesting
    block: Block
    min_items: int = 0
    max_items: int = 0

    @property
    def is_single(self) -> bool:
        return self.nesting in ("single", "group")

    @property
    def type(self) -> Type:
        """The type as nested blocks have it. Those with dynamic attributes make a tuple or object, not a collection."""
        inner = self.block.type
        if self.is_single:
            return inner
        if self.nesting == "set":
            return set_of(inner)
        if inner.has_dynamic:
            return DYNAMIC
        return list_of(inner) if self.nesting == "list" else map_of(inner)


class Block(Struct, frozen=True, eq=False, dict=True):
    attributes: dict[str, Attribute] = field(default_factory=dict)
    blocks: dict[str, Nested] = field(default_factory=dict)
    description: str = ""
    deprecated: bool = False
    markdown: bool = False

    @cached_property
    def type(self) -> ObjectType:
        members: dict[str, Attribute | Nested] = {**self.attributes, **self.blocks}
        return object_of({name: member.type for name, member in members.items()})

    @cached_property
    def nested(self) -> dict[str, Nested]:
        """The members that have a schema of their own, be they blocks or attributes."""
        return {name: each.nested for name, each in self.attributes.items() if each.nested} | self.blocks

    @cached_property
    def holding(self) -> dict[Flag, tuple[str, ...]]:
        """For each flag, the members that have it or hold something that does. Walks skip all the others."""
        return {
            flag: tuple(
                name
                for name in self.type.attributes
                if (name in self.attributes and getattr(self.attributes[name], flag))
                or (name in self.nested and self.nested[name].block.holding[flag])
            )
            for flag in ("computed", "sensitive", "write_only")
        }


class Schema(Struct, frozen=True):
    block: Block
    version: int = 0
    identity: Block | None = None
    identity_version: int = 0


class Parameter(Struct, frozen=True):
    name: str
    type: Type
    allow_null: bool = False
    allow_unknown: bool = False
    description: str = ""


class Signature(Struct, frozen=True):
    parameters: tuple[Parameter, ...]
    variadic: Parameter | None
    returns: Type
    description: str = ""
    summary: str = ""


class ProviderSchema(Struct, frozen=True):
    """The mappings may be lazy, so look up what you need and don't walk their values."""

    provider: Block
    types: Mapping[Mode, Mapping[str, Schema]]
    functions: Mapping[str, Signature] = field(default_factory=dict)
    meta: Block | None = None
