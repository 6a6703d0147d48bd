"""Functions on numbers of any precision."""

from __future__ import annotations

from functools import cmp_to_key, reduce

from language.diagnostics import EngineError
from language.functions.arguments import whole, wrong_type
from language.functions.catalog import builtin
from language.functions.framework import ArgumentError, Parameter, failure
from language.values.convert import convert
from language.values.marks import mark, unmark
from language.values.model import List, Null, Sequential, Unknown, Value, is_known, type_of
from language.values.numbers import PRECISION, Number, Real, add, compare, from_int, is_negative, negate, ratio
from language.values.types import DYNAMIC, NUMBER, STRING, Type, list_of

_LONGEST_RANGE = 1024
_MOST_DIGITS = 4000
_DIGITS = "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
_BY_SIZE = cmp_to_key(compare)


@builtin(Parameter(NUMBER, allow_marked=True), returns=NUMBER)
def abs_(number: Value) -> Value:
    number, marks = unmark(number)
    assert isinstance(number, int | Real)
    return mark(negate(number) if is_negative(number) else number, marks)


def _has_no_fraction(number: Number) -> bool:
    """True of infinity, but not of -0, which rounds to 0."""
    return not isinstance(number, Real) or (number.exponent >= 0 and number != 0)


@builtin(NUMBER, returns=NUMBER)
def floor(number: Number) -> Number:
    if _has_no_fraction(number):
        return number
    numerator, denominator = ratio(number)
    return from_int(numerator // denominator)


@builtin(NUMBER, returns=NUMBER)
def ceil(number: Number) -> Number:
    if _has_no_fraction(number):
        return number
    numerator, denominator = ratio(number)
    return from_int(-(-numerator // denominator))


@builtin(NUMBER, returns=NUMBER)
def signum(number: Number) -> int:
    return compare(whole(number, 0), 0)


def _at_least_one(numbers: tuple[Number, ...]) -> tuple[Number, ...]:
    if not numbers:
        raise failure("It needs at least one number.")
    return numbers


@builtin(variadic=NUMBER, returns=NUMBER)
def max_(*numbers: Number) -> Number:
    return max(_at_least_one(numbers), key=_BY_SIZE)


@builtin(variadic=NUMBER, returns=NUMBER)
def min_(*numbers: Number) -> Number:
    return min(_at_least_one(numbers), key=_BY_SIZE)


@builtin(DYNAMIC, returns=NUMBER)
def sum_(numbers: Value) -> Value:
    if not isinstance(numbers, Sequential):
        raise wrong_type(0, "a list, tuple or set", numbers)
    if not numbers.items:
        raise ArgumentError(0, "it must not be empty")
    if not is_known(numbers):
        return Unknown(NUMBER)
    return reduce(add, [_term(item, position) for position, item in enumerate(numbers.items)])


def _term(item: Value, position: int) -> Number:
    try:
        number = item if type(item) is int else convert(item, NUMBER)
    except EngineError:
        number = Null(NUMBER)
    if not isinstance(number, int | Real):
        raise ArgumentError(0, f"item {position} is not a number")
    return number


@builtin(variadic=NUMBER, returns=list_of(NUMBER))
def range_(*bounds: Number) -> Value:
    if not 1 <= len(bounds) <= 3:
        raise failure("It takes an end, or a start and an end, or those and a step.")
    number, end = bounds[:2] if len(bounds) > 1 else (0, bounds[0])
    step = bounds[2] if len(bounds) == 3 else -1 if compare(end, number) < 0 else 1
    direction = -1 if compare(step, 0) < 0 else 1
    if compare(number, end) == direction:
        raise ArgumentError(1, "the step leads away from it")
    numbers: list[Number] = []
    while number != end and compare(end, number) == direction:
        if len(numbers) == _LONGEST_RANGE:
            raise failure(f"The range would have more than the limit of {_LONGEST_RANGE} numbers.")
        numbers.append(number)
        number = add(number, step)
    return List(NUMBER, numbers)


def _parsed_type(text: Value, _base: Value) -> Type:
    if type_of(text) is not STRING:
        raise wrong_type(0, "a string", text)
    return NUMBER


@builtin(DYNAMIC, NUMBER, returns=_parsed_type)
def parseint(text: Value, base: Number) -> Number:
    if not isinstance(text, str):
        raise wrong_type(0, "a string", text)
    radix = whole(base, 1)
    if not 2 <= radix <= len(_DIGITS):
        raise ArgumentError(1, f"it must be from 2 to {len(_DIGITS)}")
    digits = text[text.startswith(("+", "-")) :]
    if len(digits) > _MOST_DIGITS:
        raise ArgumentError(0, f"it has more than the limit of {_MOST_DIGITS:,} digits")
    # Capitals are digits of their own only once the small letters have run out.
    places = [_DIGITS.find(digit) for digit in (digits.lower() if radix <= 36 and digits.isascii() else digits)]
    if not places or not all(0 <= place < radix for place in places):
        raise ArgumentError(0, f'"{text}" is not a whole number in base {radix}')
    number = reduce(lambda total, place: total * radix + place, places)
    number *= -1 if text[0] == "-" else 1
    if number.bit_length() <= PRECISION:
        return number
    zeros = (number & -number).bit_length() - 1
    return Real(number >> zeros, zeros, number.bit_length())
