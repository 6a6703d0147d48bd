"""`engine workspace delete`"""

from engine.backend import check_workspace_name
from engine.cli import flags
from engine.cli.command import Command, Flag, Invocation
from engine.cli.session import open_project
from engine.cli.workspaces import lock_timeout
from language.diagnostics import error, plural, warning
from state.storage import DEFAULT_WORKSPACE


def run(invocation: Invocation) -> int:
    name = check_workspace_name(invocation.operands[0])
    with open_project(invocation) as project:
        if name == DEFAULT_WORKSPACE:
            raise error("The default workspace can't be deleted")
        if name == project.workspace:
            raise error("The workspace is selected", f'Select another before you delete "{name}".')
        tracked = project.workspaces.delete(name, lock_timeout(invocation), invocation.switch("force"))
    invocation.terminal.line(f'Deleted workspace "{name}"!')
    if tracked:
        detail = f"It had {plural(tracked, 'object')}, which no state tracks now."
        invocation.terminal.report([warning("The workspace was not empty", detail)])
    return 0


COMMAND = Command(
    run=run,
    example="engine workspace delete staging",
    description="Its state and history go with it.",
    operands=("NAME",),
    flags=(Flag("force", "Delete it even if it tracks objects."), *flags.LOCKING, *flags.VARIABLES),
)
