"""`engine force-unlock`"""

from engine.cli import flags
from engine.cli.command import Command, Flag, Invocation
from engine.cli.session import open_project


def run(invocation: Invocation) -> int:
    terminal = invocation.terminal
    with open_project(invocation) as project:
        storage = project.store.storage
        question = f"Release the lock on {storage.place}? If its run is still going, two runs may then clash."
        if storage.is_remote and not invocation.switch("force") and not terminal.confirm(question):
            terminal.line("The lock is still held.")
            return 1
        storage.force_unlock(invocation.operands[0])
    terminal.line("The state is unlocked.")
    return 0


COMMAND = Command(
    run=run,
    example="engine force-unlock 16e95430-0671-95ff-974f-6181e0edf063",
    description="It is for the locks of Terraform and OpenTofu. Our own are taken over once their holder is dead.",
    operands=("LOCK_ID",),
    flags=(Flag("force", "Don't ask."), *flags.VARIABLES),
)
