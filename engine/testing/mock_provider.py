"""A provider that reaches nothing. The real one still gives the schemas, and validates."""

from __future__ import annotations

from engine.testing.mock_values import Inventor
from language.addresses import Mode
from language.diagnostics import error
from language.values import json_codec
from language.values.model import Null, Value
from language.values.unknowns import unknown_as_null
from providers.changes import empty_object
from providers.contract import Applied, Call, Opened, Pace, Planned, Provider, Remote
from providers.schema import Block, ProviderSchema
from state.snapshot import StoredObject

# The private data of every object that a mock made, so that no real provider is ever asked to delete one.
_MOCKED = b"mocked"


def is_mocked(stored: StoredObject) -> bool:
    return stored.private == _MOCKED


class MockProvider(Provider):
    """Serves one object. `during_plan` makes its computed attributes known before the apply."""

    def __init__(self, real: Provider, inventor: Inventor, during_plan: bool, is_override: bool) -> None:
        self._real = real
        self._inventor = inventor
        self._during_plan = during_plan
        self._is_override = is_override

    def schema(self) -> ProviderSchema:
        return self._real.schema()

    def pace(self, mode: Mode, type_name: str) -> Pace:
        return "inline"

    def explain_unsupported(self, mode: Mode, type_name: str) -> str:
        return self._real.explain_unsupported(mode, type_name)

    def validate(self, mode: Mode, type_name: str, config: Value, call: Call) -> None:
        self._real.validate(mode, type_name, config, call)

    def upgrade(self, type_name: str, version: int, attributes: bytes, call: Call) -> Value:
        return json_codec.decode(attributes, self._block("managed", type_name).type)

    def read(self, type_name: str, prior: Remote, call: Call) -> Remote:
        return prior

    def plan(self, type_name: str, prior: Remote, proposed: Value, config: Value, call: Call) -> Planned:
        is_new = isinstance(prior.value, Null)
        fill = self._inventor.known if self._during_plan else self._inventor.unknown
        unchanged = not is_new and proposed == prior.value
        value = proposed if unchanged else fill(self._block("managed", type_name), proposed)
        return Planned(Remote(value, _MOCKED if is_new else prior.private), legacy=True)

    def apply(self, type_name: str, prior: Remote, planned: Remote, config: Value, call: Call) -> Applied:
        if isinstance(planned.value, Null):
            if prior.private != _MOCKED:
                detail = "An earlier run really made this object. Give the runs that mock it a state_key of their own."
                raise error("A mock can't destroy a real object", detail)
            return Applied(planned)
        value = self._inventor.known(self._block("managed", type_name), unknown_as_null(planned.value))
        return Applied(Remote(value, planned.private), legacy=True)

    def import_object(self, type_name: str, identifier: str, identity: Value, call: Call) -> Remote:
        if not self._is_override:
            raise error("A mock has nothing to import", "Describe the object in an override_resource block.")
        block = self._block("managed", type_name)
        return Remote(self._inventor.known(block, empty_object(block)), _MOCKED)

    def read_data(self, type_name: str, config: Value, call: Call) -> Value:
        return self._inventor.known(self._block("data", type_name), config)

    def open(self, type_name: str, config: Value, call: Call) -> Opened:
        return Opened(self._inventor.known(self._block("ephemeral", type_name), config))

    def _block(self, mode: Mode, type_name: str) -> Block:
        return self.schema().types[mode][type_name].block
