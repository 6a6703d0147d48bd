"""A walk that configures providers, evaluates resources' arguments, and opens ephemeral resources."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from functools import partial

from msgspec.structs import replace

from engine.config.decode import decode
from engine.config.model import ProviderBlock
from engine.graph.model import Node, ProviderNode, ResourceNode
from engine.stored import to_stored, with_marks_of
from engine.walk.arguments import provider_config, resource_config
from engine.walk.conditions import Stage
from engine.walk.ephemeral import Lease
from engine.walk.frame import Frame
from engine.walk.instance import Instance, PlacedCall
from engine.walk.pool import Connection
from engine.walk.repetition import NO_SYMBOLS, Symbols, expand
from engine.walk.run import Run
from engine.walk.scheduler import Steps, Task
from engine.walk.walk import Walk
from language.addresses import BUILTIN_PROVIDER, InstanceAddress, Key, ProviderAddress
from language.diagnostics import EngineError, error, suggest
from language.evaluator import ConstantScope, evaluate
from language.values.convert import convert
from language.values.marks import mark, strip, unmark
from language.values.model import EPHEMERAL, NULL, Null, Unknown, Value, is_known
from language.values.types import STRING
from language.values.unknowns import unknown_as_null
from providers.changes import planned_data
from providers.contract import Remote
from state.snapshot import StoredObject


class ConnectedWalk(Walk):
    def __init__(self, run: Run, selected: Collection[Node], timestamp: str = "", applying: bool = False) -> None:
        super().__init__(run, selected, timestamp, applying)
        # A provider that is left to a later round has none.
        self.connections: dict[ProviderNode, dict[Key, Connection]] = {}
        self._leases: list[Lease] = []
        run.hooks.on_walk(self)

    @contextmanager
    def leasing(self) -> Iterator[None]:
        """Close the ephemeral resources that were opened inside, whatever happens."""
        try:
            yield
        finally:
            if self._leases:
                while self._leases:
                    self._leases.pop().close()
                self.scheduler.run()
        self.raise_errors()

    def visit_provider(self, frame: Frame, node: ProviderNode, task: Task) -> Steps[None]:
        block = node.declaration if isinstance(node.declaration, ProviderBlock) else None
        keys = None if task.deferred else expand(block.repetition if block else None, frame)
        if keys is None:
            task.deferred = True
            return
        if self.run.hooks.is_mock(node.address):
            self.connections[node] = {None: Connection(node.address, self.run.pool.any_of(node.address.source), NULL)}
            return
        connections = {}
        for key, symbols in keys.items():
            config = provider_config(self.run, node, frame, symbols)
            connection = connections[key] = self.run.pool.connect(replace(node.address, key=key), strip(config))
            if not connection.configured:
                call = PlacedCall(self.scheduler, connection.address, node.span, block.body if block else None)
                call.given = (config,)
                inline = node.address.source == BUILTIN_PROVIDER
                yield from call.ask(partial(_configure, connection, call), inline)
        self.connections[node] = connections

    def instance(self, frame: Frame, node: ResourceNode, address: InstanceAddress, symbols: Symbols) -> Instance:
        connection = self.run.hooks.serving(address, self._connection(frame, node, symbols))
        meta: Value = NULL
        if body := frame.names.module.provider_meta.get(node.block.provider.name.name):
            if not (block := connection.provider.schema().meta):
                raise error("Unsupported provider_meta", f"{connection.address.source} takes none.", body.span)
            meta = strip(decode(body, block, ConstantScope(), NO_SYMBOLS))
        return Instance(self.scheduler, address, node, connection, self.run.schema_of(node), meta)

    def provider_node(self, address: InstanceAddress, stored: ProviderAddress) -> ProviderNode:
        """The block that serves an object that the configuration has no instance for."""
        node = self.graph.resources.get(address.config)
        if node and not node.provider.key and node.provider.node.address.source == stored.source:
            return node.provider.node
        if found := self.graph.providers.get(stored.block):
            return found
        raise _stranded(address, stored)

    def stray(self, address: InstanceAddress, stored: ProviderAddress) -> Instance | None:
        """An object that the configuration has no instance for. None if its provider is left to a later round."""
        connections = self.connections.get(self.provider_node(address, stored))
        if connections is None:
            return None
        connection = connections.get(None) or connections.get(stored.key)
        if connection is None:
            raise _stranded(address, stored)
        connection = self.run.hooks.serving(address, connection)
        schema = self.run.pool.schema(connection.address.source, address.resource.mode, address.resource.type)
        return Instance(self.scheduler, address, self.graph.resources.get(address.config), connection, schema)

    def _connection(self, frame: Frame, node: ResourceNode, symbols: Symbols) -> Connection:
        binding = node.provider
        connections = self.connections[binding.node]
        if binding.key is None:
            return connections[None]
        if binding.passed_to is not None:
            depth = len(binding.passed_to)
            frame, symbols = frame.lineage[depth - 1], frame.lineage[depth].symbols
        value, marks = unmark(evaluate(binding.key, frame, symbols))
        try:
            key = convert(value, STRING)
        except EngineError as failure:
            raise failure.at(binding.key.span) from None
        if marks or not isinstance(key, str):
            raise error("Invalid provider instance key", "It must be a known string, and no secret.", binding.key.span)
        if key not in connections:
            detail = f'{binding.node} has no instance "{key}".{suggest(key, map(str, connections))}'
            raise error("Unknown provider instance", detail, binding.key.span)
        return connections[key]

    def check(self, stage: Stage, frame: Frame, node: ResourceNode, address: InstanceAddress, symbols: Symbols) -> None:
        if node.block.preconditions if stage == "precondition" else node.block.postconditions:
            self.checks.evaluate(node, str(address), stage, frame, symbols)

    def check_after(
        self, value: Value, frame: Frame, node: ResourceNode, address: InstanceAddress, symbols: Symbols
    ) -> Value:
        """`value`, once it has passed its postconditions."""
        if node.block.postconditions:
            self.check("postcondition", frame, node, address, {**symbols, "self": value})
        return value

    def open_ephemeral(
        self, frame: Frame, node: ResourceNode, address: InstanceAddress, symbols: Symbols
    ) -> Steps[Value]:
        instance = self.instance(frame, node, address, symbols)
        self.check("precondition", frame, node, address, symbols)
        config = resource_config(instance, node, frame, symbols)
        value: Value = Unknown(instance.schema.block.type)
        if is_known(config) and instance.connection.can_read:
            yield node.height
            lease = Lease(instance)
            self._leases.append(lease)
            value = with_marks_of((yield from instance.ask(partial(lease.open, config))), config, instance.schema)
        return self.check_after(mark(value, EPHEMERAL), frame, node, address, symbols)

    def read_data(self, instance: Instance, frame: Frame, config: Value) -> Steps[tuple[Value, StoredObject]]:
        """A failure inside a `check` block only warns, and leaves the data source with just its arguments."""
        node = instance.node
        if not instance.inline:
            yield node.height if node else 0
        try:
            value = yield from instance.ask(partial(_read, instance, strip(config)), instance.inline)
        except EngineError as failure:
            if not node or not node.block.check:
                raise
            check = self.graph.named[node.path][f"check.{node.block.check}"]
            self.checks.fail(check, frame.address_of(check), "assertion", str(failure.diagnostics[0].summary))
            for each in failure.diagnostics:
                self.scheduler.warn(replace(each, severity="warning"))
            value = planned_data(instance.schema.block, strip(config))
        marked = with_marks_of(value, config, instance.schema)
        return marked, to_stored(instance.connection.address, instance.schema, Remote(unknown_as_null(value)), marked)


def _configure(connection: Connection, call: PlacedCall) -> None:
    connection.provider.validate_provider(connection.config, call)
    try:
        connection.provider.configure(connection.config, call)
        connection.configured = True
    except EngineError:
        # It may only lack what is not known yet. Then all of its objects wait for a later round.
        if connection.can_read:
            raise


def _read(instance: Instance, config: Value) -> Value:
    instance.provider.validate("data", instance.type, config, instance)
    value = instance.reported("read", partial(instance.provider.read_data, instance.type, config, instance))
    if isinstance(value, Null) or not is_known(value):
        raise error("Provider produced an invalid result", "It read a data source as null or unknown.")
    return value


def _stranded(address: InstanceAddress, stored: ProviderAddress) -> EngineError:
    detail = (
        f"{address} was made with {stored}, which is no longer in the configuration. "
        "Put that provider back until the object is destroyed."
    )
    return error("Provider configuration not present", detail)
