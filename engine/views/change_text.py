"""One object's change as text: a heading that says what and why, then the diff."""

from __future__ import annotations

from engine.explain.wording import own_reason
from engine.plan import Change
from engine.views.block_diff import BlockDiff
from engine.views.style import Style, printable
from engine.views.value_diff import KEEP
from language.values.strings import go_quoted

_PAD = " " * 6
# Other tools look for these phrases.
_HEADINGS = {
    "create": "will be created",
    "read": "will be read during apply",
    "update": "will be updated in-place",
    "delete-then-create": "must be replaced",
    "create-then-delete": "must be replaced",
    "delete": "will be destroyed",
    "forget": "will be removed from the state, but will not be destroyed",
    "no-op": "stays as it is",
    "replace_because_tainted": "is tainted, so must be replaced",
    "replace_by_request": "will be replaced, as requested",
    "replace_by_triggers": "will be replaced due to changes in replace_triggered_by",
}


def is_shown(change: Change) -> bool:
    """Data sources that leave the state are not worth a reader's time."""
    if change.action == "no-op":
        return bool(change.importing or change.previous_address)
    return change.action != "delete" or change.address.resource.mode == "managed"


class ChangeText:
    def __init__(self, style: Style) -> None:
        self.style = style
        self.diff = BlockDiff(style)
        plus, minus = style("+", "green"), style("-", "red")
        # Each is three columns wide.
        self.signs = {
            "create": f"  {plus}",
            "update": f"  {style('~', 'yellow')}",
            "delete": f"  {minus}",
            "delete-then-create": f"{minus}/{plus}",
            "create-then-delete": f"{plus}/{minus}",
            "read": f" {style('<=', 'cyan')}",
            "forget": f"  {style('.', 'red')}",
            "no-op": "   ",
        }

    def planned(self, change: Change) -> str:
        """`change` must already be masked."""
        name = change.address.label
        if change.action == "create" and not change.previous_address:
            return self._titled(change, name, _HEADINGS["create"], [])
        has_own_heading = change.reason in _HEADINGS and change.action != "create"
        heading = _HEADINGS[change.reason if has_own_heading else change.action]
        reason = "" if change.reason in _HEADINGS else own_reason(change)
        notes = [f"because {printable(reason)}"] if reason else []
        if change.action == "no-op" and change.previous_address:
            name, heading = str(change.previous_address), f"has moved to {name}"
        elif change.previous_address:
            notes.append(f"moved from {change.previous_address}")
        if change.importing:
            if change.action == "no-op":
                heading = "will be imported"
            else:
                notes.append(f"imported from {go_quoted(change.importing.identifier)}")
            if change.importing.generated_config:
                notes.append("its configuration will be generated")
        if change.action in ("delete", "delete-then-create", "create-then-delete"):
            heading = self.style(heading, "red")
        return self._titled(change, name, heading, notes)

    def drifted(self, change: Change) -> str:
        heading = "has been deleted" if change.action == "delete" else "has changed"
        if change.previous_address and change.action == "no-op":
            return self._titled(change, str(change.previous_address), f"has moved to {change.address}", [])
        notes = [f"moved from {change.previous_address}"] if change.previous_address else []
        return self._titled(change, change.address.label, heading, notes)

    def _titled(self, change: Change, name: str, heading: str, notes: list[str]) -> str:
        resource = change.address.resource
        keyword = "resource" if resource.mode == "managed" else resource.mode
        remarks = "".join([f"  # ({note})\n" for note in notes]) if notes else ""
        body = self._body(change)
        return (
            f"  {self.style(f'# {name}', 'bold')} {heading}\n{remarks}"
            f'{self.signs[change.action]} {keyword} "{resource.type}" "{resource.name}" '
            + (f"{{\n{body}    }}\n" if body else "{}\n")
        )

    def _body(self, change: Change) -> str:
        diff, block = self.diff, change.schema.block
        if change.action in ("create", "read"):
            return diff.whole_body(block, change.after, diff.add, _PAD)
        if change.action == "delete":
            return diff.whole_body(block, change.before, diff.remove, _PAD)
        if change.action == "forget":
            return diff.changed_body(block, change.before, change.before, _PAD)
        if change.action == "no-op" and change.importing:
            return diff.whole_body(block, change.after, KEEP, _PAD)
        return diff.changed_body(block, change.before, change.after, _PAD, change.replace_paths, bool(change.importing))
