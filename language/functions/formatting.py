"""`format` and `formatlist`."""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import lru_cache

from language.diagnostics import EngineError, plural
from language.functions.arguments import OPTIONAL, check_text_length
from language.functions.catalog import builtin
from language.functions.framework import ArgumentError, failure
from language.functions.graphemes import graphemes
from language.functions.json_text import json_text
from language.functions.number_verbs import Verb, float_text, integer_text, shortest_text
from language.values.convert import convert
from language.values.model import List, Null, Refinement, Sequential, Unknown, Value, is_known
from language.values.numbers import Real, whole
from language.values.strings import normalized, safe_prefix
from language.values.types import BOOL, NUMBER, STRING, list_of
from language.values.unknowns import bounds_of

_VERB = re.compile(r"%(?:%|([-+0# ]*+)([0-9]{0,18})(?:\.([0-9]{0,18}))?(?:\[([1-9][0-9]{0,17})\])?([a-zA-Z]))?")
_WANTED = {"t": BOOL, **dict.fromkeys("sq", STRING), **dict.fromkeys("bdoxXeEfgG", NUMBER)}


@lru_cache(maxsize=1024)
def _parsed(spec: str) -> tuple[list[str | Verb], int]:
    """The text and verbs of a format, and how many arguments it takes."""
    pieces: list[str | Verb] = []
    copied = argument = needed = 0
    for match in _VERB.finditer(spec):
        flags, width, precision, chosen, letter = match.groups()
        pieces.append(spec[copied : match.start() + (match[0] == "%%")])
        copied = match.end()
        if match[0] == "%%":
            continue
        if letter != "v" and letter not in _WANTED:
            raise ArgumentError(
                0, f'"{spec[match.start() : copied + (not letter)]}" is no verb. For "%" itself, write "%%"'
            )
        argument = int(chosen) if chosen else argument + 1
        needed = max(needed, argument)
        verb = Verb(
            match[0], argument, letter, flags, int(width or 0), None if precision is None else int(precision or 0)
        )
        check_text_length(verb.width)
        pieces.append(verb)
    return [piece for piece in (*pieces, spec[copied:]) if piece], needed


def _formatted(spec: str, arguments: Sequence[Value]) -> str:
    pieces, needed = _parsed(spec)
    if len(arguments) > needed:
        raise ArgumentError(needed + 1, "the format has no verb for it")
    if len(arguments) < needed:
        raise failure(f"The format needs {plural(needed, 'value')} after it, but has {len(arguments)}.")
    return "".join(
        [piece if isinstance(piece, str) else _text(piece, arguments[piece.argument - 1]) for piece in pieces]
    )


def _text(verb: Verb, value: Value) -> str:
    if verb.text == "%s" and isinstance(value, str):
        return value
    if verb.letter == "v":
        return _padded(verb, _default_text(value, as_json="#" in verb.flags))
    try:
        value = convert(value, _WANTED[verb.letter])
    except EngineError as problem:
        raise _unsuitable(verb, ArgumentError.of(0, problem).message) from None
    if isinstance(value, bool):
        return json_text(value)
    if isinstance(value, str):
        kept = "".join(graphemes(value)[: verb.precision]) if verb.precision else value
        return _padded(verb, json_text(kept) if verb.letter == "q" else kept)
    if not isinstance(value, int | Real):
        raise _unsuitable(verb, "it is null")
    if verb.letter in "eEfgG":
        return float_text(verb, value)
    integer = whole(value)
    if integer is None:
        raise _unsuitable(verb, "it is not a whole number")
    return integer_text(verb, integer)


def _unsuitable(verb: Verb, reason: str) -> ArgumentError:
    return ArgumentError(verb.argument, f'it does not suit "{verb.text}": {reason}')


def _default_text(value: Value, as_json: bool) -> str:
    if as_json or isinstance(value, bool | Null) or not isinstance(value, str | int | Real):
        return json_text(value)
    return value if isinstance(value, str) else shortest_text(value)


def _padded(verb: Verb, text: str) -> str:
    padding = ("0" if "0" in verb.flags else " ") * (verb.width and verb.width - len(graphemes(text)))
    return text + padding if "-" in verb.flags else padding + text


@builtin(STRING, variadic=OPTIONAL, returns=STRING)
def format_(spec: str, *values: Value) -> Value:
    if all(map(is_known, values)):
        return _formatted(spec, values)
    return Unknown(STRING, Refinement(prefix=safe_prefix(spec.partition("%")[0]) if "%" in spec else ""))


@builtin(STRING, variadic=OPTIONAL, returns=list_of(STRING))
def formatlist(spec: str, *values: Value) -> Value:
    count = None
    countable = True
    for index, value in enumerate(values, 1):
        if isinstance(value, Unknown):
            countable = countable and value.type.kind not in ("dynamic", "list", "set", "tuple")
        elif isinstance(value, Sequential) and bounds_of(value).min_length < len(value.items):
            countable = False
        elif isinstance(value, Sequential):
            if count is not None and len(value.items) != count:
                raise ArgumentError(index, f"it has {len(value.items)} items, but an earlier list has {count}")
            count = len(value.items)
    if not countable:
        return Unknown(list_of(STRING))
    results: list[Value] = []
    for position in range(1 if count is None else count):
        row = [value.items[position] if isinstance(value, Sequential) else value for value in values]
        known = all(map(is_known, row))
        results.append(normalized(_formatted(spec, row)) if known else Unknown(STRING, Refinement(not_null=True)))
    return List(STRING, results)
