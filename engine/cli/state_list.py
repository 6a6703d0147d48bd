"""`engine state list`"""

from __future__ import annotations

from engine import surgery
from engine.cli import flags
from engine.cli.command import Command, Flag, Invocation
from engine.cli.plan_options import parse_address
from engine.cli.session import open_project
from engine.cli.state_editing import existing_state
from language.addresses import matcher
from state.snapshot import object_id


def run(invocation: Invocation) -> int:
    targets = [parse_address(text) for text in invocation.operands]
    with open_project(invocation) as project:
        snapshot = existing_state(project)
    listed = surgery.instances(snapshot)
    if targets:
        listed = list(filter(matcher(targets), listed))
        found = {each for address in listed for each, _ in address.containers()}
        if missing := [target for target in targets if target not in found]:
            raise surgery.not_found(snapshot, missing[0])
    if wanted := invocation.text("id"):
        listed = [address for address in listed if object_id(snapshot.objects.get(address)) == wanted]
    invocation.terminal.write("".join([f"{address}\n" for address in listed]))
    return 0


COMMAND = Command(
    run=run,
    description="An address selects a module, a resource or one instance.",
    example="engine state list module.cluster",
    operands=("[ADDRESS...]",),
    flags=(Flag("id", "List only the objects whose id is this.", "ID"), flags.STATE, *flags.VARIABLES),
)
