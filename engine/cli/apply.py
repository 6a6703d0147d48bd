"""`engine apply`"""

from __future__ import annotations

from engine.cli import flags
from engine.cli.applying import Applier, apply_in_rounds
from engine.cli.command import Command, Invocation
from engine.cli.plan_options import plan_options
from engine.cli.session import open_project, run_view
from engine.plan import PlanOptions
from engine.views.run import RunView
from language.diagnostics import warning


def run(invocation: Invocation) -> int:
    view = run_view(invocation)
    options = plan_options(invocation)
    if not invocation.operands:
        return apply_in_rounds(invocation, view, options)
    _apply_saved(invocation, view, options)
    return 0


def _apply_saved(invocation: Invocation, view: RunView, asked: PlanOptions) -> None:
    with open_project(invocation, view) as project:
        plan = project.load_plan(invocation.operands[0])
        _refuse_other_options(invocation, asked, plan.options)
        view.secrets.learn_plan(plan)
        view.saved_plan(plan)
        applier = Applier(project, view)
        applier.apply(plan)
        applier.finish()
    if plan.deferred:
        remaining = "".join([f"  {each.address}: {each.explanation}\n" for each in plan.deferred])
        detail = f"The saved plan deferred:\n{remaining}\nPlan and apply again to make the rest."
        invocation.terminal.report([warning("More remains to be applied", detail)])


def _refuse_other_options(invocation: Invocation, asked: PlanOptions, saved: PlanOptions) -> None:
    """Ignoring a -target here would apply more than was asked for."""
    differs = {
        asked.mode: asked.mode not in ("normal", saved.mode),
        "target": asked.targets and set(asked.targets) != set(saved.targets),
        "exclude": asked.excludes and set(asked.excludes) != set(saved.excludes),
        "replace": asked.replace and set(asked.replace) != set(saved.replace),
    }
    for flag, refused in differs.items():
        if refused:
            raise invocation.misuse(f'A saved plan is applied as it was made, so give -{flag} to "plan" instead.')


COMMAND = Command(
    run=run,
    description=(
        "Makes a plan, shows it, and applies it once it is approved. What the plan had to defer is planned, shown and"
        " approved in further rounds.\n\nA saved plan is applied at once, without a question."
    ),
    example="engine apply -auto-approve -var size=3\nengine apply next.plan",
    operands=("[PLAN]",),
    flags=(flags.AUTO_APPROVE, *flags.PLANNING, *flags.RUNNING, *flags.STATE_FILES),
)
