"""`engine taint`"""

from engine.cli.command import Command
from engine.cli.state_editing import TAINTING, set_tainted

COMMAND = Command(
    run=lambda invocation: set_tainted(invocation, True),
    description='The next plan replaces it. "apply -replace" does the same without editing the state first.',
    example="engine taint 'scaleway_k8s_pool.gpu[0]'",
    operands=("ADDRESS",),
    flags=TAINTING,
)
