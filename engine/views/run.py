"""What a run tells its user as it goes: the part that text and the JSON stream share."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from time import monotonic

from msgspec.structs import replace

from engine.events import Event, Finished, Progress, Provisioning, Started
from engine.explain.secrets import Secrets
from engine.plan import Plan
from engine.views.progress import Running
from engine.views.tally import Tally
from engine.views.terminal import Terminal
from language.addresses import InstanceAddress
from state.snapshot import StoredOutput


class RunView(ABC):
    """An instance is a `Listener`."""

    def __init__(self, terminal: Terminal, secrets: Secrets | None = None) -> None:
        self.terminal = terminal
        self.secrets = Secrets() if secrets is None else secrets
        terminal.scrub = self.secrets.scrub_diagnostic
        # Oldest first.
        self._running: dict[InstanceAddress, Running] = {}
        self._last_reminded = monotonic()

    def __call__(self, events: Sequence[Event]) -> None:
        now = monotonic()
        if self.secrets:
            events = [self._scrubbed(event) for event in events]
        # Those whose status is new, or that have been quiet for a while.
        due: dict[InstanceAddress, Running] = {}
        for event in events:
            if type(event) is Started:
                self._running[event.address] = Running(event, now)
            elif type(event) is Finished:
                self._running.pop(event.address, None)
            elif type(event) is Progress and (each := self._running.get(event.address)) and each.status != event.status:
                each.status = event.status
                due[event.address] = each
        if now - self._last_reminded > 0.5:
            self._last_reminded = now
            due |= {address: each for address, each in self._running.items() if each.take_reminder()}
        self._show_events(events, [each for address, each in due.items() if address in self._running])

    def _scrubbed(self, event: Event) -> Event:
        if isinstance(event, Started | Finished):
            return replace(event, identifier=self.secrets.scrub(event.identifier))
        if isinstance(event, Progress):
            return replace(event, status=self.secrets.scrub(event.status))
        return replace(event, line=self.secrets.scrub(event.line)) if isinstance(event, Provisioning) else event

    @abstractmethod
    def _show_events(self, events: Sequence[Event], reminders: Sequence[Running]) -> None: ...

    @abstractmethod
    def plan(self, plan: Plan) -> None:
        """`secrets` must have learned the plan."""

    def saved_plan(self, plan: Plan) -> None:  # noqa: B027
        """A saved plan is about to be applied. People have already read it."""

    @abstractmethod
    def applied(self, tally: Tally, destroying: bool) -> None: ...

    @abstractmethod
    def outputs(self, outputs: Mapping[str, StoredOutput], secrets: Secrets) -> None: ...

    @abstractmethod
    def note(self, text: str) -> None:
        """A remark for people."""

    def close(self) -> None:  # noqa: B027
        """Show what is still held back."""
