"""Writing blocks (RFC 1951) in a gzip wrapper (RFC 1952). Bits are kept as binary digits, in the order sent."""

from __future__ import annotations

from binascii import crc32
from collections import Counter
from itertools import groupby
from typing import TypeAlias

from language.functions.gzip.huffman import code_lengths, codes
from language.functions.gzip.matching import Token, blocks

# A symbol to be Huffman-coded, and the bits that follow it as they are.
_Symbol: TypeAlias = tuple[int, str]

_HEADER = bytes.fromhex("1f8b08000000000000ff")
_END_OF_BLOCK = 256
_FIXED_LITERALS = [8] * 144 + [9] * 112 + [7] * 24 + [8] * 8
_FIXED_DISTANCES = [5] * 30
_LENGTH_ORDER = (16, 17, 18, 0, 8, 7, 9, 6, 10, 5, 11, 4, 12, 3, 13, 2, 14, 1, 15)
_LONGEST_STORED = 65_535


def compress(data: bytes) -> bytes:
    output = bytearray(_HEADER)
    bits = ""
    for tokens, text in blocks(data):
        coded, cost = _coded_block(tokens)
        if text is not None and len(text) <= _LONGEST_STORED and (len(text) + 5) * 8 < cost:
            output += _stored_block(bits + "000", text)
            bits = ""
        else:
            bits += coded
            whole_bytes = len(bits) // 8 * 8
            output += _packed(bits[:whole_bytes])
            bits = bits[whole_bytes:]
    # Terraform flushes the stream before it closes it, and each of those writes an empty block.
    output += _stored_block(bits + "000", b"") + _stored_block("100", b"")
    return bytes(output) + crc32(data).to_bytes(4, "little") + len(data).to_bytes(4, "little")


def _packed(bits: str) -> bytes:
    return int(bits[::-1] or "0", 2).to_bytes((len(bits) + 7) // 8, "little")


def _bits(number: int, count: int) -> str:
    return f"{number:0{count}b}"[::-1] if count else ""


def _stored_block(leading_bits: str, text: bytes) -> bytes:
    return _packed(leading_bits) + len(text).to_bytes(2, "little") + (len(text) ^ 0xFFFF).to_bytes(2, "little") + text


def _ranged(number: int, kept_bits: int, first_symbol: int) -> _Symbol:
    """Lengths and distances are coded like small floats: the top bits choose a symbol, and the rest follow it."""
    extra = max(number.bit_length() - kept_bits, 0)
    return first_symbol + (extra << kept_bits - 1) + (number >> extra), _bits(number % (1 << extra), extra)


def _coded_block(tokens: list[Token]) -> tuple[str, int]:
    """The shorter of a block's fixed and dynamic forms, and the size that is weighed against storing it."""
    symbols: list[tuple[_Symbol, _Symbol | None]] = [
        ((token, ""), None)
        if isinstance(token, int)
        else ((285, "") if token[0] == 258 else _ranged(token[0] - 3, 3, 257), _ranged(token[1] - 1, 2, 0))
        for token in (*tokens, _END_OF_BLOCK)
    ]
    distance_counts = Counter(distance[0] for _, distance in symbols if distance)
    literals = code_lengths(Counter(literal[0] for literal, _ in symbols), 15)
    distances = code_lengths(distance_counts or {0: 1}, 15)

    def form(header: str, literal_lengths: list[int], distance_lengths: list[int]) -> tuple[str, int]:
        literal_codes, distance_codes = codes(literal_lengths), codes(distance_lengths)
        bits = header + "".join(
            literal_codes[literal] + extra + (distance_codes[distance[0]] + distance[1] if distance else "")
            for (literal, extra), distance in symbols
        )
        # A block with no repeats is charged for one distance all the same.
        return bits, len(bits) + (0 if distance_counts else distance_lengths[0])

    fixed = form("010", _FIXED_LITERALS, _FIXED_DISTANCES)
    dynamic = form("001" + _code_tables(literals, distances), literals, distances)
    return dynamic if dynamic[1] < fixed[1] else fixed


def _code_tables(literals: list[int], distances: list[int]) -> str:
    symbols = [symbol for length, run in groupby(literals + distances) for symbol in _run(length, len(list(run)))]
    lengths = code_lengths(Counter(symbol for symbol, _ in symbols), 7)
    listed = [lengths[symbol] if symbol < len(lengths) else 0 for symbol in _LENGTH_ORDER]
    while len(listed) > 4 and not listed[-1]:
        listed.pop()
    length_codes = codes(lengths)
    sizes = _bits(len(literals) - 257, 5) + _bits(len(distances) - 1, 5) + _bits(len(listed) - 4, 4)
    table = "".join(_bits(length, 3) for length in listed)
    return sizes + table + "".join(length_codes[symbol] + extra for symbol, extra in symbols)


def _run(length: int, count: int) -> list[_Symbol]:
    """`count` code lengths that are all the same."""
    symbols = [(length, "")] if length else []
    count -= len(symbols)
    while count >= 3:
        symbol, fewest, width = (16, 3, 2) if length else (18, 11, 7) if count >= 11 else (17, 3, 3)
        taken = min(count, fewest + (1 << width) - 1)
        symbols.append((symbol, _bits(taken - fewest, width)))
        count -= taken
    return symbols + [(length, "")] * count
