"""The places where a test steps into a walk. Outside tests, they change nothing."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING

from engine.walk.pool import Connection
from language.addresses import InstanceAddress, ModuleAddress, ProviderAddress
from language.values.model import Value
from providers.schema import Block

if TYPE_CHECKING:
    from engine.walk.connected import ConnectedWalk


class Hooks:
    def on_walk(self, walk: ConnectedWalk) -> None:
        """A plan or an apply is about to walk the graph."""

    def is_mock(self, address: ProviderAddress) -> bool:
        """Whether a provider is never configured, as `serving` stands in for it."""
        return False

    def provider_config(self, address: ProviderAddress, schema: Block) -> Value | None:
        """A configuration to use in place of the provider block's."""
        return None

    def serving(self, address: InstanceAddress, connection: Connection) -> Connection:
        """What answers for an object whose provider is `connection`."""
        return connection

    def module_outputs(self, address: ModuleAddress) -> Mapping[str, Value] | None:
        """The outputs of a module instance that is not to be walked."""
        return None
