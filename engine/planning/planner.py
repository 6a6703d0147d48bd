"""The walk that plans each instance that the configuration declares."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from functools import partial
from typing import cast

from msgspec.structs import replace

from engine.config.model import Import
from engine.graph.dependencies import stored_dependencies
from engine.graph.model import Node, ProviderNode, ResourceNode, ancestors
from engine.graph.selection import Selection
from engine.plan import Change, Deferral, DeferralReason, Importing, PlanOptions
from engine.planning import refresh
from engine.planning.diff import diff
from engine.planning.imports import requested
from engine.planning.reads import PendingChanges
from engine.planning.recovery import recover, tracked_ids
from engine.planning.triggers import Triggers
from engine.stored import with_marks_of
from engine.walk.arguments import resource_config
from engine.walk.frame import Frame
from engine.walk.from_state import StateWalk
from engine.walk.instance import Instance
from engine.walk.repetition import Symbols
from engine.walk.run import Run
from engine.walk.scheduler import Steps, Task
from language.addresses import ConfigAddress, InstanceAddress, ProviderAddress
from language.diagnostics import EngineError, Span, error
from language.values.marks import strip
from language.values.model import Null, Unknown, Value, is_known
from providers.changes import planned_data
from providers.contract import NotYet
from state.snapshot import Intent, Snapshot, StoredObject


class Planner(StateWalk):
    """`state` is brought up to date as the walk goes. In any mode but "normal", the walk only refreshes."""

    def __init__(
        self,
        run: Run,
        options: PlanOptions,
        selection: Selection,
        selected: Collection[Node],
        state: Snapshot,
        origins: dict[InstanceAddress, InstanceAddress],
        settled: Mapping[InstanceAddress, Change],
        timestamp: str,
    ) -> None:
        super().__init__(run, selected, state, timestamp)
        self.options = options
        self.selection = selection
        # Where each object that has moved came from.
        self.origins = origins
        self.changes: dict[InstanceAddress, Change] = {}
        self.drift: list[Change] = []
        self.imports: dict[InstanceAddress, tuple[Importing, Import]] = {}
        self.declared: set[InstanceAddress] = set()
        # What a destroy has refreshed on its way, and has yet to plan.
        self.refreshed: dict[InstanceAddress, tuple[Instance, refresh.Prior]] = {}
        # The resources whose arguments have been evaluated and validated.
        self.evaluated: set[Node] = set()
        # The nodes whose evaluation failed without stopping the plan.
        self.excused: set[Node] = set()
        self.dependencies = stored_dependencies(run.graph, state.objects)
        self.pending = PendingChanges(run.graph, filter(selection.includes, state.objects))
        self._settled = settled
        self._changing: set[Node] = set()
        self._triggers = Triggers(settled.values(), state.objects)
        self._to_replace = set(options.replace)
        # The interrupted creates that a provider has been asked about.
        self.investigated: set[InstanceAddress] = set()
        self._tracked: dict[str, dict[str, InstanceAddress]] = {}
        self.sees_only_existing = options.mode == "refresh-only" and options.refresh
        self.omits_absent = options.mode == "refresh-only" or (options.mode == "normal" and not selection.is_whole)
        if options.mode != "normal":
            self.checks.relax("skip" if options.mode == "destroy" else "warn")

    def visit_provider(self, frame: Frame, node: ProviderNode, task: Task) -> Steps[None]:
        """Nothing of a provider's is planned until its interrupted creates are settled."""
        yield from super().visit_provider(frame, node, task)
        for intent in list(self.state.pending.values()):
            if self.provider_node(intent.address, intent.planned.provider) is node:
                instance = self.stray(intent.address, intent.planned.provider)
                if instance and instance.connection.can_read:
                    yield from self._recover(instance, intent)

    def provider_node(self, address: InstanceAddress, stored: ProviderAddress) -> ProviderNode:
        """An object that is moved to another type goes to that type's provider."""
        node = self.graph.resources.get(address.config)
        if node and self.changes_type(address):
            return node.provider.node
        return super().provider_node(address, stored)

    def changes_type(self, address: InstanceAddress) -> bool:
        return self.origins.get(address, address).resource.type != address.resource.type

    def _recover(self, instance: Instance, intent: Intent) -> Steps[None]:
        if instance.type not in self._tracked:
            self._tracked[instance.type] = tracked_ids(self.state, instance.type)
        self.investigated.add(intent.address)
        return recover(instance, intent, self.state, self._tracked[instance.type])

    def visit_import(self, frame: Frame, node: Node, task: Task) -> Steps[None] | None:
        block = cast(Import, node.declaration)
        if task.deferred or self.options.mode != "normal":
            return None
        schema = self.run.schema_of(self.graph.resources[ConfigAddress(block.path, block.resource)])
        for address, importing in requested(block, frame, schema):
            if address in self.imports:
                detail = f"{self.imports[address][1].span} already imports to {address}."
                raise error("Duplicate import", detail, block.span)
            self.imports[address] = importing, block
        return None

    def visit_instance(
        self, frame: Frame, node: ResourceNode, address: InstanceAddress, symbols: Symbols, task: Task
    ) -> Steps[Value]:
        self.declared.add(address)
        mode = address.resource.mode
        if mode == "ephemeral":
            self.evaluated.add(node)
            return self.open_ephemeral(frame, node, address, symbols)
        if node.block.preconditions or node.block.postconditions:
            self.checks.expect(node, str(address))
        if not self.selection.includes(address):
            return self.value_in_state(node, address)
        if address in self._settled and address in self.state.objects:
            return self._as_settled(frame, node, address, symbols)
        instance = self.instance(frame, node, address, symbols)
        if mode == "data":
            return self.plan_data(instance, frame, node, symbols, task)
        if self.options.mode == "normal":
            return self._plan_managed(instance, frame, node, symbols, task)
        return self._only_refresh(instance, frame, node, symbols, task)

    def _as_settled(self, frame: Frame, node: ResourceNode, address: InstanceAddress, symbols: Symbols) -> Steps[Value]:
        self.pending.note(address, changes=False)
        self.check("precondition", frame, node, address, symbols)
        return self.check_after((yield from self.value_in_state(node, address)), frame, node, address, symbols)

    def defer(self, instance: Instance, task: Task) -> Value:
        provider = instance.connection.address
        explanation = f"the configuration of its provider, {provider.source.type}, is not known yet"
        span = self.graph.providers[provider.block].span
        return self._postpone(instance, task, "provider_config_unknown", explanation, span)

    def _postpone(self, instance: Instance, task: Task, reason: DeferralReason, why: str, span: Span | None) -> Value:
        address = instance.address
        self.deferrals.append(Deferral(address.target, reason, why, span))
        task.deferred = True
        return Unknown(instance.schema.block.type)

    def read_prior(self, instance: Instance) -> refresh.Prior:
        """Runs on a worker."""
        stored = self.state.objects.get(instance.address)
        if stored is None:
            return refresh.absent(instance)
        return refresh.refresh(instance, stored, self.origins.get(instance.address), self.options.refresh)

    def keep(self, address: InstanceAddress, prior: refresh.Prior) -> None:
        if prior.drift:
            self.drift.append(prior.drift)
        if prior.stored:
            self.state.objects[address] = prior.stored
        else:
            self.state.objects.pop(address, None)

    def _only_refresh(
        self, instance: Instance, frame: Frame, node: ResourceNode, symbols: Symbols, task: Task
    ) -> Steps[Value]:
        address = instance.address
        if address not in self.state.objects:
            self.pending.note(address, changes=True)
            return Unknown(instance.schema.block.type)
        if not instance.connection.can_read:
            return self.defer(instance, task)
        if not instance.inline:
            yield node.height
        self.check("precondition", frame, node, address, symbols)
        prior = yield from instance.ask(partial(self.read_prior, instance), instance.inline)
        if prior.stored and self.sees_only_existing:
            prior.stored = replace(prior.stored, create_before_destroy=self.selection.creates_first(node))
        self.keep(address, prior)
        self.refreshed[address] = instance, prior
        self.pending.note(address, changes=not prior.stored)
        value = prior.marked if prior.stored else Unknown(instance.schema.block.type)
        return self.check_after(value, frame, node, address, symbols)

    def _plan_managed(
        self, instance: Instance, frame: Frame, node: ResourceNode, symbols: Symbols, task: Task
    ) -> Steps[Value]:
        address, connection = instance.address, instance.connection
        stored = self.state.objects.get(address)
        importing = self.imports[address][0] if stored is None and address in self.imports else None
        if not connection.can_read and (
            stored or importing or address in self.state.pending or not connection.configured
        ):
            return self.defer(instance, task)
        if not instance.inline:
            yield node.height
        self.check("precondition", frame, node, address, symbols)
        config = resource_config(instance, node, frame, symbols)
        self.evaluated.add(node)
        trigger = self._triggers.fired(frame, node, symbols) if node.block.replace_triggered_by else None
        forced = self._reason_to_replace(address, stored, trigger)
        try:
            work = partial(self._refresh_and_diff, instance, node, config, importing, forced)
            prior, change = yield from instance.ask(work, instance.inline)
        except EngineError as failure:
            if not connection.can_read:
                return self.defer(instance, task)
            if not isinstance(failure, NotYet) or self._changing.isdisjoint(ancestors([node]) - {node}):
                raise
            return self._postpone(
                instance, task, "absent_prereq", "something that it needs doesn't exist yet", node.span
            )
        change.importing, change.previous_address = importing, self.origins.get(address)
        if trigger:
            # Both references give this reason before any other, even for an object that is only created.
            change.reason, change.triggered_by = "replace_by_triggers", trigger if prior.stored else None
        if prior.stored:
            prior.stored = self._with_lifecycle(prior.stored, node, change)
        self.keep(address, prior)
        self.changes[address] = change
        self._triggers.note(change)
        if change.action != "no-op":
            self._changing.add(node)
        self.pending.note(address, change.action != "no-op")
        return self.check_after(change.after, frame, node, address, symbols)

    def _reason_to_replace(
        self, address: InstanceAddress, stored: StoredObject | None, trigger: InstanceAddress | None
    ) -> str:
        if stored and stored.tainted:
            return "replace_because_tainted"
        if trigger:
            return "replace_by_triggers"
        return "replace_by_request" if address.target in self._to_replace else ""

    def _refresh_and_diff(
        self, instance: Instance, node: ResourceNode, config: Value, importing: Importing | None, forced: str
    ) -> tuple[refresh.Prior, Change]:
        prior = refresh.import_object(instance, importing, strip(config)) if importing else self.read_prior(instance)
        late = self.selection.creates_first(node)
        return prior, diff(instance, node.block, prior.remote, prior.marked, config, forced, late)

    def _with_lifecycle(self, stored: StoredObject, node: ResourceNode, change: Change) -> StoredObject:
        """An object that will change keeps its dependencies until it has, since they order its deletion."""
        dependencies = self.dependencies[node] if change.action == "no-op" or change.importing else stored.dependencies
        protected = stored.prevent_destroy if node.block.prevent_destroy is None else node.block.prevent_destroy
        late = self.selection.creates_first(node)
        if (dependencies, protected, late) == (
            stored.dependencies,
            stored.prevent_destroy,
            stored.create_before_destroy,
        ):
            return stored
        return replace(stored, dependencies=dependencies, prevent_destroy=protected, create_before_destroy=late)

    def plan_data(
        self, instance: Instance, frame: Frame, node: ResourceNode, symbols: Symbols, task: Task
    ) -> Steps[Value]:
        address, schema = instance.address, instance.schema
        self.check("precondition", frame, node, address, symbols)
        config = resource_config(instance, node, frame, symbols)
        reason = ""
        if not is_known(config):
            reason = "read_because_config_unknown"
        elif self.options.mode == "normal" and self.pending.hold_up(node, frame.address):
            reason = "read_because_dependency_pending"
        elif not instance.connection.can_read:
            return self.defer(instance, task)
        if reason:
            after = with_marks_of(planned_data(schema.block, strip(config)), config, schema)
            if self.options.mode == "normal":
                self.state.objects.pop(address, None)
        else:
            after, self.state.objects[address] = yield from self.read_data(instance, frame, config)
            self.evaluated.add(node)
            reason = "read_because_check_nested" if node.block.check else ""
        if reason and self.options.mode == "normal":
            provider = instance.connection.address
            self.changes[address] = Change(address, provider, schema, "read", Null(schema.block.type), after, reason)
            self.changes[address].previous_address = self.origins.get(address)
        return self.check_after(after, frame, node, address, symbols)
