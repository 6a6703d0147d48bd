"""`engine state history`"""

from engine.cli import flags
from engine.cli.command import Command, Invocation
from engine.cli.session import open_project
from engine.views.history import history_table
from engine.views.json_values import dump


def run(invocation: Invocation) -> int:
    with open_project(invocation) as project:
        entries = project.store.history.entries()
    if invocation.switch("json"):
        invocation.terminal.line(dump(entries, indent=2))
    else:
        invocation.terminal.write(history_table(entries))
    return 0


COMMAND = Command(
    run=run,
    example="engine state history",
    description='The newest comes last. "state diff" and "state rollback" take their serials.',
    flags=(flags.JSON, flags.STATE, *flags.VARIABLES),
)
