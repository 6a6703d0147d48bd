"""Bringing existing objects into the state by their ids."""

from __future__ import annotations

from collections.abc import Mapping
from functools import partial

from engine.graph.model import ResourceNode
from engine.plan import Importing
from engine.planning.outputs import plan_outputs, store_unknown_as_null
from engine.planning.refresh import Prior, import_object
from engine.planning.survey import Surveyor
from engine.walk.arguments import resource_config
from engine.walk.frame import Frame
from engine.walk.instance import Instance
from engine.walk.repetition import Symbols
from engine.walk.run import Run
from engine.walk.scheduler import Steps, Task
from language.addresses import InstanceAddress, ProviderAddress, matcher
from language.diagnostics import Diagnostic, EngineError, error, suggest
from language.values.marks import strip
from language.values.model import Value
from providers.contract import Provider
from state.snapshot import Snapshot


class Importer(Surveyor):
    """Adds the objects to `state`."""

    def __init__(self, run: Run, state: Snapshot, wanted: Mapping[InstanceAddress, str]) -> None:
        for address in wanted:
            _check_destination(run, state, address)
            state.pending.pop(address, None)
        outputs = [node for node in run.graph.named[()].values() if node.kind == "output"]
        super().__init__(run, [*outputs, *(run.graph.resources[each.config] for each in wanted)], state)
        self.wanted = dict(wanted)
        self.omits_absent = True

    def import_all(self) -> None:
        with self.leasing():
            self.start()
            self.finish()
            for address in list(self.wanted):
                self.scheduler.start(partial(self._import_undeclared, address))
            self.finish()
        store_unknown_as_null(self.state, plan_outputs(self, {}))

    def assemble(self, frame: Frame, node: ResourceNode) -> None:
        """A single resource that has yet to be imported is unknown, but has its type."""
        super().assemble(frame, node)
        if not node.block.repetition and node in frame.instances:
            frame.values[node] = frame.instances[node][None]

    def visit_instance(
        self, frame: Frame, node: ResourceNode, address: InstanceAddress, symbols: Symbols, task: Task
    ) -> Steps[Value]:
        if address not in self.wanted:
            return super().visit_instance(frame, node, address, symbols, task)
        instance = self.instance(frame, node, address, symbols)
        try:
            config = strip(resource_config(instance, node, frame, symbols))
        except EngineError:
            # People import into an empty block, and fill it in from what they get.
            config = None
        return self._import(instance, config)

    def _import_undeclared(self, address: InstanceAddress) -> Steps[None]:
        """Only an instance of a resource whose keys are not known yet may be taken on trust."""
        node = self.graph.resources[address.config]
        if not matcher([each.address for each in self.deferrals])(address):
            raise error("Import to an undeclared instance", f"The configuration declares no {address}.", node.span)
        instance = self.stray(address, node.provider.node.address)
        if instance is None:
            raise EngineError(_PROVIDER_UNKNOWN)
        yield from self._import(instance, None)

    def _import(self, instance: Instance, config: Value | None) -> Steps[Value]:
        prior = yield from fetch(instance, Importing(self.wanted.pop(instance.address)), config)
        if prior.stored:
            self.state.objects[instance.address] = prior.stored
        return prior.marked


def fetch(instance: Instance, importing: Importing, config: Value | None) -> Steps[Prior]:
    if not instance.connection.can_read:
        raise instance.failure(_PROVIDER_UNKNOWN)
    if not instance.inline:
        yield 0
    return (yield from instance.ask(partial(import_object, instance, importing, config), instance.inline))


def _check_destination(run: Run, state: Snapshot, address: InstanceAddress) -> None:
    if address.resource.mode != "managed":
        raise error("Invalid import address", f"Only a managed resource can be imported, and {address} is none.")
    if address.config not in run.graph.resources:
        hint = suggest(str(address.config), map(str, run.graph.resources))
        raise error("Import to an undeclared resource", f"Write a resource block for {address.config} first.{hint}")
    if address in state.objects:
        detail = f'The state already has {address}. To import another object there, run "engine state rm" first.'
        raise error("Resource already managed", detail)


_PROVIDER_UNKNOWN = Diagnostic(
    "Provider configuration not known",
    "It depends on objects that are not in the state yet. Apply or import those first.",
)


def connect(run: Run, state: Snapshot, address: ProviderAddress) -> Provider:
    node = run.graph.providers[address]
    walk = Surveyor(run, [node], state)
    walk.survey()
    connection = walk.connections.get(node, {}).get(None)
    if not connection or not connection.can_read:
        raise EngineError(_PROVIDER_UNKNOWN)
    return connection.provider
