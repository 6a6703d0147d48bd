"""The graph as people want to see it: resources only, without the edges that longer paths imply."""

from __future__ import annotations

from engine.graph.model import Graph, Node, ResourceNode


def direct_dependencies(graph: Graph, resources_only: bool = True) -> dict[Node, list[Node]]:
    """What each node needs, with each node after all that it needs."""
    kept = [node for node in graph.nodes if isinstance(node, ResourceNode) or not resources_only]
    positions = {node: position for position, node in enumerate(kept)}
    # Sets of kept nodes are the bits of an integer: all that needing a node brings, and the nearest of those.
    reached: dict[Node, int] = {}
    nearest: dict[Node, int] = {}
    needs: dict[Node, list[Node]] = {}
    for node in graph.nodes:
        everything = candidates = implied = 0
        for edge in node.needs:
            everything |= reached[edge.node]
            candidates |= nearest[edge.node]
            implied |= reached[edge.node] & ~nearest[edge.node]
        direct = candidates & ~implied
        if node in positions:
            needs[node] = [kept[position] for position in _bits(direct)]
            direct = 1 << positions[node]
        reached[node], nearest[node] = everything | direct, direct
    return needs


def _bits(number: int) -> list[int]:
    found = []
    while number:
        found.append(number.bit_length() - 1)
        number ^= 1 << found[-1]
    return found[::-1]
