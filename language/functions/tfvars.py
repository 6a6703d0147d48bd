"""The functions of the built-in `terraform` provider, which write and read values in the language's own syntax."""

from __future__ import annotations

from language.diagnostics import EngineError, Source
from language.evaluator import ConstantScope, evaluate
from language.functions.arguments import wrong_type
from language.functions.catalog import builtin
from language.functions.framework import ArgumentError, Parameter
from language.functions.json_text import unknown_text
from language.syntax.formatter import laid_out
from language.syntax.lexicon import is_name
from language.syntax.parser import parse_file
from language.values.model import Keyed, Null, Object, Sequential, Unknown, Value, is_known
from language.values.numbers import Real, is_infinite, to_string
from language.values.strings import quote
from language.values.types import DYNAMIC, STRING

_ENCODED = Parameter(DYNAMIC, allow_unknown=True, allow_untyped=True)


@builtin(_ENCODED, returns=STRING, name="provider::terraform::encode_expr")
def encode_expr(value: Value) -> Value:
    return laid_out(_written(value)) if is_known(value) else unknown_text(value)


@builtin(_ENCODED, returns=STRING, name="provider::terraform::encode_tfvars")
def encode_tfvars(variables: Value) -> Value:
    if not is_known(variables):
        return Unknown(STRING)
    if not isinstance(variables, Keyed):
        raise wrong_type(0, "a map or object", variables)
    for name in variables.items:
        if not is_name(name):
            raise ArgumentError(0, f'"{name}" cannot be the name of a variable')
    return laid_out("".join(f"{name} = {_written(variables.items[name])}\n" for name in sorted(variables.items)))


@builtin(STRING, returns=DYNAMIC, name="provider::terraform::decode_tfvars", never_null=False)
def decode_tfvars(text: str) -> Value:
    try:
        body = parse_file(Source("<tfvars>", text))
        values = {name: evaluate(each.expression, ConstantScope()) for name, each in body.attributes.items()}
    except EngineError as problem:
        raise ArgumentError(0, f"it is not a valid variables file: {problem}") from None
    if body.blocks:
        raise ArgumentError(0, f"a variables file cannot hold a block, as on line {body.blocks[0].span.line}")
    return Object(values)


def _written(value: Value) -> str:
    if isinstance(value, str):
        return quote(value)
    if isinstance(value, Sequential):
        return f"[{', '.join(map(_written, value.items))}]"
    if isinstance(value, Keyed):
        lines = [
            f"{key if is_name(key) else _written(key)} = {_written(value.items[key])}\n" for key in sorted(value.items)
        ]
        return "{\n" + "".join(lines) + "}" if lines else "{}"
    if isinstance(value, int | Real) and not isinstance(value, bool):
        if is_infinite(value):
            raise ArgumentError(0, "the language has no way to write infinity")
        return to_string(value)
    return "null" if isinstance(value, Null) else str(value).lower()
