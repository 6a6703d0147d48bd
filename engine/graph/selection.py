"""`-target` and `-exclude`: which nodes a plan visits, and which objects it may change."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence

from engine.graph.model import Graph, Node, ancestors
from language.addresses import ConfigAddress, InstanceAddress, ProviderAddress, Target, path_of


def names_block(target: Target, address: ConfigAddress) -> bool:
    """Whether a target could stand for instances of this resource block."""
    path = path_of(target.module)
    if target.resource:
        return target.resource == address.resource and path == address.path
    return address.path[: len(path)] == path


def matcher(targets: Sequence[Target]) -> Callable[[InstanceAddress], bool]:
    """Whether any of the targets contains an address."""
    resources = {each for each in targets if each.resource}
    modules = {each.module for each in targets if not each.resource}

    def matches(address: InstanceAddress) -> bool:
        module, resource = address.module, address.resource
        if Target(module, resource, address.key) in resources or Target(module, resource) in resources:
            return True
        for depth, (name, key) in enumerate(module if modules else ()):
            if (*module[:depth], (name, key)) in modules or (*module[:depth], (name, None)) in modules:
                return True
        return False

    return matches


class Selection:
    def __init__(self, graph: Graph, targets: Sequence[Target] = (), excludes: Sequence[Target] = ()) -> None:
        self.graph = graph
        self.is_whole = not targets and not excludes
        self._excluding = bool(excludes)
        self.matches = matcher(targets or excludes)
        self._named = {
            node
            for node in graph.resources.values()
            if any(names_block(each, node.address) for each in targets or excludes)
        }
        if self.is_whole:
            # Providers and the results of calls are wanted only for the sake of something else.
            self.nodes = ancestors(node for node in graph.nodes if node.kind not in ("provider", "result"))
        else:
            self.nodes = self._with_outputs(ancestors(self._not_excluded(excludes) if excludes else self._named))

    def includes(self, address: InstanceAddress) -> bool:
        if self.is_whole:
            return True
        node = self.graph.resources.get(address.config)
        if self._excluding:
            return not self.matches(address) and (node is None or node in self.nodes)
        return self.matches(address) or (node in self.nodes and node not in self._named)

    def with_providers(self, used: Iterable[ProviderAddress]) -> set[Node]:
        """The nodes, with the blocks of these stored objects' providers."""
        blocks = [self.graph.providers.get(ProviderAddress(each.source, each.path, each.alias)) for each in used]
        return ancestors([*self.nodes, *filter(None, blocks)])

    def _not_excluded(self, excludes: Sequence[Target]) -> set[Node]:
        """What uses a resource is left out even if only one instance of that resource is."""
        keyless = [each for each in excludes if each.key is None and all(key is None for _, key in each.module)]
        wholly = (node for node in self._named if any(names_block(each, node.address) for each in keyless))
        users = (node for node in self.graph.nodes if any(edge.node in self._named for edge in node.needs))
        return {*self.graph.resources.values()} - self.graph.descendants([*wholly, *users])

    def _with_outputs(self, nodes: set[Node]) -> set[Node]:
        """A root output is planned if it uses resources, and all of them are."""
        unselected = self.graph.descendants(each for each in self.graph.resources.values() if each not in nodes)
        affected = self.graph.descendants(each for each in self.graph.resources.values() if each in nodes)
        outputs = (each for each in self.graph.named[()].values() if each.kind == "output")
        return ancestors([*nodes, *(each for each in outputs if each in affected and each not in unselected)])
