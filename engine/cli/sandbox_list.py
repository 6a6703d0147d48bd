"""`engine sandbox list`"""

from __future__ import annotations

from engine.cli.command import Command, Flag, Invocation
from engine.cli.sandboxes import open_sandbox
from engine.views.columns import columns
from engine.views.json_values import dump


def run(invocation: Invocation) -> int:
    with open_sandbox() as sandbox:
        objects = sandbox.objects()
    if invocation.switch("json"):
        invocation.terminal.line(dump(objects, indent=2))
    elif not objects:
        invocation.terminal.line("The sandbox is empty.")
    else:
        invocation.terminal.write(columns([(each["type"], each["name"], each["id"]) for each in objects]))
    return 0


COMMAND = Command(
    run=run,
    example="engine sandbox list -json",
    description="Shows the type, name and id of each object in this folder's emulated clouds.",
    flags=(Flag("json", "Print an array of objects with the keys type, id and name."),),
)
