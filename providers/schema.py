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


class Nested(Struct, frozen=True):
    nesting: Nesting
    block: Block
    min_items: int = 0
    max_items: int = 0

    @property
    def type(self) -> Type:
        """The type as nested blocks have it. Those with dynamic attributes make a tuple or object, not a collection."""
        inner = self.block.type
        if self.nesting in ("single", "group"):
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

    @cached_property
    def type(self) -> ObjectType:
        members: dict[str, Attribute | Nested] = {**self.attributes, **self.blocks}
        return object_of({name: member.type for name, member in members.items()})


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


class ProviderSchema(Struct, frozen=True):
    """The mappings may be lazy, so look up what you need and don't walk their values."""

    provider: Block
    types: Mapping[Mode, Mapping[str, Schema]]
    functions: Mapping[str, Signature] = field(default_factory=dict)
    meta: Block | None = None
