"""The resource attributes that a plan's changes derive from."""

from __future__ import annotations

from collections.abc import Iterator

from engine.graph.model import Edge, Node, ResourceNode, ancestors
from engine.graph.references import instance_key, resource_name
from engine.plan import Plan
from language.addresses import ConfigAddress, InstanceAddress, ModuleAddress, shared_depth
from language.values.model import Path


def relevant_attributes(plan: Plan) -> list[tuple[InstanceAddress, Path]]:
    graph = plan.graph
    changed: dict[ConfigAddress, set[ModuleAddress]] = {}
    for change in plan.changes:
        if change.action != "no-op":
            changed.setdefault(change.address.config, set()).add(change.address.module)
    modules: dict[ConfigAddress, set[ModuleAddress]] = {}
    for address in (*plan.stored_state.objects, *plan.prior_state.objects, *(each.address for each in plan.changes)):
        modules.setdefault(address.config, set()).add(address.module)
    users: dict[Node, set[ModuleAddress]] = {
        graph.resources[config]: found for config, found in changed.items() if config in graph.resources
    }
    outputs = (graph.named[()].get(f"output.{each.name}") for each in plan.outputs if each.action != "no-op")
    found: dict[tuple[InstanceAddress, Path], None] = {}
    for user, instances in (users | {node: {()} for node in outputs if node}).items():
        for node in ancestors([user], lambda each: each.kind not in ("resource", "provider")):
            if node is not user and node.kind in ("resource", "provider"):
                continue
            for edge in node.needs:
                if isinstance(edge.node, ResourceNode):
                    depth = shared_depth(user.path, edge.node.path)
                    scopes = {each[:depth] for each in instances}
                    within = (each for each in modules.get(edge.node.address, ()) if each[:depth] in scopes)
                    found |= dict.fromkeys(_attributes(edge, edge.node, within))
    return sorted(found, key=lambda pair: (pair[0].sort_key(), repr(pair[1])))


def _attributes(
    edge: Edge, node: ResourceNode, modules: Iterator[ModuleAddress]
) -> Iterator[tuple[InstanceAddress, Path]]:
    if edge.traversal:
        steps = edge.traversal.steps[resource_name(edge.traversal)[1] :]
        key = instance_key(steps, 0)
        path = tuple(step.key for step in steps[key is not None :])
        yield from ((InstanceAddress(module, node.address.resource, key), path) for module in modules)
