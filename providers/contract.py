"""The one contract that drivers and plugins implement, shaped like Terraform's plugin protocol.

Values cross it without marks. A failure is an `EngineError` whose diagnostics carry a `path` into the configuration.
Methods are called from several threads at once, except on a provider whose `pace` is "inline".
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Collection, Sequence
from typing import Literal, TypeAlias

from msgspec import Struct

from language.addresses import Mode
from language.diagnostics import Diagnostic, EngineError, error
from language.values.model import NULL, Path, Value
from providers.schema import ProviderSchema

# "inline" does no I/O, and runs on the scheduling thread. "calls" holds one of the run's slots for each call.
# "waits" limits its own requests, so a create that is only waiting for the cloud needs no slot.
Pace: TypeAlias = Literal["inline", "calls", "waits"]


class Remote(Struct, frozen=True):
    """An object as its provider describes it. A null `value` means that there is none."""

    value: Value
    private: bytes = b""
    identity: Value = NULL


class Planned(Struct, frozen=True):
    remote: Remote
    # Paths whose change can't be made in place. Those that don't in fact differ are ignored.
    requires_replace: Sequence[Path] = ()
    # The legacy SDK can't keep the contract exactly, and gets Terraform's leniency.
    legacy: bool = False
    # Why the object must be replaced though its configuration is unchanged, such as a request that has failed.
    replace_because: str = ""
    # Sentences for the plan about what the change will cost, such as "Its running nodes are deleted."
    consequences: Sequence[str] = ()


class Applied(Struct, frozen=True):
    remote: Remote
    legacy: bool = False


class ApplyError(EngineError):
    """A failed apply that knows what it left behind. Any other error leaves the last checkpoint, or the prior object.

    An object left by a create is tainted, unless it is `healthy`: then only the wait for it was cut short.
    """

    def __init__(self, remote: Remote, *diagnostics: Diagnostic, healthy: bool = False) -> None:
        super().__init__(*diagnostics)
        self.remote = remote
        self.healthy = healthy


class OutcomeUnknown(EngineError):
    """A create that may or may not have happened, as when a plugin crashes. Its intent stays in the journal."""


class NotYet(EngineError):
    """A create that can't be planned until something else exists, such as the definition of a Kubernetes object."""


class Opened(Struct, frozen=True):
    """An ephemeral resource. `renew_at` is a Unix time."""

    value: Value
    private: bytes = b""
    renew_at: float | None = None


class Call:
    """What a provider may tell the engine, and ask of it, during one call. The engine overrides the methods."""

    # The module's `provider_meta`.
    meta: Value = NULL
    # For `apply` and `recover`: a UUID and a Unix time, both journaled before the call.
    request_id: str = ""
    started_at: float = 0.0
    # For `recover`: the ids of this type that the state already holds, which are never the object sought.
    tracked: Collection[str] = ()
    # For `plan`: the object that this create replaces, and whether that is destroyed only afterwards.
    replaces: Value = NULL
    create_before_destroy: bool = False
    # For `apply` of a replacement's delete that comes first: the object planned to take its place, without marks.
    successor: Value = NULL

    def warn(self, diagnostic: Diagnostic) -> None:
        """Report a warning."""

    def status(self, text: str) -> None:
        """Show the cloud's own word for how the operation is going."""

    def checkpoint(self, remote: Remote) -> None:
        """Record an object the moment that it has an id. Returns once that is durable."""


class Provider(ABC):
    """One configuration of a provider. Before `configure`, only the schema, validation and functions are used."""

    @abstractmethod
    def schema(self) -> ProviderSchema: ...

    def pace(self, mode: Mode, type_name: str) -> Pace:
        return "calls"

    def explain_unsupported(self, mode: Mode, type_name: str) -> str:
        """A sentence to add when a type, or an argument of one, is not in the schema."""
        return ""

    def validate_provider(self, config: Value, call: Call) -> None:  # noqa: B027
        """Check the provider block, parts of which may be unknown."""

    def configure(self, config: Value, call: Call) -> None:  # noqa: B027
        """Parts of `config` may be unknown in a plan. Then only new objects are planned, and nothing is read."""

    @abstractmethod
    def validate(self, mode: Mode, type_name: str, config: Value, call: Call) -> None: ...

    @abstractmethod
    def upgrade(self, type_name: str, version: int, attributes: bytes, call: Call) -> Value:
        """A stored object's JSON, written under schema `version`, as a value of the current schema."""

    def upgrade_identity(self, type_name: str, version: int, identity: bytes, call: Call) -> Value:
        return NULL

    @abstractmethod
    def read(self, type_name: str, prior: Remote, call: Call) -> Remote: ...

    @abstractmethod
    def plan(self, type_name: str, prior: Remote, proposed: Value, config: Value, call: Call) -> Planned:
        """`prior` is null for a create. `proposed` and `config` are null for a delete."""

    @abstractmethod
    def apply(self, type_name: str, prior: Remote, planned: Remote, config: Value, call: Call) -> Applied:
        """`prior` is null for a create. `planned` and `config` are null for a delete."""

    @abstractmethod
    def import_object(self, type_name: str, identifier: str, identity: Value, call: Call) -> Remote:
        """Enough of an object, found by id or else by identity, for `read` to fill in the rest."""

    def complete_import(self, type_name: str, imported: Remote, config: Value, call: Call) -> Remote:
        """An object that was just imported and read, given the arguments that only its configuration can tell."""
        return imported

    def keep_unknown(self, type_name: str, stored: bytes, encoded: bytes) -> bytes:
        """An object's new JSON, with those attributes of its `stored` JSON that the schema lacks."""
        return encoded

    @abstractmethod
    def read_data(self, type_name: str, config: Value, call: Call) -> Value: ...

    def recover(self, type_name: str, planned: Value, call: Call) -> Remote | None:
        """The object that an interrupted create made: null if it certainly made none, None if there's no telling.

        `planned` is the last checkpoint, or else the planned object with null for what was not known.
        """
        return None

    def move(
        self,
        type_name: str,
        from_provider: str,
        from_type: str,
        version: int,
        attributes: bytes,
        private: bytes,
        call: Call,
    ) -> Remote:
        raise error("Unsupported move", f"The provider can't turn a {from_type} into a {type_name}.")

    def open(self, type_name: str, config: Value, call: Call) -> Opened:
        raise error("Unsupported ephemeral resource", f"The provider has no ephemeral resource {type_name}.")

    def renew(self, type_name: str, opened: Opened, call: Call) -> Opened:
        return Opened(opened.value, opened.private)

    def release(self, type_name: str, opened: Opened, call: Call) -> None:  # noqa: B027
        """Close an ephemeral resource."""

    def call_function(self, name: str, arguments: Sequence[Value]) -> Value:
        raise error("Unknown provider function", f"The provider has no function {name}.")

    def stop(self) -> None:  # noqa: B027
        """Ask the calls in progress to end soon, each reporting what it has made. Must not block."""

    def close(self) -> None:  # noqa: B027
        """Let go of processes and connections."""
