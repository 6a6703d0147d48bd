"""`engine sandbox exhaust`"""

from __future__ import annotations

from engine.cli.command import Command, Flag, Invocation
from engine.cli.sandboxes import open_sandbox
from language.diagnostics import suggest
from providers.sandbox import controls, trouble


def run(invocation: Invocation) -> int:
    supply, what = [*invocation.operands, ""][:2]
    limit = invocation.integer("limit")
    if supply not in ("capacity", "quota"):
        raise invocation.misuse(f'What runs out is "capacity" or "quota", not "{supply}".')
    if supply == "capacity" and limit is not None:
        raise invocation.misuse("-limit is for quota only.")
    types = controls.resource_types()
    if supply == "quota" and what and what not in types:
        raise invocation.misuse(f'The sandbox has no resource type "{what}".' + suggest(what, types))
    with open_sandbox() as sandbox, sandbox.world() as world:
        if supply == "capacity":
            trouble.exhaust_capacity(world.store, what)
            outcome = f"There is no capacity for {what or 'any new node'}"
        else:
            trouble.set_quota(world.store, what, limit or 0)
            outcome = f"The quota for {what or 'each type'} is {limit or 0}"
    invocation.terminal.line(f'{outcome}, until "engine sandbox restore".')
    return 0


COMMAND = Command(
    run=run,
    example="engine sandbox exhaust capacity v5litepod-8",
    description=(
        'SUPPLY is "capacity" or "quota". WHAT narrows the shortage to one resource type, '
        "or for capacity to one zone, node type or accelerator type."
    ),
    operands=("SUPPLY", "[WHAT]"),
    flags=(Flag("limit", "How many objects the quota allows. The default is 0.", "N"),),
)
