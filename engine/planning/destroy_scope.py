"""Which objects a destroy takes: targets with all that uses them, or everything but excludes and what they use."""

from __future__ import annotations

from collections.abc import Callable

from engine.graph.selection import Selection
from language.addresses import ConfigAddress, InstanceAddress, ModuleAddress, shared_depth
from state.snapshot import Snapshot


def destroy_scope(selection: Selection, state: Snapshot, targeting: bool) -> Callable[[InstanceAddress], bool]:
    if selection.is_whole:
        return selection.includes
    within: dict[tuple[ConfigAddress, ModuleAddress], list[InstanceAddress]] = {}
    for address in state.objects:
        for depth in range(len(address.module) + 1):
            within.setdefault((address.config, address.module[:depth]), []).append(address)
    neighbours = _neighbours(state, targeting)
    reached = set(filter(selection.matches, state.objects))
    stack = list({(address.config, address.module) for address in reached})
    seen = set(stack)
    while stack:
        config, module = stack.pop()
        for other in neighbours.get(config, ()):
            found = within.pop((other, module[: shared_depth(config.path, other.path)]), ())
            reached.update(found)
            groups = {(other, address.module) for address in found} - seen
            seen |= groups
            stack += groups
    return lambda address: (address in reached) == targeting


def _neighbours(state: Snapshot, users: bool) -> dict[ConfigAddress, set[ConfigAddress]]:
    """For each stored resource, those that use it, or else those that it uses. Only the state counts."""
    uses = {(address.config, stored.dependencies) for address, stored in state.objects.items()}
    by_name = {str(config): config for config, _ in uses}
    found: dict[ConfigAddress, set[ConfigAddress]] = {}
    for user, names in uses:
        for used in filter(None, map(by_name.get, names)):
            if used != user:
                found.setdefault(used if users else user, set()).add(user if users else used)
    return found
