"""What the planner and executor report as they work. They print nothing: views render these.

A listener is always called on the thread that called `plan` or `apply`.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Literal, TypeAlias

from msgspec import Struct

from language.addresses import InstanceAddress
from language.diagnostics import Diagnostic

Operation: TypeAlias = Literal["refresh", "import", "read", "open", "close", "create", "update", "delete"]


class Started(Struct, frozen=True, gc=False):
    address: InstanceAddress
    operation: Operation
    # The object's `id`, where it has one that isn't sensitive.
    identifier: str = ""


class Progress(Struct, frozen=True, gc=False):
    """The cloud's own word for how an operation is going."""

    address: InstanceAddress
    status: str


class Finished(Struct, frozen=True, gc=False):
    """Sent only once the result is durable."""

    address: InstanceAddress
    operation: Operation
    seconds: float
    identifier: str = ""
    failed: bool = False


class Provisioning(Struct, frozen=True, gc=False):
    """`line` is the command for "start", and one line that it printed for "output"."""

    address: InstanceAddress
    stage: Literal["start", "output", "complete", "errored"]
    line: str = ""


class Warned(Struct, frozen=True):
    diagnostic: Diagnostic


class Stopping(Struct, frozen=True):
    """An interrupt arrived: nothing new starts, and what is running is asked to end."""


Event: TypeAlias = Started | Progress | Finished | Provisioning | Warned | Stopping
# Events come in batches, so that a view can write each batch at once. An empty one comes about every second.
Listener: TypeAlias = Callable[[Sequence[Event]], None]
