"""Placing a graph's nodes on a grid."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from math import isqrt


def lay_out(needs: Mapping[str, Sequence[str]]) -> dict[str, tuple[int, int]]:
    """Each node's column and row, to the right of all that it needs. Those must come before it in `needs`."""
    depths: dict[str, int] = {}
    layers: dict[int, list[str]] = {}
    for name, needed in needs.items():
        depths[name] = max((depths[each] + 1 for each in needed), default=0)
        layers.setdefault(depths[name], []).append(name)
    # A crowded layer takes several columns, so that the whole is about as wide as it is tall.
    tallest = max(12, isqrt(2 * len(needs)))
    cells: dict[str, tuple[int, int]] = {}
    column = 0
    for _, layer in sorted(layers.items()):
        # Beside what it needs, a node's edges cross fewer others.
        layer.sort(key=lambda name: (sum(cells[each][1] for each in needs[name]) / max(len(needs[name]), 1), name))
        for index, name in enumerate(layer):
            cells[name] = column + index // tallest, index % tallest
        column += -(-len(layer) // tallest)
    return cells
