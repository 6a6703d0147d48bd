"""How a driver describes its attributes: their schema, how they compare, and where the API keeps them."""

from __future__ import annotations

from collections.abc import Callable, Collection, Mapping
from typing import Any, Literal, TypeAlias

from msgspec import Struct
from msgspec.structs import replace

from language.values.types import BOOL, DYNAMIC, NUMBER, STRING, Type, list_of, map_of, set_of
from providers.schema import Attribute, Block, Nested

# An object as plain Python. Null is None, a set is a list, and a block of at most one is a dict or None.
# While planning, any part may be `UNKNOWN`.
Data: TypeAlias = dict[str, Any]
Fields: TypeAlias = Mapping[str, "Field"]
# What is wrong with a value, as the rest of a sentence that starts with its name: "must be a UUID". None if nothing is.
Check: TypeAlias = Callable[[Any], str | None]
# "one" is stored as a list of at most one object, and "single" as the object itself.
Shape: TypeAlias = Literal["one", "single", "list", "set"]

STRINGS = list_of(STRING)
STRING_SET = set_of(STRING)
STRING_MAP = map_of(STRING)
NUMBER_MAP = map_of(NUMBER)


class Field(Struct, frozen=True):
    """An attribute or nested block. Make one with `required`, `optional`, `computed` or `block`."""

    type: Type
    description: str = ""
    required: bool = False
    optional: bool = False
    # With `optional`: the cloud chooses if the configuration doesn't, and taking it out again changes nothing.
    computed: bool = False
    sensitive: bool = False
    # What to do instead.
    deprecated: str = ""
    default: Any = None
    # A change to it, or to anything inside it, replaces the object.
    replaces: bool = False
    # Only the state holds it. A change makes no call, and an import takes it from the configuration.
    local: bool = False
    # Taking it out of the configuration changes nothing, though the cloud doesn't choose a value for it.
    lingers: bool = False
    # A computed value that every update changes.
    volatile: bool = False
    # Whether two values, the stored one first, mean the same. It never sees an unknown, nor a null unless in a block.
    same: Callable[[Any, Any], bool] | None = None
    # `check` finds errors and `advice` warnings. They see only values that are wholly known.
    check: Check | None = None
    advice: Check | None = None
    # A number that may have a fraction.
    fractional: bool = False
    # Siblings that may not be set beside it; and siblings, itself among them, of which exactly one must be.
    conflicts: tuple[str, ...] = ()
    exactly_one: tuple[str, ...] = ()
    # Its dotted path in a reply: "" for its own name, "." for a block whose members lie in its parent,
    # None if the driver reads and sends it by hand.
    api: str | None = ""
    # Its path in a request: "" for the same as `api`, None if it is not sent.
    send: str | None = ""
    # Conversions of a value that is not null. They stand in for the mapping of a block's members.
    to_api: Callable[[Any], Any] | None = None
    from_api: Callable[[Any], Any] | None = None
    # The resource type whose id it holds, for `import` to write a reference.
    refers: str = ""
    # Whether `import` writes it though it is computed: leaving it out would make another kind of object next time.
    essential: bool = False
    fields: Fields | None = None
    shape: Shape = "one"

    @property
    def settable(self) -> bool:
        return self.required or self.optional

    @property
    def is_singular(self) -> bool:
        return self.fields is not None and self.shape in ("one", "single")


def required(type_: Type, description: str = "", **options: Any) -> Field:
    return Field(type_, description, required=True, **options)


def optional(type_: Type, description: str = "", **options: Any) -> Field:
    return Field(type_, description, optional=True, **options)


def computed(type_: Type, description: str = "", **options: Any) -> Field:
    return Field(type_, description, computed=True, **options)


def block(fields: Fields, description: str = "", shape: Shape = "one", **options: Any) -> Field:
    """A nested block: optional, unless `required=True`."""
    options.setdefault("optional", not options.get("required"))
    return Field(DYNAMIC, description, fields=fields, shape=shape, **options)


def computed_block(fields: Fields, description: str = "", shape: Shape = "list", **options: Any) -> Field:
    """Objects that only the cloud sets. As in Terraform's SDK, the schema has them as an attribute."""
    return block(fields, description, shape, optional=False, computed=True, **options)


def read_only(fields: Fields, without: Collection[str] = ()) -> dict[str, Field]:
    """A resource's fields as its data source has them: all computed."""
    return {
        name: replace(
            field,
            required=False,
            optional=False,
            computed=True,
            default=None,
            replaces=False,
            exactly_one=(),
            fields=field.fields and read_only(field.fields),
        )
        for name, field in fields.items()
        if name not in without
    }


def zero_of(field: Field) -> Any:
    """What is stored when the API says nothing."""
    if field.fields is not None:
        return None if field.is_singular else []
    if field.type in (STRING, NUMBER, BOOL):
        return {STRING: "", NUMBER: 0, BOOL: False}[field.type]
    return {} if field.type.kind == "map" else []


def schema_block(fields: Fields, description: str = "") -> Block:
    attributes: dict[str, Attribute] = {}
    blocks: dict[str, Nested] = {}
    for name, field in fields.items():
        if field.fields is not None and field.settable:
            blocks[name] = _nested(field, field.fields)
            continue
        attributes[name] = Attribute(
            field.type if field.fields is None else _nested(field, field.fields).type,
            required=field.required,
            optional=field.optional,
            computed=field.computed,
            sensitive=field.sensitive,
            deprecated=bool(field.deprecated),
            description=field.description,
        )
    return Block(attributes, blocks, description)


def _nested(field: Field, members: Fields) -> Nested:
    inner = schema_block(members, field.description)
    if field.shape == "one":
        return Nested("list", inner, int(field.required), 1)
    return Nested(field.shape, inner, int(field.required))
