"""Keeping as many wanted edges as a graph can take without a cycle."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Mapping, Sequence
from typing import TypeVar

import networkx

V = TypeVar("V", bound=Hashable)
# Trying each edge by itself is quadratic, so a knot with more edges gives up a whole rank at a time.
_MOST_TRIED_SINGLY = 2000


def untangle(fixed: Mapping[V, Sequence[V]], wanted: Sequence[tuple[V, V]], rank: Callable[[int], int]) -> list[int]:
    """The positions in `wanted` to keep. `rank` is asked only about edges in a cycle, and the lowest are kept first."""
    firm: networkx.DiGraph[V] = networkx.DiGraph()
    firm.add_edges_from((start, end) for start, ends in fixed.items() for end in ends)
    kept: list[int] = []
    ranks: dict[int, int] = {}
    work = [(firm, list(range(len(wanted))))]
    while work:
        graph, candidates = work.pop()
        whole = graph.copy()
        whole.add_edges_from(wanted[index] for index in candidates)
        knots = [knot for knot in networkx.strongly_connected_components(whole) if len(knot) > 1]
        knot_of = {vertex: number for number, knot in enumerate(knots) for vertex in knot}
        inside: list[list[int]] = [[] for _ in knots]
        for index in candidates:
            start, end = wanted[index]
            (inside[knot_of[start]] if knot_of.get(start, -1) == knot_of.get(end, -2) else kept).append(index)
        for knot, indexes in zip(knots, inside, strict=True):
            ranks |= {index: rank(index) for index in indexes if index not in ranks}
            indexes.sort(key=ranks.__getitem__)
            part = graph.subgraph(knot).copy()
            part.add_nodes_from(knot)
            if len(indexes) > _MOST_TRIED_SINGLY:
                stronger = [index for index in indexes if ranks[index] < ranks[indexes[-1]]]
                work.append((part, stronger or indexes[: len(indexes) // 2]))
                continue
            for index in indexes:
                start, end = wanted[index]
                if not networkx.has_path(part, end, start):
                    part.add_edge(start, end)
                    kept.append(index)
    return sorted(kept)
