"""The life of a managed object, the same for every driver: plan, create, read, update, delete, recover."""

from __future__ import annotations

from functools import cached_property
from typing import Any

from msgspec.structs import replace

from language.diagnostics import EngineError, error
from language.values.model import NULL, Null, Value
from language.values.types import STRING
from providers.contract import ApplyError, Call, OutcomeUnknown, Planned, Remote
from providers.driver.diff import forget_volatile, overlay, plan_object, replaced_paths
from providers.driver.errors import Interrupted, NothingMade, TimedOut, Uncertain
from providers.driver.fields import Data, optional, schema_block
from providers.driver.link import Link
from providers.driver.model import ResourceType
from providers.driver.operation import Change, Operation
from providers.driver.ownership import Ownership
from providers.driver.plain import known, to_data, to_value, without_unknown
from providers.driver.served import Served
from providers.schema import Schema


class Lifecycle(Served[ResourceType[Any]]):
    def __init__(self, kind: ResourceType[Any], link: Link) -> None:
        super().__init__(kind, link)
        self._identity = {name: optional(STRING) for name in kind.identity}
        self._ownership = Ownership(self.fields)

    @cached_property
    def schema(self) -> Schema:
        identity = schema_block(self._identity) if self._identity else None
        kind = self.kind
        return replace(super().schema, version=kind.version, identity=identity, identity_version=kind.identity_version)

    def remote(self, state: Data | None, private: bytes = b"") -> Remote:
        """`private` is what the real provider left in the state, which it will want back."""
        if not state:
            return Remote(self.value(None))
        identity = self.schema.identity
        return Remote(
            self.value(state), private, to_value(self.kind.identify(state), identity.type) if identity else NULL
        )

    def plan(self, prior: Remote, config: Value, online: bool, call: Call) -> Planned:
        before, written, replaces = self.data(prior.value), self.data(config), self.data(call.replaces)
        if existing := before or replaces:
            self._ownership.hold(existing["id"])
        planned = plan_object(self.fields, before or None, written) if written else {}
        change = Change(before, planned, written, replaces, online, call)
        if before and planned:
            change.replaced_paths += dict.fromkeys(replaced_paths(self.fields, before, planned))
        self.kind.plan(change)
        planned = change.planned
        if before and planned and self._changed(before, planned):
            planned = forget_volatile(self.fields, planned)
        value = prior.value if planned == before else self.value(planned)
        return Planned(
            Remote(value, prior.private, prior.identity if planned else NULL),
            change.replaced_paths,
            legacy=True,
            replace_because=change.replace_because,
            consequences=change.consequences,
        )

    def apply(self, prior: Remote, planned: Value, call: Call) -> Remote:
        before, after = self.data(prior.value), self.data(planned)
        if not after:
            op = self.operation("delete", before, before, call)
            op.successor = without_unknown(self.data(call.successor))
            self.kind.delete(op)
            return self.remote(None)
        return self.remote(self._update(before, after, call) if before else self._create(after, call), prior.private)

    def read(self, state: Data, call: Call) -> Data | None:
        self._ownership.hold(state["id"])
        return self._read(self.operation("read", state, state, call))

    def recover(self, planned: Value, call: Call) -> Remote | None:
        op = self.operation("create", self.data(planned), {}, call)
        try:
            with self._ownership.turn(op.state):
                if not op.id and (found := self._made_by(op, call)):
                    self._adopt(op, found)
        except OutcomeUnknown:
            return None
        return self.remote(self.read(op.state, call) if op.id else None)

    def locate(self, identifier: str, identity: Value) -> Data:
        if not identifier and self._identity:
            identifier = self.kind.id_of(to_data(identity, self._identity))
        if not identifier:
            raise error("Missing import id", f"A {self.kind.name} is imported by its id.")
        return overlay(self.fields, {}, self.kind.locate(identifier))

    def complete_import(self, state: Data, config: Data) -> Data:
        written = {name: item for name, item in config.items() if item not in (None, "") and known(item)}
        local = {name: item for name, item in written.items() if self.fields[name].local}
        return state | local | self.kind.complete_import(state, written)

    def _changed(self, before: Data, after: Data) -> list[str]:
        """What a call must change. An unknown here is a computed value that the driver's plan said will change."""
        return [name for name, field in self.fields.items() if not field.local and before[name] != after[name]]

    def _read(self, op: Operation) -> Data | None:
        found = self.kind.read(op)
        return None if found is None else overlay(self.fields, op.state, found)

    def _read_back(self, op: Operation) -> Data:
        if (state := self._read(op)) is None:
            raise error("Object vanished", f"{op.id} was deleted during its {op.action}.")
        return state

    def _made_by(self, op: Operation, call: Call) -> Data | None:
        return self._ownership.choose(self.kind.candidates(op), op, call.tracked)

    def _adopt(self, op: Operation, found: Data) -> None:
        op.state = overlay(self.fields, op.state, found)
        self._ownership.hold(op.id, op.request_id)

    def _create(self, planned: Data, call: Call) -> Data:
        op = self.operation("create", planned, {}, call)
        with self._ownership.turn(op.state):
            self._adopt(op, self._request(op, call))
            call.checkpoint(self.remote(op.state))
        try:
            self.kind.finish(op)
            return self._read_back(op)
        except NothingMade as failure:
            raise ApplyError(self.remote(None), *failure.diagnostics) from failure
        except EngineError as failure:
            sound = isinstance(failure, Interrupted) or (
                isinstance(failure, TimedOut) and self.kind.sound_after_timeout
            )
            left = self._left_behind(op.state, call)
            if isinstance(failure, Interrupted | TimedOut) and isinstance(left.value, Null):
                # The cloud is still at work, so the object may yet appear.
                left = self.remote(op.state)
            raise ApplyError(left, *failure.diagnostics, healthy=sound) from failure

    def _request(self, op: Operation, call: Call) -> Data:
        in_doubt = False

        def send() -> Data:
            nonlocal in_doubt
            try:
                return self.kind.create(op)
            except Uncertain:
                # From here on, even a refusal may be a clash with what this request made.
                in_doubt = True
                raise

        try:
            return op.once(send, lambda: self._made_by(op, call))
        except EngineError as failure:
            if in_doubt or isinstance(failure, Interrupted):
                raise OutcomeUnknown(*failure.diagnostics) from failure
            raise

    def _update(self, before: Data, planned: Data, call: Call) -> Data:
        op = self.operation("update", planned, before, call)
        changed = self._changed(before, planned)
        if not changed:
            return op.state
        # Volatile parts, which are unknown, must not make the block that holds them look changed.
        steady = without_unknown(forget_volatile(self.fields, before))
        op.changed = [name for name in changed if steady[name] != op.state[name]]
        op.changed = [name for name in op.changed if self.fields[name].settable or known(planned[name])]
        try:
            self.kind.update(op)
            return self._read_back(op)
        except EngineError as failure:
            raise ApplyError(self._left_behind(before, call), *failure.diagnostics) from failure

    def _left_behind(self, state: Data, call: Call) -> Remote:
        """An object as a failure left it, as far as can be seen without waiting."""
        try:
            return self.remote(self._read(Operation("read", state, state, 0.0, self.link, call)))
        except EngineError:
            return self.remote(state)
