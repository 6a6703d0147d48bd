"""What one run puts in place of a module's providers, objects and child modules."""

from __future__ import annotations

import os
from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING

from msgspec.structs import replace

from engine.config.decode import decode
from engine.config.model import Configuration, ProviderBlock
from engine.testing.mock_provider import MockProvider, is_mocked
from engine.testing.mock_values import Inventor
from engine.testing.model import Mock, Replacement, RunBlock, TestFile
from engine.walk.hooks import Hooks
from engine.walk.pool import Connection
from language.addresses import InstanceAddress, ModuleAddress, ProviderAddress, Target, path_of
from language.diagnostics import Diagnostic, error, warning
from language.evaluator import Scope, evaluate
from language.syntax.nodes import Body
from language.values.marks import strip
from language.values.model import Keyed, Null, Value, is_known
from providers.schema import Block
from state.snapshot import Snapshot

if TYPE_CHECKING:
    from engine.walk.connected import ConnectedWalk


class Substitutes(Hooks):
    """`configuration` is the one given, with an empty block for each provider that the test supplies."""

    def __init__(self, file: TestFile, run: RunBlock, configuration: Configuration, scope: Scope) -> None:
        root = configuration.root
        self.walks: list[ConnectedWalk] = []
        self.scope = scope
        self._overrides = file.overrides | run.overrides
        self._supplied: dict[ProviderAddress, ProviderBlock | Mock] = {}
        self._values: dict[Replacement, dict[str, Value]] = {}
        self._seed = os.urandom(8).hex()
        self._state = Snapshot()
        self._destroying = False
        passed = (
            file.providers if run.providers is None else {n: file.providers[p.name] for n, p in run.providers.items()}
        )
        # A provider that only child modules mention is inherited from the root module all the same.
        inherited = {n: each for module in configuration.modules.values() for n, each in module.requirements.items()}
        root = replace(root, providers=dict(root.providers), requirements=dict(root.requirements))
        for name, block in passed.items():
            if name.name in inherited:
                requirement = root.requirements.setdefault(name.name, inherited[name.name])
                root.providers[name] = ProviderBlock(block.span, name, Body(block.span, {}, ()))
                self._supplied[ProviderAddress(requirement.source, (), name.alias)] = block
        self.configuration = replace(configuration, modules=configuration.modules | {(): root})

    def begin(self, state: Snapshot, destroying: bool) -> None:
        self.walks.clear()
        self._state, self._destroying = state, destroying

    def on_walk(self, walk: ConnectedWalk) -> None:
        self.walks.append(walk)

    def is_mock(self, address: ProviderAddress) -> bool:
        return isinstance(self._supplied.get(address), Mock)

    def provider_config(self, address: ProviderAddress, schema: Block) -> Value | None:
        block = self._supplied.get(address)
        return decode(block.body, schema, self.scope, {}) if isinstance(block, ProviderBlock) else None

    def serving(self, address: InstanceAddress, connection: Connection) -> Connection:
        """Whatever the run says, what a mock made stays with mocks, and what is real is really destroyed."""
        supplied, resource = self._supplied.get(connection.address), address.resource
        mock = supplied if isinstance(supplied, Mock) else None
        targets = Target(address.module, resource, address.key), Target(address.module, resource)
        places = self._overrides, mock.overrides if mock else {}
        override = next((each[target] for target in targets for each in places if target in each), None)
        stored = self._state.objects.get(address) if resource.mode == "managed" else None
        if not mock and not (stored and is_mocked(stored)) and (not override or (stored and self._destroying)):
            return connection
        said = override or (mock.defaults.get((resource.mode, resource.type)) if mock else None)
        values, span = (self._values_of(said), said.span) if said else ({}, None)
        inventor = Inventor(values, span, f"{self._seed}{address}")
        provider = MockProvider(connection.provider, inventor, bool(said and said.during_plan), bool(override))
        return Connection(connection.address, provider, "", configured=True)

    def module_outputs(self, address: ModuleAddress) -> Mapping[str, Value] | None:
        whole = (*address[:-1], (address[-1][0], None))
        override = self._overrides.get(Target(address)) or self._overrides.get(Target(whole))
        return self._values_of(override) if override else None

    def _values_of(self, said: Replacement) -> dict[str, Value]:
        if said.values and said not in self._values:
            value = strip(evaluate(said.values, self.scope))
            if not isinstance(value, Keyed | Null) or not is_known(value):
                raise error("Invalid mocked value", "It must be an object that is wholly known.", said.values.span)
            self._values[said] = value.items if isinstance(value, Keyed) else {}
        return self._values.get(said, {})


def unmatched_overrides(file: TestFile, configurations: Mapping[RunBlock, Configuration]) -> Iterator[Diagnostic]:
    """A misspelt target would leave the real thing in place, so it is worth a warning."""
    everywhere = [configurations[run] for run in file.runs.values()]
    mocked = [each.overrides for each in file.providers.values() if isinstance(each, Mock)]
    places = [(overrides, everywhere) for overrides in (file.overrides, *mocked)]
    for overrides, within in places + [(run.overrides, [configurations[run]]) for run in file.runs.values()]:
        for target, override in overrides.items():
            modules = (each.modules.get(path_of(target.module)) for each in within)
            if within and not any(
                each and (not target.resource or target.resource in each.resources) for each in modules
            ):
                yield warning("Nothing to override", f"The module under test declares no {target}.", override.span)
