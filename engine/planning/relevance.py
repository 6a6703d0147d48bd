"""The resource attributes that a plan's changes derive from.

References are followed as they are written, as in Terraform. So `module.a[*].id` leads to objects in `module.a`, with
no key, and what only orders or checks, such as `depends_on`, leads nowhere.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from engine.config.bodies import body_traversals, only_member
from engine.config.model import Repetition, ResourceBlock
from engine.graph.model import ResourceNode
from engine.graph.references import instance_key, resource_name
from engine.plan import Plan, schema_key
from language.addresses import InstanceAddress, ModuleAddress, path_of
from language.syntax.nodes import Expression, Step, Traversal
from language.syntax.references import traversals
from language.values.model import Path
from language.values.types import DYNAMIC, ListType, MapType, ObjectType, Type


def relevant_attributes(plan: Plan) -> list[tuple[InstanceAddress, Path]]:
    tracer, modules = _Tracer(plan), plan.configuration.modules
    changed = {(each.address.module, each.address.resource) for each in plan.changes if each.action != "no-op"}
    for module, resource in changed:
        if (declared := modules.get(path_of(module))) and (block := declared.resources.get(resource)):
            tracer.add(module, body_traversals(block.body), block.repetition)
    for each in plan.outputs:
        if each.action != "no-op" and (output := modules[()].outputs.get(each.name)):
            tracer.add_expression((), output.expression)
    # No state holds the outputs of other modules, so every plan counts them as new.
    for module in _child_instances(plan):
        for output in modules[path_of(module)].outputs.values():
            tracer.add_expression(module, output.expression)
    return sorted(set(tracer.attributes()), key=lambda pair: (pair[0].sort_key(), repr(pair[1])))


def _child_instances(plan: Plan) -> set[ModuleAddress]:
    """Those that the plan keeps something in."""
    kept = {each.address.module for each in plan.changes if each.action not in ("delete", "forget")}
    kept |= {each.module for each in plan.prior_state.objects if each.resource.mode == "data"}
    found = {module[:depth] for module in kept for depth in range(1, len(module) + 1)}
    return {module for module in found if path_of(module) in plan.configuration.modules}


class _Tracer:
    def __init__(self, plan: Plan) -> None:
        self._plan = plan
        self._modules = plan.configuration.modules
        self._pending: list[tuple[ModuleAddress, Traversal]] = []
        self._seen: set[tuple[ModuleAddress, Traversal]] = set()

    def add(self, module: ModuleAddress, found: Iterable[Traversal], repetition: Repetition | None = None) -> None:
        for traversal in found:
            if repetition and traversal.root in ("count", "each"):
                self.add_expression(module, repetition.expression)
            elif (module, traversal) not in self._seen:
                self._seen.add((module, traversal))
                self._pending.append((module, traversal))

    def add_expression(self, module: ModuleAddress, expression: Expression) -> None:
        self.add(module, traversals(expression))

    def attributes(self) -> Iterator[tuple[InstanceAddress, Path]]:
        while self._pending:
            module, traversal = self._pending.pop()
            path, own = path_of(module), str(traversal.steps[0].key)
            name, used = resource_name(traversal)
            node, key = self._plan.graph.named[path].get(name), instance_key(traversal.steps, used)
            steps = traversal.steps[used + (key is not None) :]
            if isinstance(node, ResourceNode):
                self._add_arguments(module, node.block, steps)
                yield InstanceAddress(module, node.block.address, key), _typed_path(self._type_of(node), steps)
            elif traversal.root == "local":
                self.add_expression(module, self._modules[path].locals[own].expression)
            elif traversal.root == "module":
                for output in self._modules[*path, own].outputs.values():
                    if not steps or steps[0].key == output.name:
                        self.add_expression((*module, (own, key)), output.expression)
            elif traversal.root == "var" and module:
                call = self._modules[path[:-1]].calls[path[-1]]
                if argument := call.arguments.get(own):
                    self.add_expression(module[:-1], argument)

    def _add_arguments(self, module: ModuleAddress, block: ResourceBlock, steps: tuple[Step, ...]) -> None:
        body = only_member(block.body, str(steps[0].key)) if steps else block.body
        self.add(module, body_traversals(body), block.repetition)

    def _type_of(self, node: ResourceNode) -> Type:
        schema = self._plan.schemas.get(schema_key(node.provider.node.address, node.block.address))
        return schema.block.type if schema else DYNAMIC


def _typed_path(type_: Type, steps: tuple[Step, ...]) -> Path:
    """The steps, as far as the schema knows the types that they go through."""
    path = []
    for step in steps:
        if isinstance(type_, ObjectType) and isinstance(step.key, str) and step.key in type_.attributes:
            type_ = type_.attributes[step.key]
        elif isinstance(type_, ListType | MapType):
            type_ = type_.element
        else:
            break
        path.append(step.key)
    return tuple(path)
