"""`engine state push`"""

import sys

from engine.cli import flags
from engine.cli.command import Command, Flag, Invocation
from engine.cli.session import open_project
from state import transfer


def run(invocation: Invocation) -> int:
    [path] = invocation.operands
    with open_project(invocation) as project:
        store = project.store
        if path == "-":
            snapshot = transfer.parse(store, sys.stdin.buffer.read(), "Standard input")
        else:
            snapshot = transfer.read_file(store, path)
        with project.locked("state-push"):
            transfer.push(store, snapshot, invocation.switch("force"))
    return 0


COMMAND = Command(
    run=run,
    example="engine state push errored.tfstate",
    description='The file must have the lineage of the stored state, and a higher serial. "-" is standard input.',
    operands=("PATH",),
    flags=(
        Flag("force", "Push it whatever its lineage and serial."),
        *flags.LOCKING,
        *flags.VARIABLES,
        flags.IGNORE_REMOTE_VERSION,
    ),
)
