"""Planning the stored objects that no instance accounts for: orphans, deposed objects, and all of them in a destroy."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

from msgspec.structs import replace

from engine.config.model import Configuration, Removed
from engine.plan import Change, Deferral
from engine.planning.diff import plan_delete
from engine.planning.planner import Planner
from engine.planning.refresh import Prior
from engine.walk.instance import Instance
from engine.walk.scheduler import Steps, Task
from language.addresses import ConfigAddress, InstanceAddress, ModulePath, matcher
from language.values.model import Null


def removal_of(configuration: Configuration, address: ConfigAddress) -> tuple[ModulePath, Removed] | None:
    """The `removed` block that covers a resource, and the module that holds it. Of several, one that forgets wins."""
    found: list[tuple[ModulePath, Removed]] = []
    for depth in range(len(address.path) + 1):
        module = configuration.modules.get(address.path[:depth])
        if module and module.removed:
            inside = ConfigAddress(address.path[depth:], address.resource)
            positions = (module.removals[each] for each in inside.containers() if each in module.removals)
            found += ((address.path[:depth], module.removed[each]) for each in sorted(positions))
    return min(found, key=lambda pair: pair[1].destroy, default=None)


def queue_leftovers(planner: Planner, doomed: Callable[[InstanceAddress], bool]) -> None:
    """`doomed` says which objects this plan may delete."""
    mode = planner.options.mode
    is_deferred = matcher([each.address for each in planner.deferrals])
    handled = planner.refreshed if mode == "destroy" else planner.declared
    for address in [each for each in planner.state.objects if doomed(each)]:
        if address in handled:
            if mode == "destroy":
                planner.scheduler.start(partial(_plan_removal, planner, *planner.refreshed[address]))
        elif address.resource.mode == "data":
            if mode != "destroy" and not is_deferred(address):
                del planner.state.objects[address]
        # Only a normal plan needs to know which instances there are.
        elif mode != "normal" or not is_deferred(address):
            planner.scheduler.start(partial(_plan_leftover, planner, address))


def _plan_leftover(planner: Planner, address: InstanceAddress) -> Steps[None]:
    instance = planner.stray(address, planner.state.objects[address].provider)
    if instance is None:
        planner.deferrals.append(
            Deferral(address.target, "deferred_prereq", "its provider's configuration is deferred")
        )
        return
    if not instance.connection.can_read:
        planner.defer(instance, Task())
        return
    if not instance.inline:
        yield 0
    prior = yield from instance.ask(partial(planner.read_prior, instance), instance.inline)
    planner.keep(address, prior)
    planner.refreshed[address] = instance, prior
    if prior.stored and planner.options.mode != "refresh-only":
        yield from _decide(planner, instance, prior)


def _plan_removal(planner: Planner, instance: Instance, prior: Prior) -> Steps[None]:
    if not instance.inline:
        yield 0
    yield from _decide(planner, instance, prior)


def _decide(planner: Planner, instance: Instance, prior: Prior) -> Steps[None]:
    address = instance.address
    reason = "" if address.deposed or planner.options.mode == "destroy" else _reason(planner, instance)
    removal = None if instance.node else removal_of(planner.graph.configuration, address.config)
    # As in both references, a destroy takes even what a `removed` block would have had forgotten.
    if removal and not removal[1].destroy and planner.options.mode == "normal":
        schema = instance.schema
        change = Change(address, instance.connection.address, schema, "forget", prior.marked, Null(schema.block.type))
        change.reason = reason
    else:
        change = yield from instance.ask(
            partial(plan_delete, instance, prior.remote, prior.marked, reason), instance.inline
        )
    if planner.options.mode != "destroy" or not planner.options.refresh:
        change.previous_address = planner.origins.get(address)
    planner.changes[address] = change
    if instance.node and planner.selection.creates_first(instance.node) and prior.stored:
        planner.state.objects[address] = replace(prior.stored, create_before_destroy=True)


def _reason(planner: Planner, instance: Instance) -> str:
    address, node = instance.address, instance.node
    if node is None:
        return "delete_because_no_move_target" if address in planner.origins else "delete_because_no_resource_config"
    if address.module not in planner.frames:
        return "delete_because_no_module"
    kind = node.block.repetition.kind if node.block.repetition else None
    reasons: dict[tuple[str | None, type], str] = {
        ("count", int): "delete_because_count_index",
        ("for_each", str): "delete_because_each_key",
        ("enabled", type(None)): "delete_because_enabled_false",
    }
    return reasons.get((kind, type(address.key)), "delete_because_wrong_repetition")
