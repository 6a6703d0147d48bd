"""Making a plan, from start to finish."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from graphlib import CycleError, TopologicalSorter

from msgspec.structs import replace

from engine.events import Warned
from engine.graph.build import undeclared_import
from engine.graph.model import ResourceNode
from engine.graph.selection import Selection
from engine.plan import Change, Deferral, Plan, PlanOptions
from engine.planning.destroy_scope import destroy_scope
from engine.planning.destroying import DestroyPlanner
from engine.planning.guards import check_protection, postpone_deletes
from engine.planning.leftovers import queue_leftovers
from engine.planning.moves import Moves
from engine.planning.outputs import known_module_outputs, plan_outputs
from engine.planning.planner import Planner
from engine.planning.schemas import schemas_of
from engine.stored import with_configured_hosts
from engine.validation import Validation, check_statically
from engine.walk.run import Run
from language.addresses import ConfigAddress, InstanceAddress, Target, matcher
from language.diagnostics import Diagnostic, EngineError, error, suggest, warning
from language.stamps import utc_time
from state.snapshot import Snapshot


def make_plan(run: Run, options: PlanOptions, stored: Snapshot, settled: Mapping[InstanceAddress, Change]) -> Plan:
    """`settled` has what earlier rounds of the same apply did, which is not planned again."""
    graph = run.graph
    if options.conflict:
        raise error("Incompatible options", options.conflict)
    check_statically(run)
    for block in graph.configuration.root.imports:
        if ConfigAddress(block.path, block.resource) not in graph.resources:
            raise undeclared_import(block, graph.resources)
    state = with_configured_hosts(stored, (each.source for each in graph.providers))
    moves = Moves(graph.configuration)
    origins = _move(
        state, moves.destinations(state.objects.keys() | state.pending.keys() if state.pending else state.objects)
    )
    selection = Selection(graph, options.targets, options.excludes)
    _check_moves_are_selected(origins, selection)
    doomed = destroy_scope(selection, state, bool(options.targets)) if options.mode == "destroy" else selection.includes
    providers = {each.provider for address, each in state.objects.items() if doomed(address)}
    providers |= {each.planned.provider for each in state.pending.values()}
    # A destroy with nothing to refresh needs no more of the configuration than its providers.
    bare = options.mode == "destroy" and not (options.refresh and state.objects)
    selected = selection.only_providers(providers, state.objects) if bare else selection.with_providers(providers)
    timestamp = utc_time()

    run.pool.disconnect()
    kind = DestroyPlanner if options.mode == "destroy" else Planner
    planner = kind(run, options, selection, selected, state, origins, settled, timestamp)
    for each in moves.warnings:
        planner.scheduler.warn(each)
    with planner.leasing():
        planner.start()
        planner.finish()
        moves.check_sources_are_gone(planner.frames, graph.resources)
        _check_imports_were_met(planner)
        _validate_the_rest(planner)
        if isinstance(planner, DestroyPlanner) and options.targets:
            # A target that was found gone takes nothing with it.
            planner.drop_stale_targets()
            doomed = destroy_scope(selection, state, targeting=True)
        queue_leftovers(planner, doomed)
        planner.finish()
    _take_back_unconverted(planner)
    _merge_dependencies(planner)
    for address in planner.investigated if options.mode != "refresh-only" else ():
        state.pending.pop(address, None)

    plan = Plan(graph, options, dict(run.variables), timestamp, stored, state)
    plan.changes = sorted(planner.changes.values(), key=_by_address)
    plan.drift = sorted([*planner.drift, *_moves_alone(planner)], key=_by_address)
    plan.outputs = plan_outputs(planner, stored.outputs)
    plan.module_outputs = known_module_outputs(planner) if options.mode == "normal" else {}
    plan.deferred = sorted(_deferrals(planner, doomed), key=lambda each: str(each.address))
    plan.checks = planner.checks.results(graph.nodes, lambda node: node in selection.nodes and not planner.deferrals)
    if options.mode == "destroy":
        plan.checks, plan.drift = [replace(each, instances=None) for each in plan.checks], []
    plan.schemas = schemas_of(run, state)
    postpone_deletes(plan)
    check_protection(plan)
    run.listener([Warned(each) for each in _warnings(plan, planner)])
    return plan


def _by_address(change: Change) -> tuple[object, ...]:
    return change.address.sort_key()


def _move(
    state: Snapshot, destinations: dict[InstanceAddress, InstanceAddress]
) -> dict[InstanceAddress, InstanceAddress]:
    """Move the objects, and return where each came from. What depended on a resource depends on its new name too."""
    if not destinations:
        return {}
    renamed: dict[str, set[str]] = {}
    for old, new in destinations.items():
        if old.config != new.config:
            renamed.setdefault(str(old.config), set()).add(str(new.config))
    state.objects = {destinations.get(address, address): each for address, each in state.objects.items()}
    state.pending = {
        (new := destinations.get(address, address)): replace(each, address=new)
        for address, each in state.pending.items()
    }
    for address in state.objects if renamed else ():
        if (name := str(address.config)) in renamed:
            renamed[name].add(name)
    for address, each in state.objects.items():
        if not renamed.keys().isdisjoint(each.dependencies):
            names = {new for old in each.dependencies for new in renamed.get(old, (old,))}
            state.objects[address] = replace(each, dependencies=tuple(sorted(names)))
    return {new: old for old, new in destinations.items()}


def _check_moves_are_selected(origins: dict[InstanceAddress, InstanceAddress], selection: Selection) -> None:
    left_out = [end for move in origins.items() for end in move if not selection.allows_move(end)]
    if left_out:
        names = sorted({str(Target(each.module, each.resource)) for each in left_out})
        detail = "Objects have moved, so the plan must cover both ends of each move. It leaves out:"
        raise error("Moved objects are left out", detail + "".join(f"\n  {name}" for name in names))


def _take_back_unconverted(planner: Planner) -> None:
    """Only its provider can give an object another type, so one that the plan didn't reach stays where it was."""
    objects = planner.state.objects
    for address in filter(planner.changes_type, planner.origins):
        reached = address in planner.changes or address in planner.refreshed
        if address in objects and not reached and planner.origins[address] not in objects:
            objects[planner.origins[address]] = objects.pop(address)


def _check_imports_were_met(planner: Planner) -> None:
    is_deferred = matcher([each.address for each in planner.deferrals])
    errors = [
        Diagnostic("Import to an undeclared instance", f"The configuration declares no {address}.", block.to.span)
        for address, (_, block) in planner.imports.items()
        if address not in planner.declared and planner.selection.includes(address) and not is_deferred(address)
    ]
    if errors:
        raise EngineError(*errors)


def _validate_the_rest(planner: Planner) -> None:
    """A fault is one even in a block that has no instances, or that this plan leaves out."""
    walked = {
        node for frame in {each.names.path: each for each in planner.frames.values()}.values() for node in frame.tasks
    }
    subjects = planner.excused | {
        node
        for node in planner.graph.nodes
        if (isinstance(node, ResourceNode) and (node not in planner.evaluated or node.block.provisioners))
        or (node not in walked and node.kind not in ("result", "provider"))
    }
    if subjects:
        validation = Validation(planner.run, subjects)
        validation.start()
        validation.finish()


def _merge_dependencies(planner: Planner) -> None:
    """Objects that were not found unchanged gain their block's dependencies, unless that contradicts the old ones."""
    objects, resources = planner.state.objects, planner.graph.resources
    changed = (
        address for address, each in planner.changes.items() if each.action != "no-op" and address in planner.declared
    )
    merged = {}
    for address in {*changed, *planner.refreshed} & objects.keys() & planner.declared:
        old, new = objects[address].dependencies, planner.dependencies[resources[address.config]]
        if old != new and not set(new) <= set(old):
            merged[address] = replace(objects[address], dependencies=tuple(sorted({*old, *new})))
    if merged:
        edges: dict[str, set[str]] = {}
        for config, dependencies in {(a.config, each.dependencies) for a, each in (objects | merged).items()}:
            edges.setdefault(str(config), set()).update(dependencies)
        try:
            TopologicalSorter(edges).prepare()
        except CycleError:
            return
        objects |= merged


def _moves_alone(planner: Planner) -> Iterator[Change]:
    """A refresh-only plan has no changes, so it reports moves as drift."""
    for address, (instance, prior) in planner.refreshed.items() if planner.options.mode == "refresh-only" else ():
        if address in planner.origins and not prior.drift and not address.deposed:
            change = Change(address, instance.connection.address, instance.schema, "no-op", prior.marked, prior.marked)
            change.previous_address = planner.origins[address]
            yield change


def _deferrals(planner: Planner, doomed: Callable[[InstanceAddress], bool]) -> list[Deferral]:
    """A plan that creates nothing has no use for unknown keys: only objects that it couldn't reach are deferred."""
    distinct = {each.address: each for each in planner.deferrals}
    if planner.options.mode == "normal":
        return list(distinct.values())
    unreached = {
        address.target
        for address in planner.state.objects
        if address.resource.mode == "managed" and address not in planner.refreshed and doomed(address)
    }
    return [
        each for target, each in distinct.items() if target in unreached and each.reason != "instance_count_unknown"
    ]


def _warnings(plan: Plan, planner: Planner) -> Iterator[Diagnostic]:
    if not planner.selection.is_whole:
        detail = "With -target or -exclude, the plan may lack changes that the configuration calls for."
        yield warning("Only part of the configuration is planned", detail)
        yield from _unmatched_targets(plan, planner.declared)
    for target in plan.options.replace:
        if target.resource and InstanceAddress(target.module, target.resource, target.key) not in planner.declared:
            detail = f"The configuration declares no instance {target}. -replace takes one instance, with its key."
            yield warning("Nothing to replace", detail)
    if forgotten := [str(each.address) for each in plan.changes if each.action == "forget"]:
        detail = "These stay in existence, but the state forgets them:" + "".join(f"\n  {each}" for each in forgotten)
        yield warning("This plan forgets objects", detail)


def _unmatched_targets(plan: Plan, declared: set[InstanceAddress]) -> Iterator[Diagnostic]:
    """A misspelt -target would read as "no changes", and a misspelt -exclude would spare nothing."""
    instances = {*declared, *plan.stored_state.objects, *plan.prior_state.objects}
    blocks = {*plan.graph.resources, *(each.config for each in instances)}
    existing = {container for block in blocks for container in block.containers()}
    given = [("target", each) for each in plan.options.targets] + [("exclude", each) for each in plan.options.excludes]
    # Until nothing is deferred, a key may yet turn up.
    checks_keys = not plan.deferred and any(target != target.keyless for _, target in given)
    if checks_keys:
        existing |= {container for address in instances for container, _ in address.containers()}
    for flag, target in given:
        if (target if checks_keys else target.keyless) not in existing:
            hint = suggest(str(target), map(str, blocks if target == target.keyless else instances))
            detail = f"Neither the configuration nor the state has a resource at {target}.{hint}"
            yield warning(f"Nothing to {flag}", detail)
