"""`engine state diff`"""

from engine.cli import flags
from engine.cli.command import Command, Invocation
from engine.cli.session import open_project
from engine.views.history import snapshot_diff
from language.diagnostics import EngineError, warning
from providers.schema import Schema
from state import transfer


def run(invocation: Invocation) -> int:
    with open_project(invocation) as project:
        before, after = (transfer.find(project.store, name) for name in [*invocation.operands, "current"][:2])
        schemas: dict[tuple[str, str, str], Schema] = {}
        for snapshot in before, after:
            try:
                schemas |= project.schemas(snapshot)
            except EngineError as problem:
                detail = f"Only a provider knows which attributes are secret, and one is not at hand. {problem}"
                invocation.terminal.report([warning("Some values are hidden", detail)])
    invocation.terminal.write(snapshot_diff(before, after, schemas, invocation.terminal.style))
    return 0


COMMAND = Command(
    run=run,
    example="engine state diff 4 7",
    description='A and B are each a serial from "state history", a state file, or "current", which B is by default.',
    operands=("A", "[B]"),
    flags=(flags.STATE, *flags.VARIABLES),
)
