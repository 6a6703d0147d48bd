"""Putting nodes in order, or saying which references make that impossible."""

from __future__ import annotations

from graphlib import CycleError, TopologicalSorter
from itertools import pairwise

from engine.graph.model import Edge, Node
from language.diagnostics import Diagnostic, EngineError

_LONGEST_CYCLE_SHOWN = 20


def sort(nodes: list[Node]) -> list[Node]:
    sorter = TopologicalSorter({node: [edge.node for edge in node.needs] for node in nodes})
    try:
        return list(sorter.static_order())
    except CycleError:
        raise EngineError(*_cycles(nodes)) from None


def _cycles(nodes: list[Node]) -> list[Diagnostic]:
    """One short cycle from each knot."""
    import networkx

    graph: networkx.DiGraph[Node] = networkx.DiGraph()
    graph.add_edges_from((node, edge.node) for node in nodes for edge in node.needs)
    position = {node: index for index, node in enumerate(nodes)}
    found = []
    for knot in networkx.strongly_connected_components(graph):
        first = min(knot, key=position.__getitem__)
        if len(knot) > 1 or graph.has_edge(first, first):
            distance = networkx.single_target_shortest_path_length(graph.subgraph(knot), first)
            nearest = min((each for each in graph[first] if each in knot), key=dict(distance).__getitem__)
            found.append((position[first], _describe([first, *networkx.shortest_path(graph, nearest, first)])))
    return [diagnostic for _, diagnostic in sorted(found, key=lambda pair: pair[0])]


def _describe(cycle: list[Node]) -> Diagnostic:
    steps: list[tuple[Node, Edge]] = [
        (node, next(edge for edge in node.needs if edge.node is following)) for node, following in pairwise(cycle)
    ]
    lines = [
        f"  {node} refers to {edge.node} at {edge.traversal.span}" if edge.traversal else f"  {node} needs {edge.node}"
        for node, edge in steps
        if str(node) != str(edge.node) or len(steps) == 1
    ]
    if len(lines) > _LONGEST_CYCLE_SHOWN:
        half = _LONGEST_CYCLE_SHOWN // 2
        lines[half:-half] = [f"  ... {len(lines) - 2 * half} more ..."]
    span = next((edge.traversal.span for _, edge in steps if edge.traversal), cycle[0].span)
    summary = "Self-reference" if len(steps) == 1 else "Cycle of references"
    return Diagnostic(summary, "Nothing can be worked out before itself:\n" + "\n".join(lines), span)
