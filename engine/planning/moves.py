"""`moved` blocks, and the moves that adding or removing `count` implies."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Iterator, Mapping

from msgspec.structs import replace

from engine.config.model import Configuration, Repetition
from engine.graph.model import Node
from engine.planning.move_order import Statement, ordered_statements, under
from engine.walk.frame import Frame
from language.addresses import ConfigAddress, InstanceAddress, Key, ModuleAddress, ModulePath, Target, path_of
from language.diagnostics import Diagnostic, EngineError, warning

_INSTANCE, _RESOURCE, _MODULE = range(3)


def _moved_by(statement: Statement, address: InstanceAddress) -> InstanceAddress:
    """The address must be in the statement's source."""
    source, destination = statement.block.source, statement.block.destination
    prefix, rest = address.module[: len(statement.path)], address.module[len(statement.path) :]
    if destination.resource:
        key = address.key if statement.is_whole else destination.key
        return InstanceAddress((*prefix, *destination.module), destination.resource, key, address.deposed)
    depth, (name, key) = len(source.module), destination.module[-1]
    module = (*prefix, *destination.module[:-1], (name, rest[depth - 1][1] if statement.is_whole else key))
    return replace(address, module=(*module, *rest[depth:]))


def _units(address: InstanceAddress) -> tuple[tuple[Target, bool], ...]:
    """What moves as one, unless its new place is taken: an instance, a resource, or a module's own resources."""
    return (address.target, False), (Target(address.module, address.resource), True), (Target(address.module), True)


class Moves:
    def __init__(self, configuration: Configuration) -> None:
        self._modules = configuration.modules
        self._statements = ordered_statements(configuration)
        self._turns: dict[tuple[ModulePath, Target, bool], list[int]] = {}
        for turn, each in enumerate(self._statements):
            self._turns.setdefault((each.path, each.block.source, each.is_whole), []).append(turn)
        self._depths = sorted({len(each.path) for each in self._statements})
        self._mentioned = {
            ((*each.path, *path_of(end.module)), end.resource)
            for each in self._statements
            for end in (each.block.source, each.block.destination)
        }
        self.warnings: list[Diagnostic] = []

    def destinations(self, addresses: Collection[InstanceAddress]) -> dict[InstanceAddress, InstanceAddress]:
        """The new address of each object that moves. One whose destination is taken stays, with a warning."""
        places = {address: address for address in addresses}
        if self._statements:
            self._follow_statements(places)
        self._imply(places)
        return {origin: place for origin, place in places.items() if place is not origin and place != origin}

    def _follow_statements(self, places: dict[InstanceAddress, InstanceAddress]) -> None:
        taken = Counter(unit for address in places for unit in _units(address))
        waiting: list[list[InstanceAddress]] = [[] for _ in self._statements]

        def queue(origin: InstanceAddress, after: int) -> None:
            if later := [turn for turn in self._turns_for(places[origin]) if turn > after]:
                waiting[min(later)].append(origin)

        for origin in places:
            queue(origin, -1)
        for turn, statement in enumerate(self._statements):
            unit = _MODULE if not statement.block.source.resource else _RESOURCE if statement.is_whole else _INSTANCE
            moved = {}
            for origin in waiting[turn]:
                new = _moved_by(statement, places[origin])
                if taken[_units(new)[unit]]:
                    self._warn_of_staying(statement, _units(places[origin])[unit][0], _units(new)[unit][0])
                else:
                    moved[origin] = new
            for origin, new in moved.items():
                taken.subtract(_units(places[origin]))
                taken.update(_units(new))
            places |= moved
            for origin in waiting[turn]:
                queue(origin, turn)

    def _turns_for(self, address: InstanceAddress) -> Iterator[int]:
        path = path_of(address.module)
        for container, whole in address.containers():
            for depth in self._depths:
                source = Target(container.module[depth:], container.resource, container.key)
                yield from self._turns.get((path[:depth], source, whole), ())

    def _warn_of_staying(self, statement: Statement, source: Target, destination: Target) -> None:
        detail = f"{destination} already has objects in the state, so those of {source} stay where they are."
        self.warnings.append(warning("Objects could not be moved", detail, statement.block.span))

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
            if _is_declared(source := under(prefix, statement.block.source), statement.is_whole, frames, nodes)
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
