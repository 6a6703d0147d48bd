"""As much of Protocol Buffers' encoding as the plugin protocol uses.

Importing the `protobuf` package would cost a small run a quarter of its time, and it can't leave parts undecoded.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from language.diagnostics import Diagnostic, EngineError

_VARINT, _LENGTH_DELIMITED = 0, 2
_FIXED_WIDTHS = {1: 8, 5: 4}


class MalformedMessage(EngineError):
    def __init__(self, reason: str) -> None:
        super().__init__(Diagnostic("Invalid answer from a plugin", f"It can't be used, as {reason}."))


class Fields(dict[str, list[Any]]):
    """A decoded message. An absent field has its zero value, and an inner message stays bytes."""

    __slots__ = ()

    def data(self, name: str) -> bytes:
        return self[name][-1] if name in self else b""

    def text(self, name: str) -> str:
        return self.data(name).decode(errors="replace")

    def number(self, name: str) -> int:
        return self[name][-1] if name in self else 0

    def flag(self, name: str) -> bool:
        return bool(self.number(name))

    def each(self, name: str) -> Sequence[bytes]:
        return self.get(name, ())


class Message:
    """The definition of a message: its fields' numbers, which are all below 16."""

    def __init__(self, **numbers: int) -> None:
        self._numbers = numbers
        self._names = {number: name for name, number in numbers.items()}

    def encode(self, **values: bytes | str | int | list[bytes]) -> bytes:
        parts: list[bytes] = []
        for name, value in values.items():
            if not value:
                continue
            key = self._numbers[name] << 3
            if isinstance(value, int):
                parts.append(bytes((key | _VARINT, *_varint(value))))
                continue
            for item in value if isinstance(value, list) else [value.encode() if isinstance(value, str) else value]:
                parts += bytes((key | _LENGTH_DELIMITED, *_varint(len(item)))), item
        return b"".join(parts)

    def decode(self, data: bytes) -> Fields:
        fields = Fields()
        position, end = 0, len(data)
        value: int | bytes
        while position < end:
            key, position = _read_varint(data, position)
            kind = key & 7
            if kind == _LENGTH_DELIMITED:
                length, start = _read_varint(data, position)
                position = start + length
                value = data[start:position]
            elif kind == _VARINT:
                value, position = _read_varint(data, position)
            elif kind in _FIXED_WIDTHS:
                position += _FIXED_WIDTHS[kind]
                continue
            else:
                raise MalformedMessage(f"it has a field of wire type {kind}")
            if name := self._names.get(key >> 3):
                fields.setdefault(name, []).append(value)
        if position > end:
            raise MalformedMessage("it ends inside a field")
        return fields


def _varint(number: int) -> list[int]:
    digits = []
    while number > 0x7F:
        digits.append(number & 0x7F | 0x80)
        number >>= 7
    return [*digits, number]


def _read_varint(data: bytes, position: int) -> tuple[int, int]:
    number = shift = 0
    try:
        while (digit := data[position]) > 0x7F:
            number |= (digit & 0x7F) << shift
            shift += 7
            position += 1
    except IndexError:
        raise MalformedMessage("it ends inside a number") from None
    return number | digit << shift, position + 1
