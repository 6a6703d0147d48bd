"""`engine refresh`"""

from __future__ import annotations

from engine.cli import flags
from engine.cli.applying import Applier
from engine.cli.command import Command, Invocation
from engine.cli.plan_options import plan_options
from engine.cli.session import open_project, run_view


def run(invocation: Invocation) -> int:
    view = run_view(invocation)
    options = plan_options(invocation, "refresh-only")
    with open_project(invocation, view) as project, project.locked("refresh"):
        plan = project.plan(options)
        view.secrets.learn_plan(plan)
        applier = Applier(project, view)
        applier.apply(plan)
        applier.show_outputs()
    return 0


COMMAND = Command(
    run=run,
    description='It asks no question. To see what was found first, use "apply -refresh-only".',
    example="engine refresh",
    flags=(*flags.TARGETING, *flags.RUNNING, *flags.STATE_FILES),
)
