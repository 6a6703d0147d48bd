"""Building sets. Their order shows in `for`, `tolist` and the state, so it is exactly cty's."""

from __future__ import annotations

from collections.abc import Iterable
from functools import cmp_to_key
from typing import Any

from language.values.digits import positional, significant_digits
from language.values.marks import mark, strip
from language.values.model import HOLDS_UNKNOWN, MARKS, Keyed, Map, Null, Sequential, Set, Tuple, Unknown, Value, traits
from language.values.numbers import Number, Real, compare, is_infinite, is_negative, ratio, to_string
from language.values.strings import go_quoted
from language.values.types import NUMBER, Type

_PLAIN = {str, int, bool}
_NUMBER_DIGITS = 10


def make_set(element: Type, items: Iterable[Value]) -> Value:
    """`items` must be of type `element`. Their marks move to the set. Unknown ones never count as repeats."""
    given: list[Any] = list(items)
    if _PLAIN.issuperset(map(type, given)):
        return Set(element, sorted(set(given)))
    marks = 0
    by_text: dict[str, list[Any]] = {}
    unknowns: list[Value] = []
    nulls: list[Value] = []
    for item in given:
        found = traits(item)
        if found & MARKS:
            marks |= found & MARKS
            item = strip(item)
        if isinstance(item, Unknown):
            unknowns.append(item)
        elif isinstance(item, Null):
            nulls = [item]
        else:
            alike = by_text.setdefault(item if type(item) is str else _sort_text(item), [])
            if found & HOLDS_UNKNOWN or item not in alike:
                alike.append(item)
    members = [item for text in sorted(by_text) for item in by_text[text]]
    if element is NUMBER:
        members.sort(key=cmp_to_key(compare))
    return mark(Set(element, members + unknowns + nulls), marks)


def _sort_text(value: Value) -> str:
    """cty orders a set of collections or objects by this spelling of each."""
    if type(value) is str:
        return go_quoted(value)
    if isinstance(value, Map):
        return "{" + "".join([f"{go_quoted(key)}:{_sort_text(value.items[key])};" for key in sorted(value.items)]) + "}"
    if isinstance(value, Keyed):
        return "<" + "".join([_sort_text(value.items[name]) + ";" for name in sorted(value.items)]) + ">"
    if isinstance(value, Sequential):
        inner = "".join([_sort_text(item) + ";" for item in value.items])
        return f"<{inner}>" if isinstance(value, Tuple) else f"[{inner}]"
    if isinstance(value, bool):
        return "T" if value else "F"
    if isinstance(value, (int, Real)):
        return _number_text(value)
    return "~" if isinstance(value, Null) else "?"


def _number_text(number: Number) -> str:
    """As `%.10g` prints it."""
    if (type(number) is int and abs(number) < 10**_NUMBER_DIGITS) or number == 0 or is_infinite(number):
        return to_string(number)
    numerator, denominator = ratio(number)
    digits, point = significant_digits(abs(numerator), denominator, _NUMBER_DIGITS)
    text = positional(digits, point) if -4 < point <= _NUMBER_DIGITS else f"{positional(digits, 1)}e{point - 1:+03d}"
    return "-" * is_negative(number) + text
