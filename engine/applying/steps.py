"""Applying a plan, from start to finish."""

from __future__ import annotations

from msgspec.structs import replace

from engine.applying.executor import Executor
from engine.applying.ordering import WRITES
from engine.graph.model import Node, ancestors
from engine.graph.selection import Selection
from engine.plan import CheckResult, Outcome, Plan
from engine.planning.destroy_scope import destroy_scope
from engine.planning.outputs import store_unknown_as_null
from engine.walk.conditions import conditions_of, to_state
from engine.walk.run import Run
from language.diagnostics import error
from language.values.marks import strip
from language.values.model import Null, is_known
from state import format4
from state.snapshot import Snapshot, StoredOutput
from state.store import Store

_MOST_NAMED = 10


def apply_plan(run: Run, plan: Plan, store: Store) -> Outcome:
    _check_still_good(plan, store.read())
    graph = run.graph
    written: set[Node] = {
        graph.resources[config] for config in {each.address.config for each in plan.changes if each.action in WRITES}
    }
    affected = graph.descendants(written)
    run.pool.disconnect({address for address, node in graph.providers.items() if node in affected})
    selection = Selection(graph, plan.options.targets, plan.options.excludes)
    journal = store.begin(_starting_state(plan, selection))
    executor = Executor(run, plan, selection, _nodes_to_visit(plan, selection, written, affected), journal)
    try:
        with executor.leasing():
            executor.start()
            executor.finish()
    finally:
        try:
            journal.set_outputs(_outputs(plan, executor), to_state(_checks(plan, executor)))
        finally:
            journal.close()
    if undone := executor.left_undone():
        names = "".join(f"\n  {each}" for each in undone[:_MOST_NAMED])
        detail = f"The configuration no longer comes to the instances that were planned. Plan again. Not done:{names}"
        raise error("The plan no longer holds", detail)
    outcome = executor.outcome
    outcome.imported = sum(bool(each.importing) for each in plan.changes)
    outcome.forgotten = sum(each.action == "forget" for each in plan.changes)
    outcome.outputs = dict(journal.snapshot.outputs)
    return outcome


def _check_still_good(plan: Plan, current: Snapshot) -> None:
    if plan.objection:
        raise error("The saved plan can't be applied", plan.objection)
    then = plan.stored_state
    if (then.lineage, then.serial) != (current.lineage, current.serial) or not format4.same_content(then, current):
        raise error("Saved plan is stale", "The state has changed since this plan was made. Plan again.")


def _starting_state(plan: Plan, selection: Selection) -> Snapshot:
    """The refreshed state, less what needs no provider to go."""
    state = plan.prior_state.copy()
    for change in plan.changes:
        if change.action == "forget":
            del state.objects[change.address]
    for output in plan.outputs:
        if output.action == "delete":
            state.outputs.pop(output.name, None)
    if plan.options.mode == "refresh-only":
        store_unknown_as_null(state, plan.outputs)
    if plan.options.mode == "destroy" and not plan.deferred:
        if not plan.options.targets and not plan.options.excludes:
            state.outputs.clear()
        doomed = destroy_scope(selection, state, bool(plan.options.targets))
        for address in [each for each in state.objects if each.resource.mode == "data" and doomed(each)]:
            del state.objects[address]
    return state


def _nodes_to_visit(plan: Plan, selection: Selection, written: set[Node], affected: set[Node]) -> set[Node]:
    """Only what the changes need, and what the plan could not work out."""
    graph = plan.graph
    providers = {each.provider for each in plan.changes if each.action == "delete"}
    nodes = {*written, *(graph.providers[each.block] for each in providers)}
    nodes |= {graph.named[()][f"output.{each.name}"] for each in plan.outputs if not is_known(each.after)}
    if plan.options.mode == "normal":
        unsettled = {each.address for each in plan.checks if each.status != "pass"}
        nodes |= {
            node for node in selection.nodes if conditions_of(node) and (node in affected or str(node) in unsettled)
        }
    return ancestors(nodes)


def _outputs(plan: Plan, executor: Executor) -> dict[str, StoredOutput]:
    outputs = dict(executor.journal.snapshot.outputs)
    root = executor.frames[()]
    for change in plan.outputs:
        node = plan.graph.named[()].get(f"output.{change.name}")
        if (
            node in root.values
            and node
            and not root.tasks[node].deferred
            and is_known(value := strip(root.values[node]))
        ):
            outputs[change.name] = StoredOutput(value, change.after_sensitive)
            if isinstance(value, Null):
                del outputs[change.name]
    return outputs


def _checks(plan: Plan, executor: Executor) -> list[CheckResult]:
    """The plan's results, with those that the apply has worked out again."""
    again = {each.address: each for each in executor.checks.results(executor.selected, lambda _: False)}
    return [
        replace(each, instances=(each.instances or {}) | newer.instances)
        if (newer := again.get(each.address)) and newer.instances and plan.options.mode == "normal"
        else each
        for each in plan.checks
    ]
