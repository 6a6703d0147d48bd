"""`engine workspace show`"""

from engine.cli import flags
from engine.cli.command import Command, Invocation
from engine.cli.session import open_project


def run(invocation: Invocation) -> int:
    with open_project(invocation) as project:
        invocation.terminal.line(project.workspace)
    return 0


COMMAND = Command(run=run, example="engine workspace show", flags=flags.VARIABLES)
