"""`engine state replace-provider`"""

from __future__ import annotations

from engine import surgery
from engine.cli import flags
from engine.cli.command import Command, Invocation
from engine.cli.state_editing import EDITING, edited_state
from language.address_parsing import parse_provider_source
from language.diagnostics import error, plural


def run(invocation: Invocation) -> int:
    terminal = invocation.terminal
    old, new = map(parse_provider_source, invocation.operands)
    with edited_state(invocation) as snapshot:
        handed = surgery.replace_provider(snapshot, old, new)
        if not handed:
            terminal.line(f"No object in the state belongs to {old}.")
            return 0
        terminal.line("\n  ".join([f"These objects go from {old} to {new}:", *map(str, handed)]))
        if not invocation.switch("auto-approve") and not terminal.confirm("Change their provider?"):
            raise error("Cancelled", "The state is as it was.")
    terminal.line(f"\nReplaced the provider of {plural(len(handed), 'object')}.")
    return 0


COMMAND = Command(
    run=run,
    description="For a provider that has been forked or has moved to another registry.",
    example="engine state replace-provider hashicorp/random registry.example.com/acme/random",
    operands=("FROM", "TO"),
    flags=(flags.AUTO_APPROVE, *EDITING),
)
