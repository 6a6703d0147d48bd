"""`engine state mv`"""

from __future__ import annotations

import os
from contextlib import ExitStack

from engine import surgery
from engine.cli.command import Command, Flag, Invocation
from engine.cli.plan_options import parse_address
from engine.cli.session import open_project
from engine.cli.state_editing import DRY_RUN, EDITING, edited_state, existing_state
from language.addresses import Target
from language.values.strings import go_quoted
from state.backends.local import StatePaths


def run(invocation: Invocation) -> int:
    old, new = map(parse_address, invocation.operands)
    if invocation.text("state-out"):
        _move_between_files(invocation, old, new)
    else:
        with edited_state(invocation) as snapshot:
            surgery.move(snapshot, old, snapshot, new)
    moved = f"{go_quoted(str(old))} to {go_quoted(str(new))}"
    done = f"Move {moved}\nSuccessfully moved 1 object(s)."
    invocation.terminal.line(f"Would move {moved}" if invocation.switch("dry-run") else done)
    return 0


def _move_between_files(invocation: Invocation, old: Target, new: Target) -> None:
    """Here -state-out is a second state, which keeps what it already has."""
    here = StatePaths(invocation.text("state"), "", invocation.text("backup"))
    there = StatePaths(invocation.text("state-out"), "", invocation.text("backup-out"))
    with (
        open_project(invocation, state_paths=here) as origin,
        open_project(invocation, state_paths=there) as other,
        ExitStack() as locks,
    ):
        is_one_file = os.path.realpath(origin.store.storage.place) == os.path.realpath(other.store.storage.place)
        for project in [origin] if is_one_file else [origin, other]:
            locks.enter_context(project.locked(invocation.name))
        source = existing_state(origin)
        destination = source if is_one_file else other.state()
        surgery.move(source, old, destination, new)
        if invocation.switch("dry-run"):
            return
        # In this order, a failure in between leaves the objects in both states rather than in neither.
        if not is_one_file:
            other.store.write(destination)
        origin.store.write(source)


COMMAND = Command(
    run=run,
    description=(
        "Moves a module, a resource or one instance. With -state-out, it moves them into that state file."
        " A moved block does the same as part of a plan, where others can review it."
    ),
    example="engine state mv scaleway_k8s_pool.a 'module.pools.scaleway_k8s_pool.this[\"a\"]'",
    operands=("SOURCE", "DESTINATION"),
    flags=(DRY_RUN, *EDITING, Flag("backup-out", "Keep the previous -state-out file here.", "PATH")),
)
