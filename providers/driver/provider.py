"""A driver behind the provider contract."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from functools import cached_property
from typing import TYPE_CHECKING, Any

from language.addresses import Mode
from language.diagnostics import EngineError, error
from language.values import json_codec
from language.values.model import NULL, Null, Value
from providers.contract import Applied, Call, OutcomeUnknown, Pace, Planned, Provider, Remote
from providers.driver import state_json
from providers.driver.diff import overlay
from providers.driver.errors import surprises_reported
from providers.driver.fields import Data, schema_block
from providers.driver.lifecycle import Lifecycle
from providers.driver.link import Link
from providers.driver.model import Driver
from providers.driver.plain import known, to_data
from providers.driver.served import Served, check_config
from providers.driver.shared import Shared
from providers.schema import ProviderSchema, Schema

if TYPE_CHECKING:
    import httpx


class _Schemas(Mapping[str, Schema]):
    """Builds only the schemas that a run uses."""

    def __init__(self, served: Mapping[str, Served[Any]]) -> None:
        self._served = served

    def __getitem__(self, name: str) -> Schema:
        return self._served[name].schema

    def __iter__(self) -> Iterator[str]:
        return iter(self._served)

    def __len__(self) -> int:
        return len(self._served)


class DriverProvider(Provider):
    def __init__(self, driver: Driver, transport: httpx.BaseTransport | None = None) -> None:
        self._driver = driver
        self._link = Link(transport)
        self._config: Data = dict.fromkeys(driver.fields)
        self._sessions = Shared()
        self.resources = {each.name: Lifecycle(each(self._session), self._link) for each in driver.resources}
        self._data_sources = {each.name: Served(each(self._session), self._link) for each in driver.data_sources}

    def _session(self) -> Any:
        if not known(self._config):
            raise error("Provider configuration unknown", "The cloud can't be reached until it is known.")
        return self._sessions.get("session", lambda: self._driver.connect(self._config, self._link))

    @cached_property
    def _schema(self) -> ProviderSchema:
        return ProviderSchema(
            schema_block(self._driver.fields),
            {"managed": _Schemas(self.resources), "data": _Schemas(self._data_sources), "ephemeral": {}},
        )

    def schema(self) -> ProviderSchema:
        return self._schema

    def pace(self, mode: Mode, type_name: str) -> Pace:
        return "waits"

    def validate_provider(self, config: Value, call: Call) -> None:
        check_config(self._driver.fields, to_data(config, self._driver.fields), call)

    def configure(self, config: Value, call: Call) -> None:
        self._config = to_data(config, self._driver.fields)
        # Nothing that an earlier run learnt from the cloud is carried into this one.
        self._sessions = Shared()
        if self._driver.advise and not self._link.sandbox and known(self._config):
            for advice in self._driver.advise(self._config):
                call.warn(advice)

    def validate(self, mode: Mode, type_name: str, config: Value, call: Call) -> None:
        served = self.resources[type_name] if mode == "managed" else self._data_sources[type_name]
        served.validate(config, call)

    def upgrade(self, type_name: str, version: int, attributes: bytes, call: Call) -> Value:
        return state_json.upgrade(self.resources[type_name], version, attributes)

    def upgrade_identity(self, type_name: str, version: int, identity: bytes, call: Call) -> Value:
        block = self.resources[type_name].schema.identity
        return json_codec.decode(identity, block.type) if block else NULL

    def keep_unknown(self, type_name: str, stored: bytes, encoded: bytes) -> bytes:
        return state_json.keep_unknown(stored, encoded)

    def read(self, type_name: str, prior: Remote, call: Call) -> Remote:
        resource = self.resources[type_name]
        with surprises_reported(type_name):
            return resource.remote(resource.read(resource.data(prior.value), call), prior.private)

    def plan(self, type_name: str, prior: Remote, proposed: Value, config: Value, call: Call) -> Planned:
        with surprises_reported(type_name):
            return self.resources[type_name].plan(prior, config, known(self._config), call)

    def apply(self, type_name: str, prior: Remote, planned: Remote, config: Value, call: Call) -> Applied:
        with surprises_reported(type_name, OutcomeUnknown if isinstance(prior.value, Null) else EngineError):
            return Applied(self.resources[type_name].apply(prior, planned.value, call), legacy=True)

    def recover(self, type_name: str, planned: Value, call: Call) -> Remote | None:
        with surprises_reported(type_name):
            return self.resources[type_name].recover(planned, call)

    def import_object(self, type_name: str, identifier: str, identity: Value, call: Call) -> Remote:
        resource = self.resources[type_name]
        return Remote(resource.value(resource.locate(identifier, identity)))

    def complete_import(self, type_name: str, imported: Remote, config: Value, call: Call) -> Remote:
        resource = self.resources[type_name]
        return resource.remote(resource.complete_import(resource.data(imported.value), resource.data(config)))

    def read_data(self, type_name: str, config: Value, call: Call) -> Value:
        source = self._data_sources[type_name]
        op = source.operation("read", source.data(config), {}, call)
        with surprises_reported(type_name):
            return source.value(overlay(source.fields, op.state, source.kind.read(op)))

    def stop(self) -> None:
        self._link.stop()

    def close(self) -> None:
        self._link.close()
