"""`engine show`"""

from __future__ import annotations

from engine.cli import flags
from engine.cli.command import Command, Flag, Invocation
from engine.cli.session import new_secrets, open_project, sandbox_hint
from engine.explain.secrets import Secrets
from engine.plan import Plan
from engine.project import Project
from engine.views.json_values import dump
from engine.views.style import Style
from language.diagnostics import EngineError
from state.backends.local import StatePaths
from state.snapshot import Snapshot


def run(invocation: Invocation) -> int:
    form = invocation.one_of("json", "markdown", "html")
    style, secrets = invocation.terminal.style, new_secrets(invocation)
    plan_path = invocation.text("plan")
    if sum(map(bool, (invocation.operands, plan_path, invocation.switch("state")))) > 1:
        raise invocation.misuse("Give only one of PATH, -plan and -state.")
    # Here -state is a switch, and names no file.
    with open_project(invocation, state_paths=StatePaths()) as project:
        if invocation.operands:
            shown = _load(project, invocation.operands[0])
        else:
            shown = project.load_plan(plan_path) if plan_path else project.state()
        if isinstance(shown, Plan):
            text = _plan(shown, form, style, secrets)
        elif form in ("markdown", "html"):
            raise invocation.misuse(f'-{form} shows a saved plan. Make one with "engine plan -out PATH".')
        else:
            text = _state(project, shown, form, style, secrets)
    invocation.terminal.write(text)
    return 0


def _load(project: Project, path: str) -> Plan | Snapshot:
    """A file that is neither gets the error about plans, which is what people mostly mean."""
    try:
        return project.load_plan(path)
    except EngineError as not_a_plan:
        try:
            with open(path, "rb") as file:
                snapshot = project.store.decode(file.read(), path)
        except (OSError, EngineError):
            raise not_a_plan from None
        if not snapshot.lineage:
            raise
        return snapshot


def _plan(plan: Plan, form: str, style: Style, secrets: Secrets) -> str:
    if form == "json":
        from engine.views.plan_json import plan_document

        return dump(plan_document(plan)) + "\n"
    secrets.learn_plan(plan)
    if form == "markdown":
        from engine.views.markdown import render_markdown

        return render_markdown(plan, secrets)
    if form == "html":
        from engine.views.page import render_page

        return render_page(plan, secrets)
    from engine.views.plan_text import render_plan

    return render_plan(plan, style, secrets)


def _state(project: Project, snapshot: Snapshot, form: str, style: Style, secrets: Secrets) -> str:
    schemas = project.schemas(snapshot) if snapshot.objects else {}
    if form == "json":
        from engine.views.state_json import state_document

        return dump(state_document(snapshot, schemas)) + "\n"
    from engine.views.state_text import render_objects, render_outputs

    secrets.learn_copies(snapshot, schemas)
    parts = [render_objects(snapshot, schemas, style, secrets)]
    if snapshot.outputs:
        parts.append(f"Outputs:\n\n{render_outputs(snapshot.outputs, secrets)}")
    return "\n".join(filter(None, parts)) or f"The state is empty.{sandbox_hint(project)}\n"


COMMAND = Command(
    run=run,
    description="Shows a saved plan or a state file, or without a path, the current state. Only JSON holds secrets.",
    example="engine show -json next.plan\nengine show -html next.plan > plan.html",
    operands=("[PATH]",),
    flags=(
        flags.JSON,
        Flag("markdown", "Print a plan as Markdown that fits in a pull request's comment."),
        Flag("html", "Print a plan as one self-contained page, with its graph."),
        Flag("plan", "Show this saved plan.", "PATH"),
        Flag("state", "Show the current state, as without a path."),
        flags.SHOW_SENSITIVE,
        *flags.VARIABLES,
    ),
)
