"""`moved` blocks, and the moves that adding or removing `count` implies."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from graphlib import CycleError, TopologicalSorter

from msgspec import Struct
from msgspec.structs import replace

from engine.config.model import Configuration, Moved, Repetition
from engine.graph.model import Node
from engine.walk.frame import Frame
from language.addresses import (
    ConfigAddress,
    InstanceAddress,
    Key,
    ModuleAddress,
    ModulePath,
    Target,
    path_of,
)
from language.diagnostics import Diagnostic, EngineError, error, warning


class _Statement(Struct, eq=False):
    path: ModulePath
    block: Moved
    # With no last key at either end, every instance moves and keeps its key.
    is_whole: bool

    def ends_for(self, address: InstanceAddress) -> tuple[Target, Target, InstanceAddress]:
        """Both ends as seen from the root, and the new address. The address must be in this statement's source."""
        source, destination = self.block.source, self.block.destination
        prefix, rest = address.module[: len(self.path)], address.module[len(self.path) :]
        depth = len(source.module)
        if source.resource and destination.resource:
            key = address.key if self.is_whole else destination.key
            new = InstanceAddress((*prefix, *destination.module), destination.resource, key, address.deposed)
        else:
            name, key = destination.module[-1]
            module = (*prefix, *destination.module[:-1], (name, rest[depth - 1][1] if self.is_whole else key))
            new = InstanceAddress((*module, *rest[depth:]), address.resource, address.key, address.deposed)
        return _under(prefix, source), _under(prefix, destination), new


def _last_key(end: Target) -> Key:
    return end.key if end.resource else end.module[-1][1]


def _under(prefix: ModuleAddress, end: Target) -> Target:
    return Target((*prefix, *end.module), end.resource, end.key)


class Moves:
    def __init__(self, configuration: Configuration) -> None:
        self._modules = configuration.modules
        self._statements = [
            _Statement(path, block, _last_key(block.source) is None and _last_key(block.destination) is None)
            for path, module in self._modules.items()
            for block in module.moved
        ]
        self._by_source: dict[tuple[ModulePath, Target, bool], list[_Statement]] = {}
        for each in self._statements:
            self._by_source.setdefault((each.path, each.block.source, each.is_whole), []).append(each)
        self._depths = sorted({len(each.path) for each in self._statements})
        self._mentioned = {
            ((*each.path, *path_of(end.module)), end.resource)
            for each in self._statements
            for end in (each.block.source, each.block.destination)
        }
        self.warnings: list[Diagnostic] = []
        _check_chains(self._statements)

    def destinations(self, addresses: Collection[InstanceAddress]) -> dict[InstanceAddress, InstanceAddress]:
        """The new address of each object that moves. One whose destination is taken stays, with a warning."""
        places = {address: address for address in addresses}
        used: dict[InstanceAddress, set[_Statement]] = {address: set() for address in addresses if self._statements}
        while used:
            taken = {container for address in places.values() for container in address.containers()}
            arrived: set[InstanceAddress] = set()
            for origin in list(used):
                step = self._next_step(places[origin], used[origin])
                if step is None:
                    del used[origin]
                    continue
                statement, source, destination, new = step
                used[origin].add(statement)
                if (destination, statement.is_whole) in taken or new in arrived:
                    detail = (
                        f"{destination} already has objects in the state, so those of {source} stay where they are."
                    )
                    self.warnings.append(warning("Objects could not be moved", detail, statement.block.span))
                else:
                    places[origin] = new
                    arrived.add(new)
        self._imply(places)
        return {origin: place for origin, place in places.items() if place is not origin and place != origin}

    def _next_step(
        self, address: InstanceAddress, used: set[_Statement]
    ) -> tuple[_Statement, Target, Target, InstanceAddress] | None:
        path = path_of(address.module)
        for container, whole in address.containers():
            for depth in self._depths:
                source = Target(container.module[depth:], container.resource, container.key)
                for statement in self._by_source.get((path[:depth], source, whole), ()):
                    if statement not in used:
                        return statement, *statement.ends_for(address)
        return None

    def _imply(self, places: dict[InstanceAddress, InstanceAddress]) -> None:
        modules: dict[ModuleAddress, tuple[ModuleAddress, ModulePath]] = {}
        existing_modules = {place.module[:depth] for place in places.values() for depth in range(len(place.module) + 1)}
        taken: set[InstanceAddress] = set()
        for origin, place in places.items():
            if place.module not in modules:
                modules[place.module] = self._implied_module(place.module, existing_modules), path_of(place.module)
            module, path = modules[place.module]
            key = place.key
            block = self._modules[path].resources.get(place.resource) if path in self._modules else None
            # As in both references, a resource whose module has been moved gets no implied move.
            stayed = place.module == origin.module and (path, place.resource) not in self._mentioned
            if block and (key is None or key == 0) and stayed:
                key = _implied_key(block.repetition, key)
            if key != place.key or module != place.module:
                taken = taken or {each.current for each in places.values()}
                new = InstanceAddress(module, place.resource, key, place.deposed)
                places[origin] = new if new.current not in taken else replace(new, key=place.key)

    def _implied_module(self, module: ModuleAddress, existing: set[ModuleAddress]) -> ModuleAddress:
        steps = list(module)
        for depth, (name, key) in enumerate(module):
            parent = self._modules.get(path_of(module[:depth]))
            if parent and name in parent.calls and (path_of(module[: depth + 1]), None) not in self._mentioned:
                step = name, _implied_key(parent.calls[name].repetition, key)
                if (*module[:depth], step) not in existing:
                    steps[depth] = step
        return tuple(steps)

    def check_sources_are_gone(
        self, frames: Mapping[ModuleAddress, Frame], nodes: Mapping[ConfigAddress, Node]
    ) -> None:
        """An object can't move away from an address that the configuration still declares."""
        by_path: dict[ModulePath, list[ModuleAddress]] = {}
        for address in frames if self._statements else ():
            by_path.setdefault(path_of(address), []).append(address)
        errors = [
            Diagnostic(
                "Moved object still exists",
                f"{source} is moved to {statement.block.destination}, but the configuration still declares it.",
                statement.block.span,
            )
            for statement in self._statements
            for prefix in by_path.get(statement.path, ())
            if _is_declared(source := _under(prefix, statement.block.source), statement.is_whole, frames, nodes)
        ]
        if errors:
            raise EngineError(*errors)


def _implied_key(repetition: Repetition | None, key: Key) -> Key:
    kind = repetition.kind if repetition else "enabled"
    if kind == "count" and key is None:
        return 0
    return None if kind == "enabled" and key == 0 else key


def _is_declared(
    source: Target, whole: bool, frames: Mapping[ModuleAddress, Frame], nodes: Mapping[ConfigAddress, Node]
) -> bool:
    if source.resource:
        frame, node = frames.get(source.module), nodes.get(ConfigAddress(path_of(source.module), source.resource))
        return bool(frame and node and (whole or source.key in frame.instances.get(node, ())))
    parent = frames.get(source.module[:-1])
    return bool(parent and source.module[-1][0] in parent.names.module.calls) if whole else source.module in frames


def _check_chains(statements: list[_Statement]) -> None:
    def end(statement: _Statement, target: Target) -> tuple[Target, bool]:
        return _under(tuple((name, None) for name in statement.path), target), statement.is_whole

    leaving: dict[tuple[Target, bool], _Statement] = {}
    arriving: dict[tuple[Target, bool], _Statement] = {}
    for each in statements:
        source, destination = end(each, each.block.source), end(each, each.block.destination)
        if source == destination:
            raise error("Redundant move", f"{source[0]} is moved to where it already is.", each.block.span)
        if end(other := leaving.setdefault(source, each), other.block.destination) != destination:
            detail = f"{other.block.span} already moves {source[0]} to {other.block.destination}."
            raise error("Ambiguous moves", detail, each.block.span)
        if end(other := arriving.setdefault(destination, each), other.block.source) != source:
            detail = f"{other.block.span} already moves {other.block.source} to {destination[0]}."
            raise error("Ambiguous moves", detail, each.block.span)
    following = {each: leaving.get(end(each, each.block.destination)) for each in statements}
    try:
        TopologicalSorter({each: [after] if after else [] for each, after in following.items()}).prepare()
    except CycleError as cycle:
        blocks: list[Moved] = [each.block for each in cycle.args[1][1:]]
        lines = "".join(f"\n  {each.source} to {each.destination} at {each.span}" for each in blocks)
        raise error("Cycle of moves", f"These moves never come to rest:{lines}", blocks[0].span) from None
