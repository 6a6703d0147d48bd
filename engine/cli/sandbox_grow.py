"""`engine sandbox grow`"""

from __future__ import annotations

from engine.cli.command import Command, Flag, Invocation
from engine.cli.sandboxes import TYPE, open_sandbox
from providers.sandbox import controls


def run(invocation: Invocation) -> int:
    name = invocation.operands[0]
    with open_sandbox() as sandbox, sandbox.world() as world:
        size = controls.grow(world, name, invocation.integer("size"), invocation.text("type"))
    invocation.terminal.line(f"{name} now has size {size}.")
    return 0


COMMAND = Command(
    run=run,
    example="engine sandbox grow cpu -size=3",
    description="Adds nodes to the autoscaled pool or node group with this name or id, within its maximum.",
    operands=("NAME",),
    flags=(Flag("size", "The size to grow to. The default is one more node.", "N"), TYPE),
)
