"""`engine refresh`"""

from __future__ import annotations

from engine.cli import flags
from engine.cli.command import Command, Invocation
from engine.cli.plan_options import plan_options
from engine.cli.session import copied_secrets, open_project, run_view


def run(invocation: Invocation) -> int:
    view = run_view(invocation)
    options = plan_options(invocation)
    with open_project(invocation, view) as project, project.locked("refresh"):
        # As in Terraform, outputs are those of a normal plan: one that a pending change makes unknown keeps its value.
        plan = project.plan(options)
        project.store.write(plan.prior_state)
        view.outputs(plan.prior_state.outputs, copied_secrets(project, plan.prior_state))
    return 0


COMMAND = Command(
    run=run,
    description='It asks no question. To see what was found first, use "apply -refresh-only".',
    example="engine refresh",
    flags=(*flags.TARGETING, *flags.RUNNING, *flags.STATE_FILES),
)
