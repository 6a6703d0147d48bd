"""`engine sandbox fail`"""

from __future__ import annotations

import re

from engine.cli.command import Command, Flag, Invocation
from engine.cli.sandboxes import open_sandbox
from providers.sandbox.trouble import FAULTS, Faults, inject

_AFTER_EFFECT = {"": None, "before": False, "after": True}


def run(invocation: Invocation) -> int:
    kinds = tuple(invocation.operands) or FAULTS
    rate, when = invocation.text("rate", "1"), invocation.text("when")
    if unknown := [kind for kind in kinds if kind not in FAULTS]:
        raise invocation.misuse(f'A fault is one of {", ".join(FAULTS)}, not "{unknown[0]}".')
    if not re.fullmatch(r"0?\.[0-9]+|0|1(\.0*)?", rate):
        raise invocation.misuse(f'-rate is a share from 0 to 1, such as 0.2, not "{rate}".')
    if when not in _AFTER_EFFECT:
        raise invocation.misuse(f'-when is "before" or "after", not "{when}".')
    count, seed = invocation.integer("count", minimum=1), invocation.integer("seed") or 0
    with open_sandbox() as sandbox, sandbox.world() as world:
        inject(world.store, Faults(float(rate), kinds, invocation.text("match"), count, _AFTER_EFFECT[when], seed))
    until = f"until {count} have" if count else 'until "engine sandbox restore"'
    invocation.terminal.line(f"{float(rate):.0%} of the matching requests fail ({', '.join(kinds)}), {until}.")
    return 0


COMMAND = Command(
    run=run,
    example="engine sandbox fail -rate=0.2",
    description=f"A FAULT is one of {', '.join(FAULTS)}; the default is a mix of all. It replaces any earlier setting.",
    operands=("[FAULT...]",),
    flags=(
        Flag("rate", "The share of requests that fail. The default is 1.", "SHARE"),
        Flag("count", "Stop once this many have failed.", "N"),
        Flag("match", 'Only requests whose "METHOD /path" holds this text.', "TEXT"),
        Flag("when", 'Fail "before" or "after" the request takes effect. The default is either.', "WHEN"),
        Flag("seed", "Another seed fails other requests.", "N"),
    ),
)
