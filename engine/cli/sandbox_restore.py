"""`engine sandbox restore`"""

from __future__ import annotations

from engine.cli.command import Command, Invocation
from engine.cli.sandboxes import open_sandbox
from providers.sandbox.trouble import restore


def run(invocation: Invocation) -> int:
    with open_sandbox() as sandbox, sandbox.world() as world:
        restore(world.store, world.now)
    invocation.terminal.line("Requests succeed again, and there is capacity and quota for everything.")
    return 0


COMMAND = Command(
    run=run,
    example="engine sandbox restore",
    description='Undoes "sandbox fail" and "sandbox exhaust". TPU requests that were waiting for capacity go on.',
)
