"""From changes to a DAG of operations. Every rule about when an object is deleted lives here.

References already order the writes. The rules add, from the one that matters most:

1. A replacement deletes before it creates, or after with `create_before_destroy`.
2. An object is deleted before those that it depended on.
3. A late delete (`create_before_destroy` or deposed) waits for the writes to what used the object, or was used by it.
4. Any other delete comes before those writes, as it does in Terraform.

Dependencies that were stored at different times may contradict each other. Then the weakest rules give way, and
only among the resources that are in the cycle.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from graphlib import CycleError, TopologicalSorter
from typing import Literal, TypeAlias

from msgspec import Struct, field

from engine.graph.model import Graph, Node
from engine.plan import REPLACEMENTS, Change
from engine.stored import identifier_of
from language.addresses import ConfigAddress, InstanceAddress, ModuleAddress, ProviderAddress, shared_depth
from language.values.marks import strip
from state.snapshot import StoredObject

WRITES = ("create", "update", "read", *REPLACEMENTS)
DELETES = ("delete", *REPLACEMENTS)
_DELETE_ORDER, _LATE_AFTER_USERS, _LATE_AFTER_USED, _EARLY = _RANKS = range(4)


class Operation(Struct, eq=False, gc=False):
    """A barrier does nothing. It lets many wait for many with a linear number of edges."""

    kind: Literal["write", "delete", "barrier"]
    change: Change | None = None
    after: list[Operation] = field(default_factory=list)


class _Group(Struct, eq=False):
    """The writes of one resource, or those of its deletes that the rules treat alike."""

    address: ConfigAddress
    dependencies: set[str]
    # A write's place in the graph of references. Deletes have none.
    node: Node | None = None
    late: bool = False
    operations: list[tuple[InstanceAddress, Operation]] = field(default_factory=list)
    # Whether it holds old objects of replacements, or an object that has left its module instance.
    replaces: bool = False
    strayed: bool = False

    @property
    def vertex(self) -> _Vertex:
        return self.node or self


_Vertex: TypeAlias = Node | _Group
# How much the rule matters, the group that waits, and the group that it waits for.
_Rule: TypeAlias = tuple[int, _Group, _Group]


def order(
    changes: list[Change],
    graph: Graph,
    stored: Mapping[InstanceAddress, StoredObject],
    configured: Mapping[Node, tuple[str, ...]],
) -> list[Operation]:
    """`configured` has each resource's dependencies by the configuration, and `stored` each object's by the state."""
    operations: list[Operation] = []
    writes: dict[ConfigAddress, _Group] = {}
    deletes: dict[tuple[object, ...], _Group] = {}
    for change in changes:
        if change.action not in WRITES and change.action != "delete":
            continue
        address, old = change.address, stored.get(change.address)
        config = address.config
        pair: list[tuple[_Group, Operation]] = []
        if change.action in WRITES:
            if config not in writes:
                node = graph.resources[config]
                writes[config] = _Group(config, set(configured[node]), node)
            writes[config].dependencies.update(old.dependencies if old else ())
            pair.append((writes[config], Operation("write", change)))
        if change.action in DELETES and old:
            replaces = change.action != "delete"
            late = (
                change.action == "create-then-delete"
                if replaces
                else bool(address.deposed) or old.create_before_destroy
            )
            key = config, old.dependencies, late, replaces, bool(address.deposed)
            if key not in deletes:
                deletes[key] = _Group(config, set(old.dependencies), None, late, replaces=replaces)
            pair.append((deletes[key], Operation("delete", change)))
            if replaces:
                (_, write), (_, delete) = pair
                (delete if late else write).after.append(write if late else delete)
        for group, operation in pair:
            group.operations.append((address, operation))
            group.strayed |= bool(change.previous_address and change.previous_address.module != address.module)
            operations.append(operation)
    if deletes:
        groups = list(deletes.values())
        _spread_lateness(groups)
        rules = _without_cycles(list(_rules(groups, list(writes.values()))), _fixed_edges(graph, groups), stored)
        operations += _connect(rules)
    return operations


def _by_name(groups: list[_Group]) -> dict[str, list[_Group]]:
    found: dict[str, list[_Group]] = {}
    for group in groups:
        found.setdefault(str(group.address), []).append(group)
    return found


def _spread_lateness(deletes: list[_Group]) -> None:
    """An orphan can't go early if something that goes late depends on it."""
    by_name = _by_name(deletes)
    stack = [group for group in deletes if group.late]
    while stack:
        for name in stack.pop().dependencies:
            for group in by_name.pop(name, ()):
                if not group.late and not group.replaces:
                    group.late = True
                    stack.append(group)


def _rules(deletes: list[_Group], writes: list[_Group]) -> Iterator[_Rule]:
    deleted, written = _by_name(deletes), _by_name(writes)
    for delete in deletes:
        for name in delete.dependencies:
            for used in deleted.get(name, ()):
                if used.address != delete.address:
                    yield _DELETE_ORDER, used, delete
            for write in written.get(name, ()):
                yield (_LATE_AFTER_USED, delete, write) if delete.late else (_EARLY, write, delete)
    for write in writes:
        for name in write.dependencies:
            for delete in deleted.get(name, ()):
                if not delete.late:
                    yield _EARLY, write, delete
                elif write.address.resource.mode == "managed":
                    yield _LATE_AFTER_USERS, delete, write
        # A deposed object stays until its successor has been made properly.
        for delete in deleted.get(str(write.address), ()):
            if delete.late and not delete.replaces:
                yield _LATE_AFTER_USED, delete, write


def _fixed_edges(graph: Graph, deletes: list[_Group]) -> dict[_Vertex, list[_Vertex]]:
    """What each vertex waits for whatever happens. These alone never make a cycle."""
    edges: dict[_Vertex, list[_Vertex]] = {node: [edge.node for edge in node.needs] for node in graph.nodes}
    for group in deletes:
        providers: set[ProviderAddress] = {each.change.provider for _, each in group.operations if each.change}
        edges[group] = [graph.providers[each.block] for each in providers]
        if group.replaces:
            node = graph.resources[group.address]
            edges[group if group.late else node].append(node if group.late else group)
    return edges


def _without_cycles(
    rules: list[_Rule], fixed: dict[_Vertex, list[_Vertex]], stored: Mapping[InstanceAddress, StoredObject]
) -> list[_Rule]:
    edges = {vertex: list(awaited) for vertex, awaited in fixed.items()}
    for _, waiting, awaited in rules:
        edges[waiting.vertex].append(awaited.vertex)
    try:
        TopologicalSorter(edges).prepare()
    except CycleError:
        from engine.applying.untangling import untangle

        wanted = [(waiting.vertex, awaited.vertex) for _, waiting, awaited in rules]
        kept = untangle(fixed, wanted, lambda index: _rank_by_evidence(rules[index], stored))
        return [rules[index] for index in kept]
    return rules


def _rank_by_evidence(rule: _Rule, stored: Mapping[InstanceAddress, StoredObject]) -> int:
    """The state names only resources. An old object that holds another's id shows which generation it used."""
    rank, waiting, awaited = rule
    if waiting.node is None:
        held = b"".join(stored[address].attributes for address, _ in awaited.operations if address in stored)
        for _, operation in waiting.operations:
            identifier = identifier_of(strip(operation.change.before)) if operation.change else ""
            if identifier and identifier.encode() in held:
                return rank - len(_RANKS)
    return rank


def _connect(rules: list[_Rule]) -> list[Operation]:
    """Apply each rule within every instance of the modules that its two groups share. Returns the new barriers."""
    barriers: list[Operation] = []
    gates: dict[tuple[_Group, int, bool], dict[ModuleAddress, Operation]] = {}

    def gate(group: _Group, depth: int, entry: bool) -> dict[ModuleAddress, Operation]:
        """For each module instance, what a group's operations all wait for, or else what waits for them all."""
        if (group, depth, entry) not in gates:
            scopes: dict[ModuleAddress, list[Operation]] = {}
            for address, operation in group.operations:
                scopes.setdefault(address.module[:depth], []).append(operation)
            found = gates[group, depth, entry] = {}
            for scope, members in scopes.items():
                found[scope] = members[0]
                if len(members) > 1:
                    barriers.append(barrier := Operation("barrier", None, [] if entry else members))
                    found[scope] = barrier
                    for member in members if entry else ():
                        member.after.append(barrier)
        return gates[group, depth, entry]

    for _, waiting, awaited in rules:
        depth = 0 if waiting.strayed or awaited.strayed else shared_depth(waiting.address.path, awaited.address.path)
        exits = gate(awaited, depth, False)
        for scope, entry in gate(waiting, depth, True).items():
            if scope in exits:
                entry.after.append(exits[scope])
    return barriers
