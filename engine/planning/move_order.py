"""The order in which `moved` blocks take effect, and the sets of them that have none."""

from __future__ import annotations

from collections.abc import Iterator
from graphlib import CycleError, TopologicalSorter
from typing import TypeAlias

from msgspec import Struct

from engine.config.model import Configuration, Moved
from language.addresses import Key, ModuleAddress, ModulePath, Target, path_of
from language.diagnostics import error

# One end of a move, as seen from the root, and whether it stands for every key.
_End: TypeAlias = tuple[Target, bool]


class Statement(Struct, eq=False):
    """A block, and the module that holds it. It applies in every instance of that module."""

    path: ModulePath
    block: Moved
    # With no last key at either end, every instance moves and keeps its key.
    is_whole: bool

    def end(self, target: Target) -> _End:
        return under(tuple((name, None) for name in self.path), target), self.is_whole

    @property
    def only_rekeys_a_module(self) -> bool:
        source, destination = self.block.source, self.block.destination
        return not source.resource and path_of(source.module) == path_of(destination.module)


def under(prefix: ModuleAddress, end: Target) -> Target:
    return Target((*prefix, *end.module), end.resource, end.key)


def ordered_statements(configuration: Configuration) -> list[Statement]:
    statements = [
        Statement(path, block, _last_key(block.source) is None and _last_key(block.destination) is None)
        for path, module in configuration.modules.items()
        for block in module.moved
    ]
    _check_unambiguous(statements)
    try:
        return list(TopologicalSorter(_predecessors(statements)).static_order())
    except CycleError as cycle:
        blocks: list[Moved] = [each.block for each in cycle.args[1][1:]]
        lines = "".join(f"\n  {each.source} to {each.destination} at {each.span}" for each in blocks)
        raise error("Cycle of moves", f"Each of these moves has to wait for another:{lines}", blocks[0].span) from None


def _last_key(end: Target) -> Key:
    return end.key if end.resource else end.module[-1][1]


def _check_unambiguous(statements: list[Statement]) -> None:
    leaving: dict[_End, Statement] = {}
    arriving: dict[_End, Statement] = {}
    for each in statements:
        source, destination = each.end(each.block.source), each.end(each.block.destination)
        if source == destination:
            raise error("Redundant move", f"{source[0]} is moved to where it already is.", each.block.span)
        other = leaving.setdefault(source, each)
        if other.end(other.block.destination) != destination:
            detail = f"{other.block.span} already moves {source[0]} to {other.block.destination}."
            raise error("Ambiguous moves", detail, each.block.span)
        other = arriving.setdefault(destination, each)
        if other.end(other.block.source) != source:
            detail = f"{other.block.span} already moves {other.block.source} to {destination[0]}."
            raise error("Ambiguous moves", detail, each.block.span)


def _predecessors(statements: list[Statement]) -> dict[Statement, list[Statement]]:
    """A move comes after one that ends where it starts, or around it, and before one that starts around it."""
    sources = _Ends({each: each.block.source for each in statements})
    destinations = _Ends({each: each.block.destination for each in statements})
    earlier: dict[Statement, list[Statement]] = {each: [] for each in statements}
    for each in statements:
        start, finish = each.end(each.block.source), each.end(each.block.destination)
        around = [*_around(start), *_around(finish)]
        before = [other for other in destinations.at([start, *around], each) if other is not each]
        earlier[each] += before
        for other in sources.at(around, each):
            # What is inside a module that only changes its key can lie within both of its ends.
            if other is not each and not (other.only_rekeys_a_module and other in before):
                earlier[other].append(each)
    return earlier


def _around(end: _End) -> Iterator[_End]:
    """The wider ends that hold this one."""
    target, whole = end
    module = target.module
    if target.resource and not whole:
        yield Target(module, target.resource), True
    for depth in range(len(module), 0, -1):
        is_inside = bool(target.resource) or depth < len(module)
        if is_inside:
            yield Target(module[:depth]), False
        if is_inside or not whole:
            yield Target((*module[: depth - 1], (module[depth - 1][0], None))), True


class _Ends:
    """Finds statements by one of their ends. The keys on the way to a statement's own module match any."""

    def __init__(self, ends: dict[Statement, Target]) -> None:
        self._depths = sorted({len(each.path) for each in ends})
        self._found: dict[tuple[int, int, _End], list[Statement]] = {}
        for statement, target in ends.items():
            own = len(statement.path)
            for depth in self._depths:
                key = own, depth, _without_keys(statement.end(target), max(own, depth))
                self._found.setdefault(key, []).append(statement)

    def at(self, ends: list[_End], asker: Statement) -> Iterator[Statement]:
        depth = len(asker.path)
        for end in ends:
            for own in self._depths:
                yield from self._found.get((own, depth, _without_keys(end, max(own, depth))), ())


def _without_keys(end: _End, depth: int) -> _End:
    target, whole = end
    module = (*((name, None) for name, _ in target.module[:depth]), *target.module[depth:])
    return Target(module, target.resource, target.key), whole
