"""Clauses about a change, for summaries and explanations."""

from __future__ import annotations

from engine.plan import Change
from engine.views.literals import SENSITIVE_TEXT, labels, scalar
from language.addresses import key_text, module_text
from language.values.model import Keyed, Null, Path, Sequential, Value

VERBS = {
    "no-op": "stays as it is",
    "create": "is created",
    "read": "is read during apply",
    "update": "is updated",
    "delete-then-create": "is replaced",
    "create-then-delete": "is replaced",
    "delete": "is destroyed",
    "forget": "is forgotten",
}
_REASONS = {
    "delete_because_no_resource_config": "{resource} is not in the configuration",
    "delete_because_no_module": "{module} is not in the configuration",
    "delete_because_no_move_target": "it was moved here, and {resource} is not in the configuration",
    "delete_because_wrong_repetition": "{key} does not fit how the block is repeated now",
    "delete_because_count_index": "index {key} is out of range for count",
    "delete_because_each_key": "key {key} is not in for_each",
    "delete_because_enabled_false": "enabled is false",
    "read_because_dependency_pending": "it depends on something with changes pending",
    "read_because_check_nested": "a check block reads it again after the apply",
    "replace_because_tainted": "it is tainted",
    "replace_by_request": "-replace asks for it",
}
_LONGEST_VALUE = 60


def own_reason(change: Change) -> str:
    """Why an object changes, where the reason is none of its arguments. Otherwise ""."""
    address = change.address
    if address.deposed:
        return "a replacement left it behind"
    if change.action == "forget":
        return "a removed block says not to destroy it"
    if change.reason not in _REASONS:
        return change.replace_because.removesuffix(".")
    key = key_text(address.key) or "an instance without a key"
    return _REASONS[change.reason].format(resource=address.config, module=module_text(address.module), key=key)


def transition(masked: Change, path: Path) -> str:
    """How an argument changes, such as `goes from "a" to "b"`."""
    before, after = _brief(shown_at(masked.before, path)), _brief(shown_at(masked.after, path))
    if SENSITIVE_TEXT in (before, after):
        return f"changes {SENSITIVE_TEXT}"
    return (
        "changes"
        if before == after or max(len(before), len(after)) > _LONGEST_VALUE
        else f"goes from {before} to {after}"
    )


def shown_at(value: Value | None, path: Path) -> Value | None:
    """It stops at a part that is sensitive or unknown as a whole."""
    for step in path:
        if isinstance(value, Keyed):
            value = value.items.get(str(step))
        elif isinstance(value, Sequential) and isinstance(step, int):
            value = value.items[step] if step < len(value.items) else None
        elif isinstance(value, Sequential):
            break
    return value


def _brief(value: Value | None) -> str:
    if isinstance(value, Keyed):
        names = [name for name, item in value.items.items() if not isinstance(item, Null)]
        members = [f"{label.rstrip(' =')} = {_brief(value.items[name])}" for name, label in labels(tuple(names))]
        return f"{{ {', '.join(members)} }}" if members else "{}"
    if isinstance(value, Sequential):
        return f"[{', '.join(map(_brief, value.items))}]"
    return "null" if value is None else scalar(value) or ""
