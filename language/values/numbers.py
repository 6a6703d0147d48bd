"""Numbers: binary floats that round to even, as in cty.

A whole number that its precision holds exactly is a plain `int`. Written numbers have 512 bits, lengths and
positions 64, and machine floats 53. The precision decides how many digits a number prints. A result has the greater
precision of its operands, and an `int` counts as 512 bits, unless the caller knows better and gives `precision`.
"""

from __future__ import annotations

import math
import re
from typing import TypeAlias

from language.diagnostics import EngineError, error
from language.values.digits import positional, shortest_digits

PRECISION = 512
COUNT_PRECISION = 64
FLOAT_PRECISION = 53

_MOST_BINARY_DIGITS = 332_200
_MOST_WRITTEN_DIGITS = 4000
_INFINITE_EXPONENT = 1 << 40
_SYNTAX = r"([+-]?)(?:([Ii]nf)|(?=\.?[0-9])([0-9]*)\.?([0-9]*)(?:([eEpP])([+-]?[0-9]{1,18}))?)"


class Real:
    """The binary float `mantissa * 2**exponent`. The mantissa is odd, or 0 for negative zero."""

    __slots__ = ("_text", "exponent", "mantissa", "precision")

    def __init__(self, mantissa: int, exponent: int, precision: int = PRECISION) -> None:
        self.mantissa = mantissa
        self.exponent = exponent
        self.precision = precision
        self._text = ""

    def __eq__(self, other: object) -> bool:
        """Fractions are equal when they print alike, so 0.1 is 0.1 at any precision."""
        if type(other) is int:
            return compare(self, other) == 0
        if type(other) is not Real:
            return False
        if self.exponent >= 0 or other.exponent >= 0 or self.precision == other.precision:
            return self.mantissa == other.mantissa and self.exponent == other.exponent
        return to_string(self) == to_string(other)

    def __hash__(self) -> int:
        exact = whole(self)
        return hash(to_string(self) if exact is None else exact)

    def __repr__(self) -> str:
        return f"Real({to_string(self)})"


Number: TypeAlias = int | Real

NEGATIVE_ZERO = Real(0, 0)
INFINITY = Real(1, _INFINITE_EXPONENT)
NEGATIVE_INFINITY = Real(-1, _INFINITE_EXPONENT)


def is_infinite(number: Number) -> bool:
    return isinstance(number, Real) and number.exponent == _INFINITE_EXPONENT


def is_negative(number: Number) -> bool:
    """Whether a number has a minus sign, as negative zero does."""
    return number.mantissa <= 0 if isinstance(number, Real) else number < 0


def whole(number: Number) -> int | None:
    """A whole number as an `int`, even if it is a `Real`. None for a fraction or infinity."""
    if not isinstance(number, Real):
        return number
    return number.mantissa << number.exponent if 0 <= number.exponent < _INFINITE_EXPONENT else None


def ratio(number: Number) -> tuple[int, int]:
    """The exact numerator and denominator of a finite number."""
    if is_infinite(number):
        raise _undefined("Infinity can't be used here.")
    mantissa, exponent, _ = _parts(number)
    return (mantissa << exponent, 1) if exponent >= 0 else (mantissa, 1 << -exponent)


def truncate(number: Number) -> int:
    numerator, denominator = ratio(number)
    return -(-numerator // denominator) if numerator < 0 else numerator // denominator


def from_int(value: int) -> Number:
    """An integer of any size, rounded if it is beyond 512 bits."""
    return value if value.bit_length() <= PRECISION else _rounded(value, 0, PRECISION)


def from_float(value: float) -> Number:
    if math.isnan(value):
        raise _undefined("The result is not a number.")
    if math.isinf(value):
        return _infinity(value < 0)
    if not value:
        return _zero(math.copysign(1, value) < 0)
    numerator, denominator = value.as_integer_ratio()
    return _rounded(numerator, 1 - denominator.bit_length(), FLOAT_PRECISION)


def to_float(number: Number) -> float:
    """The nearest machine float, which may be infinite."""
    if not isinstance(number, Real):
        return float(number)
    if not number.mantissa:
        return -0.0
    if not is_infinite(number):
        numerator, denominator = ratio(number)
        try:
            return numerator / denominator
        except OverflowError:
            pass
    return -math.inf if number.mantissa < 0 else math.inf


def parse(text: str) -> Number | None:
    """The number that decimal text stands for, or None if it stands for none."""
    if len(text) < 150 and text.isdigit() and text.isascii():
        return int(text)
    match = re.fullmatch(_SYNTAX, text)
    if not match:
        return None
    sign, infinite, before, after, base, written_power = match.groups()
    if infinite:
        return _infinity(sign == "-")
    if len(before) + len(after) > _MOST_WRITTEN_DIGITS:
        raise error("Number out of range", f"A number may be written with at most {_MOST_WRITTEN_DIGITS:,} digits.")
    mantissa = int(sign + before + after)
    if not mantissa:
        return _zero(sign == "-")
    twos = int(written_power or 0) - len(after)
    fives = twos if base in ("e", "E") else -len(after)
    if abs(fives) > _MOST_BINARY_DIGITS // 3:
        raise _out_of_range()
    if fives >= 0:
        return _rounded(mantissa * 5**fives, twos, PRECISION)
    return _quotient(mantissa, 5**-fives, twos, PRECISION)


def to_string(number: Number) -> str:
    """The fewest digits that tell a number from its neighbours, with no exponent."""
    if not isinstance(number, Real):
        return str(number)
    if not number._text:
        if is_infinite(number):
            number._text = "-Inf" if number.mantissa < 0 else "+Inf"
        else:
            number._text = "-" * is_negative(number) + positional(*decimal_digits(number))
    return number._text


def decimal_digits(number: Number) -> tuple[str, int]:
    """The shortest digits of a finite number, and `point` such that its size is `0.DIGITS * 10**point`."""
    mantissa, exponent, precision = _parts(number)
    return shortest_digits(abs(mantissa), exponent, precision) if mantissa else ("", 0)


def compare(first: Number, second: Number) -> int:
    """-1, 0 or 1, as `first` is less than, equal to or greater than `second`."""
    left, left_exponent, _ = _parts(first)
    right, right_exponent, _ = _parts(second)
    # A longer shift than this can't change the answer.
    shift = max(-2 * PRECISION, min(2 * PRECISION, left_exponent - right_exponent))
    difference = (left << shift) - right if shift >= 0 else left - (right << -shift)
    return (difference > 0) - (difference < 0)


def negate(number: Number) -> Number:
    if not isinstance(number, Real):
        return -number if number else NEGATIVE_ZERO
    return Real(-number.mantissa, number.exponent, number.precision) if number.mantissa else 0


def add(first: Number, second: Number, precision: int = 0) -> Number:
    if type(first) is int and type(second) is int:
        return from_int(first + second)
    return _sum(first, second, precision or _greater_precision(first, second))


def subtract(first: Number, second: Number, precision: int = 0) -> Number:
    if type(first) is int and type(second) is int:
        return from_int(first - second)
    return add(first, negate(second), precision)


def multiply(first: Number, second: Number, precision: int = 0) -> Number:
    if type(first) is int and type(second) is int and first and second:
        return from_int(first * second)
    product = _product(first, second, PRECISION)
    mantissa, exponent, _ = _parts(product)
    if not mantissa or is_infinite(product):
        return product
    # A product keeps every bit that it has, even beyond the precision of its operands.
    needed = (mantissa // (mantissa & -mantissa)).bit_length()
    return _rounded(mantissa, exponent, max(needed, precision or _greater_precision(first, second)))


def divide(first: Number, second: Number, precision: int = 0) -> Number:
    left, left_exponent, left_precision = _parts(first)
    right, right_exponent, right_precision = _parts(second)
    negative = is_negative(first) != is_negative(second)
    if (not left and not right) or (is_infinite(first) and is_infinite(second)):
        raise _undefined("Zero can't be divided by zero, nor infinity by infinity.")
    if not right or is_infinite(first):
        return _infinity(negative)
    if not left or is_infinite(second):
        return _zero(negative)
    return _quotient(left, right, left_exponent - right_exponent, precision or max(left_precision, right_precision))


def modulo(first: Number, second: Number, precision: int = 0) -> Number:
    """What is left after dividing and rounding towards zero. Dividing by zero leaves everything."""
    if second == 0:
        return first
    if type(first) is int and type(second) is int:
        return abs(first) % abs(second) * (-1 if first < 0 else 1)
    precision = precision or precision_of(first)
    times = _rounded(truncate(divide(first, second)), 0, precision)
    return _sum(first, negate(_product(second, times, precision)), precision)


def precision_of(number: Number) -> int:
    return number.precision if isinstance(number, Real) else PRECISION


def _greater_precision(first: Number, second: Number) -> int:
    return max(precision_of(first), precision_of(second))


def _parts(number: Number) -> tuple[int, int, int]:
    return (number.mantissa, number.exponent, number.precision) if isinstance(number, Real) else (number, 0, PRECISION)


def _sum(first: Number, second: Number, precision: int) -> Number:
    if is_infinite(first) or is_infinite(second):
        if first == negate(second):
            raise _undefined("Opposite infinities can't be added.")
        return first if is_infinite(first) else second
    left, left_exponent, _ = _parts(first)
    right, right_exponent, _ = _parts(second)
    if not left and not right:
        return _zero(is_negative(first) and is_negative(second))
    exponent = min(left_exponent, right_exponent)
    return _rounded((left << left_exponent - exponent) + (right << right_exponent - exponent), exponent, precision)


def _product(first: Number, second: Number, precision: int) -> Number:
    left, left_exponent, _ = _parts(first)
    right, right_exponent, _ = _parts(second)
    negative = is_negative(first) != is_negative(second)
    if is_infinite(first) or is_infinite(second):
        if not left or not right:
            raise _undefined("Zero can't be multiplied by infinity.")
        return _infinity(negative)
    return _rounded(left * right, left_exponent + right_exponent, precision) if left and right else _zero(negative)


def _quotient(dividend: int, divisor: int, exponent: int, precision: int) -> Number:
    shift = max(0, precision + 2 + divisor.bit_length() - dividend.bit_length())
    quotient, remainder = divmod(abs(dividend) << shift, abs(divisor))
    # One more bit keeps an inexact quotient from looking like a tie.
    mantissa = quotient << 1 | bool(remainder)
    return _rounded(-mantissa if (dividend < 0) != (divisor < 0) else mantissa, exponent - shift - 1, precision)


def _rounded(mantissa: int, exponent: int, precision: int) -> Number:
    if not mantissa:
        return 0
    excess = mantissa.bit_length() - precision
    if excess > 0:
        mantissa = (mantissa + (1 << excess - 1) - 1 + (mantissa >> excess & 1)) >> excess
        exponent += excess
    zeros = (mantissa & -mantissa).bit_length() - 1
    mantissa >>= zeros
    exponent += zeros
    size = mantissa.bit_length() + exponent
    if abs(size) > _MOST_BINARY_DIGITS:
        raise _out_of_range()
    return mantissa << exponent if exponent >= 0 and size <= precision else Real(mantissa, exponent, precision)


def _zero(negative: bool) -> Number:
    return NEGATIVE_ZERO if negative else 0


def _infinity(negative: bool) -> Real:
    return NEGATIVE_INFINITY if negative else INFINITY


def _undefined(detail: str) -> EngineError:
    return error("Operation failed", detail)


def _out_of_range() -> EngineError:
    return error("Number out of range", "A number's size must lie between 1e-100000 and 1e100000.")
