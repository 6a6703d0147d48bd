"""`engine state list`"""

from __future__ import annotations

import msgspec

from engine import surgery
from engine.cli import flags
from engine.cli.command import Command, Flag, Invocation
from engine.cli.plan_options import parse_address
from engine.cli.session import open_project
from engine.cli.state_editing import existing_state
from state.snapshot import StoredObject


def run(invocation: Invocation) -> int:
    targets = [parse_address(text) for text in invocation.operands]
    with open_project(invocation) as project:
        snapshot = existing_state(project)
    listed = surgery.instances(snapshot)
    for target in targets:
        if not any(map(target.contains, listed)):
            raise surgery.not_found(snapshot, target)
    if targets:
        listed = [address for address in listed if any(target.contains(address) for target in targets)]
    if wanted := invocation.text("id"):
        listed = [address for address in listed if _identifier(snapshot.objects.get(address)) == wanted]
    invocation.terminal.write("".join([f"{address}\n" for address in listed]))
    return 0


def _identifier(stored: StoredObject | None) -> object:
    attributes = msgspec.json.decode(stored.attributes) if stored and stored.attributes else None
    return attributes.get("id") if isinstance(attributes, dict) else None


COMMAND = Command(
    run=run,
    description="An address selects a module, a resource or one instance.",
    example="engine state list module.cluster",
    operands=("[ADDRESS...]",),
    flags=(Flag("id", "List only the objects whose id is this.", "ID"), flags.STATE, *flags.VARIABLES),
)
