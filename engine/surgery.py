"""Edits to a snapshot that touch no real object: move, forget, taint, and hand to another provider."""

from __future__ import annotations

from collections.abc import Sequence

from msgspec.structs import replace

from language.addresses import InstanceAddress, ProviderSource, Target, matcher
from language.diagnostics import EngineError, error, suggest
from language.registries import canonical
from state.snapshot import Snapshot, StoredObject


def instances(snapshot: Snapshot) -> list[InstanceAddress]:
    """In order, and once each, however many deposed objects they have."""
    return sorted({address.current for address in snapshot.objects}, key=InstanceAddress.sort_key)


def not_found(snapshot: Snapshot, target: Target) -> EngineError:
    known = [str(address) for address in instances(snapshot)]
    keyed = [each for each in known if each.startswith(f"{target}[")]
    hint = f" Name one of its instances, such as {keyed[0]}." if keyed else suggest(str(target), known)
    return error("No such object", f'The state has no {target}.{hint}\n\n"engine state list" shows what it has.')


def exact_instance(target: Target) -> InstanceAddress:
    if target.resource is None:
        raise error("Invalid address", f"{target} is a module, and this takes one instance of a resource.")
    return InstanceAddress(target.module, target.resource, target.key)


def remove(snapshot: Snapshot, targets: Sequence[Target]) -> list[InstanceAddress]:
    """Forget what the targets name, interrupted creates included."""
    doomed = list(filter(matcher(targets), _tracked(snapshot)))
    if not doomed:
        raise not_found(snapshot, targets[0])
    for address in doomed:
        snapshot.objects.pop(address, None)
        snapshot.pending.pop(address, None)
    return sorted({address.current for address in doomed}, key=InstanceAddress.sort_key)


def move(source: Snapshot, old: Target, destination: Snapshot, new: Target) -> None:
    """The two snapshots are usually one. Nothing changes unless all of the move can be made."""
    if (old.resource is None) != (new.resource is None):
        raise _bad_move(old, new, "a module can only become a module, and a resource a resource")
    moves = (
        _resource_moves(source, old, destination, new) if old.resource else _module_moves(source, old, destination, new)
    )
    if not moves:
        raise not_found(source, old)
    objects = {after: source.objects.pop(before) for before, after in moves.items() if before in source.objects}
    pending = {after: source.pending.pop(before) for before, after in moves.items() if before in source.pending}
    destination.objects |= objects
    destination.pending |= {address: replace(intent, address=address) for address, intent in pending.items()}
    if old.resource:
        _drop_stale_dependencies(source, str(exact_instance(old).config))


def set_tainted(snapshot: Snapshot, address: InstanceAddress, tainted: bool) -> None:
    stored = snapshot.objects[address]
    if not tainted and not stored.tainted:
        raise error("Not tainted", f"{address} is not tainted, so there is nothing to take back.")
    snapshot.objects[address] = replace(stored, tainted=tainted)


def replace_provider(snapshot: Snapshot, old: ProviderSource, new: ProviderSource) -> list[InstanceAddress]:
    """Returns the instances that were handed over."""

    def handed(stored: StoredObject) -> StoredObject:
        if canonical(stored.provider.source) != canonical(old):
            return stored
        return replace(stored, provider=replace(stored.provider, source=new))

    before = snapshot.objects
    snapshot.objects = {address: handed(stored) for address, stored in before.items()}
    snapshot.pending = {at: replace(intent, planned=handed(intent.planned)) for at, intent in snapshot.pending.items()}
    changed = {address.current for address, stored in snapshot.objects.items() if stored is not before[address]}
    return sorted(changed, key=InstanceAddress.sort_key)


def _tracked(snapshot: Snapshot) -> set[InstanceAddress]:
    return {*snapshot.objects, *snapshot.pending}


def _bad_move(old: Target, new: Target, reason: str) -> EngineError:
    return error("Invalid move", f"Cannot move {old} to {new}: {reason}.")


def _module_moves(
    source: Snapshot, old: Target, destination: Snapshot, new: Target
) -> dict[InstanceAddress, InstanceAddress]:
    depth = len(old.module)
    if any(address.module[: len(new.module)] == new.module for address in _tracked(destination)):
        raise _bad_move(old, new, "the state already has objects in that module")
    return {
        address: replace(address, module=new.module + address.module[depth:])
        for address in _tracked(source)
        if address.module[:depth] == old.module
    }


def _resource_moves(
    source: Snapshot, old: Target, destination: Snapshot, new: Target
) -> dict[InstanceAddress, InstanceAddress]:
    before, after = exact_instance(old), exact_instance(new)
    if (before.resource.mode, before.resource.type) != (after.resource.mode, after.resource.type):
        raise _bad_move(old, new, "they are not of the same type")
    named = [address for address in _tracked(source) if old.contains(address)]
    # An address without a key names the instance that has none, if there is one.
    moved = [address for address in named if address.key == old.key] or named
    siblings = [address for address in _tracked(destination) if Target(new.module, new.resource).contains(address)]
    whole = old.key is None and any(address.key is not None for address in moved)
    if whole and new.key is not None:
        raise _bad_move(old, new, "the source is a whole resource with instances, so the destination can have no key")
    if moved and any(whole or address.key == new.key for address in siblings):
        raise _bad_move(old, new, "the state already has an object there")
    return {
        address: replace(after, key=address.key if whole else new.key, deposed=address.deposed) for address in moved
    }


def _drop_stale_dependencies(snapshot: Snapshot, moved: str) -> None:
    """As Terraform does. The next apply records them afresh."""
    for address, stored in snapshot.objects.items():
        if moved in stored.dependencies:
            snapshot.objects[address] = replace(stored, dependencies=())
