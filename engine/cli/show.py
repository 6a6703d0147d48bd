"""`engine show`"""

from __future__ import annotations

from engine.cli import flags
from engine.cli.command import Command, Flag, Invocation
from engine.cli.session import open_project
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
    style = invocation.terminal.style
    with open_project(invocation) as project:
        shown = _load(project, invocation.operands[0]) if invocation.operands else project.state()
        if isinstance(shown, Plan):
            text = _plan(shown, form, style)
        elif form in ("markdown", "html"):
            raise invocation.misuse(f'-{form} shows a saved plan. Make one with "engine plan -out PATH".')
        else:
            text = _state(project, shown, form, style)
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


def _plan(plan: Plan, form: str, style: Style) -> str:
    if form == "json":
        from engine.views.plan_json import plan_document

        return dump(plan_document(plan)) + "\n"
    secrets = Secrets()
    secrets.learn_plan(plan)
    if form == "markdown":
        from engine.views.markdown import render_markdown

        return render_markdown(plan, secrets)
    if form == "html":
        from engine.views.page import render_page

        return render_page(plan, secrets)
    from engine.views.plan_text import render_plan

    return render_plan(plan, style, secrets)


def _state(project: Project, snapshot: Snapshot, form: str, style: Style) -> str:
    schemas = project.schemas(snapshot) if snapshot.objects else {}
    if form == "json":
        from engine.views.state_json import state_document

        return dump(state_document(snapshot, schemas)) + "\n"
    from engine.views.state_text import render_objects, render_outputs

    secrets = Secrets()
    secrets.learn_copies(snapshot, schemas)
    parts = [render_objects(snapshot, schemas, style, secrets)]
    if snapshot.outputs:
        parts.append(f"Outputs:\n\n{render_outputs(snapshot.outputs, secrets)}")
    return "\n".join(filter(None, parts)) or "The state is empty.\n"


COMMAND = Command(
    run=run,
    description="Shows a saved plan or a state file, or without a path, the current state. Only JSON holds secrets.",
    example="engine show -json next.plan\nengine show -html next.plan > plan.html",
    operands=("[PATH]",),
    flags=(
        flags.JSON,
        Flag("markdown", "Print a plan as Markdown that fits in a pull request's comment."),
        Flag("html", "Print a plan as one self-contained page, with its graph."),
        *flags.VARIABLES,
    ),
)
