"""`engine untaint`"""

from engine.cli.command import Command
from engine.cli.state_editing import TAINTING, set_tainted

COMMAND = Command(
    run=lambda invocation: set_tainted(invocation, False),
    description="An object is tainted by hand, or when its create fails part of the way. Untaint one that is sound.",
    example="engine untaint scaleway_k8s_cluster.main",
    operands=("ADDRESS",),
    flags=TAINTING,
)
