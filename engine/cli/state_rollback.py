"""`engine state rollback`"""

from engine.cli import flags
from engine.cli.command import Command, Flag, Invocation
from engine.cli.session import open_project
from state import transfer


def run(invocation: Invocation) -> int:
    [serial] = invocation.operands
    if not transfer.is_serial(serial):
        raise invocation.misuse(f'"{serial}" is not a serial. "engine state history" lists them.')
    terminal = invocation.terminal
    with open_project(invocation) as project, project.locked("state-rollback"):
        earlier = project.store.history.load(int(serial))
        forgotten = transfer.forgotten_by(project.store, earlier)
        if forgotten and not (invocation.switch("auto-approve") or invocation.switch("force")):
            terminal.line("These objects would go on existing, with nothing to track them:")
            terminal.write("".join(f"  {address}\n" for address in forgotten))
            if not terminal.confirm(f"Go back to snapshot {serial}? (-auto-approve doesn't ask.)"):
                terminal.line("The state is unchanged.")
                return 1
        transfer.roll_back(project.store, earlier)
    terminal.line(f"Snapshot {serial} is now the state, as serial {earlier.serial}. No real object was changed.")
    terminal.write("".join(f"No longer tracked: {address}\n" for address in forgotten))
    return 0


COMMAND = Command(
    run=run,
    example="engine state rollback 4",
    description="It is stored under a new serial, so this can be undone. It asks before forgetting an object.",
    operands=("SERIAL",),
    flags=(
        flags.AUTO_APPROVE,
        Flag("force", "The same as -auto-approve."),
        flags.INPUT,
        flags.STATE,
        *flags.LOCKING,
        *flags.VARIABLES,
    ),
)
