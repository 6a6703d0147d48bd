"""Which code serves each provider: the built-in one, a driver, a plugin, or a driver with its plugin behind it."""

from __future__ import annotations

import os
from collections.abc import Callable
from functools import cached_property
from typing import TYPE_CHECKING

from engine.config.model import Configuration
from engine.install.needs import Need, needs_of, service_of
from language.addresses import BUILTIN_PROVIDER, ProviderSource
from language.diagnostics import Diagnostic, EngineError
from language.registries import canonical, short_name
from providers.builtin import BuiltinProvider, RemoteStateReader
from providers.contract import Provider
from state.snapshot import Snapshot

if TYPE_CHECKING:
    from engine.install.launcher import Launcher
    from providers.sandbox import Sandbox


class Catalog:
    def __init__(
        self,
        folder: str,
        data_dir: str,
        sandbox: bool,
        read_remote_state: RemoteStateReader,
        warn: Callable[[Diagnostic], None] = lambda _: None,
    ) -> None:
        self._folder = folder
        self._data_dir = data_dir
        self._sandboxed = sandbox
        self._read_remote_state = read_remote_state
        self._warn = warn
        self._needs: dict[ProviderSource, Need] = {}
        self._created: list[Provider] = []

    def prepare(self, configuration: Configuration, snapshot: Snapshot | None = None) -> None:
        """Say what is in use, and start the plugins that it needs. One that can't start is an error in `create`."""
        for need in needs_of(configuration, snapshot):
            if known := self._needs.get(canonical(need.source)):
                need.types |= known.types
            self._needs[canonical(need.source)] = need
            if need.is_used and service_of(need).wants_plugin:
                self._launcher.start(need)

    def create(self, source: ProviderSource) -> Provider:
        """A new provider, not yet configured. `close` closes it."""
        if source == BUILTIN_PROVIDER:
            return BuiltinProvider(self._read_remote_state)
        need = self._needs.get(canonical(source)) or Need(source)
        service = service_of(need)
        if not service.has_driver:
            return self._launcher.provider(need)
        plugin, absence = None, ""
        try:
            plugin = self._launcher.provider(need) if service.wants_plugin else None
        except EngineError as failure:
            # The type may only be misspelled, which is best said at its block.
            absence = failure.diagnostics[0].detail
        if plugin and not service.driver_types:
            return plugin
        from providers.combined import CombinedProvider
        from providers.driver.registry import create_driver

        self._created.append(create_driver(source, self._sandbox.transport() if self._sandboxed else None))
        name = source.type if short_name(source).count("/") == 1 else str(source)
        return CombinedProvider(name, self._created[-1], plugin, absence)

    def selections(self) -> dict[str, str]:
        """The version of each plugin in use, by source. A saved plan is only good for the same ones."""
        versions = self._launcher.versions if "_launcher" in vars(self) else {}
        return {str(source): versions[source] for source in versions}

    def close(self) -> None:
        for provider in self._created:
            provider.close()
        for part in "_launcher", "_sandbox":
            if part in vars(self):
                vars(self).pop(part).close()

    @cached_property
    def _launcher(self) -> Launcher:
        from engine.install.launcher import Launcher

        return Launcher(self._folder, self._data_dir, self._sandboxed, self._warn)

    @cached_property
    def _sandbox(self) -> Sandbox:
        from providers.sandbox import Sandbox

        return Sandbox(os.path.join(self._data_dir, "sandbox"))
