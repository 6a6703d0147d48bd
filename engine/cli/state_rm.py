"""`engine state rm`"""

from __future__ import annotations

from engine import surgery
from engine.cli.command import Command, Invocation
from engine.cli.plan_options import parse_address
from engine.cli.state_editing import DRY_RUN, EDITING, edited_state


def run(invocation: Invocation) -> int:
    targets = [parse_address(text) for text in invocation.operands]
    with edited_state(invocation) as snapshot:
        removed = surgery.remove(snapshot, targets)
    if invocation.switch("dry-run"):
        lines = [f"Would remove {address}" for address in removed]
    else:
        lines = [f"Removed {address}" for address in removed]
        lines.append(f"Successfully removed {len(removed)} resource instance(s).")
    invocation.terminal.line("\n".join(lines))
    return 0


COMMAND = Command(
    run=run,
    description="The real objects stay. Those whose blocks also stay are planned as new.",
    example="engine state rm module.legacy",
    operands=("ADDRESS...",),
    flags=(DRY_RUN, *EDITING),
)
