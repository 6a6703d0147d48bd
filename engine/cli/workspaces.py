"""What the `workspace` commands share."""

import os

from engine.backend import check_workspace_name
from engine.cli.command import Invocation
from language.diagnostics import error


def lock_timeout(invocation: Invocation) -> float | None:
    """None means no lock."""
    return invocation.seconds("lock-timeout") if invocation.switch("lock") else None


def name_to_select(invocation: Invocation) -> str:
    name = check_workspace_name(invocation.operands[0])
    if (fixed := os.environ.get("TF_WORKSPACE")) and fixed != name:
        raise error("TF_WORKSPACE is set", f'It selects "{fixed}" for every command. Unset it, or set it to "{name}".')
    return name
