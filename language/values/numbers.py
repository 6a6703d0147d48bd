"""Numbers that are not plain integers."""

from msgspec import Struct


class Real(Struct, frozen=True, gc=False):
    """The binary float `mantissa * 2**exponent`."""

    mantissa: int
    exponent: int
