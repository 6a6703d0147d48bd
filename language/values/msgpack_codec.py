"""Values as cty's MessagePack, which plugins speak. Unlike JSON, it can hold unknown values."""

from __future__ import annotations

from typing import Any

import msgspec
from msgspec.msgpack import Ext

from language.values import json_codec, numbers
from language.values.model import UNREFINED, Refinement, Unknown, Value
from language.values.numbers import Number, Real
from language.values.strings import safe_prefix
from language.values.types import DYNAMIC, NUMBER, Type
from language.values.unknowns import refined
from language.values.wire import Readers, Writer, malformed

_PLAIN_UNKNOWN = Ext(0, b"\0")
_REFINED_UNKNOWN = 12
_NULLNESS, _PREFIX, _LOWER, _UPPER, _MIN_LENGTH, _MAX_LENGTH = range(1, 7)
_LONGEST_PREFIX = 256
_INT64 = range(-1 << 63, 1 << 63)


def encode(value: Value, type_: Type) -> bytes:
    """The value must conform to the type. Marks are left out."""
    return _ENCODER.encode(_WRITER.typed(value, type_))


def decode(data: bytes, type_: Type) -> Value:
    return _READERS.of(type_)(_loads(data))


def _loads(data: bytes) -> Any:
    try:
        return _DECODER.decode(data)
    except (msgspec.DecodeError, UnicodeError) as problem:
        raise malformed(str(problem)) from None
    except RecursionError:
        raise malformed("it is nested too deeply") from None


def _number(number: Number) -> int | float | str:
    exact = numbers.whole(number)
    if exact is not None:
        return exact if exact in _INT64 else numbers.to_string(number)
    nearest = numbers.to_float(number)
    return nearest if numbers.compare(numbers.from_float(nearest), number) == 0 else numbers.to_string(number)


def _unknown(value: Unknown) -> Ext:
    certain = value.refinement
    if certain == UNREFINED or value.type is DYNAMIC:
        return _PLAIN_UNKNOWN
    prefix = certain.prefix
    if len(prefix.encode()) > _LONGEST_PREFIX:
        prefix = safe_prefix(prefix.encode()[: _LONGEST_PREFIX - 1].decode(errors="ignore"))
    facts = {
        _NULLNESS: False if certain.not_null else None,
        _PREFIX: prefix or None,
        _LOWER: certain.lower and (_number(certain.lower[0]), certain.lower[1]),
        _UPPER: certain.upper and (_number(certain.upper[0]), certain.upper[1]),
        _MIN_LENGTH: certain.min_length or None,
        _MAX_LENGTH: certain.max_length,
    }
    return Ext(_REFINED_UNKNOWN, _ENCODER.encode({key: fact for key, fact in facts.items() if fact is not None}))


def _scalar(tree: Any, type_: Type) -> Value | None:
    if isinstance(tree, Ext):
        return _read_unknown(tree, type_)
    if isinstance(tree, float):
        return numbers.from_float(tree)
    return tree if isinstance(tree, (str, int)) else None


def _read_unknown(extension: Ext, type_: Type) -> Value:
    data = bytes(extension.data)
    if extension.code != _REFINED_UNKNOWN or len(data) <= 1:
        return Unknown(type_)
    facts = _loads(data)
    if not isinstance(facts, dict):
        raise malformed("the refinements of an unknown value are not a map")
    if facts.get(_NULLNESS) is True:
        return _READERS.of(type_)(None)
    prefix, least, most = facts.get(_PREFIX, ""), facts.get(_MIN_LENGTH, 0), facts.get(_MAX_LENGTH)
    if not (isinstance(prefix, str) and isinstance(least, int) and isinstance(most, (int, type(None)))):
        raise malformed("a refinement of an unknown value has the wrong type")
    lower, upper = _read_bound(facts.get(_LOWER)), _read_bound(facts.get(_UPPER))
    return refined(type_, Refinement(facts.get(_NULLNESS) is False, prefix, lower, upper, least, most))


def _read_bound(tree: Any) -> tuple[Number, bool] | None:
    match tree:
        case None:
            return None
        case [written, bool(inclusive)] if isinstance(number := _READERS.of(NUMBER)(written), (int, Real)):
            return None if numbers.is_infinite(number) else (number, inclusive)
    raise malformed("the bound of an unknown number is not a number")


def _unwrap(tree: Any) -> tuple[Type, Any] | None:
    if type(tree) is list and len(tree) == 2 and isinstance(tree[0], (bytes, str)):
        return json_codec.type_in(tree[0]), tree[1]
    return None


_ENCODER = msgspec.msgpack.Encoder()
_DECODER = msgspec.msgpack.Decoder()
_WRITER = Writer(_number, _unknown, lambda type_, tree: (json_codec.type_text(type_), tree))
_READERS = Readers(_scalar, _unwrap)
