"""The line that tells of each event. Other tools look for these phrases."""

from __future__ import annotations

from time import monotonic

from msgspec import Struct

from engine.events import Finished, Provisioning, Started
from engine.views.style import printable

STOPPING = "Interrupted. Nothing new will start, and what is running is asked to stop. Please wait."
# What an operation is called when it starts, while it runs, and when it ends.
_WORDS = {
    "refresh": ("Refreshing state", "refreshing", "Refresh"),
    "import": ("Preparing import", "importing", "Import"),
    "read": ("Reading", "reading", "Read"),
    "open": ("Opening", "opening", "Opening"),
    "close": ("Closing", "closing", "Closing"),
    "create": ("Creating", "creating", "Creation"),
    "update": ("Modifying", "modifying", "Modifications"),
    "delete": ("Destroying", "destroying", "Destruction"),
}
_REMINDER_SECONDS = 10


class Running(Struct, gc=False):
    started: Started
    since: float
    # The cloud's own word for how it is going.
    status: str = ""
    reminders: int = 0

    @property
    def seconds(self) -> float:
        return monotonic() - self.since

    @property
    def doing(self) -> str:
        return _WORDS[self.started.operation][1]

    def take_reminder(self) -> bool:
        """Whether it is time to say again that this is still running."""
        due = int(self.seconds / _REMINDER_SECONDS)
        overdue, self.reminders = due > self.reminders, due
        return overdue


def duration(seconds: float) -> str:
    minutes, rest = divmod(round(seconds), 60)
    if minutes >= 60:
        return f"{minutes // 60}h{minutes % 60}m{rest}s"
    return f"{minutes}m{rest}s" if minutes else f"{rest}s"


def started_line(name: str, event: Started) -> str:
    return f"{name}: {_WORDS[event.operation][0]}...{_identified(event.identifier)}"


def finished_line(name: str, event: Finished) -> str:
    start = f"{name}: {_WORDS[event.operation][2]} {'errored' if event.failed else 'complete'}"
    identifier = "" if event.operation == "delete" else _identified(event.identifier)
    return f"{start} after {duration(event.seconds)}{identifier}"


def running_line(running: Running) -> str:
    identifier = f"id={running.started.identifier}, " if running.started.identifier else ""
    status = f", {running.status}" if running.status else ""
    details = printable(f"{identifier}{duration(running.seconds)} elapsed{status}")
    return f"{running.started.address.label}: Still {running.doing}... [{details}]"


def provisioning_line(event: Provisioning) -> str:
    said = {"start": f"Executing: {event.line}", "output": event.line}.get(event.stage, f"Provisioning {event.stage}")
    return f"{event.address.label} (local-exec): {printable(said)}"


def _identified(identifier: str) -> str:
    return f" [id={printable(identifier)}]" if identifier else ""
