"""`engine graph`"""

from __future__ import annotations

from engine.cli import flags
from engine.cli.command import Command, Flag, Invocation
from engine.cli.session import open_project
from engine.explain.dependencies import direct_dependencies
from engine.views.graph_text import render_dot, render_mermaid


def run(invocation: Invocation) -> int:
    type_ = invocation.text("type", "dot")
    if type_ not in ("dot", "mermaid", "plan"):
        raise invocation.misuse(f'-type is dot, mermaid or plan. "{type_}" is not supported.')
    with open_project(invocation) as project:
        saved = invocation.text("plan")
        graph = project.load_plan(saved).graph if saved else project.graph()
    needs = direct_dependencies(graph, resources_only=type_ != "plan")
    invocation.terminal.write(render_mermaid(needs) if type_ == "mermaid" else render_dot(needs))
    return 0


COMMAND = Command(
    run=run,
    description="Each resource points at those that it depends on. Edges that a longer path implies are left out.",
    example="engine graph | dot -Tsvg > graph.svg\nengine graph -type=mermaid",
    flags=(
        Flag("type", "dot, mermaid, or plan: DOT with variables, locals, outputs and providers too.", "TYPE"),
        Flag("plan", "Draw the configuration that this saved plan holds.", "PATH"),
        *flags.VARIABLES,
    ),
)
