"""Whether a data source must wait for the apply, because something that it depends on is about to change."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from engine.graph.model import Graph, Node, ResourceNode, ancestors
from engine.walk.conditions import conditions_of
from language.addresses import ConfigAddress, InstanceAddress, ModuleAddress, shared_depth
from language.syntax.nodes import Traversal


class PendingChanges:
    def __init__(self, graph: Graph, stored: Iterable[InstanceAddress]) -> None:
        """A stored object counts as changing until it is noted otherwise, so one that is to be deleted always does."""
        readers = [node for node in graph.resources.values() if node.address.resource.mode == "data"]
        objects = list(stored) if readers else []
        blockless = graph.blockless(objects)
        self._awaited = {node: list(_awaited(graph, node, blockless)) for node in readers}
        self._watched = {each for awaited in self._awaited.values() for each in awaited}
        self._changing: dict[tuple[ConfigAddress, ModuleAddress], set[InstanceAddress]] = {}
        for address in objects:
            self.note(address, changes=True)

    def note(self, address: InstanceAddress, changes: bool) -> None:
        if self._watched and (config := address.config) in self._watched:
            for depth in range(len(address.module) + 1):
                changing = self._changing.setdefault((config, address.module[:depth]), set())
                (changing.add if changes else changing.discard)(address)

    def hold_up(self, node: ResourceNode, module: ModuleAddress) -> bool:
        return any(
            self._changing.get((each, module[: shared_depth(each.path, node.path)])) for each in self._awaited[node]
        )


def _awaited(graph: Graph, node: ResourceNode, blockless: dict[Node, list[ConfigAddress]]) -> Iterator[ConfigAddress]:
    found = _depended_on(node, node.block.depends_on)
    found.update(edge.node for edge in node.needs if edge.node.kind == "resource")
    for depth, name in enumerate(node.path):
        outer = node.path[:depth]
        call = graph.call_of((*outer, name))
        # Unlike a block's own depends_on, a call's reaches through resources to all that they depend on.
        found |= ancestors(_depended_on(call, graph.configuration.modules[outer].calls[name].depends_on))
    if conditions_of(node):
        found |= ancestors([node])
    for each in found:
        yield from blockless.get(each, ())
        if isinstance(each, ResourceNode) and each.address.resource.mode == "managed":
            yield each.address


def _depended_on(node: Node, depends_on: tuple[Traversal, ...]) -> set[Node]:
    named = [edge.node for edge in node.needs if edge.traversal in depends_on]
    return {*named, *ancestors(each for each in named if each.kind != "resource")}
