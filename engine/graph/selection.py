"""`-target` and `-exclude`: which nodes a plan visits, and which objects it may change."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence

from engine.graph.model import Graph, Node, ResourceNode, ancestors
from language.addresses import ConfigAddress, InstanceAddress, ProviderAddress, Target, path_of


def names_block(target: Target, address: ConfigAddress) -> bool:
    """Whether a target could stand for instances of this resource block."""
    path = path_of(target.module)
    if target.resource:
        return target.resource == address.resource and path == address.path
    return address.path[: len(path)] == path


def matcher(targets: Sequence[Target]) -> Callable[[InstanceAddress], bool]:
    """Whether any of the targets contains an address. A resource's target with no module keys means every instance."""
    resources = {each for each in targets if each.resource}
    modules = {each.module for each in targets if not each.resource}

    def matches(address: InstanceAddress) -> bool:
        module, resource = address.module, address.resource
        if Target(module, resource, address.key) in resources or Target(module, resource) in resources:
            return True
        if module and Target(tuple([(name, None) for name, _ in module]), resource) in resources:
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
        self.nodes = self._all_but(excludes) if not targets else self._targeted()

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

    def _targeted(self) -> set[Node]:
        nodes = ancestors(self._named)
        unselected = self.graph.descendants(each for each in self.graph.resources.values() if each not in nodes)
        affected = self.graph.descendants(each for each in self.graph.resources.values() if each in nodes)
        outputs = (each for each in self.graph.named[()].values() if each.kind == "output")
        return ancestors([*nodes, *(each for each in outputs if each in affected and each not in unselected)])

    def _all_but(self, excludes: Sequence[Target]) -> set[Node]:
        left_out: set[Node] = set()
        if excludes:
            keyless = [each for each in excludes if each.key is None and all(key is None for _, key in each.module)]
            left_out = {node for node in self._named if any(names_block(each, node.address) for each in keyless)}
            # An excluded module instance leaves the other instances of that module alone.
            spared = {node for node in self.graph.nodes if _inside_excluded_instance(node, excludes)}
            users = (node for node in self.graph.nodes if any(edge.node in self._named for edge in node.needs))
            left_out = self.graph.descendants([*left_out, *(node for node in users if node not in spared)])
        # Providers and the results of calls are wanted only for the sake of something else.
        return ancestors(
            node for node in self.graph.nodes if node.kind not in ("provider", "result") and node not in left_out
        )


def _inside_excluded_instance(node: Node, excludes: Sequence[Target]) -> bool:
    if isinstance(node, ResourceNode):
        return any(not each.resource and names_block(each, node.address) for each in excludes)
    return any(not each.resource and node.path[: len(each.module)] == path_of(each.module) for each in excludes)
