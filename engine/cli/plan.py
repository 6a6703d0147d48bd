"""`engine plan`"""

from __future__ import annotations

from engine.cli import flags
from engine.cli.command import Command, Flag, Invocation
from engine.cli.plan_options import plan_options
from engine.cli.session import open_project, run_view
from language.values.strings import go_quoted


def run(invocation: Invocation) -> int:
    view = run_view(invocation)
    options = plan_options(invocation)
    out = invocation.text("out")
    with open_project(invocation, view) as project:
        plan = project.plan(options)
        view.secrets.learn_plan(plan)
        if out:
            project.save_plan(plan, out)
        view.plan(plan)
    pending = plan.is_applyable or bool(plan.deferred)
    if any(change.importing and change.importing.generated_config for change in plan.changes):
        view.note(f"Wrote the configuration of imported objects to {options.generate_config_out}. Review it first.")
    if out and pending and not invocation.terminal.in_automation:
        command = f"engine {'-sandbox ' * invocation.sandbox}apply {go_quoted(out)}"
        view.note(f"Saved the plan to: {out}\n\nTo make exactly these changes:\n    {command}")
    return 2 if pending and invocation.switch("detailed-exitcode") else 0


COMMAND = Command(
    run=run,
    description="Reads the real objects, compares them with the configuration, and changes nothing.",
    example="engine plan -var size=3 -out next.plan",
    flags=(
        *flags.PLANNING,
        Flag("out", 'Save the plan, for "apply" and "show". The file holds secrets.', "PATH"),
        Flag("detailed-exitcode", "Exit with 0 for no changes, 2 for changes, and 1 for an error."),
        Flag("generate-config-out", "Write configuration for the import blocks that lack it to a new file.", "PATH"),
        *flags.RUNNING,
        flags.STATE,
    ),
)
