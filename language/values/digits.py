"""The decimal digits of binary floats. A number is `(digits, point)`, which stands for `0.DIGITS * 10**point`."""

from __future__ import annotations

_DIGITS_PER_BIT = 0.30103


def shortest_digits(mantissa: int, exponent: int, precision: int) -> tuple[str, int]:
    """The fewest digits within half a unit in the last of `precision` bits. The mantissa must be positive."""
    spare = precision + 1 - mantissa.bit_length()
    mantissa <<= spare
    exponent -= spare
    wanted = int(precision * _DIGITS_PER_BIT) + 4
    digits, point = _leading_digits(mantissa, exponent, wanted)
    below = _leading_digits(mantissa - 1, exponent, wanted)[0]
    above = _leading_digits(mantissa + 1, exponent, wanted)[0]
    # Text on the very edge of the interval reads back as the even neighbour.
    owns_edges = not mantissa & 2
    for count, (digit, low, high) in enumerate(
        zip(digits, below + "0" * wanted, above + "0" * wanted, strict=False), 1
    ):
        may_cut = low != digit or (owns_edges and count == len(below))
        may_raise = high != digit and (owns_edges or count < len(above) or int(digit) + 1 < int(high))
        if may_cut or may_raise:
            return _shortened(digits, point, count, may_raise and (not may_cut or _rounds_up(digits, count)))
    return digits, point


def significant_digits(numerator: int, denominator: int, count: int) -> tuple[str, int]:
    """A positive number, whose denominator is a power of two, rounded to even at `count` digits."""
    digits, point = _leading_digits(numerator, 1 - denominator.bit_length(), count + 1)
    return _shortened(digits, point, count, _rounds_up(digits, count))


def positional(digits: str, point: int) -> str:
    if point <= 0:
        return f"0.{'0' * -point}{digits}" if digits else "0"
    return digits.ljust(point, "0") if point >= len(digits) else f"{digits[:point]}.{digits[point:]}"


def _leading_digits(mantissa: int, exponent: int, count: int) -> tuple[str, int]:
    """At least `count` digits, less any last zeros. A further "1" stands for all the rest, if there are more."""
    scale = count + 3 - int((mantissa.bit_length() + exponent) * _DIGITS_PER_BIT)
    numerator = mantissa * 10 ** max(scale, 0) << max(exponent, 0)
    quotient, remainder = divmod(numerator, 10 ** max(-scale, 0) << max(-exponent, 0))
    digits = str(quotient)
    return digits + "1" if remainder else digits.rstrip("0"), len(digits) - scale


def _rounds_up(digits: str, count: int) -> bool:
    rest = digits[count:]
    return digits[count - 1] in "13579" if rest == "5" else rest > "5"


def _shortened(digits: str, point: int, count: int, upwards: bool) -> tuple[str, int]:
    if count >= len(digits):
        return digits, point
    kept = str(int(digits[:count]) + upwards)
    return kept.rstrip("0"), point + len(kept) - count
