"""Creating or updating one object: its final plan, the call, and the record of whatever came of it."""

from __future__ import annotations

import time
from functools import partial

from msgspec.structs import replace

from engine.graph.model import ResourceNode
from engine.plan import Change
from engine.planning.diff import forcing_paths, marked_object, plan_object
from engine.planning.recovery import deposed_address
from engine.planning.refresh import updated
from engine.stored import identifier_of, to_stored
from engine.walk.instance import Instance
from engine.walk.scheduler import Blocked, Steps
from language.addresses import InstanceAddress
from language.diagnostics import Diagnostic, EngineError, error
from language.values.marks import strip
from language.values.model import Null, Value, is_known, same
from language.values.unknowns import unknown_as_null
from providers.changes import null_write_only, result_faults
from providers.contract import ApplyError, OutcomeUnknown, Planned, Remote
from state.journal import Journal
from state.snapshot import Intent, StoredObject

CONFIG_UNKNOWN = Diagnostic("Configuration still unknown", "It uses an object that was not applied.")


class Write:
    def __init__(
        self,
        instance: Instance,
        node: ResourceNode,
        change: Change,
        journal: Journal,
        dependencies: tuple[str, ...],
        create_before_destroy: bool,
    ) -> None:
        self.instance = instance
        self.node = node
        self.change = change
        self.journal = journal
        self.dependencies = dependencies
        self.create_before_destroy = create_before_destroy
        self.creating = change.action != "update"
        # The object that is updated, or that is deposed once there is a new one.
        self.old = journal.snapshot.objects.get(change.address)
        self.deposed: InstanceAddress | None = None
        self.provisioners = [each for each in node.block.provisioners if each.when == "create" and self.creating]
        self._config: Value = change.after
        self._checkpointed = False

    def run(self, config: Value) -> Steps[Value]:
        """The object's value. One that has provisioners is left tainted, for the caller to `settle`."""
        instance, change = self.instance, self.change
        if not is_known(config):
            raise instance.failure(CONFIG_UNKNOWN)
        self._config = config
        prior = Remote(Null(instance.schema.block.type))
        if self.old and not self.creating:
            prior = Remote(strip(change.before), self.old.private, change.before_identity)
        elif change.action != "create":
            instance.replaces, instance.create_before_destroy = (
                strip(change.before),
                change.action == "create-then-delete",
            )
        instance.given += (change.before,)
        planned, bare = yield from instance.ask(partial(self._final_plan, prior, strip(config)), instance.inline)
        instance.start("create" if self.creating else "update", "" if self.creating else identifier_of(change.before))
        if not self.creating and same(planned.remote.value, prior.value):
            return self._record(prior, tainted=False)
        if not instance.inline:
            self._prepare(planned.remote)
        try:
            call = partial(instance.provider.apply, instance.type, prior, planned.remote, bare, instance)
            applied = yield from instance.ask(call, instance.inline)
        except (EngineError, Blocked) as failure:
            self._record_failure(failure)
            raise
        faults = self._faults(planned.remote.value, applied.remote.value, applied.legacy)
        if isinstance(applied.remote.value, Null):
            self._record_failure(None)
            raise instance.failure(*faults)
        value = self._record(applied.remote, tainted=self.creating and bool(faults or self.provisioners))
        if faults:
            raise instance.failure(*faults)
        return value

    def settle(self) -> None:
        address = self.change.address
        self.journal.record({address: replace(self.journal.snapshot.objects[address], tainted=False)})

    def _final_plan(self, prior: Remote, config: Value) -> tuple[Planned, Value]:
        instance = self.instance
        if not self.change.validated:
            instance.provider.validate("managed", instance.type, config, instance)
        planned, config = plan_object(instance, self.node.block, prior, config)
        if not self.creating and (forcing_paths(instance, planned, prior.value, config) or planned.replace_because):
            raise error("The plan no longer holds", "An update was approved, but the object must now be replaced.")
        if faults := result_faults(instance.schema.block, self.change.after, planned.remote.value):
            raise EngineError(*(replace(each, summary="The plan no longer holds") for each in faults))
        return planned, config

    def _faults(self, planned: Value, result: Value, legacy: bool) -> list[Diagnostic]:
        if isinstance(result, Null):
            return [Diagnostic("Provider contradicted its plan", "It reported success, but no object.")]
        if not is_known(result):
            return [Diagnostic("Provider contradicted its plan", "It left part of the object unknown.")]
        return [] if legacy else result_faults(self.instance.schema.block, planned, result)

    def _prepare(self, planned: Remote) -> None:
        """The scheduler commits the intent before it lets the call go out."""
        instance = self.instance
        instance.request_id, instance.started_at = new_request_id(), time.time()
        if self.creating:
            instance.on_checkpoint = self._checkpoint
            stored, _ = self._stored(planned, tainted=bool(self.provisioners))
            self.journal.intend(Intent(instance.address, stored, instance.request_id, instance.started_at))

    def _checkpoint(self, remote: Remote) -> None:
        instance = self.instance
        self._record(remote, tainted=bool(self.provisioners))
        stored = self.journal.snapshot.objects[instance.address]
        self.journal.intend(Intent(instance.address, stored, instance.request_id, instance.started_at, True))
        self._checkpointed = True

    def _stored(self, remote: Remote, tainted: bool) -> tuple[StoredObject, Value]:
        instance, block = self.instance, self.instance.schema.block
        value = remote.value if is_known(remote.value) else unknown_as_null(remote.value)
        value = null_write_only(block, value)
        if value is not remote.value or not is_known(remote.identity):
            remote = Remote(value, remote.private, unknown_as_null(remote.identity))
        marked = marked_object(
            instance, self.node.block, value, self._config, None if self.creating else self.change.before
        )
        if self.old and not self.creating:
            stored = updated(instance, self.old, remote, marked)
        else:
            stored = to_stored(instance.connection.address, instance.schema, remote, marked)
        protected = self.node.block.prevent_destroy
        return replace(
            stored,
            tainted=tainted,
            dependencies=self.dependencies,
            create_before_destroy=self.create_before_destroy,
            prevent_destroy=stored.prevent_destroy if protected is None else protected,
        ), marked

    def _record(self, remote: Remote, tainted: bool, dependencies: tuple[str, ...] | None = None) -> Value:
        stored, marked = self._stored(remote, tainted)
        if dependencies is not None:
            stored = replace(stored, dependencies=dependencies)
        objects: dict[InstanceAddress, StoredObject | None] = {self.change.address: stored}
        if self.creating and self.old and not self.deposed:
            self.deposed = deposed_address(self.change.address)
            objects[self.deposed] = self.old
        self.journal.record(objects)
        return marked

    def _record_failure(self, failure: Exception | None) -> None:
        address = self.change.address
        if isinstance(failure, ApplyError) and not isinstance(failure.remote.value, Null):
            # A failed update may still be using what it used before.
            kept = self.old.dependencies if self.old and not self.creating else None
            self._record(failure.remote, self.creating and (not failure.healthy or bool(self.provisioners)), kept)
        elif not self.creating or isinstance(failure, OutcomeUnknown):
            return
        elif not self._checkpointed:
            self.journal.abandon(address)
        elif isinstance(failure, ApplyError):
            # The object has gone again, so the one that it was to replace is current once more.
            self.journal.record({address: self.old} | ({self.deposed: None} if self.deposed else {}))
        else:
            self.journal.record({address: replace(self.journal.snapshot.objects[address], tainted=True)})


def new_request_id() -> str:
    import uuid

    return str(uuid.uuid4())
