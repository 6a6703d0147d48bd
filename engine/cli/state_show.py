"""`engine state show`"""

from __future__ import annotations

from engine import surgery
from engine.cli import flags
from engine.cli.command import Command, Invocation
from engine.cli.plan_options import parse_address
from engine.cli.session import copied_secrets, new_secrets, open_project
from engine.cli.state_editing import existing_state
from engine.views.state_text import render_objects
from state.snapshot import Snapshot


def run(invocation: Invocation) -> int:
    target = parse_address(invocation.operands[0])
    wanted = surgery.exact_instance(target)
    with open_project(invocation) as project:
        snapshot = existing_state(project)
        shown = Snapshot(objects={at: stored for at, stored in snapshot.objects.items() if at.current == wanted})
        if not shown.objects:
            raise surgery.not_found(snapshot, target)
        schemas, secrets = project.schemas(shown), copied_secrets(project, snapshot, new_secrets(invocation))
    invocation.terminal.write(render_objects(shown, schemas, invocation.terminal.style, secrets))
    return 0


COMMAND = Command(
    run=run,
    example="engine state show 'scaleway_k8s_pool.pools[\"gpu\"]'",
    operands=("ADDRESS",),
    flags=(flags.SHOW_SENSITIVE, flags.STATE, *flags.VARIABLES),
)
