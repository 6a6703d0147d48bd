"""Which code serves each provider: the built-in one, a driver, a plugin, or a driver with its plugin behind it."""

from __future__ import annotations

import os
from collections.abc import Mapping
from functools import cached_property
from typing import TYPE_CHECKING

from language.addresses import BUILTIN_PROVIDER, Mode, ProviderSource
from language.diagnostics import error
from providers.builtin import BuiltinProvider, RemoteStateReader
from providers.contract import Provider

if TYPE_CHECKING:
    from providers.sandbox import Sandbox


class Catalog:
    def __init__(self, folder: str, data_dir: str, sandbox: bool, read_remote_state: RemoteStateReader) -> None:
        self._folder = folder
        self._data_dir = data_dir
        self._sandboxed = sandbox
        self._read_remote_state = read_remote_state
        self._created: list[Provider] = []

    def prepare(self, needs: Mapping[ProviderSource, set[tuple[Mode, str]]]) -> None:
        """Say which types are in use, in the configuration or the state, so that their plugins can start early."""

    def create(self, source: ProviderSource) -> Provider:
        """A new provider, not yet configured. `close` closes it."""
        if source == BUILTIN_PROVIDER:
            return BuiltinProvider(self._read_remote_state)
        from providers.driver.registry import create_driver, has_driver

        if not has_driver(source):
            raise error("Provider not installed", f'Run "engine init" to install {source}.')
        self._created.append(create_driver(source, self._sandbox.transport() if self._sandboxed else None))
        return self._created[-1]

    def close(self) -> None:
        for provider in self._created:
            provider.close()
        if "_sandbox" in vars(self):
            self._sandbox.close()

    @cached_property
    def _sandbox(self) -> Sandbox:
        from providers.sandbox import Sandbox

        return Sandbox(os.path.join(self._data_dir, "sandbox"))
