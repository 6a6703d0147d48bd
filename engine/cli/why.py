"""`engine why`"""

from __future__ import annotations

from engine.cli import flags
from engine.cli.command import Command, Invocation
from engine.cli.plan_options import parse_address, plan_options
from engine.cli.session import open_project
from engine.views.run_text import TextView
from engine.views.why_text import render_why


def run(invocation: Invocation) -> int:
    address, *saved = invocation.operands
    target, options = parse_address(address), plan_options(invocation)
    view = TextView(invocation.terminal, quiet=True)
    with open_project(invocation, view) as project:
        plan = project.load_plan(saved[0]) if saved else project.plan(options)
        view.secrets.learn_plan(plan)
        invocation.terminal.write(render_why(plan, target, invocation.terminal.style, view.secrets))
    return 0


COMMAND = Command(
    run=run,
    description="Makes a plan, or reads a saved one, and traces the object's change back to its root cause.",
    example="engine why scaleway_k8s_pool.gpu",
    operands=("ADDRESS", "[PLAN]"),
    flags=(*flags.PLANNING, *flags.VARIABLES, *flags.LOCKING, flags.INPUT, flags.PARALLELISM, flags.STATE),
)
