"""`engine state pull`"""

from engine.cli import flags
from engine.cli.command import Command, Invocation
from engine.cli.session import open_project
from state import format4


def run(invocation: Invocation) -> int:
    with open_project(invocation) as project:
        snapshot = project.store.read()
        if project.store.exists:
            invocation.terminal.write(format4.encode(snapshot).decode())
    return 0


COMMAND = Command(
    run=run,
    example="engine state pull > copy.tfstate",
    description="It is decrypted, and includes what an interrupted run did. Secrets are in clear.",
    flags=flags.VARIABLES,
)
