"""`jsonencode` and `jsondecode`."""

from __future__ import annotations

import re

from language.functions.arguments import MAX_NESTING, OPTIONAL, PERHAPS_UNKNOWN_STRING
from language.functions.catalog import builtin
from language.functions.framework import ArgumentError
from language.values import numbers
from language.values.json_codec import dumps, to_tree
from language.values.model import NULL, UNKNOWN, Object, Refinement, Tuple, Unknown, Value, is_known, type_of
from language.values.strings import normalized
from language.values.types import BOOL, DYNAMIC, NUMBER, STRING
from language.values.unknowns import bounds_of

_OPENERS = {"string": '"', "map": "{", "object": "{", "list": "[", "set": "[", "tuple": "["}
_TYPES_BY_OPENER = {'"': STRING, **dict.fromkeys("tf", BOOL), **dict.fromkeys("-0123456789.", NUMBER)}


def json_text(value: Value) -> str:
    return dumps(to_tree(value)).decode()


@builtin(OPTIONAL, returns=STRING)
def jsonencode(value: Value) -> Value:
    return json_text(value) if is_known(value) else unknown_text(value)


def unknown_text(value: Value) -> Unknown:
    """What is certain about the text for a value that is not wholly known."""
    opener = _OPENERS.get(type_of(value).kind, "") if bounds_of(value).not_null else ""
    return Unknown(STRING, Refinement(prefix=opener))


@builtin(PERHAPS_UNKNOWN_STRING, returns=DYNAMIC, never_null=False)
def jsondecode(text: str | Unknown) -> Value:
    if isinstance(text, Unknown):
        return _not_yet_decoded(text.refinement.prefix.strip()[:1])
    # Not msgspec, which refuses half of a surrogate pair, and loses the sign of -0.
    import json

    try:
        tree = json.loads(
            text,
            parse_int=numbers.parse,
            parse_float=numbers.parse,
            parse_constant=_refuse_constant,
            object_pairs_hook=tuple,
        )
    except json.JSONDecodeError as problem:
        raise ArgumentError(0, f"it is not valid JSON, at line {problem.lineno}, column {problem.colno}") from None
    except RecursionError:
        raise _too_deep() from None
    return _value(tree, 0)


def _not_yet_decoded(opener: str) -> Value:
    if opener in _TYPES_BY_OPENER:
        return Unknown(_TYPES_BY_OPENER[opener])
    if opener not in "{[n":
        raise ArgumentError(0, f'JSON cannot start with "{opener}"')
    return UNKNOWN


def _refuse_constant(name: str) -> None:
    raise ArgumentError(0, f"JSON has no {name}")


def _too_deep() -> ArgumentError:
    return ArgumentError(0, f"it is nested more deeply than the limit of {MAX_NESTING} levels")


def _string(text: str) -> str:
    return text if text.isascii() else normalized(re.sub("[\ud800-\udfff]", "\ufffd", text))


def _value(tree: object, depth: int) -> Value:
    """An object comes as a tuple of pairs."""
    if isinstance(tree, str):
        return _string(tree)
    if not isinstance(tree, tuple | list):
        return tree if isinstance(tree, int | numbers.Real) else NULL
    if depth == MAX_NESTING:
        raise _too_deep()
    if isinstance(tree, list):
        return Tuple([_value(item, depth + 1) for item in tree])
    pairs = [(_string(name), _value(item, depth + 1)) for name, item in tree]
    items = dict(pairs)
    if len(items) < len(pairs) and any(type_of(item) is not type_of(items[name]) for name, item in pairs):
        raise ArgumentError(0, "an object in it has the same key twice, with values of different types")
    return Object(items)
