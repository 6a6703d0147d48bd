"""The resource-level `dependencies` that the state stores with each object."""

from __future__ import annotations

from collections.abc import Iterable

from engine.graph.model import Graph, Node, ResourceNode, nearest_resources
from language.addresses import InstanceAddress

# Terraform stores every resource that an object depends on, however indirectly, which is quadratic in a long chain.
# Past this many, only the nearest are stored, and ordering follows the chain instead.
MOST_INDIRECT_DEPENDENCIES = 1000

_NONE: frozenset[str] = frozenset()


def stored_dependencies(graph: Graph, objects: Iterable[InstanceAddress] = ()) -> dict[Node, tuple[str, ...]]:
    """With the stored `objects`, a whole module also stands for those in it whose blocks are gone."""
    blockless = graph.blockless(objects)
    # What depending on each node brings with it. None is too many.
    brings: dict[Node, frozenset[str] | None] = {}
    stored: dict[Node, tuple[str, ...]] = {}
    for node in graph.nodes:
        found = _union([brings[edge.node] for edge in node.needs])
        if isinstance(node, ResourceNode):
            stored[node] = tuple(sorted(map(str, nearest_resources(node)) if found is None else found))
            found = None if found is None else found | {str(node)}
        elif node in blockless:
            found = _union([found, frozenset(map(str, blockless[node]))])
        brings[node] = found
    return stored


def _union(parts: list[frozenset[str] | None]) -> frozenset[str] | None:
    distinct = {id(part): part for part in parts if part}
    if None in parts:
        return None
    found = next(iter(distinct.values())) if len(distinct) == 1 else _NONE.union(*distinct.values())
    return found if len(found) <= MOST_INDIRECT_DEPENDENCIES else None
