"""`engine workspace list`"""

from engine.cli import flags
from engine.cli.command import Command, Invocation
from engine.cli.session import open_project


def run(invocation: Invocation) -> int:
    with open_project(invocation) as project:
        lines = [f"{'*' if name == project.workspace else ' '} {name}\n" for name in project.workspaces.names()]
    invocation.terminal.line("".join(lines))
    return 0


COMMAND = Command(
    run=run, example="engine workspace list", description="A star marks the selected one.", flags=flags.VARIABLES
)
