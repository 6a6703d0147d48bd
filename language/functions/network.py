"""Arithmetic on IP address ranges."""

from __future__ import annotations

import re

from msgspec import Struct

from language.functions.arguments import any_whole, whole
from language.functions.catalog import builtin
from language.functions.framework import ArgumentError, failure
from language.values.model import List, Value
from language.values.numbers import Number
from language.values.types import BOOL, NUMBER, STRING, list_of

# Leading zeros are allowed, and decimal.
_IPV4 = re.compile(r"\.".join(["0*([0-9]{1,3})"] * 4))
_PREFIX_LENGTH = re.compile("0*([0-9]{1,3})")
_MAPPED = 0xFFFF
_MOST_NEW_BITS = 32


class _Range(Struct, frozen=True):
    first: int
    length: int
    bits: int

    @property
    def size(self) -> int:
        return 1 << (self.bits - self.length)

    def __str__(self) -> str:
        shown = self.unmapped()
        return f"{_address_text(shown.first, shown.bits)}/{shown.length}"

    def unmapped(self) -> _Range:
        """An IPv6 range inside ::ffff:0:0/96 as the IPv4 range that it stands for."""
        return _Range(self.first & 0xFFFFFFFF, self.length - 96, 32) if self.first >> 32 == _MAPPED else self

    def longer_length(self, new_bits: int, index: int) -> int:
        if not 0 <= self.length + new_bits <= self.bits:
            raise ArgumentError(index, f"a prefix of {self.length} bits cannot grow by {new_bits} in {self.bits} bits")
        return self.length + new_bits


def _ipv4(text: str) -> int | None:
    match = _IPV4.fullmatch(text)
    octets = list(map(int, match.groups())) if match else []
    return int.from_bytes(octets) if octets and max(octets) < 256 else None


def _address(text: str) -> _Range | None:
    if (number := _ipv4(text)) is not None:
        return _Range(number, 32, 32)
    from ipaddress import IPv6Address

    head, colon, tail = text.rpartition(":")
    if (number := _ipv4(tail)) is not None:
        text = f"{head}{colon}{number >> 16:x}:{number & 0xFFFF:x}"
    try:
        return None if "%" in text else _Range(int(IPv6Address(re.sub(r"\b0+\B", "", text))), 128, 128)
    except ValueError:
        return None


def _range(text: str, index: int = 0) -> _Range:
    written, _, length = text.partition("/")
    address, digits = _address(written), _PREFIX_LENGTH.fullmatch(length)
    if not address or not digits or int(digits[1]) > address.bits:
        raise ArgumentError(index, f'"{text}" is not an address range such as "10.0.0.0/16"')
    host_bits = address.bits - int(digits[1])
    return _Range(address.first >> host_bits << host_bits, int(digits[1]), address.bits)


def _address_text(number: int, bits: int) -> str:
    if bits == 32 or number >> 32 == _MAPPED:
        return ".".join(map(str, (number & 0xFFFFFFFF).to_bytes(4)))
    from ipaddress import IPv6Address

    return str(IPv6Address(number))


@builtin(STRING, NUMBER, returns=STRING)
def cidrhost(prefix: str, host: Number) -> str:
    network, number = _range(prefix), any_whole(host, 1)
    if not -network.size <= number < network.size:
        raise ArgumentError(1, f"a prefix of {network.length} bits has room for only {network.size} addresses")
    return _address_text(network.first + number % network.size, network.bits)


@builtin(STRING, returns=STRING)
def cidrnetmask(prefix: str) -> str:
    network = _range(prefix)
    if network.bits != 32:
        raise ArgumentError(0, "only an IPv4 range has a netmask")
    return _address_text((1 << 32) - network.size, 32)


@builtin(STRING, NUMBER, NUMBER, returns=STRING)
def cidrsubnet(prefix: str, new_bits: Number, subnet: Number) -> str:
    network, added, number = _range(prefix), whole(new_bits, 1), any_whole(subnet, 2)
    length = network.longer_length(added, 1)
    # Terraform lets negative numbers through, and some modules widen a range with negative new bits.
    first = abs(network.first | number << (network.bits - length))
    if first >> network.bits or (added >= 0 and abs(number) >> added):
        raise ArgumentError(2, f"it does not fit in {added} new bits")
    return str(_Range(first, length, network.bits))


@builtin(STRING, variadic=NUMBER, returns=list_of(STRING))
def cidrsubnets(prefix: str, *new_bits: Number) -> Value:
    network = _range(prefix)
    if new_bits and not network.first:
        raise ArgumentError(0, "as in Terraform, a range that starts at address zero cannot be divided. Use cidrsubnet")
    subnets = []
    free = network.first
    for index, each in enumerate(new_bits, 1):
        added = whole(each, index)
        if not 1 <= added <= _MOST_NEW_BITS:
            raise ArgumentError(index, f"it must be from 1 to {_MOST_NEW_BITS}")
        length = network.longer_length(added, index)
        size = 1 << (network.bits - length)
        first = free + -free % size
        free = first + size
        if free > network.first + network.size:
            raise ArgumentError(index, f"{network} has no room left for a /{length}")
        subnets.append(str(_Range(first, length, network.bits)))
    return List(STRING, subnets)


@builtin(STRING, STRING, returns=BOOL, never_null=False)
def cidrcontains(prefix: str, address_or_prefix: str) -> bool:
    outer = _range(prefix).unmapped()
    inner = (_address(address_or_prefix) or _range(address_or_prefix, 1)).unmapped()
    if inner.bits != outer.bits:
        raise failure("Its arguments must both be IPv4, or both IPv6.")
    return outer.first <= inner.first and inner.first + inner.size <= outer.first + outer.size
