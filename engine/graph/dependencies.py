"""The resource-level `dependencies` that the state stores with each object."""

from __future__ import annotations

from engine.graph.model import Graph, Node, ResourceNode, nearest_resources

# Terraform stores every resource that an object depends on, however indirectly, which is quadratic in a long chain.
# Past this many, only the nearest are stored, and ordering follows the chain instead.
MOST_INDIRECT_DEPENDENCIES = 1000

_NONE: frozenset[str] = frozenset()


def stored_dependencies(graph: Graph) -> dict[Node, tuple[str, ...]]:
    # What depending on each node brings with it. None is too many.
    brings: dict[Node, frozenset[str] | None] = {}
    stored: dict[Node, tuple[str, ...]] = {}
    for node in graph.nodes:
        found = _union([brings[edge.node] for edge in node.needs])
        if isinstance(node, ResourceNode):
            stored[node] = tuple(sorted(map(str, nearest_resources(node)) if found is None else found))
            found = None if found is None else found | {str(node)}
        brings[node] = found
    return stored


def _union(parts: list[frozenset[str] | None]) -> frozenset[str] | None:
    distinct = {id(part): part for part in parts if part}
    if None in parts:
        return None
    found = next(iter(distinct.values())) if len(distinct) == 1 else _NONE.union(*distinct.values())
    return found if len(found) <= MOST_INDIRECT_DEPENDENCIES else None
