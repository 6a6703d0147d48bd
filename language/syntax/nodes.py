"""The syntax tree. Native and JSON syntax both produce it."""

from __future__ import annotations

from msgspec import Struct

from language.diagnostics import Span
from language.values.model import Value


class Expression(Struct, eq=False, gc=False):
    span: Span


class Literal(Expression):
    """A number, boolean, null, or string with nothing to interpolate."""

    value: Value


class Step(Struct, gc=False):
    """`.key`, or `[key]` with a literal key. The legacy `.0` is an index."""

    span: Span
    key: Value
    is_attribute: bool


class Traversal(Expression):
    """A name and the constant steps that follow it, such as `var.pools["gpu"].size`."""

    root: str
    steps: tuple[Step, ...]


class Access(Expression):
    """Constant steps into anything but a name, such as `f(x).a[0]`."""

    source: Expression
    steps: tuple[Step, ...]


class Index(Expression):
    source: Expression
    key: Expression


class SplatItem(Expression):
    """Stands for the current element inside the `each` of the nearest `Splat`."""


class Splat(Expression):
    source: Expression
    each: Expression


class Call(Expression):
    name: str
    arguments: tuple[Expression, ...]
    expand_last: bool


class Unary(Expression):
    operator: str
    operand: Expression


class Binary(Expression, gc=True):
    """A chain leans left and may be of any length, so walk it with a loop. Without `gc`, freeing it would recurse."""

    operator: str
    left: Expression
    right: Expression


class Conditional(Expression):
    condition: Expression
    if_true: Expression
    if_false: Expression


class Parenthesized(Expression):
    inner: Expression


class TupleConstructor(Expression):
    items: tuple[Expression, ...]


class ObjectConstructor(Expression):
    """A key that was written as a bare name is a string `Literal` here."""

    items: tuple[tuple[Expression, Expression], ...]


class For(Expression):
    """Builds an object if it has a `key`, else a tuple."""

    key_name: str | None
    value_name: str
    collection: Expression
    key: Expression | None
    value: Expression
    condition: Expression | None
    grouped: bool


class Template(Expression):
    """Parts joined as a string. `%{ if }` is a `Conditional` of templates."""

    parts: tuple[Expression, ...]


class Interpolation(Expression):
    """A template that is only `${inner}`, and so keeps the type of `inner`."""

    inner: Expression


class TemplateFor(Expression):
    """`%{ for }`: the results of `loop`, joined as a string."""

    loop: For


class Attribute(Struct, eq=False, gc=False):
    span: Span
    name: str
    expression: Expression
    # JSON can't tell blocks from attributes: there, all are attributes until a reader names the blocks.
    is_json: bool = False


class Block(Struct, eq=False, gc=False):
    """`span` covers the type and labels, and `body.span` the braces."""

    span: Span
    type: str
    labels: tuple[str, ...]
    body: Body


class Body(Struct, eq=False, gc=False):
    span: Span
    attributes: dict[str, Attribute]
    blocks: tuple[Block, ...]
    # JSON properties that use a name again, as blocks may.
    repeats: tuple[Attribute, ...] = ()
    # Where a reader that comes back often keeps what it has worked out.
    memo: object = None
