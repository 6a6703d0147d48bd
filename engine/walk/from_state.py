"""A walk that changes nothing, and in which each resource has its stored value."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from functools import partial

from msgspec.structs import replace

from engine.graph.model import Node, ProviderNode, ResourceNode
from engine.stored import stored_value, with_stored_marks
from engine.walk.connected import ConnectedWalk
from engine.walk.frame import Frame
from engine.walk.instance import PlacedCall
from engine.walk.repetition import Symbols, assemble
from engine.walk.run import Run
from engine.walk.scheduler import Steps, Task
from language.addresses import InstanceAddress
from language.stamps import utc_time
from language.values.marks import mark, strip
from language.values.model import MARKS, UNKNOWN, Unknown, Value, same, traits
from state.snapshot import Snapshot


class StateWalk(ConnectedWalk):
    def __init__(
        self, run: Run, selected: Collection[Node], state: Snapshot, timestamp: str = "", applying: bool = False
    ) -> None:
        super().__init__(run, selected, timestamp, applying)
        self.state = state
        # Whether instances that neither exist nor are planned are left out of a resource's value, or are unknown.
        self.omits_absent = False
        # By address: the outputs of child modules that must stay as a plan had them.
        self.planned_outputs: Mapping[str, Value] = {}

    def visit_output(self, frame: Frame, node: Node, task: Task) -> None:
        super().visit_output(frame, node, task)
        value, planned = frame.values[node], self.planned_outputs.get(frame.address_of(node))
        if planned is not None and not same(strip(value), planned):
            frame.values[node] = mark(planned, traits(value) & MARKS)

    def assemble(self, frame: Frame, node: ResourceNode) -> None:
        instances = frame.instances.get(node)
        if not instances or not self.omits_absent:
            super().assemble(frame, node)
        elif existing := [key for key, value in instances.items() if not isinstance(value, Unknown)]:
            kept = range(existing[-1] + 1) if isinstance(existing[-1], int) else existing
            frame.values[node] = assemble(node.block.repetition, {key: instances[key] for key in kept})
        if instances and self.sees_only_existing and node.block.repetition:
            frame.instances[node] = {key: each for key, each in instances.items() if not isinstance(each, Unknown)}
            frame.values.setdefault(node, assemble(node.block.repetition, {}))

    def visit_instance(
        self, frame: Frame, node: ResourceNode, address: InstanceAddress, symbols: Symbols, task: Task
    ) -> Steps[Value]:
        if address.resource.mode == "ephemeral":
            return self.open_ephemeral(frame, node, address, symbols)
        return self.value_in_state(node, address)

    def value_in_state(self, node: ResourceNode, address: InstanceAddress) -> Steps[Value]:
        schema = self.run.schema_of(node)
        stored = self.state.objects.get(address)
        if stored is None:
            return Unknown(schema.block.type)
        if stored.schema_version == schema.version or address.resource.mode == "data":
            return stored_value(stored, schema)
        provider = self.run.pool.any_of(node.provider.node.address.source)
        call = PlacedCall(self.scheduler, address, node.span, None)
        upgrade = partial(provider.upgrade, address.resource.type, stored.schema_version, stored.attributes, call)
        return with_stored_marks((yield from call.ask(upgrade)), stored, schema)


class ConsoleWalk(StateWalk):
    """Configures no provider, so it needs no credentials."""

    def visit_provider(self, frame: Frame, node: ProviderNode, task: Task) -> Steps[None]:
        yield from ()

    def visit_instance(
        self, frame: Frame, node: ResourceNode, address: InstanceAddress, symbols: Symbols, task: Task
    ) -> Steps[Value]:
        return self.value_in_state(node, address)


def console_scope(run: Run, state: Snapshot) -> Frame:
    required = {name: UNKNOWN for name, each in run.graph.configuration.root.variables.items() if each.default is None}
    nodes = {node for node in run.graph.nodes if node.kind != "check" and not (node.kind == "output" and not node.path)}
    walk = ConsoleWalk(replace(run, variables=required | dict(run.variables)), nodes, state, utc_time(), applying=True)
    walk.checks.relax("skip")
    root = walk.start()
    walk.finish()
    return root
