"""A driver for the types that it has, with that provider's plugin behind it for the others."""

from __future__ import annotations

from collections import ChainMap
from collections.abc import MutableMapping, Sequence
from functools import cached_property
from typing import cast

from language.addresses import Mode
from language.diagnostics import error
from language.values.convert import convert
from language.values.model import Keyed, Null, Object, Sequential, Value
from providers.changes import empty_object
from providers.contract import Applied, Call, Opened, Pace, Planned, Provider, Remote
from providers.schema import ProviderSchema, Schema


class CombinedProvider(Provider):
    """`name` is what ENGINE_PLUGINS calls the provider. `absence` says why there is no `plugin`, if one was wanted."""

    def __init__(self, name: str, driver: Provider, plugin: Provider | None, absence: str = "") -> None:
        self.driver = driver
        self._plugin = plugin
        self._both = (driver, plugin) if plugin else (driver,)
        self._hand_over = f'To have its plugin serve all of it, set ENGINE_PLUGINS={name} and run "engine init".'
        self._absence = absence

    @cached_property
    def _schema(self) -> ProviderSchema:
        ours = self.driver.schema()
        if self._plugin is None:
            return ours
        theirs = self._plugin.schema()
        types = {
            mode: ChainMap(*(cast(MutableMapping[str, Schema], each.types[mode]) for each in (ours, theirs)))
            for mode in theirs.types
        }
        return ProviderSchema(theirs.provider, types, theirs.functions, theirs.meta)

    def schema(self) -> ProviderSchema:
        return self._schema

    def _for(self, type_name: str, mode: Mode = "managed") -> Provider:
        return self.driver if self._plugin is None or type_name in self.driver.schema().types[mode] else self._plugin

    def _driver_config(self, config: Value) -> Value:
        """An argument that only the plugin knows, such as whom to act as, must not be ignored by the driver."""
        if self._plugin is None or not isinstance(config, Object):
            return config
        block = self.driver.schema().provider
        items = dict(empty_object(block).items)
        for name, value in config.items.items():
            if isinstance(value, Null) or (isinstance(value, Sequential | Keyed) and not value.items):
                continue
            if name not in items:
                detail = f'The built-in driver has no provider argument "{name}". {self._hand_over}'
                raise error("Unsupported argument", detail, path=(name,))
            items[name] = convert(value, block.type.attributes[name])
        return Object(items)

    def pace(self, mode: Mode, type_name: str) -> Pace:
        return self._for(type_name, mode).pace(mode, type_name)

    def explain_unsupported(self, mode: Mode, type_name: str) -> str:
        """An empty `type_name` stands for the provider block."""
        if type_name in self.driver.schema().types[mode] or (not type_name and self._plugin is None):
            return f"The built-in driver serves this, and knows fewer arguments than the plugin. {self._hand_over}"
        return f"The built-in driver lacks it, so it would need the plugin. {self._absence}" if self._absence else ""

    def validate_provider(self, config: Value, call: Call) -> None:
        self.driver.validate_provider(self._driver_config(config), call)
        if self._plugin:
            self._plugin.validate_provider(config, call)

    def configure(self, config: Value, call: Call) -> None:
        self.driver.configure(self._driver_config(config), call)
        if self._plugin:
            self._plugin.configure(config, call)

    def validate(self, mode: Mode, type_name: str, config: Value, call: Call) -> None:
        self._for(type_name, mode).validate(mode, type_name, config, call)

    def upgrade(self, type_name: str, version: int, attributes: bytes, call: Call) -> Value:
        return self._for(type_name).upgrade(type_name, version, attributes, call)

    def upgrade_identity(self, type_name: str, version: int, identity: bytes, call: Call) -> Value:
        return self._for(type_name).upgrade_identity(type_name, version, identity, call)

    def read(self, type_name: str, prior: Remote, call: Call) -> Remote:
        return self._for(type_name).read(type_name, prior, call)

    def plan(self, type_name: str, prior: Remote, proposed: Value, config: Value, call: Call) -> Planned:
        return self._for(type_name).plan(type_name, prior, proposed, config, call)

    def apply(self, type_name: str, prior: Remote, planned: Remote, config: Value, call: Call) -> Applied:
        return self._for(type_name).apply(type_name, prior, planned, config, call)

    def import_object(self, type_name: str, identifier: str, identity: Value, call: Call) -> Remote:
        return self._for(type_name).import_object(type_name, identifier, identity, call)

    def complete_import(self, type_name: str, imported: Remote, config: Value, call: Call) -> Remote:
        return self._for(type_name).complete_import(type_name, imported, config, call)

    def keep_unknown(self, type_name: str, stored: bytes, encoded: bytes) -> bytes:
        return self._for(type_name).keep_unknown(type_name, stored, encoded)

    def read_data(self, type_name: str, config: Value, call: Call) -> Value:
        return self._for(type_name, "data").read_data(type_name, config, call)

    def recover(self, type_name: str, planned: Value, call: Call) -> Remote | None:
        return self._for(type_name).recover(type_name, planned, call)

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
        return self._for(type_name).move(type_name, from_provider, from_type, version, attributes, private, call)

    def open(self, type_name: str, config: Value, call: Call) -> Opened:
        return self._for(type_name, "ephemeral").open(type_name, config, call)

    def renew(self, type_name: str, opened: Opened, call: Call) -> Opened:
        return self._for(type_name, "ephemeral").renew(type_name, opened, call)

    def release(self, type_name: str, opened: Opened, call: Call) -> None:
        self._for(type_name, "ephemeral").release(type_name, opened, call)

    def call_function(self, name: str, arguments: Sequence[Value]) -> Value:
        return (self._plugin or self.driver).call_function(name, arguments)

    def stop(self) -> None:
        for each in self._both:
            each.stop()

    def close(self) -> None:
        for each in self._both:
            each.close()
