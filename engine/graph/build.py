"""From a configuration to its graph."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator

from engine.config.bodies import body_traversals
from engine.config.model import (
    Condition,
    Configuration,
    Import,
    Module,
    ModuleCall,
    Repetition,
    ResourceBlock,
    Variable,
)
from engine.graph.bindings import Providers
from engine.graph.model import Edge, Graph, Node, ResourceNode
from engine.graph.references import Resolver
from engine.graph.sorting import sort
from language.addresses import ConfigAddress, ModulePath, ProviderAddress
from language.diagnostics import Diagnostic, EngineError, error, suggest
from language.syntax.nodes import Access, Expression, Index, Traversal
from language.syntax.references import traversals


def build(configuration: Configuration, stored_providers: Iterable[ProviderAddress] = ()) -> Graph:
    """`stored_providers` are those that objects in the state were made with."""
    return _Builder(configuration).build(stored_providers)


def _symbols(repetition: Repetition | None) -> tuple[str, ...]:
    if repetition is None or repetition.kind == "enabled":
        return ()
    return ("count",) if repetition.kind == "count" else ("each",)


def _in_conditions(conditions: Iterable[Condition]) -> Iterator[Traversal]:
    for each in conditions:
        yield from traversals(each.condition)
        yield from traversals(each.error_message)


def _in_keys(address: Expression) -> Iterator[Traversal]:
    """The references in the instance keys of an address."""
    while isinstance(address, Index | Access):
        if isinstance(address, Index):
            yield from traversals(address.key)
        address = address.source


class _Builder:
    def __init__(self, configuration: Configuration) -> None:
        self.configuration = configuration
        self.modules = configuration.modules
        self.named: dict[ModulePath, dict[str, Node]] = {path: {} for path in self.modules}
        self.resolvers = {path: Resolver(path, self.modules, self.named[path]) for path in self.modules}
        self.providers = Providers(self.modules)
        self.resources: dict[ConfigAddress, ResourceNode] = {}
        self.members: dict[ModulePath, list[Node]] = {path: [] for path in self.modules}
        self.calls: dict[ModulePath, Node] = {}
        self.errors: list[Diagnostic] = []

    def build(self, stored_providers: Iterable[ProviderAddress]) -> Graph:
        for path, module in self.modules.items():
            self._declare(path, module)
        for path, module in self.modules.items():
            self._link_module(path, module)
        for block in self.configuration.root.imports:
            self._link_import(block)
        for address in stored_providers:
            self.providers.imply(address)
        if self.errors:
            raise EngineError(*self.errors)
        for provider in self.providers.nodes.values():
            self.members[provider.path].append(provider)
        for path, call in self.calls.items():
            self._enclose(path, call)
        nodes = sort([node for members in self.members.values() for node in members])
        _inherit(nodes)
        return Graph(self.configuration, nodes, self.named, self.resources, self.providers.nodes)

    def _add(self, node: Node) -> None:
        self.named[node.path][node.name] = node
        self.members[node.path].append(node)

    def _declare(self, path: ModulePath, module: Module) -> None:
        for name, variable in module.variables.items():
            self._add(Node("variable", path, f"var.{name}", variable))
        for name, local in module.locals.items():
            self._add(Node("local", path, f"local.{name}", local))
        for resource, block in module.resources.items():
            try:
                binding = self.providers.bind(path, block.provider)
            except EngineError as failure:
                self.errors += failure.diagnostics
                binding = self.providers.bind_default(module.requirements[block.provider.name.name].source)
            address = ConfigAddress(path, resource)
            node = ResourceNode("resource", path, str(resource), block, block=block, address=address, provider=binding)
            self.resources[address] = node
            self._add(node)
        for name, call in module.calls.items():
            expansion = self.calls[*path, name] = Node("call", path, f"module.{name}", call)
            self.members[path].append(expansion)
            for suffix in ["", *(f".{output}" for output in self.modules[*path, name].outputs)]:
                self._add(Node("result", path, f"module.{name}{suffix}", call, [Edge(expansion)]))
        for name, output in module.outputs.items():
            self._add(Node("output", path, f"output.{name}", output))
        for name, check in module.checks.items():
            self._add(Node("check", path, f"check.{name}", check))

    def _link(self, node: Node, path: ModulePath, found: Iterable[Traversal], symbols: Collection[str] = ()) -> None:
        """Give `node` an edge for each reference, as the module at `path` understands it."""
        resolver = self.resolvers[path]
        for traversal in found:
            try:
                edge = resolver.edge(traversal, symbols)
            except EngineError as failure:
                self.errors += failure.diagnostics
                continue
            if edge is None:
                continue
            if isinstance(edge.node, ResourceNode) and edge.node.block.check and not _in_check(node, edge.node):
                detail = f'{edge.node.name} can be used only inside check "{edge.node.block.check}".'
                self.errors.append(Diagnostic("Reference to a scoped data source", detail, traversal.span))
            if isinstance(edge.node, ResourceNode) and not _is_trigger(node, traversal):
                edge.node.mentions.append(traversal)
            node.needs.append(edge)

    def _link_meta(self, node: Node, repetition: Repetition | None, depends_on: Iterable[Traversal] = ()) -> None:
        if repetition:
            self._link(node, node.path, traversals(repetition.expression))
        self._link(node, node.path, depends_on)

    def _link_module(self, path: ModulePath, module: Module) -> None:
        named = self.named[path]
        for variable in module.variables.values():
            self._link_variable(named[f"var.{variable.name}"], variable)
        for name, local in module.locals.items():
            self._link(named[f"local.{name}"], path, traversals(local.expression))
        for resource, block in module.resources.items():
            self._link_resource(self.resources[ConfigAddress(path, resource)], block)
        for name, call in module.calls.items():
            self._link_call(self.calls[*path, name], call)
        for name, output in module.outputs.items():
            found = [*traversals(output.expression), *output.depends_on, *_in_conditions(output.preconditions)]
            self._link(named[f"output.{name}"], path, found)
        for name, check in module.checks.items():
            self._link(named[f"check.{name}"], path, _in_conditions(check.assertions))
            scoped = (named[str(each.address)] for each in module.resources.values() if each.check == name)
            named[f"check.{name}"].needs += map(Edge, scoped)
        for node, provider in self.providers.blocks_in(path):
            self._link_meta(node, provider.repetition)
            self._link(node, path, body_traversals(provider.body), _symbols(provider.repetition))

    def _link_variable(self, node: Node, variable: Variable) -> None:
        if variable.validations:
            self._link(node, node.path, _in_conditions(variable.validations))
            node.needs = [edge for edge in node.needs if edge.node is not node]
        if node.path:
            call = self.modules[node.path[:-1]].calls[node.path[-1]]
            if argument := call.arguments.get(variable.name):
                self._link(node, node.path[:-1], traversals(argument), _symbols(call.repetition))

    def _link_resource(self, node: ResourceNode, block: ResourceBlock) -> None:
        symbols = _symbols(block.repetition)
        if block.provisioners or block.postconditions:
            after = list(_in_conditions(block.postconditions))
            for provisioner in block.provisioners:
                after += body_traversals(provisioner.body)
            self._link(node, node.path, after, (*symbols, "self"))
            # These run once the object exists, so they may name their own resource.
            node.names_itself = any(edge.node is node for edge in node.needs)
            node.needs = [edge for edge in node.needs if edge.node is not node]
        found = [*body_traversals(block.body), *_in_conditions(block.preconditions)]
        for expression in (*block.replace_triggered_by, block.provider.key):
            found += traversals(expression) if expression else ()
        self._link(node, node.path, found, symbols)
        self._link_meta(node, block.repetition, block.depends_on)
        node.needs.append(Edge(node.provider.node))

    def _link_call(self, node: Node, call: ModuleCall) -> None:
        self._link_meta(node, call.repetition, call.depends_on)
        for passed in (call.providers or {}).values():
            if passed.key:
                self._link(node, node.path, traversals(passed.key), _symbols(call.repetition))

    def _link_import(self, block: Import) -> None:
        address = ConfigAddress(block.path, block.resource)
        node = Node("import", (), f"import to {address}", block)
        self.members[()].append(node)
        self._link_meta(node, block.repetition)
        found = list(_in_keys(block.to))
        for expression in (block.identifier, block.identity):
            found += traversals(expression) if expression else ()
        self._link(node, (), found, _symbols(block.repetition))
        if address in self.resources:
            self.resources[address].needs.append(Edge(node))
        elif block.path:
            raise undeclared_import(block, self.resources)
        else:
            node.needs.append(Edge(self.providers.bind_import(block).node))

    def _enclose(self, path: ModulePath, call: Node) -> None:
        """Put everything in a module between its call and its results."""
        outside = self.named[path[:-1]]
        for node in self.members[path]:
            if not any(edge.node.path == path for edge in node.needs):
                node.needs.append(Edge(call))
            if node.kind == "output":
                outside[call.name + node.name.removeprefix("output")].needs.append(Edge(node))
            if node.kind not in ("provider", "check") and not (isinstance(node, ResourceNode) and node.block.check):
                outside[call.name].needs.append(Edge(node))


def undeclared_import(block: Import, declared: Iterable[ConfigAddress]) -> EngineError:
    address = str(ConfigAddress(block.path, block.resource))
    detail = f"The configuration declares no {address}.{suggest(address, map(str, declared))}"
    if not block.path:
        detail += " To have its block written for you, plan with -generate-config-out=FILE."
    return error("Import to an undeclared resource", detail, block.to.span)


def _is_trigger(node: Node, traversal: Traversal) -> bool:
    """A trigger may name an attribute that the schema lacks. It then never fires."""
    return isinstance(node, ResourceNode) and traversal in node.block.replace_triggered_by


def _in_check(node: Node, scoped: ResourceNode) -> bool:
    return node.kind == "check" and node.name == f"check.{scoped.block.check}"


def _inherit(nodes: list[Node]) -> None:
    """Pass `create_before_destroy` and chain lengths from each node to what it needs."""
    forced: set[Node] = set()
    for node in reversed(nodes):
        if isinstance(node, ResourceNode):
            node.height += 1
            if node.block.create_before_destroy:
                forced.add(node)
            node.create_before_destroy = node in forced and node.address.resource.mode == "managed"
        if node in forced:
            forced.update(edge.node for edge in node.needs)
        for edge in node.needs:
            if edge.node.height < node.height:
                edge.node.height = node.height
