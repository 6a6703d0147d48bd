"""A whole plan as text."""

from __future__ import annotations

from msgspec.structs import replace

from engine.explain.secrets import Secrets
from engine.explain.summary import summarize
from engine.plan import Change, OutputChange, Plan
from engine.views.change_text import ChangeText, is_shown
from engine.views.literals import labels
from engine.views.style import Style
from engine.views.summary_text import render_summary
from engine.views.tally import Tally
from language.addresses import InstanceAddress
from language.values.marks import mark
from language.values.model import SENSITIVE, Object, Value

_LEGEND = {
    "create": "create",
    "update": "update in-place",
    "delete": "destroy",
    "delete-then-create": "destroy and then create replacement",
    "create-then-delete": "create replacement and then destroy",
    "read": "read (data resources)",
    "forget": "forget, without destroying",
}
# Other tools look for these lines.
NO_CHANGES = {
    "normal": "No changes. Your infrastructure matches the configuration.",
    "destroy": "No changes. No objects need to be destroyed.",
    "refresh-only": "No changes. Your infrastructure still matches the configuration.",
}


def render_plan(plan: Plan, style: Style, secrets: Secrets) -> str:
    """`secrets` must have learned the plan."""
    if not plan.has_changes and not plan.deferred:
        return f"\n{style(NO_CHANGES[plan.options.mode], 'bold', 'green')}\n"
    text = ChangeText(style)
    parts = []
    if drift := shown_drift(plan):
        parts.append(style("Objects have changed since the state was last written:", "bold", "cyan") + "\n")
        parts += [text.drifted(secrets.mask_change(change)) for change in drift]
    if plan.options.mode == "refresh-only":
        parts.append("This plan only refreshes. Applying it updates the state, and changes no real object.\n")
    changes = [change for change in plan.changes if is_shown(change)]
    if actions := {change.action for change in changes} - {"no-op"}:
        legend = [f"{text.signs[action]} {meaning}\n" for action, meaning in _LEGEND.items() if action in actions]
        parts.append("".join(["The symbols in this plan mean:\n", *legend]))
    if changes:
        parts.append("engine will perform the following actions:\n")
        parts += [text.planned(secrets.mask_change(change)) for change in changes]
    if changes or plan.deferred:
        parts.append(style(Tally.of_plan(plan).planned, "bold") + "\n")
    if outputs := render_output_changes(plan, text, secrets):
        parts.append(f"{style('Changes to Outputs:', 'bold')}\n{outputs}")
    if summary := render_summary(summarize(plan, secrets), style):
        parts.append(summary)
    return "\n" + "\n".join(parts)


def shown_drift(plan: Plan) -> list[Change]:
    """A refresh-only plan shows all drift. Any other shows only the attributes that its changes derive from."""
    if plan.options.mode == "refresh-only" or not plan.drift:
        return plan.drift
    if not plan.has_changes:
        return []
    relevant: dict[InstanceAddress, set[Value | None]] = {}
    for address, path in plan.relevant_attributes:
        relevant.setdefault(address, set()).add(path[0] if path else None)
    # That an object is gone explains why it is created again.
    created = {change.address for change in plan.changes if change.action == "create"}
    shown = []
    for change in plan.drift:
        address, before, after = change.address, change.before, change.after
        names = relevant.get(address, set()) | relevant.get(InstanceAddress(address.module, address.resource), set())
        if change.action == "delete" and (names or address in created):
            shown.append(change)
        elif change.action == "update" and isinstance(before, Object) and isinstance(after, Object):
            kept = {name: item for name, item in after.items.items() if name in names or None in names}
            if (narrowed := Object(before.items | kept)) != before:
                shown.append(replace(change, after=narrowed))
    return shown


def render_output_changes(plan: Plan, text: ChangeText, secrets: Secrets) -> str:
    changed = {output.name: output for output in plan.outputs if output.action != "no-op"}
    lines = [text.diff.entry(label, _sides(changed[name], secrets), "  ") for name, label in labels(tuple(changed))]
    return "".join(lines)


def _sides(output: OutputChange, secrets: Secrets) -> tuple[Value | None, Value | None]:
    before = secrets.mask(mark(output.before, SENSITIVE * output.before_sensitive))
    after = secrets.mask(mark(output.after, SENSITIVE * output.after_sensitive))
    return None if output.action == "create" else before, None if output.action == "delete" else after
