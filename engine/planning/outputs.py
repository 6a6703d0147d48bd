"""The outputs that a plan comes to."""

from __future__ import annotations

from collections.abc import Iterable, Mapping

from engine.plan import OutputAction, OutputChange
from engine.planning.planner import Planner
from language.values.marks import strip
from language.values.model import EPHEMERAL, HOLDS_UNKNOWN, NULL, Null, Value, is_known, same, traits
from language.values.unknowns import unknown_as_null
from state.snapshot import Snapshot, StoredOutput


def plan_outputs(planner: Planner, stored: Mapping[str, StoredOutput]) -> list[OutputChange]:
    """Values that are known already go into the refreshed state, as in Terraform."""
    root, refreshed = planner.frames[()], planner.state.outputs
    declared = root.names.module.outputs
    whole = planner.selection.is_whole
    changes = [
        OutputChange(name, "delete", old.value, NULL, old.sensitive)
        for name, old in stored.items()
        if name not in declared and whole
    ]
    for name, output in declared.items():
        node = planner.graph.named[()][f"output.{name}"]
        old = stored.get(name)
        planned = node in root.values and not root.tasks[node].deferred
        value = strip(root.values[node]) if planned else None
        if value is not None and isinstance(value, Null):
            refreshed.pop(name, None)
        elif value is not None and is_known(value):
            refreshed[name] = StoredOutput(value, output.sensitive)
        if planner.options.mode == "destroy":
            if whole and old:
                old = refreshed.get(name, old)
                changes.append(OutputChange(name, "delete", old.value, NULL, old.sensitive, old.sensitive))
        elif value is not None:
            action: OutputAction
            if old is None:
                action = "no-op" if isinstance(value, Null) else "create"
            else:
                action = "no-op" if same(old.value, value) and old.sensitive == output.sensitive else "update"
            before_sensitive = old.sensitive if old else False
            changes.append(
                OutputChange(name, action, old.value if old else NULL, value, before_sensitive, output.sensitive)
            )
    return sorted(changes, key=lambda each: each.name)


def known_module_outputs(planner: Planner) -> dict[str, Value]:
    """Once the unknowns are known, such an output may come out otherwise: a null takes a variable's default."""
    return {
        frame.address_of(node): strip(value)
        for frame in planner.frames.values()
        if frame.address and not all(map(is_known, frame.values.values()))
        for node, value in frame.values.items()
        if node.kind == "output" and not traits(value) & (HOLDS_UNKNOWN | EPHEMERAL) and not frame.tasks[node].deferred
    }


def store_unknown_as_null(state: Snapshot, changes: Iterable[OutputChange]) -> None:
    """For runs that create nothing, and so will never know more."""
    for each in changes:
        if not is_known(each.after):
            state.outputs[each.name] = StoredOutput(unknown_as_null(each.after), each.after_sensitive)
