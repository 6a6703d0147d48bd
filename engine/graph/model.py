"""One node for each named thing in each module, with edges to what it needs."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import Literal, TypeAlias

from msgspec import Struct, field

from engine.config.model import Configuration, Declaration, ResourceBlock
from language.addresses import ConfigAddress, InstanceAddress, Key, ModulePath, ProviderAddress, path_text, within
from language.diagnostics import Span
from language.syntax.nodes import Expression, Traversal

# A "call" makes a module's instances. A "result" is done once one output, or everything, is done in all of them.
Kind: TypeAlias = Literal["variable", "local", "output", "resource", "provider", "call", "result", "check", "import"]


class Edge(Struct, gc=False):
    node: Node
    # The reference that makes the edge. Implied edges have none.
    traversal: Traversal | None = None
    # The one instance that is needed, where the reference names it with a constant.
    key: Key = None


class Binding(Struct):
    """The provider block that serves a resource."""

    node: ProviderNode
    # Chooses an instance of a block that has `for_each`.
    key: Expression | None = None
    # The module whose call holds `key`. None when the resource itself does.
    passed_to: ModulePath | None = None


class Node(Struct, eq=False, gc=False):
    kind: Kind
    path: ModulePath
    # As references inside the module spell it, such as `var.size` or `module.pool.id`.
    name: str
    declaration: Declaration | None
    needs: list[Edge] = field(default_factory=list)
    # The length of the longest chain of resources that waits for this node, itself included.
    height: int = 0

    @property
    def span(self) -> Span | None:
        return self.declaration.span if self.declaration else None

    def __str__(self) -> str:
        return within(path_text(self.path), self.name)

    def __repr__(self) -> str:
        return f"<{self}>"


class ResourceNode(Node, kw_only=True):
    block: ResourceBlock
    address: ConfigAddress
    provider: Binding
    # Its own setting, or forced on by something that depends on it.
    create_before_destroy: bool = False
    # Whether a provisioner refers to it by its name, and not as `self`.
    names_itself: bool = False
    # The references to it, for checking against its schema.
    mentions: list[Traversal] = field(default_factory=list)


class ProviderNode(Node, kw_only=True):
    address: ProviderAddress


class Graph(Struct, eq=False):
    configuration: Configuration
    # Each comes after all that it needs.
    nodes: list[Node]
    named: dict[ModulePath, dict[str, Node]]
    resources: dict[ConfigAddress, ResourceNode]
    providers: dict[ProviderAddress, ProviderNode]

    def call_of(self, path: ModulePath) -> Node:
        """The node that makes a module's instances."""
        return self.named[path[:-1]][f"module.{path[-1]}"].needs[0].node

    def wholes_around(self, path: ModulePath) -> list[Node]:
        """The nodes that stand for the whole of each call on the way to a module, as far as those are declared."""
        found = (self.named.get(path[:depth], {}).get(f"module.{name}") for depth, name in enumerate(path))
        return list(filter(None, found))

    def blockless(self, stored: Iterable[InstanceAddress]) -> dict[Node, list[ConfigAddress]]:
        """For each whole module, the stored resources in it whose blocks are gone. They are still part of it."""
        found: dict[Node, list[ConfigAddress]] = {}
        for config in {each.config for each in stored if each.module} - self.resources.keys():
            for whole in self.wholes_around(config.path) if config.resource.mode == "managed" else ():
                found.setdefault(whole, []).append(config)
        return found

    def descendants(self, nodes: Iterable[Node]) -> set[Node]:
        """`nodes`, and everything that needs them."""
        found = set(nodes)
        for node in self.nodes:
            if any(edge.node in found for edge in node.needs):
                found.add(node)
        return found


def ancestors(nodes: Iterable[Node], through: Callable[[Node], bool] | None = None) -> set[Node]:
    """`nodes`, and everything that they need. The search goes on past another node only if `through` allows it."""
    found = set(nodes)
    stack = list(found)
    while stack:
        for edge in stack.pop().needs:
            if edge.node not in found:
                found.add(edge.node)
                if through is None or through(edge.node):
                    stack.append(edge.node)
    return found


def nearest_resources(node: Node) -> list[ResourceNode]:
    """The resources that a node needs with no other resource in between."""
    reached = ancestors([node], lambda each: each.kind != "resource")
    return [each for each in reached if isinstance(each, ResourceNode) and each is not node]
