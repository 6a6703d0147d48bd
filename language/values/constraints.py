"""Type constraints as they are written in a variable: a type, and the defaults of its optional attributes."""

from __future__ import annotations

from msgspec import Struct

from language.diagnostics import EngineError, error, suggest
from language.evaluator import ConstantScope, evaluate
from language.syntax.nodes import Call, Expression, Literal, ObjectConstructor, Traversal, TupleConstructor
from language.values.convert import convert
from language.values.marks import mark, unmark
from language.values.model import Keyed, Marked, Null, Object, Sequential, Tuple, Value, type_of
from language.values.types import COLLECTIONS, DYNAMIC, PRIMITIVES, CollectionType, Type, object_of, tuple_of
from language.values.unify import unify
from language.values.unknowns import not_null

_KEYWORDS = {**PRIMITIVES, "any": DYNAMIC}
_CONSTRUCTORS = {
    "list": "list(string)",
    "set": "set(string)",
    "map": "map(string)",
    "object": "object({ name = string })",
    "tuple": "tuple([string, number])",
}
_EVERY_ELEMENT = None


class Constraint(Struct, frozen=True, eq=False):
    """`inner` has the constraints on this one's parts, by name or position, but only those that hold defaults."""

    type: Type
    defaults: dict[str, Value] = {}
    inner: dict[str | int | None, Constraint] = {}
    # The last value and what it became: every instance of a module may be given the same large one.
    _last: list[tuple[Value, Value]] = []

    def apply(self, value: Value) -> Value:
        """The value with the defaults filled in, converted to the type."""
        if not isinstance(value, (Keyed, Sequential, Marked)) or self.type is DYNAMIC:
            return convert(value, self.type)
        for given, result in self._last:
            if given is value:
                return result
        result = convert(self._with_defaults(value) if self.defaults or self.inner else value, self.type)
        self._last[:] = [(value, result)]
        return result

    def _with_defaults(self, value: Value) -> Value:
        bare, marks = unmark(value)
        filled: Keyed | Sequential
        if isinstance(bare, Keyed):
            given = dict(bare.items)
            for name, default in self.defaults.items():
                item = given.get(name)
                if item is None or isinstance(unmark(item)[0], Null):
                    given[name] = default
                elif not isinstance(default, Null):
                    given[name] = not_null(item)
            filled = Object({name: self._part(name, item) for name, item in given.items()} if self.inner else given)
        elif isinstance(bare, Sequential):
            filled = Tuple([self._part(position, item) for position, item in enumerate(bare.items)])
        else:
            return value
        return mark(filled if isinstance(bare, (Object, Tuple)) else _same_kind(filled, bare), marks)

    def _part(self, key: str | int, item: Value) -> Value:
        constraint = self.inner.get(_EVERY_ELEMENT if isinstance(self.type, CollectionType) else key)
        return constraint._with_defaults(item) if constraint else item


ANY = Constraint(DYNAMIC)


def _same_kind(filled: Keyed | Sequential, original: Keyed | Sequential) -> Value:
    """A collection stays one, if its items still have a type in common."""
    if not filled.items:
        return original
    element = unify(map(type_of, filled.items.values() if isinstance(filled, Keyed) else filled.items))
    try:
        return convert(filled, COLLECTIONS[original.type.kind](element)) if element else filled
    except EngineError:
        return filled


def parse_constraint(expression: Expression, shorthand: bool = True) -> Constraint:
    """With `shorthand`, as in a variable, the whole constraint may be a bare `list` or `map`, of any type."""
    if shorthand and isinstance(expression, Traversal) and expression.root in ("list", "map") and not expression.steps:
        return Constraint(COLLECTIONS[expression.root](DYNAMIC))
    return _parse(expression)


def _parse(expression: Expression) -> Constraint:
    if isinstance(expression, Traversal) and not expression.steps:
        name = expression.root
        if name in _KEYWORDS:
            return Constraint(_KEYWORDS[name])
    elif isinstance(expression, Call):
        name = expression.name
        if name in _CONSTRUCTORS and len(expression.arguments) == 1 and not expression.expand_last:
            return _constructed(name, expression.arguments[0])
    else:
        raise _invalid(
            "A type is a keyword such as string, with no quotes, or a call such as list(string).", expression
        )
    if name in _CONSTRUCTORS:
        raise _invalid(f"{name} takes one argument, as in {_CONSTRUCTORS[name]}.", expression)
    if name in _KEYWORDS:
        raise _invalid(f"{name} takes no arguments.", expression)
    if name == "optional":
        raise _invalid("Only an attribute of an object can be optional.", expression)
    raise _invalid(f'There is no type named "{name}".{suggest(name, [*_KEYWORDS, *_CONSTRUCTORS])}', expression)


def _constructed(kind: str, argument: Expression) -> Constraint:
    if kind in COLLECTIONS:
        element = _parse(argument)
        return Constraint(COLLECTIONS[kind](element.type), inner=_holding_defaults({_EVERY_ELEMENT: element}))
    if kind == "tuple" and isinstance(argument, TupleConstructor):
        elements = [_parse(item) for item in argument.items]
        return Constraint(tuple_of(each.type for each in elements), inner=_holding_defaults(dict(enumerate(elements))))
    if kind == "object" and isinstance(argument, ObjectConstructor):
        return _object(argument)
    raise _invalid(f"{kind} needs the types of its parts, as in {_CONSTRUCTORS[kind]}.", argument)


def _object(written: ObjectConstructor) -> Constraint:
    parts: dict[str | int | None, Constraint] = {}
    defaults: dict[str, Value] = {}
    optional: set[str] = set()
    for key, expression in written.items:
        if not (isinstance(key, Literal) and isinstance(key.value, str)) or key.span.text.startswith('"'):
            raise _invalid("The keys of an object type are attribute names, with no quotes.", key)
        name = key.value
        if name in parts:
            raise _invalid(f'The attribute "{name}" is given twice.', key)
        if not (isinstance(expression, Call) and expression.name == "optional"):
            parts[name] = _parse(expression)
            continue
        if len(expression.arguments) not in (1, 2):
            raise _invalid("optional takes a type, and may take a default value after it.", expression)
        optional.add(name)
        parts[name] = _parse(expression.arguments[0])
        if len(expression.arguments) == 2:
            defaults[name] = _default(expression.arguments[1], parts[name].type)
    type_ = object_of({str(name): part.type for name, part in parts.items()}, frozenset(optional))
    return Constraint(type_, defaults, _holding_defaults(parts))


def _default(expression: Expression, type_: Type) -> Value:
    value = evaluate(expression, ConstantScope())
    try:
        return convert(value, type_)
    except EngineError as problem:
        detail = f"It doesn't suit the attribute's type: {problem.diagnostics[0].detail}."
        raise error("Invalid default value for optional attribute", detail, expression.span) from None


def _holding_defaults(parts: dict[str | int | None, Constraint]) -> dict[str | int | None, Constraint]:
    return {key: part for key, part in parts.items() if part.defaults or part.inner}


def _invalid(detail: str, expression: Expression) -> EngineError:
    return error("Invalid type specification", detail, expression.span)
