"""Values as cty's JSON, which is what state files hold, and as plain Python data."""

from __future__ import annotations

from collections.abc import Mapping
from functools import lru_cache
from typing import Any

import msgspec

from language.diagnostics import error
from language.values import numbers
from language.values.model import NULL, Keyed, Marked, Null, Object, Sequential, Tuple, Unknown, Value
from language.values.numbers import Number, Real
from language.values.strings import normalized
from language.values.types import Type
from language.values.wire import Readers, Writer, malformed, type_from_json, type_to_json

__all__ = [
    "decode",
    "dumps",
    "encode",
    "from_plain",
    "from_tree",
    "go_escaped",
    "loads",
    "to_plain",
    "to_tree",
    "type_from_json",
    "type_in",
    "type_text",
    "type_to_json",
]

_GO_ESCAPES = [(character.encode(), b"\\u%04x" % ord(character)) for character in "<>&\u2028\u2029"]
_ESCAPED_STARTS = bytes(character[0] for character, _ in _GO_ESCAPES)


def encode(value: Value, type_: Type) -> bytes:
    """Byte for byte as cty writes it. The value must be wholly known, and conform to the type. Marks are left out."""
    return dumps(_WRITER.typed(value, type_))


def decode(data: bytes | msgspec.Raw, type_: Type) -> Value:
    """An attribute that the text lacks is null, and one that the type lacks is dropped."""
    return from_tree(loads(data), type_)


def to_tree(value: Value, type_: Type | None = None) -> Any:
    """Dicts and lists for msgspec to encode, with every digit of each number. Without a type, nothing is wrapped."""
    return _WRITER.typed(value, type_) if type_ else _WRITER.bare(value)


def from_tree(tree: Any, type_: Type) -> Value:
    """Like `decode`, for what `loads` or another JSON reader has read."""
    return _READERS.of(type_)(tree)


def dumps(tree: Any) -> bytes:
    """Compact JSON, with the escapes that Go adds."""
    return go_escaped(_ENCODER.encode(tree))


def go_escaped(data: bytes) -> bytes:
    """JSON text, with the characters escaped that Go's encoder escapes."""
    if len(data.translate(None, _ESCAPED_STARTS)) < len(data):
        for character, escape in _GO_ESCAPES:
            data = data.replace(character, escape)
    return data


def loads(data: bytes | str | msgspec.Raw) -> Any:
    """Dicts and lists, in which a number is an `int` or a `Real`."""
    try:
        return _DECODER.decode(data)
    except (msgspec.DecodeError, UnicodeError) as problem:
        raise malformed(str(problem)) from None
    except RecursionError:
        raise malformed("it is nested too deeply") from None


def to_plain(value: Value) -> Any:
    """Python's own data, with floats for fractions and None for what is null or unknown. Marks are left out."""
    return _PLAIN_WRITER.bare(value)


def from_plain(data: object) -> Value:
    """Dicts become objects, and lists tuples. A float is read as it prints, so 0.1 is the 0.1 of a `.tf` file."""
    if isinstance(data, str):
        return normalized(str(data))
    if isinstance(data, bool):
        return data
    if isinstance(data, int):
        return numbers.from_int(int(data))
    if data is None:
        return NULL
    if isinstance(data, (dict, Mapping)):
        return Object({normalized(str(name)): from_plain(item) for name, item in data.items()})
    if isinstance(data, (list, tuple, set, frozenset)):
        return Tuple([from_plain(item) for item in data])
    if isinstance(data, (Real, Null, Unknown, Marked, Sequential, Keyed)):
        return data
    if isinstance(data, float) and (number := numbers.parse(repr(data))) is not None:
        return number
    raise error("Unsuitable value", f"This Python {type(data).__name__} has no counterpart in the language.")


def _exact_number(number: Number) -> msgspec.Raw:
    if numbers.is_infinite(number):
        raise error("Unsuitable value", "JSON has no way to write infinity.")
    return msgspec.Raw(numbers.to_string(number).encode())


def _plain_number(number: Number) -> int | float:
    exact = numbers.whole(number)
    return numbers.to_float(number) if exact is None else exact


def _refuse_unknown(_: Unknown) -> None:
    raise error("Unsuitable value", "A value that is not yet known can't be written as JSON.")


@lru_cache(maxsize=1024)
def type_in(text: bytes | str) -> Type:
    """The type that JSON text names."""
    return type_from_json(loads(text))


@lru_cache(maxsize=1024)
def type_text(type_: Type) -> bytes:
    return dumps(type_to_json(type_))


def _wrap(type_: Type, tree: Any) -> Any:
    return {"value": tree, "type": msgspec.Raw(type_text(type_))}


def _unwrap(tree: Any) -> tuple[Type, Any] | None:
    if type(tree) is dict and len(tree) == 2 and "type" in tree and "value" in tree:
        try:
            return type_in(_ENCODER.encode(tree["type"])), tree["value"]
        except TypeError:
            raise malformed("a number stands where a type should") from None
    return None


def _scalar(tree: Any, _: Type) -> Value | None:
    return from_plain(tree) if isinstance(tree, (str, int, float, Real)) else None


_ENCODER = msgspec.json.Encoder()
_DECODER = msgspec.json.Decoder(float_hook=numbers.parse)
_WRITER = Writer(_exact_number, _refuse_unknown, _wrap)
_PLAIN_WRITER = Writer(_plain_number, lambda _: None, _wrap)
_READERS = Readers(_scalar, _unwrap)
