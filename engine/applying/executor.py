"""The walk that carries out a plan, and nothing else."""

from __future__ import annotations

import time
from collections.abc import Mapping, Sequence
from functools import cached_property, partial
from typing import TYPE_CHECKING

from msgspec.structs import replace

from engine.applying.ordering import WRITES, Operation, order
from engine.applying.writing import CONFIG_UNKNOWN, Write, new_request_id
from engine.config.model import Provisioner, Repetition
from engine.graph.dependencies import stored_dependencies
from engine.graph.model import Node, ProviderNode, ResourceNode
from engine.graph.selection import Selection
from engine.plan import Change, Outcome, Plan
from engine.planning.guards import still_needed
from engine.planning.leftovers import removal_of
from engine.planning.refresh import updated
from engine.stored import identifier_of, with_marks_of
from engine.walk.arguments import resource_config
from engine.walk.frame import Frame
from engine.walk.from_state import StateWalk
from engine.walk.instance import Instance
from engine.walk.repetition import Symbols, assemble, symbols_of
from engine.walk.run import Run
from engine.walk.scheduler import Blocked, Steps, Task
from language.addresses import InstanceAddress, Key, Target, path_of
from language.diagnostics import Diagnostic, EngineError
from language.values.marks import strip
from language.values.model import Null, Value, is_known
from language.values.unknowns import unknown_as_null
from providers.contract import ApplyError, Remote
from state.journal import Journal
from state.snapshot import StoredObject

if TYPE_CHECKING:
    from engine.applying.provisioners import Provisioners


class Executor(StateWalk):
    def __init__(self, run: Run, plan: Plan, selection: Selection, selected: set[Node], journal: Journal) -> None:
        super().__init__(run, selected, plan.prior_state, plan.timestamp, applying=True)
        self.plan = plan
        self._selection = selection
        self.journal = journal
        self.outcome = Outcome()
        self.planned_outputs = plan.module_outputs
        self.scheduler.commit = journal.commit
        self.scheduler.on_stop = self._stop
        self._changes = {change.address: change for change in plan.changes}
        self._deferred = {each.address for each in plan.deferred}
        self._still_needed = still_needed(plan)
        self._dependencies = stored_dependencies(run.graph)
        self._writes: dict[InstanceAddress, Task] = {}
        self._deposed: dict[InstanceAddress, InstanceAddress] = {}
        self._tasks: dict[Operation, Task] = {}
        self.sees_only_existing = plan.options.mode == "refresh-only"
        self.omits_absent = self.sees_only_existing or (plan.options.mode == "normal" and not selection.is_whole)
        if plan.options.mode != "normal":
            self.checks.relax("skip")

    def start(self) -> Frame:
        root = super().start()
        objects = self.plan.prior_state.objects
        operations = order(self.plan.changes, self.graph, objects, stored_dependencies(self.graph, objects))
        tasks = self._tasks = {operation: Task() for operation in operations}
        # A provider in a module has no task until that module's call has run, so deletes wait for one in its place.
        self._connected = {node: Task() for node in self.graph.providers.values()}
        for operation, task in tasks.items():
            for earlier in operation.after:
                task.wait_for(tasks[earlier])
            if change := operation.change:
                if operation.kind == "write":
                    self._writes[change.address] = task
                    continue
                task.work = partial(self._delete, change)
                task.wait_for(self._connected[self.graph.providers[change.provider.block]])
            self.scheduler.release(task)
        return root

    def visit_provider(self, frame: Frame, node: ProviderNode, task: Task) -> Steps[None]:
        yield from super().visit_provider(frame, node, task)
        if not task.deferred:
            self.scheduler.release(self._connected[node])

    def left_undone(self) -> list[InstanceAddress]:
        return [each.change.address for each, task in self._tasks.items() if each.change and not task.done]

    def instance_task(self, address: InstanceAddress) -> Task:
        return self._writes.get(address) or Task()

    def keys_of(
        self, frame: Frame, repetition: Repetition | None, whole: Target, task: Task
    ) -> Mapping[Key, Symbols] | None:
        if self._deferred and whole in self._deferred and (whole.module, whole.resource) not in self._planned_blocks:
            task.deferred = True
        return super().keys_of(frame, repetition, whole, task)

    @cached_property
    def _planned_blocks(self) -> set[tuple[object, ...]]:
        """A deferred delete of an instance with no key has the same address as its whole resource."""
        return {(each.module, each.resource) for each in self._changes}

    def visit_instance(
        self, frame: Frame, node: ResourceNode, address: InstanceAddress, symbols: Symbols, task: Task
    ) -> Steps[Value]:
        change = self._changes.get(address)
        if change is None or change.action not in (*WRITES, "no-op"):
            task.deferred = bool(self._deferred) and address.target in self._deferred
            return super().visit_instance(frame, node, address, symbols, task)
        if change.action == "no-op":
            return self._confirm(frame, node, change, symbols)
        instance = self.instance(frame, node, address, symbols)
        if not instance.connection.can_read:
            raise instance.failure(_PROVIDER_UNKNOWN)
        return (self._read if change.action == "read" else self._write)(instance, frame, node, change, symbols)

    def _confirm(self, frame: Frame, node: ResourceNode, change: Change, symbols: Symbols) -> Steps[Value]:
        """The conditions of an unchanged object may have been waiting for other changes."""
        yield from ()
        self.check("precondition", frame, node, change.address, symbols)
        return self.check_after(change.after, frame, node, change.address, symbols)

    def _read(
        self, instance: Instance, frame: Frame, node: ResourceNode, change: Change, symbols: Symbols
    ) -> Steps[Value]:
        self.check("precondition", frame, node, change.address, symbols)
        config = resource_config(instance, node, frame, symbols)
        if not is_known(config):
            raise instance.failure(CONFIG_UNKNOWN)
        value, stored = yield from self.read_data(instance, frame, config)
        self.journal.record({change.address: stored})
        return self.check_after(value, frame, node, change.address, symbols)

    def _write(
        self, instance: Instance, frame: Frame, node: ResourceNode, change: Change, symbols: Symbols
    ) -> Steps[Value]:
        address = change.address
        creating = change.action != "update"
        only_waits = creating and instance.pace == "waits" and self.run.parallelism is None
        if (not instance.inline and not only_waits) or (creating and node.block.provisioners):
            yield node.height
        self.check("precondition", frame, node, address, symbols)
        late = self._selection.creates_first(node)
        write = Write(instance, node, change, self.journal, self._dependencies[node], late)
        try:
            value = yield from write.run(resource_config(instance, node, frame, symbols))
            if write.provisioners:
                if node.names_itself:
                    frame.instances[node][address.key] = value
                    frame.values[node] = assemble(node.block.repetition, frame.instances[node])
                yield from self._provisioners.provision(instance, write.provisioners, frame, {**symbols, "self": value})
                write.settle()
        except (EngineError, Blocked):
            instance.finish("create" if creating else "update", failed=True)
            raise
        instance.finish("create" if creating else "update", identifier_of(value))
        self.outcome.added += creating
        self.outcome.changed += not creating
        if write.deposed:
            self._deposed[address] = write.deposed
        return self.check_after(value, frame, node, address, symbols)

    def _delete(self, change: Change) -> Steps[None]:
        address = change.address
        if change.action == "create-then-delete":
            if str(address.config) in self._still_needed:
                return
            address = self._deposed[address]
        stored = self.journal.snapshot.objects[address]
        connection = self.connections[self.graph.providers[change.provider.block]][change.provider.key]
        connection = self.run.hooks.serving(address, connection)
        instance = Instance(
            self.scheduler, address, self.graph.resources.get(address.config), connection, change.schema
        )
        instance.given = (change.before,)
        if not connection.can_read:
            raise instance.failure(_PROVIDER_UNKNOWN)
        frame, provisioners = self._destroy_provisioners(instance, stored)
        if provisioners or not instance.inline:
            yield 0
        instance.start("delete", identifier_of(change.before))
        try:
            if frame and provisioners:
                symbols = {**symbols_of(address.key), "self": change.before}
                yield from self._provisioners.provision(instance, provisioners, frame, symbols)
            yield from self._destroy(instance, change, stored)
        except (EngineError, Blocked):
            instance.finish("delete", failed=True)
            raise
        self.journal.record({address: None})
        instance.finish("delete")
        self.outcome.destroyed += 1

    def _destroy(self, instance: Instance, change: Change, stored: StoredObject) -> Steps[None]:
        absent = Null(change.schema.block.type)
        prior = Remote(strip(change.before), stored.private, change.before_identity)
        planned = Remote(absent, change.private if change.action == "delete" else stored.private)
        if change.action == "delete-then-create":
            instance.successor = strip(change.after)
        if not instance.inline:
            instance.request_id, instance.started_at = new_request_id(), time.time()
        try:
            call = partial(instance.provider.apply, instance.type, prior, planned, absent, instance)
            applied = yield from instance.ask(call, instance.inline)
        except ApplyError as failure:
            if not isinstance(failure.remote.value, Null):
                left = replace(failure.remote, value=unknown_as_null(failure.remote.value))
                marked = with_marks_of(left.value, change.before, change.schema)
                self.journal.record({instance.address: updated(instance, stored, left, marked)})
            raise
        if not isinstance(applied.remote.value, Null):
            raise instance.failure(Diagnostic("Provider contradicted its plan", "The object is still there."))

    def _destroy_provisioners(
        self, instance: Instance, stored: StoredObject
    ) -> tuple[Frame | None, Sequence[Provisioner]]:
        """They can use only `self` and the instance's key, so a bare frame will do where the module is gone."""
        address = instance.address
        if stored.tainted or address.deposed:
            return None, ()
        if instance.node:
            path, blocks = path_of(address.module), instance.node.block.provisioners
        elif removal := removal_of(self.graph.configuration, address.config):
            path, blocks = removal[0], removal[1].provisioners
        else:
            return None, ()
        wanted = [each for each in blocks if each.when == "destroy"]
        return Frame(self.names[path]) if wanted else None, wanted

    @cached_property
    def _provisioners(self) -> Provisioners:
        from engine.applying.provisioners import Provisioners

        return Provisioners(self.run)

    def _stop(self) -> None:
        self.run.pool.stop()
        if "_provisioners" in vars(self):
            self._provisioners.stop()


_PROVIDER_UNKNOWN = Diagnostic("Provider configuration still unknown", "It uses an object that was not applied.")
