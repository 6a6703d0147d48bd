"""What a driver consists of: its provider block, its resource types and its data sources."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, ClassVar, Generic, TypeVar

from msgspec import Struct

from language.diagnostics import Diagnostic, error
from providers.driver.fields import Data, Fields
from providers.driver.link import Link
from providers.driver.operation import Change, Operation

S = TypeVar("S")


class Kind(Generic[S]):
    """What resource types and data sources share. One instance serves every object, from many threads."""

    name: ClassVar[str]
    # `id` is added if it is missing, and the class's docstring is its description.
    fields: ClassVar[Fields]
    # The keys of its `timeouts` block and their defaults, such as {"create": "20m"}. "default" stands for the rest.
    timeouts: ClassVar[Mapping[str, str]] = {}
    # The key that stands for an action which has none of its own, where that isn't "default".
    timeout_keys: ClassVar[Mapping[str, str]] = {}

    def __init__(self, connect: Callable[[], S]) -> None:
        self._connect = connect

    @property
    def session(self) -> S:
        """What the driver's `connect` returned. It is called on first use."""
        return self._connect()

    def validate(self, config: Data) -> None:
        """Raise for a fault that the fields can't express. There is no session yet, and parts may be unknown."""


class DataSource(Kind[S], ABC):
    @abstractmethod
    def read(self, op: Operation) -> Data:
        """The attributes to lay over the configuration, `op.state`."""


class Candidate(Struct, frozen=True):
    """An object that a create may have made: its attributes with `id`, and its Unix time of creation.

    The time is None if something that only this create knew, such as a generated name, proves it.
    """

    attributes: Data
    created_at: float | None


class ResourceType(Kind[S], ABC):
    version: ClassVar[int] = 0
    # The string attributes of its resource identity.
    identity: ClassVar[Sequence[str]] = ()
    identity_version: ClassVar[int] = 0
    # The forms of its import id, for messages and the reference.
    import_ids: ClassVar[Sequence[str]] = ()
    # A regular expression for the ids that may be its own, which lets `engine import ID` work with no address.
    id_pattern: ClassVar[str] = ""
    # Where a driver serves several providers and only one's plugin has this type, that one's "namespace/type".
    plugin_source: ClassVar[str] = ""
    # Whether an object whose create timed out is sound, rather than tainted. An interrupted one always is.
    sound_after_timeout: ClassVar[bool] = False

    def plan(self, change: Change) -> None:
        """Fill in defaults, raise for what would fail at apply, and name consequences. Called for no-ops too."""

    @abstractmethod
    def create(self, op: Operation) -> Data:
        """Ask for the object, and return its `id` and any other attributes at once. They are recorded."""

    def finish(self, op: Operation) -> None:
        """Wait for a new object, and make any further calls that it needs. `read` follows."""

    @abstractmethod
    def read(self, op: Operation) -> Data | None:
        """The attributes to lay over `op.state`, or None if the object is gone."""

    def update(self, op: Operation) -> None:
        """Make the changes in `op.changed`, and wait for them. `read` follows."""
        raise error("Unsupported update", f"The driver can't change {', '.join(op.changed)} of a {self.name} in place.")

    @abstractmethod
    def delete(self, op: Operation) -> None:
        """Return once the object is gone, as it may already be."""

    def candidates(self, op: Operation) -> Iterable[Candidate] | None:
        """The objects with the name that this create asked for, if its reply was lost. None if there's no telling."""
        return None

    def locate(self, identifier: str) -> Data:
        """Enough attributes for `read`, from an import id."""
        return {"id": identifier}

    def complete_import(self, state: Data, config: Data) -> Data:
        """Attributes that only the configuration can tell, besides the `local` ones."""
        return {}

    def dependents(self, op: Operation) -> Iterable[tuple[str, str]]:
        """The type and id of each object that is imported along with this one."""
        return ()

    def arguments(self, state: Data) -> Data:
        """Corrections to the arguments that `import` writes for an object. None leaves one out."""
        return {}

    def migrate(self, version: int, stored: Data) -> Data:
        """A state's JSON, written under an older schema `version`, as the current one has it."""
        return stored

    def identify(self, state: Data) -> Data:
        return {name: state[name] for name in self.identity}

    def id_of(self, identity: Data) -> str:
        """The import id for a resource identity."""
        return "/".join(identity[name] for name in self.identity if identity[name])


class Driver(Struct, frozen=True):
    # The provider block.
    fields: Fields
    # Makes the session from the provider block. It raises if there are no credentials.
    connect: Callable[[Data, Link], Any]
    resources: Sequence[type[ResourceType[Any]]] = ()
    data_sources: Sequence[type[DataSource[Any]]] = ()
    # Warnings about how the provider block will be used. The sandbox skips them.
    advise: Callable[[Data], Iterable[Diagnostic]] | None = None
