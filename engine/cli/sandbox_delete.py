"""`engine sandbox delete`"""

from __future__ import annotations

from engine.cli.command import Command, Invocation
from engine.cli.sandboxes import TYPE, open_sandbox
from providers.sandbox import controls


def run(invocation: Invocation) -> int:
    with open_sandbox() as sandbox, sandbox.world() as world:
        record = controls.delete(world, invocation.operands[0], invocation.text("type"))
    invocation.terminal.line(f"Deleted {record.kind} {record.id}.")
    return 0


COMMAND = Command(
    run=run,
    example="engine sandbox delete gpu",
    description="Deletes the object with this name or id at once, and all that belongs to it. The state isn't told.",
    operands=("NAME",),
    flags=(TYPE,),
)
