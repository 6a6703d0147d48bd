"""`engine destroy`"""

from __future__ import annotations

from engine.cli import flags
from engine.cli.applying import apply_in_rounds
from engine.cli.command import Command, Invocation
from engine.cli.plan_options import plan_options
from engine.cli.session import run_view


def run(invocation: Invocation) -> int:
    return apply_in_rounds(invocation, run_view(invocation), plan_options(invocation, "destroy"))


COMMAND = Command(
    run=run,
    description='The same as "apply -destroy".',
    example="engine destroy -target module.gpu",
    flags=(
        flags.AUTO_APPROVE,
        flags.REFRESH,
        *flags.TARGETING,
        flags.ALLOW_DESTROY,
        *flags.RUNNING,
        *flags.STATE_FILES,
    ),
)
