"""A resource type or data source with its whole schema, and the conversions that the schema directs."""

from __future__ import annotations

from functools import cached_property
from typing import Any, Generic, TypeVar

from language.diagnostics import EngineError
from language.durations import seconds
from language.values.model import Null, Value
from language.values.types import STRING
from providers.contract import Call
from providers.driver.checks import duration, faults
from providers.driver.fields import Data, Fields, block, computed, optional, schema_block
from providers.driver.link import Link
from providers.driver.model import Kind
from providers.driver.operation import Operation
from providers.driver.plain import to_data, to_value, without_unknown
from providers.schema import Schema

K = TypeVar("K", bound=Kind[Any])

_DEFAULT_TIMEOUT = "20m"


def all_fields(kind: type[Kind[Any]]) -> Fields:
    fields = dict(kind.fields)
    fields.setdefault("id", computed(STRING, "The object's id.", api=None))
    if kind.timeouts:
        limits = {
            action: optional(STRING, f"Without it, {default}.", check=duration)
            for action, default in kind.timeouts.items()
        }
        fields["timeouts"] = block(limits, "How long to wait for each action.", "single", local=True)
    return fields


def check_config(fields: Fields, config: Data, call: Call) -> None:
    errors = []
    for fault in faults(fields, config):
        if fault.severity == "error":
            errors.append(fault)
        else:
            call.warn(fault)
    if errors:
        raise EngineError(*errors)


class Served(Generic[K]):
    def __init__(self, kind: K, link: Link) -> None:
        self.kind = kind
        self.link = link
        self.fields = all_fields(type(kind))

    @cached_property
    def schema(self) -> Schema:
        return Schema(schema_block(self.fields, self.kind.__doc__ or ""))

    def data(self, value: Value) -> Data:
        """An object as plain data: empty if it is null."""
        return {} if isinstance(value, Null) else to_data(value, self.fields)

    def value(self, data: Data | None) -> Value:
        return to_value(data or None, self.schema.block.type)

    def validate(self, config: Value, call: Call) -> None:
        data = to_data(config, self.fields)
        check_config(self.fields, data, call)
        self.kind.validate(data)

    def operation(self, action: str, state: Data, prior: Data, call: Call) -> Operation:
        state = without_unknown(state)
        limits = [
            source.get(key)
            for source in (state.get("timeouts") or {}, self.kind.timeouts)
            for key in (self.kind.timeout_keys.get(action, action), "default")
        ]
        timeout = seconds(next(filter(None, limits), _DEFAULT_TIMEOUT))
        return Operation(action, state, prior, timeout or 0.0, self.link, call)
