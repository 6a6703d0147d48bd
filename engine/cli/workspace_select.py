"""`engine workspace select`"""

from engine.backend import select_workspace
from engine.cli import flags
from engine.cli.command import Command, Flag, Invocation
from engine.cli.session import open_project
from engine.cli.workspaces import lock_timeout, name_to_select


def run(invocation: Invocation) -> int:
    name = name_to_select(invocation)
    with open_project(invocation) as project:
        if invocation.switch("or-create") and name not in project.workspaces.names():
            project.workspaces.create(name, lock_timeout(invocation))
            message = f'Created and switched to workspace "{name}"!'
        else:
            project.workspaces.require(name)
            message = f'Switched to workspace "{name}".'
        select_workspace(project.data_dir, name)
    invocation.terminal.line(message)
    return 0


COMMAND = Command(
    run=run,
    example="engine workspace select -or-create staging",
    operands=("NAME",),
    flags=(Flag("or-create", "Create it if it doesn't exist."), *flags.LOCKING, *flags.VARIABLES),
)
