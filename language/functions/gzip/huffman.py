"""Huffman codes of limited length."""

from __future__ import annotations

from collections.abc import Mapping, Sequence


def code_lengths(counts: Mapping[int, int], longest: int) -> list[int]:
    """The bits for each symbol up to the last that occurs, by package-merge."""
    symbols = sorted(counts, key=lambda symbol: (counts[symbol], symbol))
    lengths = [0] * (max(symbols) + 1)
    # Sorting these pairs puts a package before a leaf of the same weight.
    leaves = [(counts[symbol], True) for symbol in symbols]
    levels = [leaves]
    for _ in range(min(longest, len(symbols) - 1) - 1):
        weights = [weight for weight, _ in levels[-1]]
        packages = [(first + second, False) for first, second in zip(weights[::2], weights[1::2], strict=False)]
        levels.append(sorted(leaves + packages))
    wanted = max(2 * len(symbols) - 2, 1)
    for level in reversed(levels):
        leaf_count = sum(is_leaf for _, is_leaf in level[:wanted])
        for symbol in symbols[:leaf_count]:
            lengths[symbol] += 1
        wanted = 2 * (wanted - leaf_count)
    return lengths


def codes(lengths: Sequence[int]) -> dict[int, str]:
    """The canonical code of RFC 1951 for each symbol, as binary digits."""
    found = {}
    code = previous = 0
    for length, symbol in sorted((length, symbol) for symbol, length in enumerate(lengths) if length):
        code <<= length - previous
        found[symbol] = f"{code:0{length}b}"
        code, previous = code + 1, length
    return found
