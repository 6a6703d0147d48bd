"""The providers of one run. Each is started once, and configured again only when its configuration changes."""

from __future__ import annotations

from collections.abc import Callable, Collection
from functools import partial

from msgspec import Struct

from engine.catalog import Catalog
from language.addresses import BUILTIN_PROVIDER, Mode, ProviderAddress, ProviderSource
from language.diagnostics import EngineError, error, suggest
from language.functions import ArgumentError, Function, Parameter, lookup
from language.values.model import Unknown, Value, is_known, same
from providers.contract import Provider
from providers.schema import Parameter as SchemaParameter
from providers.schema import Schema, Signature

NOUNS: dict[Mode, str] = {"managed": "resource type", "data": "data source", "ephemeral": "ephemeral resource type"}


class Connection(Struct, eq=False):
    """A provider with its configuration."""

    address: ProviderAddress
    provider: Provider
    config: Value
    configured: bool = False

    @property
    def can_read(self) -> bool:
        """With part of its configuration unknown, a provider might fall back to some other account or cluster."""
        return is_known(self.config)


class Pool:
    def __init__(self, catalog: Catalog) -> None:
        self._catalog = catalog
        self._first: dict[ProviderSource, Provider] = {}
        self._taken: set[ProviderSource] = set()
        self._connections: dict[ProviderAddress, Connection] = {}
        self._schemas: dict[tuple[ProviderSource, Mode, str], Schema] = {}

    def any_of(self, source: ProviderSource) -> Provider:
        """A provider for what needs no configuration: schemas, validation and functions."""
        if source not in self._first:
            self._first[source] = self._catalog.create(source)
        return self._first[source]

    def connect(self, address: ProviderAddress, config: Value) -> Connection:
        """The caller configures it, unless it is `configured` already."""
        known = self._connections.get(address)
        if known and known.configured and same(known.config, config):
            return known
        source = address.source
        provider = self._catalog.create(source) if source in self._taken else self.any_of(source)
        self._taken.add(source)
        connection = self._connections[address] = Connection(address, provider, config)
        return connection

    def disconnect(self, addresses: Collection[ProviderAddress] | None = None) -> None:
        """Have these blocks' providers, or all, configured anew: providers cache what they learn of their API."""
        for address in list(self._connections):
            if addresses is None or address.block in addresses:
                provider = self._connections.pop(address).provider
                if provider is not self._first.get(address.source):
                    provider.close()

    def stop(self) -> None:
        for connection in self._connections.values():
            connection.provider.stop()

    def schema(self, source: ProviderSource, mode: Mode, type_name: str) -> Schema:
        if schema := self._schemas.get((source, mode, type_name)):
            return schema
        provider = self.any_of(source)
        types = provider.schema().types
        if type_name not in types[mode]:
            other = next((NOUNS[each] for each in types if type_name in types[each]), "")
            hint = f" It has a {other} of that name." if other else suggest(type_name, types[mode])
            detail = f'The provider {source} has no {NOUNS[mode]} "{type_name}".{hint}'
            raise error(
                f"Unsupported {NOUNS[mode]}", f"{detail} {provider.explain_unsupported(mode, type_name)}".strip()
            )
        schema = self._schemas[source, mode, type_name] = types[mode][type_name]
        return schema

    def function(self, source: ProviderSource, name: str, called: str) -> Function:
        """`called` is the function's whole name, as the configuration spells it."""
        provider = self.any_of(source)
        signatures = provider.schema().functions
        if name not in signatures:
            detail = f'The provider {source} has no function "{name}".{suggest(name, signatures)}'
            raise error("Unknown provider function", detail)
        builtin = lookup(f"provider::terraform::{name}") if source == BUILTIN_PROVIDER else None
        return builtin or _function(called, signatures[name], partial(provider.call_function, name))


def _function(name: str, signature: Signature, call: Callable[[list[Value]], Value]) -> Function:
    def parameter(each: SchemaParameter) -> Parameter:
        return Parameter(each.type, each.name, each.allow_null, each.allow_unknown, allow_untyped=True)

    def implementation(*arguments: Value) -> Value:
        for index, argument in enumerate(arguments):
            if not declared.parameter(index).allow_unknown and not is_known(argument):
                return Unknown(signature.returns)
        try:
            return call(list(arguments))
        except EngineError as failure:
            fault = failure.diagnostics[0]
            if fault.path and isinstance(position := fault.path[0], int):
                raise ArgumentError(position, fault.detail) from None
            raise

    variadic = parameter(signature.variadic) if signature.variadic else None
    declared: Function = Function(
        name, tuple(map(parameter, signature.parameters)), variadic, signature.returns, implementation
    )
    return declared
