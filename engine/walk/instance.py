"""One object that a walk is working on, and the calls to its provider."""

from __future__ import annotations

import time
from collections.abc import Callable
from functools import partial
from typing import TypeVar

from msgspec.structs import replace

from engine.config.bodies import span_of_path
from engine.events import Finished, Operation, Progress, Started
from engine.explain.secrets import Secrets
from engine.graph.model import ResourceNode
from engine.walk.pool import Connection
from engine.walk.scheduler import Scheduler, Steps
from language.addresses import InstanceAddress
from language.diagnostics import Diagnostic, EngineError, Span
from language.syntax.nodes import Body
from language.values.model import MARKS, NULL, Value, traits
from providers.contract import Call, Remote
from providers.schema import Schema

T = TypeVar("T")


class PlacedCall(Call):
    """Gives a provider's diagnostics their place in the source, and hides the secrets that they quote."""

    def __init__(self, scheduler: Scheduler, subject: object, span: Span | None, body: Body | None) -> None:
        self.scheduler = scheduler
        self.subject = subject
        self.span = span
        self.body = body
        # What the provider was given, with its marks.
        self.given: tuple[Value, ...] = ()

    def warn(self, diagnostic: Diagnostic) -> None:
        self.scheduler.post(partial(self.scheduler.warn, self.placed(diagnostic)))

    def placed(self, diagnostic: Diagnostic) -> Diagnostic:
        span = diagnostic.span or (self.body and diagnostic.path and span_of_path(self.body, diagnostic.path))
        placed = replace(diagnostic, span=span or self.span, address=str(self.subject))
        return self._secrets().scrub_diagnostic(placed)

    def _secrets(self) -> Secrets:
        secrets = Secrets()
        for value in self.given:
            secrets.learn(value)
        return secrets

    def failure(self, *diagnostics: Diagnostic) -> EngineError:
        return EngineError(*map(self.placed, diagnostics))

    def ask(self, function: Callable[[], T], inline: bool = False) -> Steps[T]:
        """Call the provider, on a worker unless it does no I/O."""
        try:
            result: T = function() if inline else (yield function)
        except EngineError as failure:
            failure.diagnostics = tuple(map(self.placed, failure.diagnostics))
            raise
        return result


class Instance(PlacedCall):
    """`node` is None for an object whose block is gone."""

    def __init__(
        self,
        scheduler: Scheduler,
        address: InstanceAddress,
        node: ResourceNode | None,
        connection: Connection,
        schema: Schema,
        meta: Value = NULL,
    ) -> None:
        super().__init__(scheduler, address, node.span if node else None, node.block.body if node else None)
        self.address = address
        self.node = node
        self.connection = connection
        self.provider = connection.provider
        self.schema = schema
        self.meta = meta
        self.type = address.resource.type
        self.pace = self.provider.pace(address.resource.mode, self.type)
        self.inline = self.pace == "inline"
        self.on_checkpoint: Callable[[Remote], None] | None = None
        self._started = 0.0

    def checkpoint(self, remote: Remote) -> None:
        if self.on_checkpoint:
            self.scheduler.post_durably(partial(self.on_checkpoint, remote))

    def status(self, text: str) -> None:
        self.scheduler.emit(Progress(self.address, text))

    def start(self, operation: Operation, identifier: str = "") -> None:
        self._started = time.monotonic()
        self.scheduler.emit(Started(self.address, operation, self._shown(identifier)))

    def finish(self, operation: Operation, identifier: str = "", failed: bool = False) -> None:
        if self._started:
            seconds = time.monotonic() - self._started
            self.scheduler.emit(Finished(self.address, operation, seconds, self._shown(identifier), failed))
        self._started = 0.0

    def _shown(self, identifier: str) -> str:
        holds_secrets = identifier and any(traits(value) & MARKS for value in self.given)
        return self._secrets().scrub(identifier) if holds_secrets else identifier

    def reported(self, operation: Operation, function: Callable[[], T], identifier: str = "") -> T:
        """Make a call that changes nothing, between its two events."""
        self.start(operation, identifier)
        failed = True
        try:
            result = function()
            failed = False
        finally:
            self.finish(operation, identifier, failed)
        return result
