"""What a reference names, and whether it may."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Mapping

from engine.config.model import Module, ModuleCall
from engine.graph.model import Edge, Node, ResourceNode
from language.addresses import RESOURCE_PREFIXES, Key, ModulePath
from language.diagnostics import EngineError, error, suggest
from language.syntax.nodes import Step, Traversal
from language.values.model import Unknown, Value, type_of
from language.values.operations import get_attribute, index
from language.values.types import ObjectType
from providers.schema import Block

# Names that no block declares, with their attributes.
_AMBIENT = {
    "count": ("index",),
    "each": ("key", "value"),
    "path": ("module", "root", "cwd"),
    "terraform": ("workspace", "applying"),
    "tofu": ("workspace", "applying"),
}
_ONLY_INSIDE = {
    "count": 'a block that has "count", and not in that argument itself',
    "each": 'a block that has "for_each", and not in that argument itself',
    "self": "a resource's provisioners and postconditions",
}
_NOUNS = {
    "var": "input variable",
    "local": "local value",
    "module": "module",
    "data": "data source",
    "ephemeral": "ephemeral resource",
}


def resource_name(traversal: Traversal) -> tuple[str, int]:
    """The resource that a traversal names, as `str(Resource)`, and the number of steps that name it."""
    root, steps = traversal.root, traversal.steps
    if root not in RESOURCE_PREFIXES:
        return f"{root}.{steps[0].key}", 1
    local = f"{steps[0].key}.{steps[1].key}"
    return (local if root == "resource" else f"{root}.{local}"), 2


def instance_key(steps: tuple[Step, ...], position: int) -> Key:
    """The constant instance key at `position`, if there is one."""
    if len(steps) > position and not steps[position].is_attribute:
        key = steps[position].key
        if isinstance(key, str | int) and not isinstance(key, bool):
            return key
    return None


class Resolver:
    """Turns the references of one module into edges."""

    def __init__(self, path: ModulePath, modules: Mapping[ModulePath, Module], named: Mapping[str, Node]) -> None:
        self.path = path
        self.modules = modules
        self.named = named

    def edge(self, traversal: Traversal, symbols: Collection[str] = ()) -> Edge | None:
        """None for a name that no block declares. `symbols` says which of count, each and self are there."""
        root, steps = traversal.root, traversal.steps
        if root in _ONLY_INSIDE and root not in symbols:
            raise error(f'"{root}" is not available here', f"It exists only in {_ONLY_INSIDE[root]}.", traversal.span)
        if root == "self":
            return None
        needed = RESOURCE_PREFIXES.get(root, 1)
        if len(steps) < needed or not (steps[0].is_attribute and steps[needed - 1].is_attribute):
            shape = f"{root}.TYPE.NAME" if needed == 2 else f"{root}.NAME"
            detail = f'A reference looks like {shape}. If you meant the text "{root}", put it in quotes.'
            raise error("Incomplete reference", detail, traversal.span)
        if root in _AMBIENT:
            if steps[0].key not in _AMBIENT[root]:
                known = " and ".join(f"{root}.{each}" for each in _AMBIENT[root])
                raise error(f'"{root}" has no attribute "{steps[0].key}"', f"There are only {known}.", traversal.span)
            return None
        name, used = resource_name(traversal)
        node = self.named.get(name)
        if node is None or node.kind in ("output", "check"):
            raise self._undeclared(traversal, name)
        if isinstance(node.declaration, ModuleCall):
            return self._module_edge(traversal, node.declaration)
        if isinstance(node, ResourceNode):
            return Edge(node, traversal, _key_of_instance(node, instance_key(steps, used)))
        return Edge(node, traversal)

    def _module_edge(self, traversal: Traversal, call: ModuleCall) -> Edge:
        repeated = call.repetition is not None and call.repetition.kind != "enabled"
        rest = traversal.steps[2 if repeated else 1 :]
        if not rest or not rest[0].is_attribute or (repeated and traversal.steps[1].is_attribute):
            return Edge(self.named[f"module.{call.name}"], traversal)
        # An output that isn't declared is an error of evaluation, which try() may catch.
        node = self.named.get(f"module.{call.name}.{rest[0].key}") or self.named[f"module.{call.name}"]
        return Edge(node, traversal)

    def _undeclared(self, traversal: Traversal, name: str) -> EngineError:
        noun = _NOUNS.get(traversal.root, "resource")
        where = f"The module in {self.modules[self.path].folder}" if self.path else "The root module"
        known: Iterable[str] = (each for each, node in self.named.items() if node.kind not in ("output", "check"))
        hint = f' Did you mean "data.{name}"?' if f"data.{name}" in self.named else suggest(name, known)
        return error(f"Reference to undeclared {noun}", f"{where} declares no {name}.{hint}", traversal.span)


def _key_of_instance(node: ResourceNode, key: Key) -> Key:
    """`key` if it is of the kind that the resource's instances have. Indexing converts any other."""
    kind = node.block.repetition.kind if node.block.repetition else None
    return key if kind == ("count" if isinstance(key, int) else "for_each") else None


def check_against_schema(node: ResourceNode, traversal: Traversal, block: Block) -> None:
    """Refuse a reference that no value of the resource could satisfy, even inside try()."""
    steps = traversal.steps[resource_name(traversal)[1] :]
    repetition = node.block.repetition
    if steps and repetition and repetition.kind != "enabled":
        if steps[0].is_attribute:
            example = "count.index" if repetition.kind == "count" else "each.key"
            detail = f'{node.name} has "{repetition.kind}", so name an instance: {node.name}[{example}].{steps[0].key}'
            raise error("Missing resource instance key", detail, traversal.span)
        steps = steps[1:]
    elif steps and not steps[0].is_attribute:
        detail = f'{node.name} has neither "count" nor "for_each", so it takes no index.'
        raise error("Unexpected resource instance key", detail, traversal.span)
    value: Value = Unknown(block.type)
    for step in steps:
        type_, name = type_of(value), step.key
        if isinstance(type_, ObjectType) and isinstance(name, str) and name not in type_.attributes:
            detail = f'{node.name} has no attribute "{name}".{suggest(name, type_.attributes)}'
            raise error("Unsupported attribute", detail, step.span)
        try:
            value = get_attribute(value, str(name)) if step.is_attribute else index(value, name)
        except EngineError as failure:
            raise failure.at(step.span) from None
