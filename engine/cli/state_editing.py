"""What the commands that read or edit stored objects share."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager

from engine import surgery
from engine.cli import flags
from engine.cli.command import Flag, Invocation
from engine.cli.plan_options import parse_address
from engine.cli.session import open_project, sandbox_hint
from engine.project import Project
from language.diagnostics import error, warning
from state.snapshot import Snapshot

DRY_RUN = Flag("dry-run", "Say what would be done, and do nothing.")
EDITING = (*flags.LOCKING, *flags.STATE_FILES, *flags.VARIABLES, flags.IGNORE_REMOTE_VERSION)
TAINTING = (Flag("allow-missing", "Succeed even if the state has no such object."), *EDITING)


def existing_state(project: Project) -> Snapshot:
    snapshot = project.state()
    if not project.store.exists:
        detail = f"Nothing has been applied in this workspace: there is no {project.store.storage.place}."
        raise error("No state found", detail + sandbox_hint(project))
    return snapshot


@contextmanager
def edited_state(invocation: Invocation) -> Iterator[Snapshot]:
    """The state, under its lock. It is written back unless the edit fails or is a dry run."""
    with open_project(invocation) as project, project.locked(invocation.name):
        snapshot = project.state() if invocation.switch("allow-missing") else existing_state(project)
        original = snapshot.copy()
        yield snapshot
        if snapshot != original and not invocation.switch("dry-run"):
            project.store.write(snapshot)


def set_tainted(invocation: Invocation, tainted: bool) -> int:
    target = parse_address(invocation.operands[0])
    address = surgery.exact_instance(target)
    if address.resource.mode != "managed":
        raise error("Invalid address", f"{address} is read on every run, and only a managed resource can be tainted.")
    with edited_state(invocation) as snapshot:
        if address not in snapshot.objects:
            if not invocation.switch("allow-missing"):
                raise surgery.not_found(snapshot, target)
            invocation.terminal.report([warning("No such object", f"The state has no {address}.")])
            return 0
        surgery.set_tainted(snapshot, address, tainted)
    outcome = "has been marked as tainted" if tainted else "is no longer tainted"
    invocation.terminal.line(f"Resource instance {address} {outcome}.")
    return 0
