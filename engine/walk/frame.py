"""One instance of a module: the values worked out in it so far, and the scope of its expressions."""

from __future__ import annotations

from typing import TypeAlias

from engine.graph.model import Node
from engine.graph.references import Resolver
from engine.walk.repetition import NO_SYMBOLS, Symbols
from engine.walk.run import Run
from engine.walk.scheduler import Task
from language.addresses import RESOURCE_PREFIXES, Key, ModuleAddress, ModulePath, module_text, within
from language.diagnostics import EngineError, Span, error, suggest
from language.evaluator import Scope
from language.functions import Environment, Function
from language.syntax.nodes import Traversal
from language.values.marks import mark
from language.values.model import EPHEMERAL, UNKNOWN, Value

# What a reference names, the number of steps that name it, and the instance that its next step picks.
_Link: TypeAlias = tuple[Node | None, int, Key]


class Names:
    """What the instances of one module share: the meaning of its references and function names."""

    def __init__(self, run: Run, path: ModulePath, environment: Environment) -> None:
        modules = run.graph.configuration.modules
        self.path = path
        self.module = modules[path]
        self.environment = environment
        self.links: dict[Traversal, _Link] = {}
        self.ambient: dict[Value, Value] = {
            "module": self.module.folder,
            "root": modules[()].folder,
            "cwd": run.original_folder,
            "workspace": run.workspace,
            "applying": mark(environment.applying, EPHEMERAL),
        }
        self._pool = run.pool
        self._resolver = Resolver(path, modules, run.graph.named[path])
        self._functions: dict[str, Function] = {}

    def link(self, traversal: Traversal) -> _Link:
        edge = self._resolver.edge(traversal)
        link = (edge.node, RESOURCE_PREFIXES.get(traversal.root, 1), edge.key) if edge else (None, 1, None)
        self.links[traversal] = link
        return link

    def provider_function(self, called: str) -> Function:
        if called not in self._functions:
            _, *between, name = called.split("::")
            requirements = self.module.requirements
            if not between or between[0] not in requirements or not requirements[between[0]].declared:
                provider = between[0] if between else name
                detail = f'Add "{provider}" to this module\'s required_providers.{suggest(provider, requirements)}'
                raise error("Function of an unknown provider", detail)
            self._functions[called] = self._pool.function(requirements[between[0]].source, name, called)
        return self._functions[called]


class Frame(Scope):
    def __init__(
        self, names: Names, address: ModuleAddress = (), parent: Frame | None = None, symbols: Symbols = NO_SYMBOLS
    ) -> None:
        self.names = names
        self.environment = names.environment
        self.address = address
        # From the root down to this one.
        self.lineage: tuple[Frame, ...] = (*parent.lineage, self) if parent else (self,)
        # The `count` or `each` of the call, for its arguments.
        self.symbols = symbols
        self.values: dict[Node, Value] = {}
        # Absent until a resource or call is expanded, and for good if its keys are unknown.
        self.instances: dict[Node, dict[Key, Value]] = {}
        self.children: dict[str, dict[Key, Frame]] = {}
        self.tasks: dict[Node, Task] = {}
        # For each resource, the tasks that stand for those of its instances that something needs by a constant key.
        self.gates: dict[Node, dict[Key, Task]] = {}

    def address_of(self, node: Node) -> str:
        return within(module_text(self.address), node.name)

    def resolve(self, traversal: Traversal) -> tuple[Value, int]:
        node, used, key = self.names.links.get(traversal) or self.names.link(traversal)
        if node is None:
            return self.names.ambient[traversal.steps[0].key], used
        if key is not None and key in (instances := self.instances.get(node, {})):
            return instances[key], used + 1
        return self.values.get(node, UNKNOWN), used

    def function(self, name: str, span: Span) -> Function:
        if not name.startswith("provider::"):
            return super().function(name, span)
        try:
            return self.names.provider_function(name)
        except EngineError as failure:
            raise failure.at(span) from None
