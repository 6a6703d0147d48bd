"""Checks and parameters that many functions share."""

from __future__ import annotations

from language.functions.framework import ArgumentError, Parameter, failure
from language.values import numbers
from language.values.model import Value, type_of
from language.values.numbers import Number
from language.values.types import DYNAMIC, STRING

MAX_TEXT_LENGTH = 2**28
MAX_ITEMS = 5_000_000
MAX_NESTING = 200

MARKED = Parameter(DYNAMIC, allow_marked=True)
OPTIONAL = Parameter(DYNAMIC, allow_null=True, allow_unknown=True, allow_untyped=True)
ANYTHING = Parameter(DYNAMIC, allow_null=True, allow_unknown=True, allow_untyped=True, allow_marked=True)
PERHAPS_UNKNOWN_STRING = Parameter(STRING, allow_unknown=True)


def whole(number: Number, index: int) -> int:
    """The argument at `index` as an integer of 64 bits."""
    found = any_whole(number, index)
    if not -(2**63) <= found < 2**63:
        raise ArgumentError(index, "the number is too large")
    return found


def any_whole(number: Number, index: int) -> int:
    found = numbers.whole(number)
    if found is None:
        raise ArgumentError(index, "it must be a whole number")
    return found


def wrong_type(index: int, wanted: str, given: Value) -> ArgumentError:
    return ArgumentError(index, f"it must be {wanted}, but its type is {type_of(given).kind}")


def check_text_length(length: int) -> None:
    if length > MAX_TEXT_LENGTH:
        raise failure(f"The result would be longer than the limit of {MAX_TEXT_LENGTH:,} characters.")


def check_item_count(count: int) -> None:
    if count > MAX_ITEMS:
        raise failure(f"The result would have more than the limit of {MAX_ITEMS:,} items.")
