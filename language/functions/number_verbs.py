"""How `format` writes numbers: as Go writes its big integers and floats, from their exact values."""

from __future__ import annotations

from msgspec import Struct

from language.functions.framework import ArgumentError
from language.values.digits import positional
from language.values.numbers import Number, decimal_digits, is_infinite, is_negative, ratio, to_string

_PREFIXES = {"b": "0b", "o": "0", "d": "", "x": "0x", "X": "0X"}
_DEFAULT_PRECISION = 6
_MOST_PRECISION = 10_000


class Verb(Struct, frozen=True):
    """One `%...` of a format. `argument` counts from 1."""

    text: str
    argument: int
    letter: str
    flags: str
    width: int
    precision: int | None


def integer_text(verb: Verb, number: int) -> str:
    if not number and verb.precision == 0:
        return ""
    digits = _decimal(abs(number)) if verb.letter == "d" else format(abs(number), verb.letter)
    lead = _sign(verb, number < 0) + (_PREFIXES[verb.letter] if "#" in verb.flags else "")
    with_zeros = "0" in verb.flags and "-" not in verb.flags and verb.precision is None
    return _padded(verb, lead, digits.zfill(_precision(verb) or 0), with_zeros)


def float_text(verb: Verb, number: Number) -> str:
    if is_infinite(number):
        sign = _sign(verb, is_negative(number)) or "+"
        return _padded(verb, " " if sign == "+" and " " in verb.flags else sign, "Inf", with_zeros=False)
    precision = _precision(verb)
    if verb.letter in "gG":
        text = _general(number, precision)
    else:
        places = _DEFAULT_PRECISION if precision is None else precision
        text = _fixed(number, places) if verb.letter == "f" else _scientific(*_significant(number, places + 1))
    text = text.upper() if verb.letter.isupper() else text
    return _padded(verb, _sign(verb, is_negative(number)), text, "0" in verb.flags)


def shortest_text(number: Number) -> str:
    return to_string(number) if is_infinite(number) else "-" * is_negative(number) + _general(number, None)


def _precision(verb: Verb) -> int | None:
    if verb.precision and verb.precision > _MOST_PRECISION:
        raise ArgumentError(0, f"a number can be given at most {_MOST_PRECISION:,} digits")
    return verb.precision


def _sign(verb: Verb, negative: bool) -> str:
    return "-" if negative else "+" if "+" in verb.flags else " " if " " in verb.flags else ""


def _padded(verb: Verb, lead: str, digits: str, with_zeros: bool) -> str:
    if with_zeros:
        return lead + digits.rjust(verb.width - len(lead), "0")
    return (lead + digits).ljust(verb.width) if "-" in verb.flags else (lead + digits).rjust(verb.width)


def _decimal(number: int) -> str:
    if number.bit_length() < 2000:
        return str(number)
    # `str` refuses an integer of many thousand digits.
    from decimal import Decimal

    return str(Decimal(number))


def _scaled(number: Number, places: int) -> str:
    """The digits of a number's size times `10**places`, rounded to even."""
    numerator, denominator = ratio(number)
    denominator *= 10 ** max(-places, 0)
    quotient, remainder = divmod(abs(numerator) * 10 ** max(places, 0), denominator)
    return _decimal(quotient + (2 * remainder + quotient % 2 > denominator))


def _fixed(number: Number, places: int) -> str:
    digits = _scaled(number, places).zfill(places + 1)
    return positional(digits, len(digits) - places)


def _significant(number: Number, count: int) -> tuple[str, int]:
    """Exactly `count` digits, and `point` such that the number's size is `0.DIGITS * 10**point`."""
    if number == 0:
        return "0" * count, 1
    # The shortest digits may have been rounded up to a power of ten, so start below them.
    point = decimal_digits(number)[1] - 1
    while len(digits := _scaled(number, count - point)) > count:
        point += 1
    return digits, point


def _scientific(digits: str, point: int) -> str:
    return f"{positional(digits, 1)}e{point - 1:+03d}"


def _general(number: Number, precision: int | None) -> str:
    if number == 0:
        return "0"
    count = _DEFAULT_PRECISION if precision is None else max(precision, 1)
    digits, point = decimal_digits(number) if precision is None else _significant(number, count)
    return (positional if -4 < point <= count else _scientific)(digits.rstrip("0"), point)
