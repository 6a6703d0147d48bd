"""What `apply`, `destroy` and `refresh` share: plan, show, approve and apply, in as many rounds as it takes."""

from __future__ import annotations

from collections.abc import Mapping

from engine.cli.command import Invocation
from engine.cli.session import open_project
from engine.plan import Plan, PlanOptions
from engine.project import Project
from engine.views.run import RunView
from engine.views.tally import Tally
from language.diagnostics import error, plural
from language.values.model import SENSITIVE, traits
from state.snapshot import StoredOutput

_QUESTIONS = {
    "normal": "Make these changes{where}?",
    "destroy": "Destroy these objects{where}? There is no undo.",
    "refresh-only": "Update the state{where} to match?",
}


class Applier:
    """Applies plans, and keeps the totals."""

    def __init__(self, project: Project, view: RunView) -> None:
        self._project = project
        self._view = view
        self._tally = Tally()
        self._outputs: Mapping[str, StoredOutput] = {}
        self._copied = type(view.secrets)()

    def apply(self, plan: Plan) -> None:
        outcome = self._project.apply(plan)
        self._tally.added += outcome.added
        self._tally.changed += outcome.changed
        self._tally.destroyed += outcome.destroyed
        self._tally.imported += outcome.imported
        self._outputs = outcome.outputs
        if self._outputs and (self._view.secrets or any(traits(each.after) & SENSITIVE for each in plan.changes)):
            self._copied.learn_copies(self._project.state(), plan.schemas)

    def finish(self, destroying: bool = False) -> None:
        self._view.applied(self._tally, destroying)
        self._view.outputs(self._outputs, self._copied)


def apply_in_rounds(invocation: Invocation, view: RunView, options: PlanOptions) -> int:
    approved = invocation.switch("auto-approve")
    if invocation.switch("json") and not approved:
        raise invocation.misuse("-json can't ask for approval, so it needs -auto-approve or a saved plan.")
    with open_project(invocation, view) as project, project.locked("apply"):
        applier = Applier(project, view)
        for number, plan in enumerate(project.rounds(options), 1):
            if number > 1:
                view.note(invocation.terminal.style(f"Round {number}: what was deferred.", "bold", "cyan"))
            view.secrets.learn_plan(plan)
            view.plan(plan)
            if plan.has_changes and not approved and not _approve(invocation, project, plan):
                kept = f" The changes of {plural(number - 1, 'earlier round')} stay." if number > 1 else ""
                view.note(f"{'Destroy' if options.mode == 'destroy' else 'Apply'} cancelled.{kept}")
                return 1
            if plan.has_changes and approved:
                view.note("")
            applier.apply(plan)
        applier.finish(invocation.name == "destroy")
    return 0


def _approve(invocation: Invocation, project: Project, plan: Plan) -> bool:
    if not invocation.terminal.can_ask:
        raise error("Approval needed", "Input is turned off. Add -auto-approve, or apply a saved plan.")
    where = f' in workspace "{project.workspace}"' if project.workspace != "default" else ""
    where += " in the sandbox" * invocation.sandbox
    return invocation.terminal.confirm(_QUESTIONS[plan.options.mode].format(where=where))
