"""Finding repeats: text becomes blocks of tokens, each a literal byte or a (length, distance) to copy."""

from __future__ import annotations

from array import array
from collections.abc import Iterator
from typing import TypeAlias

Token: TypeAlias = int | tuple[int, int]

_WINDOW = 32_768
_SHORTEST, _LONGEST = 4, 258
_BLOCK_TOKENS = 16_384
_CANDIDATES = 128
# A repeat this long ends the search for a better one at the same place, or at the next.
_GOOD_HERE, _GOOD_ENOUGH_TO_TAKE = 128, 16
_FARTHEST_SHORT_REPEAT = 4096
_NONE = (_SHORTEST - 1, 0)


def blocks(data: bytes) -> Iterator[tuple[list[Token], bytes | None]]:
    """Each block's tokens, with its text unless some of that has left the compressor's buffer."""
    earlier = _earlier_places(data)
    tokens: list[Token] = []
    # The buffer holds two windows, and drops the older when the place nears its end.
    buffer_start = block_start = place = 0
    # The best repeat at the place before this one, held back in case this place has a longer one.
    held: tuple[int, int] | None = None
    while place < len(data):
        buffer_end = buffer_start + 2 * _WINDOW
        if buffer_end < len(data) and buffer_end - place < _SHORTEST + _LONGEST:
            buffer_start += _WINDOW
        length = (held or _NONE)[0]
        found = _NONE
        if length < _GOOD_ENOUGH_TO_TAKE and length < len(data) - place:
            found = _longest_repeat(data, earlier, place, max(place - _WINDOW, buffer_start))
        if held and length >= max(_SHORTEST, found[0]):
            tokens.append(held)
            place, held = place + length - 1, None
        else:
            if held:
                tokens.append(data[place - 1])
            place, held = place + 1, found
        if len(tokens) == _BLOCK_TOKENS:
            block_end = place - bool(held)
            yield tokens, data[block_start:block_end] if block_start >= buffer_start else None
            tokens, block_start = [], block_end
    if held:
        tokens.append(data[-1])
    if tokens:
        yield tokens, data[block_start:] if block_start >= buffer_start else None


def _earlier_places(data: bytes) -> array[int]:
    """For each place, the nearest one before it whose next four bytes have the same hash, or -1."""
    latest = array("i", [-1]) * (1 << 17)
    earlier = array("i")
    word = int.from_bytes(data[:3])
    for place, byte in enumerate(data[3:]):
        word = (word << 8 | byte) & 0xFFFFFFFF
        bucket = (word * 0x1E35A7BD & 0xFFFFFFFF) >> 15
        earlier.append(latest[bucket])
        latest[bucket] = place
    return earlier


def _longest_repeat(data: bytes, earlier: array[int], place: int, oldest: int) -> tuple[int, int]:
    candidate = earlier[place]
    if candidate < oldest:
        return _NONE
    length, distance = _NONE
    reach = min(_LONGEST, len(data) - place)
    ahead = int.from_bytes(data[place : place + reach])
    deciding = data[place + length]
    for _ in range(_CANDIDATES):
        if data[candidate + length] == deciding:
            difference = ahead ^ int.from_bytes(data[candidate : candidate + reach])
            shared = reach - (difference.bit_length() + 7) // 8
            if shared > length and (shared > _SHORTEST or place - candidate <= _FARTHEST_SHORT_REPEAT):
                length, distance = shared, place - candidate
                if length >= min(reach, _GOOD_HERE):
                    break
                deciding = data[place + length]
        candidate = earlier[candidate]
        if candidate < oldest:
            break
    return length, distance
