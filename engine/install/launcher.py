"""Starting the installed plugins, once the lock file has vouched for their files."""

from __future__ import annotations

import os
from collections.abc import Callable
from contextlib import suppress
from functools import cached_property

from engine.install.hashes import as_hex
from engine.install.installed import check_pin, executable_in, locked_source, package_folder, verified_hash
from engine.install.lockfile import NAME, Lock, read_locks
from engine.install.needs import Need, publisher_hint
from engine.install.settings import load_settings
from language.addresses import ProviderSource
from language.diagnostics import Diagnostic, EngineError, error, warning
from language.registries import canonical, short_name
from providers.contract import Provider
from providers.plugin.host import Plugin
from state import TERRAFORM_VERSION

# These only compute. `local` and `archive` would overwrite the files of real runs.
SANDBOX_SAFE = ("hashicorp/cloudinit", "hashicorp/null", "hashicorp/random", "hashicorp/time", "hashicorp/tls")


class Launcher:
    def __init__(self, folder: str, data_dir: str, sandbox: bool, warn: Callable[[Diagnostic], None]) -> None:
        self._folder = folder
        self._root = os.path.join(data_dir, "providers")
        self._sandbox = sandbox
        self._warn = warn
        self._plugins: dict[ProviderSource, Plugin] = {}
        self.versions: dict[ProviderSource, str] = {}

    def start(self, need: Need) -> None:
        with suppress(EngineError):
            self._plugin(need)

    def provider(self, need: Need) -> Provider:
        from providers.plugin.provider import PluginProvider

        return PluginProvider(self._plugin(need), TERRAFORM_VERSION)

    def close(self) -> None:
        for plugin in self._plugins.values():
            plugin.close()

    @cached_property
    def _locks(self) -> dict[ProviderSource, Lock]:
        return read_locks(self._folder)

    @cached_property
    def _overrides(self) -> dict[ProviderSource, str]:
        return load_settings().dev_overrides

    def _plugin(self, need: Need) -> Plugin:
        source = canonical(need.source)
        if source not in self._plugins:
            self._refuse_if_forbidden(source)
            package, digest, version = self._overridden(source) if source in self._overrides else self._installed(need)
            plugin = Plugin(source, executable_in(package, source), digest, self._folder)
            plugin.start()
            self._plugins[source], self.versions[source] = plugin, version
        return self._plugins[source]

    def _refuse_if_forbidden(self, source: ProviderSource) -> None:
        if self._sandbox and short_name(source) not in SANDBOX_SAFE:
            safe = ", ".join(name.partition("/")[2] for name in SANDBOX_SAFE)
            detail = f"The plugin {short_name(source)} could change real things, so -sandbox doesn't run it."
            raise error(
                "Plugin refused in the sandbox",
                f"{detail} It runs the built-in drivers, and {safe}.{publisher_hint(source)}",
            )
        if os.environ.get("TF_REATTACH_PROVIDERS"):
            raise error(
                "TF_REATTACH_PROVIDERS is not supported", "Unset it, and use dev_overrides to run a local build."
            )

    def _overridden(self, source: ProviderSource) -> tuple[str, str, str]:
        package = self._overrides[source]
        detail = f"{short_name(source)} is run from {package}, and is not checked against {NAME}."
        self._warn(warning("A development override is in effect", detail))
        return package, "", "a development override"

    def _installed(self, need: Need) -> tuple[str, str, str]:
        """The package's folder, digest and version."""
        name = locked_source(self._root, need.source, self._locks)
        if name is None:
            detail = f'{NAME} has no version of the plugin {short_name(need.source)}. Run "engine init" to install it.'
            raise error("Provider not installed", detail + publisher_hint(need.source))
        lock = self._locks[name]
        check_pin(need, lock.version)
        package = package_folder(self._root, name, lock.version)
        if not os.path.isdir(package):
            raise error("Provider not installed", f'Run "engine init" to install {short_name(name)} {lock.version}.')
        return package, as_hex(verified_hash(package, name, lock)), str(lock.version)
