"""What a plan must not do: destroy a protected object, or one that deferred work still depends on."""

from __future__ import annotations

from collections.abc import Iterator

from engine.plan import REPLACEMENTS, Change, Deferral, Plan
from engine.planning.leftovers import removal_of
from language.addresses import InstanceAddress, matcher
from language.diagnostics import Diagnostic, EngineError

_MOST_NAMED = 20


def check_protection(plan: Plan) -> None:
    errors = list(_violations(plan))
    if len(errors) > _MOST_NAMED:
        more = Diagnostic("More objects are protected", f"{len(errors) - _MOST_NAMED} more have prevent_destroy.")
        errors[_MOST_NAMED:] = [more]
    if errors:
        raise EngineError(*errors)


def _violations(plan: Plan) -> Iterator[Diagnostic]:
    is_allowed = matcher(plan.options.allow_destroy)
    for change in plan.changes:
        address = change.address
        if (change.action != "delete" and change.action not in REPLACEMENTS) or address.deposed:
            continue
        node = plan.graph.resources.get(address.config)
        written = node.block.prevent_destroy if node else None
        if not (plan.prior_state.objects[address].prevent_destroy if written is None else written):
            continue
        if is_allowed(address) or (not node and removal_of(plan.configuration, address.config)):
            continue
        import shlex

        verb = "destroy" if change.action == "delete" else "replace"
        source = "has prevent_destroy" if written else "had prevent_destroy when it was last applied"
        detail = (
            f"This plan would {verb} {address}, which {source}. To allow that, do one of these:\n"
            "  - apply it with prevent_destroy = false first\n"
            "  - put a removed block in place of its resource block\n"
            f"  - run again with {shlex.quote(f'-allow-destroy={address}')}"
        )
        yield Diagnostic("Instance cannot be destroyed", detail, node.span if node else None, address=str(address))


def still_needed(plan: Plan) -> set[str]:
    """The resources that deferred objects depend on, by the names that the state has for them."""
    if not plan.deferred:
        return set()
    is_deferred = matcher([each.address for each in plan.deferred])
    planned = {change.address for change in plan.changes}
    return {
        name
        for address, stored in plan.prior_state.objects.items()
        if address not in planned and is_deferred(address)
        for name in stored.dependencies
    }


def postpone_deletes(plan: Plan) -> None:
    """A replacement goes ahead, as the deferred work is usually waiting for it."""
    needed = still_needed(plan)
    if not needed:
        return
    kept: list[Change] = []
    for change in plan.changes:
        address: InstanceAddress = change.address
        if str(address.config) in needed and change.action == "delete":
            plan.deferred.append(
                Deferral(address.target, "deferred_prereq", "something deferred may still be using it")
            )
            continue
        if str(address.config) in needed and change.action == "delete-then-create":
            change.consequences = (*change.consequences, "Deferred objects depend on it, and are planned afterwards.")
        kept.append(change)
    plan.changes = kept
