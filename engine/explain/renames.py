"""Objects that a plan destroys only to create them again under another address."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

from engine.plan import Change, Plan
from language.addresses import InstanceAddress, Target, path_of
from language.values.marks import strip
from language.values.model import Keyed, Null, Path, Sequential, Set, Unknown, Value, entries, is_known
from providers.schema import Block

# Among more look-alikes than this, only an object with the same keys is considered, which keeps the search linear.
_MOST_CANDIDATES = 16


def find_renames(plan: Plan) -> list[tuple[Target, Target]]:
    """The two ends of each `moved` block that would keep objects, with whole resources and modules in one block."""
    managed = [each for each in plan.changes if each.address.resource.mode == "managed" and not each.address.deposed]
    deleted = [each for each in managed if each.action == "delete"]
    types = {each.address.resource.type for each in deleted}
    created = [each for each in managed if each.action == "create" and each.address.resource.type in types]
    if not created:
        return []
    pairs = _pair(deleted, created)
    return _generalized(plan, pairs | _companions(plan, pairs, deleted, created))


def _pair(deleted: Sequence[Change], created: Sequence[Change]) -> dict[InstanceAddress, InstanceAddress]:
    leaves = {each.address: dict(_leaves(strip(each.before))) for each in deleted}
    index: dict[object, list[Change]] = {}
    for old in deleted:
        for feature in (None, _keys(old.address), *leaves[old.address].items()):
            index.setdefault((old.provider.source, old.address.resource.type, feature), []).append(old)
    pairs: dict[InstanceAddress, InstanceAddress] = {}
    for new in created:
        wanted = dict(_leaves(strip(new.after)))
        kind = new.provider.source, new.address.resource.type
        features = [None, *(each for each in wanted.items() if not isinstance(each[1], Unknown))]
        candidates = min((index.get((*kind, each), []) for each in features), key=len)
        if len(candidates) > _MOST_CANDIDATES:
            candidates = index.get((*kind, _keys(new.address)), [])[:_MOST_CANDIDATES]
        scored = [
            (_likeness(old.address, new.address), old.address)
            for old in candidates
            if old.address not in pairs and _is_same(leaves[old.address], wanted, new.schema.block)
        ]
        best = [address for score, address in scored if score == max(each for each, _ in scored)]
        if len(best) == 1:
            pairs[best[0]] = new.address
    return pairs


def _leaves(value: Value, path: Path = ()) -> Iterator[tuple[Path, Value]]:
    """Providers store what is unset as null, "", 0 or false, so those are left out."""
    if isinstance(value, Set) and not is_known(value):
        yield path, Unknown(value.type)
    elif isinstance(value, Keyed | Sequential):
        for step, item in entries(value):
            yield from _leaves(item, (*path, step))
    elif value and not isinstance(value, Null):
        yield path, value


def _is_same(old: Mapping[Path, Value], new: Mapping[Path, Value], block: Block) -> bool:
    """Whatever is known of the new object is so in the old, and the old has no argument that the new lacks."""
    if any(not isinstance(value, Unknown) and old.get(path) != value for path, value in new.items()):
        return False
    return all(
        any(path[:length] in new for length in range(1, len(path) + 1)) or path[0] in block.holding["computed"]
        for path in old
    )


def _keys(address: InstanceAddress) -> tuple[object, ...]:
    return tuple([key for _, key in (*address.module, ("", address.key)) if key is not None])


def _likeness(old: InstanceAddress, new: InstanceAddress) -> int:
    return 2 * (_keys(old) == _keys(new)) + (old.resource == new.resource) + (old.module == new.module)


def _companions(
    plan: Plan, pairs: Mapping[InstanceAddress, InstanceAddress], deleted: Sequence[Change], created: Sequence[Change]
) -> dict[InstanceAddress, InstanceAddress]:
    """Objects that were also edited go the way that the rest of their module or resource goes."""
    destinations = dict(move for old, new in pairs.items() for move in _wider_moves(plan, old, new))
    free = {each.address for each in created} - set(pairs.values())
    found = {}
    for old in (each.address for each in deleted if each.address not in pairs):
        for source in _containers(old):
            if source in destinations and (new := _moved(old, source, destinations[source])) in free:
                free.remove(new)
                found[old] = new
                break
    return found


def _moved(address: InstanceAddress, source: Target, destination: Target) -> InstanceAddress:
    if destination.resource:
        return InstanceAddress(destination.module, destination.resource, address.key)
    depth = len(source.module)
    name, key = destination.module[-1]
    if source.module[-1][1] is None and key is None:
        key = address.module[depth - 1][1]
    return InstanceAddress(
        (*destination.module[:-1], (name, key), *address.module[depth:]), address.resource, address.key
    )


def _generalized(plan: Plan, pairs: Mapping[InstanceAddress, InstanceAddress]) -> list[tuple[Target, Target]]:
    held = Counter(target for address in plan.prior_state.objects for target in _containers(address))
    explained = Counter(move for old, new in pairs.items() for move in _wider_moves(plan, old, new))
    moves: dict[tuple[Target, Target], None] = {}
    for old, new in pairs.items():
        exact = old.target, new.target
        whole = (
            each for each in _wider_moves(plan, old, new) if explained[each] == held[each[0]] and not held[each[1]]
        )
        moves[next(whole, exact)] = None
    return list(moves)


def _containers(address: InstanceAddress) -> Iterator[Target]:
    """Each module call, module instance and resource that holds a managed object."""
    if address.resource.mode == "managed" and not address.deposed:
        for depth, (name, key) in enumerate(address.module):
            yield from dict.fromkeys(Target((*address.module[:depth], (name, each))) for each in (None, key))
        yield Target(address.module, address.resource)


def _wider_moves(plan: Plan, old: InstanceAddress, new: InstanceAddress) -> Iterator[tuple[Target, Target]]:
    """Moves of a module or a resource that would include this one, widest first. Each one's source must be gone."""
    modules = plan.configuration.modules
    if (old.resource, old.key) == (new.resource, new.key):
        for inner in range(min(len(old.module), len(new.module)) - 1, -1, -1):
            source, destination = old.module[: len(old.module) - inner], new.module[: len(new.module) - inner]
            if old.module[len(source) :] != new.module[len(destination) :]:
                continue
            if source[-1][1] == destination[-1][1] is not None and path_of(source) not in modules:
                yield (
                    Target((*source[:-1], (source[-1][0], None))),
                    Target((*destination[:-1], (destination[-1][0], None))),
                )
            if source[-1][1] is not None or path_of(source) not in modules:
                yield Target(source), Target(destination)
    if old.key == new.key and old.config not in plan.graph.resources:
        yield Target(old.module, old.resource), Target(new.module, new.resource)
