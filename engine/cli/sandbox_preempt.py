"""`engine sandbox preempt`"""

from __future__ import annotations

from engine.cli.command import Command, Invocation
from engine.cli.sandboxes import TYPE, open_sandbox
from providers.sandbox import controls


def run(invocation: Invocation) -> int:
    with open_sandbox() as sandbox, sandbox.world() as world:
        record = controls.preempt(world, invocation.operands[0], invocation.text("type"))
    invocation.terminal.line(f"Preempted {record.kind} {record.id}.")
    return 0


COMMAND = Command(
    run=run,
    example="engine sandbox preempt training",
    description="A queued resource with this name or id loses its nodes and is SUSPENDED. A TPU VM is PREEMPTED.",
    operands=("NAME",),
    flags=(TYPE,),
)
