"""Whether a later answer, a final plan or an applied object, keeps what an earlier plan promised."""

from __future__ import annotations

from language.diagnostics import Diagnostic
from language.values.marks import strip
from language.values.model import Keyed, Null, Path, Sequential, Set, Unknown, Value, entries, is_known, same
from language.values.unknowns import may_become
from providers.changes.objects import item_at
from providers.changes.plan_check import Faults, describe, presence
from providers.schema import Block


def result_faults(block: Block, planned: Value, actual: Value) -> list[Diagnostic]:
    """Only what was unknown may differ, and only within what was certain about it. The messages show no values."""
    if planned is actual:
        return []
    return describe(block, "Provider contradicted its plan", _faults(strip(planned), strip(actual), ()))


def _faults(planned: Value, actual: Value, path: Path) -> Faults:
    if isinstance(planned, Unknown):
        if not isinstance(actual, Unknown) and not may_become(planned, actual):
            yield path, "is not among the values that the plan allowed for"
    elif isinstance(planned, Null) or isinstance(actual, Null | Unknown):
        if presence(planned) != presence(actual):
            yield path, f"was {presence(planned)} in the plan, but is now {presence(actual)}"
    elif type(planned) is not type(actual) or not isinstance(planned, Keyed | Sequential):
        if not same(planned, actual):
            yield path, "differs from its planned value"
    elif isinstance(planned, Set) and isinstance(actual, Set):
        if not _set_may_become(planned, actual):
            yield path, "has other items than the planned ones"
    else:
        yield from _item_faults(planned, actual, path)


def _item_faults(planned: Keyed | Sequential, actual: Value, path: Path) -> Faults:
    kept = 0
    for key, now in entries(actual):
        promised = item_at(planned, key)
        if promised is None:
            yield (*path, key), "was not in the plan"
            continue
        kept += 1
        if promised is not now:
            yield from _faults(promised, now, (*path, key))
    if kept < len(planned.items):
        yield from (((*path, key), "has vanished") for key, _ in entries(planned) if item_at(actual, key) is None)


def _fits(planned: Value, actual: Value) -> bool:
    return next(_faults(planned, actual, ()), None) is None


def _set_may_become(planned: Set, actual: Set) -> bool:
    """Every item on each side has a counterpart on the other. Items may merge as they become known, but not split."""
    if len(actual.items) > len(planned.items):
        return False
    exact = {item for item in planned.items if is_known(item)}
    open_ended = [item for item in planned.items if not is_known(item)]
    return (
        exact <= set(actual.items)
        and all(item in exact or any(_fits(each, item) for each in open_ended) for item in actual.items)
        and all(any(_fits(each, item) for item in actual.items) for each in open_ended)
    )
