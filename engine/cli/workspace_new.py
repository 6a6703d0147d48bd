"""`engine workspace new`"""

from engine.backend import select_workspace
from engine.cli import flags
from engine.cli.command import Command, Flag, Invocation
from engine.cli.session import open_project
from engine.cli.workspaces import lock_timeout, name_to_select
from state import transfer


def run(invocation: Invocation) -> int:
    name, path = name_to_select(invocation), invocation.text("state")
    # Here -state is a file to copy, not the place of the state.
    invocation.given = [given for given in invocation.given if given[0] != "state"]
    with open_project(invocation) as project:
        contents = transfer.read_file(project.workspaces.store(name), path) if path else None
        project.workspaces.create(name, lock_timeout(invocation), contents)
        select_workspace(project.data_dir, name)
    invocation.terminal.line(f'Created and switched to workspace "{name}"!')
    return 0


COMMAND = Command(
    run=run,
    example="engine workspace new staging",
    operands=("NAME",),
    flags=(Flag("state", "Start it with a copy of this state file.", "PATH"), *flags.LOCKING, *flags.VARIABLES),
)
