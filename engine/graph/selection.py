"""`-target` and `-exclude`: which nodes a plan visits, and which objects it may change."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import cached_property

from engine.graph.model import Graph, Node, ResourceNode, ancestors
from language.addresses import InstanceAddress, ProviderAddress, Target, matcher


def _named_by(graph: Graph, keyless: set[Target]) -> set[Node]:
    """The resource blocks that these targets stand for."""
    return {node for node in graph.resources.values() if keyless and not keyless.isdisjoint(node.address.containers())}


class Selection:
    def __init__(self, graph: Graph, targets: Sequence[Target] = (), excludes: Sequence[Target] = ()) -> None:
        self.graph = graph
        self.is_whole = not targets and not excludes
        self._excluding = bool(excludes)
        self.matches = matcher(targets or excludes)
        self._named = _named_by(graph, {each.keyless for each in targets or excludes})
        if self.is_whole:
            # Providers and the results of calls are wanted only for the sake of something else.
            self.nodes = ancestors(node for node in graph.nodes if node.kind not in ("provider", "result"))
        else:
            self._needed = ancestors(self._not_excluded(excludes) if excludes else self._named)
            self.nodes = self._with_outputs(self._needed)

    def includes(self, address: InstanceAddress) -> bool:
        if self.is_whole:
            return True
        node = self.graph.resources.get(address.config)
        if self._excluding:
            return not self.matches(address) and (node is None or node in self.nodes)
        if self.matches(address):
            return True
        # What a target depends on comes with it, but for its deposed objects.
        if address.deposed:
            return False
        if node is None:
            return not self._needed.isdisjoint(self.graph.wholes_around(address.config.path))
        return node in self.nodes and node not in self._named

    def allows_move(self, end: InstanceAddress) -> bool:
        """What is left out only for using something excluded may still move."""
        return not self.matches(end) if self._excluding else self.includes(end.current)

    def creates_first(self, node: ResourceNode) -> bool:
        """`create_before_destroy` is inherited only from what is in this plan."""
        inherits = self.is_whole or node.block.create_before_destroy or node in self._inheriting
        return node.create_before_destroy and inherits

    @cached_property
    def _inheriting(self) -> set[Node]:
        resources = self.graph.resources.values()
        return ancestors(each for each in resources if each.block.create_before_destroy and each in self.nodes)

    def with_providers(self, used: Iterable[ProviderAddress]) -> set[Node]:
        """The nodes, with the blocks of these stored objects' providers."""
        return ancestors([*self.nodes, *self._blocks(used)])

    def only_providers(self, used: Iterable[ProviderAddress], stored: Iterable[InstanceAddress]) -> set[Node]:
        """The root variables, and the provider blocks that the stored objects had or have now."""
        resources = filter(None, map(self.graph.resources.get, {each.config for each in stored}))
        variables = (node for node in self.graph.named[()].values() if node.kind == "variable")
        return ancestors([*variables, *self._blocks(used), *(node.provider.node for node in resources)])

    def _blocks(self, used: Iterable[ProviderAddress]) -> Iterable[Node]:
        return filter(None, (self.graph.providers.get(each.block) for each in used))

    def _not_excluded(self, excludes: Sequence[Target]) -> set[Node]:
        """What uses a resource is left out even if only one instance of that resource is."""
        wholly = _named_by(self.graph, {each for each in excludes if each == each.keyless})
        users = (node for node in self.graph.nodes if any(edge.node in self._named for edge in node.needs))
        resources: set[Node] = {*self.graph.resources.values()}
        return resources - self.graph.descendants([*wholly, *users])

    def _with_outputs(self, nodes: set[Node]) -> set[Node]:
        """A root output is planned if it uses resources, and all of them are."""
        unselected = self.graph.descendants(each for each in self.graph.resources.values() if each not in nodes)
        affected = self.graph.descendants(each for each in self.graph.resources.values() if each in nodes)
        outputs = (each for each in self.graph.named[()].values() if each.kind == "output")
        return ancestors([*nodes, *(each for each in outputs if each in affected and each not in unselected)])
