"""`pow` and `log`. They work in 64-bit floats by the methods that Go uses, as C's differ in the last digit.

That digit matters: `floor(log(243, 3))` is 5 in Terraform, and would be 4 with `math.log`.
"""

from __future__ import annotations

import math

from language.functions.catalog import builtin
from language.functions.framework import ArgumentError, failure
from language.values.numbers import Number, compare, from_float, to_float
from language.values.types import NUMBER

# The natural logarithm of 2, split so that a whole multiple of the first part is exact.
_LOG_LN2 = (6.93147180369123816490e-01, 1.90821492927058770002e-10)
_EXP_LN2 = (0.69314718055966295651160180568695068359375, 0.28235290563031577122588448175013436025525412068e-12)
# The coefficients of fdlibm's logarithm, from the highest power down.
_ODD_TERMS = (1.479819860511658591e-01, 1.818357216161805012e-01, 2.857142874366239149e-01, 6.666666666666735130e-01)
_EVEN_TERMS = (1.531383769920937332e-01, 2.222219843214978396e-01, 3.999999999940941908e-01)


@builtin(NUMBER, NUMBER, returns=NUMBER)
def log(number: Number, base: Number) -> Number:
    top, bottom = _log(_float(number, 0)), _log(_float(base, 1))
    return _number(top / bottom if bottom else top * math.inf)


@builtin(NUMBER, NUMBER, returns=NUMBER)
def pow_(number: Number, power: Number) -> Number:
    return _number(_pow(_float(number, 0), _float(power, 1)))


def _float(number: Number, index: int) -> float:
    rounded = to_float(number)
    if math.isinf(rounded) and compare(number, from_float(rounded)):
        raise ArgumentError(index, "the number is too large")
    return rounded


def _number(result: float) -> Number:
    if math.isnan(result):
        raise failure("The result is not a real number.")
    return from_float(result)


def _polynomial(coefficients: tuple[float, ...], x: float) -> float:
    total = 0.0
    for coefficient in coefficients:
        total = coefficient + x * total
    return total


def _log(x: float) -> float:
    if not 0 < x < math.inf:
        return math.nan if x < 0 else x or -math.inf
    fraction, exponent = math.frexp(x)
    if fraction < math.sqrt(2) / 2:
        fraction, exponent = fraction * 2, exponent - 1
    f = fraction - 1
    s = f / (2 + f)
    square = s * s
    fourth = square * square
    series = square * _polynomial(_ODD_TERMS, fourth) + fourth * _polynomial(_EVEN_TERMS, fourth)
    half_square = 0.5 * f * f
    return exponent * _LOG_LN2[0] - ((half_square - (s * (half_square + series) + exponent * _LOG_LN2[1])) - f)


def _fused(first: float, second: float, addend: float) -> float:
    """`first * second + addend`, rounded only once."""
    (a, b), (c, d), (e, f) = first.as_integer_ratio(), second.as_integer_ratio(), addend.as_integer_ratio()
    return (a * c * f + e * b * d) / (b * d * f)


def _exp(x: float) -> float:
    """As on x86-64: a Taylor series on a sixteenth of the remainder, squared four times."""
    exponent = round(x * 1.4426950408889634)
    small = _fused(-exponent, _EXP_LN2[1], _fused(-exponent, _EXP_LN2[0], x)) / 16
    series = 0.0
    for term in range(8, 0, -1):
        series = _fused(series, small, 1 / math.factorial(term))
    less_one = small * series
    for _ in range(3):
        less_one *= less_one + 2
    return math.ldexp(_fused(less_one, less_one + 2, 1), exponent)


def _pow(base: float, power: float) -> float:
    is_odd = math.isfinite(power) and power % 2 == 1
    if base == 0 and power < 0:
        return math.copysign(math.inf, base) if is_odd else math.inf
    if base in (0, 1) or math.isinf(base) or math.isinf(power):
        return math.pow(base, power)
    fraction, whole = math.modf(abs(power))
    if fraction and base < 0:
        return math.nan
    if abs(power) == 0.5:
        return math.sqrt(base) if power > 0 else 1 / math.sqrt(base)
    if fraction > 0.5:
        fraction, whole = fraction - 1, whole + 1
    result, exponent = _exp(fraction * _log(base)) if fraction else 1.0, 0
    # Repeated squaring, with the exponents kept apart so that nothing overflows on the way.
    factor, factor_exponent = math.frexp(base)
    for bit in reversed(f"{int(whole):b}"):
        if bit == "1":
            result, exponent = result * factor, exponent + factor_exponent
        factor, shift = math.frexp(factor * factor)
        factor_exponent = 2 * factor_exponent + shift
    if power < 0:
        result, exponent = 1 / result, -exponent
    try:
        return math.ldexp(result, exponent)
    except OverflowError:
        return math.copysign(math.inf, result)
